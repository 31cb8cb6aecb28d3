//! How messages and kernel names write types and entities.

use std::fmt::{Display, Formatter, Result, Write};

use super::entity::{Class, Entity, Function, Instance, Template, Variable};
use super::expr::Operand;
use super::member_pointers;
use super::scope::{Scope, ScopeKind};
use super::tree::Object;
use super::types::{Arg, Arithmetic, FunctionType, Kind, Length, Quals, RefKind, Type};
use crate::syntax::ast::Id;

/// The most bytes written for one type. Templates can nest types whose text is exponential.
const MAX_TEXT: usize = 2000;

#[derive(Default)]
struct Printer(String);

impl Printer {
    fn push(&mut self, text: impl Display) {
        write!(self.0, "{text}").expect("a string takes any text");
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.push(if index == 0 { "" } else { ", " });
            if self.0.len() > MAX_TEXT {
                return self.push("...");
            }
            print(self, item);
        }
    }

    /// Writes the qualifier of a member of `scope`.
    fn qualifier(&mut self, scope: &Scope) {
        match (scope.kind, scope.parent) {
            (ScopeKind::Class(class), _) => self.class(class),
            (ScopeKind::Namespace { name, is_inline: false }, Some(parent)) => {
                self.qualifier(parent);
                self.push(name);
            }
            (ScopeKind::Function(_), _) | (_, None) => return,
            (_, Some(parent)) => return self.qualifier(parent),
        }
        self.push("::");
    }

    fn arguments(&mut self, args: &[Arg]) {
        self.push("<");
        self.list(Arg::flatten(args), Self::arg);
        self.push(">");
    }

    fn class(&mut self, class: &Class) {
        self.qualifier(class.home);
        self.push(if class.name.is_empty() { "(unnamed)" } else { class.name });
        class.instance.inspect(|instance| self.arguments(instance.args));
    }

    fn template(&mut self, template: &Template) {
        self.member(template.home, template.id);
    }

    fn member(&mut self, home: &Scope, id: Id) {
        self.qualifier(home);
        match (id, home.class()) {
            (Id::Constructor, Some(class)) => self.push(class.name),
            (Id::Destructor, Some(class)) => self.push(format_args!("~{}", class.name)),
            _ => self.push(home.cx.spell(id)),
        }
    }

    fn function(&mut self, function: &Function) {
        self.member(
            function.class().map_or(function.home.namespace(), |_| function.home),
            function.id,
        );
        if function.id == Id::Conversion {
            self.push(" ");
            self.ty(function.ty.result);
        } else if let Some(instance) = function.instance {
            self.arguments(instance.args);
        }
    }

    fn variable(&mut self, variable: &Variable) {
        self.qualifier(variable.home);
        self.push(variable.name);
    }

    fn arg(&mut self, arg: Arg) {
        match arg {
            Arg::Type(ty) => self.ty(ty),
            Arg::Number(ty, value) => match (ty.kind, ty.representation()) {
                (Kind::Enum(enumeration), _) => {
                    let has_value = |entity| match entity {
                        Entity::Value(one) => one.constant() == Some(value),
                        _ => false,
                    };
                    let named = enumeration
                        .scope
                        .bindings()
                        .filter(|b| b.entity.known().is_some_and(has_value));
                    match named.last() {
                        Some(binding) if enumeration.scoped => {
                            self.ty(ty);
                            self.push(format_args!(
                                "::{}",
                                binding.scope.cx.spell(binding.declared.id)
                            ));
                        }
                        Some(binding) => self.member(enumeration.scope, binding.declared.id),
                        None => self
                            .push(format_args!("({ty}){}", enumeration.underlying.value_of(value))),
                    }
                }
                _ if let Some((class, member)) = ty.member_pointer()
                    && let Some(field) = member_pointers::field_at(class, member, value) =>
                {
                    self.push(format_args!("&{class}::{}", class.cx().spell(field.id)))
                }
                (Kind::MemberPointer(_), _) if value.bits() != 0 => {
                    self.push(format_args!("({ty}){}", value.bits() - 1))
                }
                (_, Some(Arithmetic::Bool)) => self.push(value.bits() != 0),
                (_, Some(number)) if number.is_float() => self.push(value.float()),
                (_, Some(number)) => self.push(number.value_of(value)),
                (_, None) => self.push("nullptr"),
            },
            Arg::Address(_, Object::Function(function)) => {
                self.push(if function.this.is_some() { "&" } else { "" });
                self.function(function);
            }
            Arg::Address(ty, Object::Variable(variable)) => {
                let is_address = ty.pointee().is_some() && variable.ty.element().is_none();
                self.push(if is_address { "&" } else { "" });
                self.variable(variable);
            }
            Arg::Template(template) => self.template(template),
            Arg::Pack(elements) => self.list(elements.iter().copied(), Self::arg),
            Arg::Address(_, Object::String(_))
            | Arg::Param(_)
            | Arg::Expansion(_)
            | Arg::Opaque => self.push("_"),
        }
    }

    fn ty(&mut self, ty: Type) {
        self.before_name(ty);
        self.after_name(ty);
    }

    /// Writes the part of a type that a declaration puts before the name.
    fn before_name(&mut self, ty: Type) {
        let mark = match ty.kind {
            Kind::Array(element, _) => return self.before_name(element.qualified(ty.quals)),
            Kind::Function(function) => return self.before_name(function.result),
            Kind::Pointer(&inner) | Kind::MemberPointer(&[_, inner]) => Some((inner, "*")),
            Kind::Reference(&inner, kind) => {
                Some((inner, if kind == RefKind::Lvalue { "&" } else { "&&" }))
            }
            _ => None,
        };
        if let Some((inner, mark)) = mark {
            self.before_name(inner);
            self.push(if needs_parentheses(inner) { " (" } else { "" });
            if let Kind::MemberPointer(&[class, _]) = ty.kind {
                self.push(if needs_parentheses(inner) { "" } else { " " });
                self.ty(class);
                self.push("::");
            }
            self.push(mark);
            return words(ty.quals).for_each(|word| self.push(format_args!(" {word}")));
        }
        words(ty.quals).for_each(|word| self.push(format_args!("{word} ")));
        match ty.kind {
            Kind::Void => self.push("void"),
            Kind::Nullptr => self.push("std::nullptr_t"),
            Kind::Arithmetic(arithmetic) => self.push(arithmetic.facts().name),
            Kind::Class(class) => self.class(class),
            Kind::Enum(enumeration) => {
                self.qualifier(enumeration.scope);
                self.push(if enumeration.name.is_empty() {
                    "(unnamed enum)"
                } else {
                    enumeration.name
                });
            }

            Kind::Auto => self.push("auto"),
            Kind::DecltypeAuto => self.push("decltype(auto)"),
            _ => self.push("_"),
        }
    }

    fn after_name(&mut self, ty: Type) {
        match ty.kind {
            Kind::Pointer(&inner)
            | Kind::Reference(&inner, _)
            | Kind::MemberPointer(&[_, inner]) => {
                self.push(if needs_parentheses(inner) { ")" } else { "" });
                self.after_name(inner);
            }
            Kind::Array(&element, length) => {
                match length {
                    Length::Known(length) => self.push(format_args!("[{length}]")),
                    _ => self.push("[]"),
                }
                self.after_name(element);
            }
            Kind::Function(function) => {
                self.parameters(function);
                self.after_name(function.result);
            }
            _ => {}
        }
    }

    fn parameters(&mut self, function: &FunctionType) {
        self.push("(");
        self.list(function.params.iter().copied(), Self::ty);
        if function.variadic {
            self.push(if function.params.is_empty() { "..." } else { ", ..." });
        }
        self.push(")");
        words(function.quals).for_each(|word| self.push(format_args!(" {word}")));
    }
}

fn needs_parentheses(pointee: Type) -> bool {
    matches!(pointee.kind, Kind::Array(..) | Kind::Function(_))
}

fn words(quals: Quals) -> impl Iterator<Item = &'static str> {
    [quals.constant.then_some("const"), quals.volatile.then_some("volatile")].into_iter().flatten()
}

/// A function's name with its parameter types.
pub struct Signature<'f, 'a>(pub &'f Function<'a>);

macro_rules! displayed {
    ($($ty:ty => |$printer:ident, $value:ident| $print:expr;)*) => {$(
        impl Display for $ty {
            fn fmt(&self, formatter: &mut Formatter) -> Result {
                let (mut $printer, $value) = (Printer::default(), self);
                $print;
                formatter.write_str(&$printer.0)
            }
        }
    )*};
}

displayed! {
    Type<'_> => |printer, ty| printer.ty(*ty);
    Arg<'_> => |printer, arg| printer.arg(*arg);
    Class<'_> => |printer, class| printer.class(class);
    Template<'_> => |printer, template| printer.template(template);
    Function<'_> => |printer, function| printer.function(function);
    Variable<'_> => |printer, variable| printer.variable(variable);
    Instance<'_> => |printer, instance| {
        printer.template(instance.template);
        printer.arguments(instance.args);
    };
    Signature<'_, '_> => |printer, signature| {
        printer.function(signature.0);
        printer.parameters(signature.0.ty);
    };
    Scope<'_> => |printer, scope| {
        printer.qualifier(scope);
        printer.0.truncate(printer.0.len().saturating_sub("::".len()));
    };
    Operand<'_> => |printer, operand| match operand {
        Operand::Expr(value) => printer.push(format_args!("`{}`", value.ty)),
        Operand::Overloads(_) => printer.push("an overloaded function"),
        _ => printer.push("a braced list"),
    };
}
