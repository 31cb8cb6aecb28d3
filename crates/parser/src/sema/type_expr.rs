//! Written types to types.

use super::entity::{Class, Entity, require_supported};
use super::lookup::{self, Filter};
use super::scope::Scope;
use super::types::{Arg, Kind, Length, Type};
use super::{builtins, constant, enums, expr, function, names, template};
use crate::error::{Error, Result, bail, recover};
use crate::syntax::ast::{self, ClassSpec, Id, Name, TemplateArg, TypeExpr, TypeKind};
use crate::syntax::index::Role;

pub fn resolve<'a>(scope: &'a Scope<'a>, syntax: &'a TypeExpr<'a>) -> Result<Type<'a>> {
    let resolved = scope.cx.deeper(syntax.span, || unqualified(scope, syntax));
    let ty = match resolved {
        Err(error) if scope.is_host && error.may_lack_header() => Kind::Opaque.into(),
        _ if scope.is_pattern => recover(resolved)?.unwrap_or(Kind::Opaque.into()),
        _ => resolved?,
    };
    Ok(ty.qualified(syntax.quals))
}

fn unqualified<'a>(scope: &'a Scope<'a>, syntax: &'a TypeExpr<'a>) -> Result<Type<'a>> {
    let (cx, span) = (scope.cx, syntax.span);
    Ok(match syntax.kind {
        TypeKind::Void => Type::VOID,
        TypeKind::Arithmetic(arithmetic) => arithmetic.into(),
        TypeKind::Auto => Kind::Auto.into(),
        TypeKind::DecltypeAuto => Kind::DecltypeAuto.into(),
        TypeKind::Named(name) => as_type(names::entity(scope, name)?, name)?,
        TypeKind::Class(ClassSpec { name, body: None, .. })
        | TypeKind::Enum(ast::EnumSpec { name, enumerators: None, .. }) => {
            mentioned_tag(scope, name, syntax)?
        }
        TypeKind::Class(_) | TypeKind::Enum(_) => define(scope, syntax)?,
        TypeKind::Decltype(_) | TypeKind::Typeof(_) if scope.is_pattern => Kind::Opaque.into(),
        TypeKind::Decltype(operand) => expr::declared_type(scope, operand)?,
        TypeKind::Typeof(operand) => of_operand(scope, operand)?,
        TypeKind::Underlying(operand) => match resolve(scope, operand)?.kind {
            Kind::Enum(enumeration) => enumeration.underlying.into(),
            _ => bail!(span, "only an enum has an underlying type"),
        },
        TypeKind::Pointer { pointee, .. } => match resolve(scope, pointee)? {
            pointee if pointee.is_reference() => bail!(span, "there are no pointers to references"),
            // An array of no elements is tolerated, but not where templates use one to rule themselves out.
            Type { kind: Kind::Array(_, Length::Known(0)), .. } if scope.instance.is_some() => {
                bail!(span, "an array's length cannot be 0")
            }
            pointee => pointee.pointer(cx),
        },
        TypeKind::MemberPointer { class, member } => match [
            as_type(names::entity(scope, class)?, class)?.unqualified(),
            resolve(scope, member)?,
        ] {
            [owner, _] if owner.class().is_none() && !owner.is_dependent() => {
                bail!(span, "`{owner}` has no members")
            }
            [_, member] if member.is_reference() || member.is_void() => {
                bail!(span, "no member of type `{member}` can be pointed to")
            }
            parts => Kind::MemberPointer(cx.alloc(parts)).into(),
        },
        TypeKind::Reference(referent, kind) => match resolve(scope, referent)? {
            referent if referent.is_void() => bail!(span, "there are no references to `void`"),
            referent => referent.reference(cx, kind),
        },
        TypeKind::Array(element, length) => {
            let element = resolve(scope, element)?;
            if let Kind::Void
            | Kind::Reference(..)
            | Kind::Function(_)
            | Kind::Array(_, Length::Unknown) = element.kind
            {
                bail!(span, "there are no arrays of `{element}`");
            }
            element.array(
                cx,
                length.map_or(Ok(Length::Unknown), |length| array_length(scope, length))?,
            )
        }
        TypeKind::Function(result, prototype) => {
            Kind::Function(function::type_of(scope, result, prototype)?).into()
        }
        TypeKind::Bundled(text) => {
            let name = builtins::name(scope, text, span).ok_or_else(|| {
                Error::unsupported(span, format_args!("`{text}` in a file that has none"))
            })?;
            as_type(names::entity(scope.root(), name)?, name)?
        }
    })
}

pub fn as_type<'a>(entity: Entity<'a>, name: &Name<'a>) -> Result<Type<'a>> {
    match entity {
        Entity::Type(ty) => {
            let attributes = ty.class().and_then(|class| class.spec).map(|spec| spec.attributes);
            require_supported(attributes.unwrap_or_default(), name.span).map(|()| ty)
        }
        Entity::Template(template) if template.makes_types() => {
            bail!(name.span, "`{template}` needs template arguments")
        }
        Entity::Pack(_) => bail!(name.span, "this pack must be expanded with `...`"),
        _ => bail!(name.span, "this name is not a type"),
    }
}

/// The type that the operand of `sizeof` or the like is or has.
pub fn of_operand<'a>(scope: &'a Scope<'a>, operand: TemplateArg<'a>) -> Result<Type<'a>> {
    match template::argument(scope, operand)? {
        template::Given::Arg(Arg::Type(ty)) => Ok(ty),
        template::Given::Value(value) => Ok(value.expr()?.ty),
        _ => bail!(template::span_of(operand), "expected a type or an expression"),
    }
}

fn array_length<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<Length> {
    let value = match template::argument(scope, TemplateArg::Expr(syntax))? {
        template::Given::Value(value) => value.expr()?,
        template::Given::Arg(Arg::Param(index)) => return Ok(Length::Param(index)),
        _ if scope.is_pattern => return Ok(Length::Opaque),
        _ => bail!(syntax.span, "an array's length must be a number"),
    };
    let length = constant::integer(scope.cx, value).map_err(|error| match error.is_fatal() {
        true => error,
        false => error.note(syntax.span, "an array's length must be known at compile time"),
    })?;
    match u64::try_from(length) {
        Ok(length) => Ok(Length::Known(length)),
        Err(_) => bail!(syntax.span, "an array's length cannot be {length}"),
    }
}

/// `struct S` without a body. If no `S` is known, it declares one that is never complete.
fn mentioned_tag<'a>(
    scope: &'a Scope<'a>,
    name: &'a Name<'a>,
    syntax: &'a TypeExpr<'a>,
) -> Result<Type<'a>> {
    let (owner, ident) = (names::qualifier(scope, name)?, name.last.ident);
    for filter in [Filter::Tag, Filter::Qualifier] {
        let found = names::find(scope, owner, ident, filter)?;
        if let Some(entity) = lookup::meaning(found, ident)? {
            return as_type(names::with_arguments(scope, entity, &name.last)?, name);
        }
    }
    if owner.is_some() || matches!(syntax.kind, TypeKind::Enum(_)) {
        return Err(names::undeclared(scope, owner, ident));
    }
    let ty = define(scope.namespace(), syntax)?;
    scope.namespace().bind_as(Role::Tag, ident, Entity::Type(ty));
    Ok(ty)
}

/// The class or enum that a specifier introduces, which all its declarators share.
pub fn define<'a>(scope: &'a Scope<'a>, syntax: &'a TypeExpr<'a>) -> Result<Type<'a>> {
    let cx = scope.cx;
    let once = |name: &Name, make: &dyn Fn() -> Result<Type<'a>>| {
        let key = (scope, name.last.ident.pos);
        if let Some(&ty) = cx.defined_types.borrow().get(&key) {
            return Ok(ty);
        }
        let ty = make()?;
        cx.defined_types.borrow_mut().insert(key, ty);
        Ok(ty)
    };
    match syntax.kind {
        TypeKind::Class(spec) => once(spec.name, &|| {
            let ident = spec.name.last.ident;
            let id = spec.alias.filter(|_| ident.id == Id::Anonymous).map_or(ident.id, Id::Plain);
            Ok(cx
                .alloc(Class { spec: Some(spec), ..Class::new(scope, cx.spell(id), ident.span) })
                .into())
        }),
        TypeKind::Enum(spec) => {
            once(spec.name, &|| Ok(Kind::Enum(enums::define(scope, spec)?).into()))
        }
        _ => resolve(scope, syntax),
    }
}
