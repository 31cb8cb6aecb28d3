//! Expressions: the walk over their syntax, with names and literals.

use cuda2wasm_ir::{Const, Span};

use super::build::Build;
use super::entity::{Entity, Function, Overload};
use super::init::{self, Initializer};
use super::operators::{self, Operator};
use super::scope::Scope;
use super::template::{self, Given};
use super::tree::{Category, Expr, ExprKind, Object};
use super::types::{Arithmetic, Kind, Length, Quals, RefKind, Type};
use super::user_literals::Suffix;
use super::{
    allocation, builtins, call, cast, class_arguments, constant, constraints, deduce, exceptions,
    function, lambda, layout, member, member_pointers, names, packs, stmt, type_expr,
};
use crate::error::{Error, Result, bail, recover};
use crate::preprocess::literal::{self, Encoding, FloatKind, IntKind, Number};
use crate::preprocess::{Punct, Token};
use crate::syntax::ast::{self, ExprKind as Syntax, Id, Ident, Name};

/// A checked expression, or something that gets its type only from what it initialises.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Expr(&'a Expr<'a>),
    List(&'a [Operand<'a>], Span),
    Designated(&'a Designator, &'a Operand<'a>),
    Overloads(&'a OverloadSet<'a>),
    /// In host code, an argument whose type cannot be worked out.
    Unknown(Span),
}

#[derive(Clone, Copy)]
pub enum Designator {
    Field(Ident),
    Index(u64, Span),
}

/// The name of several functions, or of a template, or the address of such a name.
pub struct OverloadSet<'a> {
    pub overloads: &'a [Overload<'a>],
    given: Option<&'a [Given<'a>]>,
    b: Build<'a>,
}

impl<'a> From<&'a Expr<'a>> for Operand<'a> {
    fn from(value: &'a Expr<'a>) -> Self {
        Self::Expr(value)
    }
}

impl Designator {
    pub fn span(self) -> Span {
        match self {
            Self::Field(ident) => ident.span,
            Self::Index(_, span) => span,
        }
    }
}

impl<'a> Operand<'a> {
    pub fn span(&self) -> Span {
        match *self {
            Self::Expr(value) => value.span,
            Self::List(_, span) | Self::Unknown(span) => span,
            Self::Designated(designator, _) => designator.span(),
            Self::Overloads(set) => set.b.span,
        }
    }

    pub fn ty(&self) -> Option<Type<'a>> {
        if let Self::Expr(value) = self { Some(value.ty) } else { None }
    }

    /// Where nothing says what type is wanted.
    pub fn expr(self) -> Result<&'a Expr<'a>> {
        match self {
            Self::Expr(value) => Ok(value),
            Self::Overloads(set) => set.choose(Type::VOID),
            _ => bail!(self.span(), "a braced list cannot stand here"),
        }
    }
}

impl<'a> OverloadSet<'a> {
    /// The functions that the name can mean, given the type of function that is wanted.
    pub fn candidates(&self, target: Type<'a>) -> Result<Vec<&'a Function<'a>>> {
        let target = target.without_reference();
        let method = target.member_pointer().map(|(_, method)| method);
        let wanted = target.pointee().or(method).unwrap_or(target).function();
        let mut found = Vec::new();
        for &overload in self.overloads {
            let function = match overload {
                Overload::Function(function) => self.given.is_none().then_some(function),
                Overload::Template(_) if wanted.is_none() && self.given.is_none() => None,
                Overload::Template(template) => recover(deduce::for_type(
                    template,
                    self.given.unwrap_or_default(),
                    wanted,
                    self.b.span,
                ))?,
            };
            let Some(function) = function
                .filter(|one| wanted.is_none_or(|ty| function::same_parameters(ty, one.ty)))
            else {
                continue;
            };
            let function = function::definition(function)?.unwrap_or(function);
            if !found.contains(&function) {
                found.push(function);
            }
        }
        let key = |function: &Function| {
            (function.instance.is_some(), !function.runs_on_device(), function.is_library())
        };
        let best = found.iter().map(|function| key(function)).min().filter(|_| wanted.is_some());
        found.retain(|function| best.is_none_or(|best| key(function) == best));
        Ok(found)
    }

    /// The function that initialises a pointer or reference of type `target`.
    pub fn choose(&self, target: Type<'a>) -> Result<&'a Expr<'a>> {
        match *self.candidates(target)? {
            [only] => function_value(self.b, only),
            [] if !target.is_void() => {
                bail!(self.b.span, "no function of this name fits `{target}`")
            }
            _ => bail!(self.b.span, "this name does not say which function is meant"),
        }
    }
}

pub fn function_value<'a>(b: Build<'a>, function: &'a Function<'a>) -> Result<&'a Expr<'a>> {
    if let Some(class) = function.this.and(function.class()) {
        return member_pointers::to_method(b, class, function);
    }
    Ok(b.object(Object::Function(function), function::full_type(function, b.span)?))
}

pub fn check<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<&'a Expr<'a>> {
    operand(scope, syntax)?.expr()
}

pub fn condition<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<&'a Expr<'a>> {
    operators::truth(Build::at(scope.cx, syntax.span), check(scope, syntax)?)
}

/// Checks a list, and expands the packs in it.
pub fn operands<'a>(
    scope: &'a Scope<'a>,
    syntax: &'a [ast::Expr<'a>],
) -> Result<&'a [Operand<'a>]> {
    let mut operands = Vec::with_capacity(syntax.len());
    for element in syntax {
        match element.kind {
            Syntax::Expansion(pattern, names) => operands.extend(expanded(scope, pattern, names)?),
            _ => operands.push(operand(scope, element)?),
        }
    }
    Ok(scope.cx.slice(&operands))
}

fn expanded<'a>(
    scope: &'a Scope<'a>,
    pattern: &'a ast::Expr<'a>,
    names: ast::PackNames<'a>,
) -> Result<Vec<Operand<'a>>> {
    let expansion = packs::expand(scope, names, pattern.span)?;
    if expansion.is_open {
        bail!(pattern.span, "the length of this pack is not known");
    }
    expansion.scopes.into_iter().map(|element| operand(element, pattern)).collect()
}

pub fn operand<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<Operand<'a>> {
    let (cx, span) = (scope.cx, syntax.span);
    cx.deeper(span, || match syntax.kind {
        Syntax::Name(name) => self::name(scope, name),
        Syntax::Paren(inner) => operand(scope, inner),
        Syntax::List(elements) => Ok(Operand::List(operands(scope, elements)?, span)),
        Syntax::Designated(designator, value) => {
            let designator = match designator {
                ast::Designator::Field(ident) => Designator::Field(ident),
                ast::Designator::Index(index) => Designator::Index(
                    constant::integer(cx, check(scope, index)?)? as u64,
                    index.span,
                ),
            };
            Ok(Operand::Designated(cx.alloc(designator), cx.alloc(operand(scope, value)?)))
        }
        Syntax::Prefix(Punct::Amp, inner)
            if let Some(pointer) = member_pointers::address(scope, inner)? =>
        {
            Ok(pointer)
        }
        Syntax::Prefix(op, inner) => match operand(scope, inner)? {
            set @ Operand::Overloads(_) if op == Punct::Amp => Ok(set),
            inner => operator(scope, syntax, op).prefix(inner.expr()?).map(Operand::Expr),
        },
        Syntax::Binary(op, left, right) => {
            let (left, right) = (check(scope, left)?, operand(scope, right)?);
            operator(scope, syntax, op).binary(left, right).map(Operand::Expr)
        }
        _ => value(scope, syntax).map(Operand::Expr),
    })
}

fn operator<'a>(scope: &'a Scope<'a>, syntax: &ast::Expr, op: Punct) -> Operator<'a> {
    Operator { scope, b: Build::at(scope.cx, syntax.span), op, pos: syntax.pos }
}

fn value<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<&'a Expr<'a>> {
    let (cx, span) = (scope.cx, syntax.span);
    let b = Build::at(cx, span);
    let size = |size: u64| Ok(b.integer(Type::SIZE, size.into()));
    match syntax.kind {
        Syntax::Bool(value) => Ok(b.integer(Type::BOOL, value.into())),
        Syntax::Nullptr => Ok(b.integer(Kind::Nullptr.into(), 0)),
        Syntax::Postfix(op, inner) => operator(scope, syntax, op).postfix(check(scope, inner)?),
        Syntax::Conditional(first, Some(then), otherwise) => operators::conditional(
            b,
            condition(scope, first)?,
            check(scope, then)?,
            check(scope, otherwise)?,
        ),
        Syntax::Conditional(first, None, otherwise) => {
            b.share(b.glvalue(check(scope, first)?)?, |first| {
                operators::conditional(
                    b,
                    operators::truth(b, first)?,
                    b.value(first)?,
                    check(scope, otherwise)?,
                )
            })
        }
        Syntax::Call(callee, args) => call::check(scope, b, callee, args),
        Syntax::Launch(kernel, _) => Err(Error::unsupported(
            kernel.span,
            "launching a kernel from device code (dynamic parallelism)",
        )),
        Syntax::Member { object, arrow, name } => {
            let object = member::object(scope, object, arrow)?;
            member::access(scope, b, object, member::entity(scope, object, name)?)
        }
        Syntax::Cast(kind, ty, inner) => {
            cast::cast(b, kind, type_expr::resolve(scope, ty)?, operand(scope, inner)?)
        }
        Syntax::Construct(ty, init) => match class_arguments::resolve(scope, ty, init)? {
            (ty, Initializer::Direct(args)) => cast::functional(b, ty, args),
            (ty, list) if ty.is_reference() => Ok(b.deref(init::initialize(cx, ty, list, span)?)),
            (ty, list) => init::initialize(cx, ty, list, span),
        },
        Syntax::Sizeof(of) => size(
            layout::of(type_expr::of_operand(scope, of)?.without_reference(), span)?.size.into(),
        ),
        Syntax::Alignof(of) => {
            let natural =
                layout::of_storage(type_expr::of_operand(scope, of)?.without_reference(), span)?
                    .align;
            let asked = match template::argument(scope, of)? {
                Given::Value(Operand::Expr(Expr {
                    kind: ExprKind::Object(Object::Variable(it)),
                    ..
                })) => it.align,
                _ => 1,
            };
            size(natural.max(asked).into())
        }
        Syntax::SizeofPack(ident) => match packs::find(scope, ident) {
            Some(Entity::Pack(elements)) => size(elements.len() as u64),
            _ => bail!(ident.span, "`{}` is not a pack of known length", cx.spell(ident.id)),
        },
        Syntax::Fold(fold) => self::fold(scope, syntax, fold),
        Syntax::Lambda(lambda) => lambda::check(scope, b, lambda),
        Syntax::Statements(statements) => stmt::as_expression(scope, b, statements),
        Syntax::New(new) => allocation::new(scope, b, new),
        Syntax::Delete(pointer, form) => allocation::delete(scope, b, check(scope, pointer)?, form),
        Syntax::Trait(name, args) => {
            builtins::with_types(b, name, &template::arguments(scope, args)?)
        }
        Syntax::Offsetof(member) => {
            let address = b.address(b.glvalue(check(scope, member)?)?);
            let offset =
                b.prvalue(ExprKind::Distance(address, b.integer(address.ty, 0)), Type::SIZE);
            Ok(recover(constant::number(cx, offset))?
                .map_or(offset, |known| b.constant(Type::SIZE, known)))
        }
        Syntax::Constraint(inner) => {
            Ok(b.integer(Type::BOOL, constraints::holds(scope, inner)?.into()))
        }
        Syntax::Requires(requires) => {
            Ok(b.integer(Type::BOOL, constraints::are_met(scope, requires)?.into()))
        }
        Syntax::Noexcept(operand) => exceptions::is_free_of(b, check(scope, operand)?),
        Syntax::Suffixed(literal, suffix) => {
            Suffix::find(scope, b, &cx.source.symbols[suffix], syntax.pos)?
                .on_text(value(scope, literal)?)
        }
        Syntax::Number(text) if let Some(end) = cx.source.symbols[text].find('_') => {
            let (digits, suffix) = cx.source.symbols[text].split_at(end);
            Suffix::find(scope, b, suffix, syntax.pos)?.on_number(digits)
        }
        _ => literal(b, syntax.kind),
    }
}

fn literal<'a>(b: Build<'a>, syntax: Syntax<'a>) -> Result<&'a Expr<'a>> {
    let symbols = b.cx.source.symbols;
    let invalid = |error| invalid_literal(b.span, error);
    match syntax {
        Syntax::Number(text) => number(b, &symbols[text]),
        Syntax::Char(text) => {
            let character = literal::character(&symbols[text]).map_err(invalid)?;
            Ok(b.integer(
                character.encoding.map_or(Type::INT, character_type),
                character.value.into(),
            ))
        }
        Syntax::Strings(tokens) => Ok(string(b, text(b, tokens)?)),
        _ => bail!(b.span, "a pack cannot be expanded here"),
    }
}

fn invalid_literal(span: Span, error: literal::LiteralError) -> Error {
    Error::new(span, error.to_string()).fatal()
}

/// What adjacent string literals spell.
pub fn text(b: Build, tokens: &[Token]) -> Result<literal::Text> {
    let spellings = tokens.iter().map(|token| b.cx.source.symbols.spelling(token.kind));
    literal::string(spellings).map_err(|error| invalid_literal(b.span, error))
}

pub fn number<'a>(b: Build<'a>, spelling: &str) -> Result<&'a Expr<'a>> {
    Ok(match literal::number(spelling).map_err(|error| invalid_literal(b.span, error))? {
        Number::Float(value, FloatKind::Float) => {
            b.constant(Arithmetic::Float.into(), (value as f32).into())
        }
        Number::Float(value, FloatKind::Double) => {
            b.constant(Arithmetic::Double.into(), value.into())
        }
        Number::Float(value, FloatKind::LongDouble) => {
            b.constant(Arithmetic::LongDouble.into(), value.into())
        }
        Number::Int(value, kind) => {
            let ty = Type::from(match kind {
                IntKind::Int => Arithmetic::Int,
                IntKind::UnsignedInt => Arithmetic::Unsigned,
                IntKind::Long => Arithmetic::Long,
                IntKind::UnsignedLong => Arithmetic::UnsignedLong,
                IntKind::LongLong => Arithmetic::LongLong,
                IntKind::UnsignedLongLong => Arithmetic::UnsignedLongLong,
            });
            let bits = Const::new(ty.value_type().expect("an integer type"), value);
            b.prvalue(if value == 0 { ExprKind::Zero(bits) } else { ExprKind::Const(bits) }, ty)
        }
    })
}

fn character_type<'a>(encoding: Encoding) -> Type<'a> {
    Type::from(match encoding {
        Encoding::Narrow => Arithmetic::Char,
        Encoding::Utf16 => Arithmetic::Char16,
        Encoding::Utf32 => Arithmetic::Char32,
        Encoding::Wide => Arithmetic::WideChar,
    })
}

pub fn string<'a>(b: Build<'a>, mut text: literal::Text) -> &'a Expr<'a> {
    text.bytes.resize(text.bytes.len() + text.encoding.size(), 0);
    let length = Length::Known((text.bytes.len() / text.encoding.size()) as u64);
    let ty = character_type(text.encoding).qualified(Quals::CONST).array(b.cx, length);
    b.object(Object::String(b.cx.slice(&text.bytes)), ty)
}

/// Whether `name` is `this`, or `__func__` or the like, which no declaration declares.
pub fn is_special(scope: &Scope, name: &Name) -> bool {
    let id = name.last.ident.id;
    id == Id::This
        || matches!(scope.cx.spell(id), "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__")
}

pub fn name<'a>(scope: &'a Scope<'a>, name: &'a Name<'a>) -> Result<Operand<'a>> {
    if !is_special(scope, name) {
        return of_entity(scope, names::entity(scope, name)?, name);
    }
    let (cx, ident) = (scope.cx, name.last.ident);
    let value = match ident.id {
        Id::This => member::this(scope, name.span)?,
        _ => scope.function().map(|function| {
            let text =
                literal::Text { bytes: cx.spell(function).into(), encoding: Encoding::Narrow };
            string(Build::at(cx, name.span), text)
        }),
    };
    value.map(Operand::Expr).ok_or_else(|| names::undeclared(scope, None, ident))
}

/// What `name`, which stands for `entity`, is as an operand.
pub fn of_entity<'a>(
    scope: &'a Scope<'a>,
    entity: Entity<'a>,
    name: &Name<'a>,
) -> Result<Operand<'a>> {
    let Entity::Functions(overloads) = entity else {
        return of_entity_at(scope, entity, name.span);
    };
    let set = overload_set(scope, overloads, name)?;
    match *set.candidates(Type::VOID)? {
        [only] if set.given.is_some() || overloads.iter().all(|one| one.function().is_some()) => {
            function_value(set.b, only).map(Operand::Expr)
        }
        _ => Ok(Operand::Overloads(set)),
    }
}

pub fn overload_set<'a>(
    scope: &'a Scope<'a>,
    overloads: &'a [Overload<'a>],
    name: &Name<'a>,
) -> Result<&'a OverloadSet<'a>> {
    let cx = scope.cx;
    let given = name.last.args.map(|args| template::arguments(scope, args)).transpose()?;
    Ok(cx.alloc(OverloadSet {
        overloads,
        given: given.map(|given| cx.slice(&given)),
        b: Build::at(cx, name.span),
    }))
}

pub fn of_entity_at<'a>(
    scope: &'a Scope<'a>,
    entity: Entity<'a>,
    span: Span,
) -> Result<Operand<'a>> {
    let b = Build::at(scope.cx, span);
    Ok(Operand::Expr(match entity {
        Entity::Variable(variable) => b.follow(b.storage(variable)),
        Entity::Value(value) => b.node(value.kind, value.ty, value.category),
        Entity::Field(field) => member::implicit_field(scope, field, span)?,
        Entity::Type(ty) => bail!(span, "`{ty}` is a type, and a value is needed here"),
        Entity::Template(template) => bail!(span, "`{template}` needs template arguments"),
        Entity::Pack(_) => bail!(span, "this pack must be expanded with `...`"),
        _ => bail!(span, "this name is not a value"),
    }))
}

/// `decltype(syntax)`
pub fn declared_type<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<Type<'a>> {
    let entity = match syntax.kind {
        Syntax::Name(name) if !is_special(scope, name) => Some(names::entity(scope, name)?),
        Syntax::Member { object, arrow, name } => {
            Some(member::entity(scope, member::object(scope, object, arrow)?, name)?)
        }
        _ => None,
    };
    match entity {
        Some(Entity::Variable(variable)) => return Ok(variable.ty),
        Some(Entity::Field(field)) if field.class.is_closure() => {
            return Ok(field.ty.without_reference());
        }
        Some(Entity::Field(field)) => return Ok(field.ty),
        _ => {}
    }
    let value = check(scope, syntax)?;
    Ok(match value.category {
        Category::Lvalue if entity.is_none() => value.ty.reference(scope.cx, RefKind::Lvalue),
        Category::Xvalue if entity.is_none() => value.ty.reference(scope.cx, RefKind::Rvalue),
        _ => value.ty,
    })
}

fn fold<'a>(
    scope: &'a Scope<'a>,
    syntax: &ast::Expr<'a>,
    fold: &ast::Fold<'a>,
) -> Result<&'a Expr<'a>> {
    let (operator, mut operands) = (operator(scope, syntax, fold.op), Vec::new());
    let has_pack =
        |names: ast::PackNames<'a>| names.iter().any(|&ident| packs::find(scope, ident).is_some());
    for (side, names) in fold.left.into_iter().chain(fold.right) {
        operands.extend(if has_pack(names) {
            expanded(scope, side, names)?
        } else {
            vec![operand(scope, side)?]
        });
    }
    let from_right = fold.left.is_some_and(|(_, names)| has_pack(names));
    if from_right {
        operands.reverse();
    }
    let Some((first, rest)) = operands.split_first() else {
        return match fold.op {
            Punct::AmpAmp | Punct::PipePipe => {
                Ok(operator.b.integer(Type::BOOL, (fold.op == Punct::AmpAmp).into()))
            }
            Punct::Comma => Ok(operator.b.void()),
            _ => bail!(syntax.span, "this fold has no value for an empty pack"),
        };
    };
    rest.iter().try_fold(first.expr()?, |result, &next| match from_right {
        true => operator.binary(next.expr()?, result.into()),
        false => operator.binary(result, next),
    })
}
