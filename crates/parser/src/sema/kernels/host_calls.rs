//! Which function a call in host code means, where only some of its arguments have known types.

use crate::error::Result;
use crate::preprocess::Punct;
use crate::sema::build::Build;
use crate::sema::entity::{Entity, Function, Overload};
use crate::sema::expr::{self, Operand};
use crate::sema::overload::{self, Call, Choice};
use crate::sema::scope::Scope;
use crate::sema::tree::Category;
use crate::sema::types::{RefKind, Type};
use crate::sema::{function, member, names, packs, special, template, type_expr};
use crate::syntax::ast::{Expr, ExprKind, Id, Ident, Init, Name, Pos, TypeExpr};

/// An expression as an argument. One that cannot be checked may still show its type.
pub fn operand<'a>(scope: &'a Scope<'a>, syntax: &'a Expr<'a>) -> Operand<'a> {
    let stand_in = || {
        let (b, ty) = (Build::at(scope.cx, syntax.span), evident_type(scope, syntax).ok()??);
        Some(b.deref_if_reference(b.placeholder(ty, Category::Prvalue).1).into())
    };
    let checked = || expr::operand(scope, syntax).ok().or_else(stand_in);
    let known = (!scope.is_pattern).then(checked).flatten();
    known
        .filter(|one| !one.ty().is_some_and(Type::is_dependent))
        .unwrap_or(Operand::Unknown(syntax.span))
}

/// The type that an expression has whatever its other parts mean. An lvalue has a reference.
fn evident_type<'a>(scope: &'a Scope<'a>, syntax: &'a Expr<'a>) -> Result<Option<Type<'a>>> {
    let cx = scope.cx;
    let of = |inner: &'a Expr<'a>| {
        let checked = || expr::check(scope, inner).map(|value| Some(value.ty));
        let ty = cx
            .deeper(inner.span, || evident_type(scope, inner))?
            .map_or_else(checked, |ty| Ok(Some(ty)));
        ty.map(|ty| ty.map(Type::without_reference))
    };
    let lvalue = |ty: Type<'a>| ty.reference(cx, RefKind::Lvalue);
    Ok(match syntax.kind {
        ExprKind::Cast(_, ty, _) | ExprKind::Construct(ty, _) => {
            Some(type_expr::resolve(scope, ty)?)
        }
        ExprKind::Name(_) | ExprKind::Member { .. } => {
            Some(lvalue(expr::declared_type(scope, syntax)?))
        }
        ExprKind::Paren(inner) => cx.deeper(inner.span, || evident_type(scope, inner))?,
        ExprKind::Prefix(Punct::Amp, inner) => of(inner)?.map(|ty| ty.pointer(cx)),
        ExprKind::Binary(Punct::Plus, left, _) => {
            of(left)?.map(|ty| ty.decayed(cx)).filter(|ty| ty.pointee().is_some())
        }
        ExprKind::Binary(Punct::LBracket, inner, _) | ExprKind::Prefix(Punct::Star, inner) => {
            of(inner)?.and_then(|ty| ty.decayed(cx).pointee()).map(lvalue)
        }
        _ => None,
    })
}

/// The function, constructor or `operator()` that `written(args)` calls.
pub fn callee<'a>(
    scope: &'a Scope<'a>,
    written: &'a Expr<'a>,
    args: &'a [Expr<'a>],
) -> Result<Option<&'a Function<'a>>> {
    let b = Build::at(scope.cx, written.span);
    let (entity, name, object) = match written.kind {
        ExprKind::Paren(inner) => return callee(scope, inner, args),
        ExprKind::Name(name) => (Some(names::entity(scope, name)?), Some(name), None),
        ExprKind::Member { object, arrow, name } => {
            let object = operand(scope, object).expr()?;
            let object = if arrow { b.deref(b.value(object)?) } else { object };
            (Some(member::entity(scope, object, name)?), Some(name), Some(object))
        }
        _ => (None, None, None),
    };
    let call = Call { object, ..Call::new(&[], b.span) };
    match entity {
        Some(Entity::Functions(overloads)) => {
            let syntax = name.and_then(|name| name.last.args);
            let given = syntax.map(|syntax| template::arguments(scope, syntax)).transpose()?;
            resolve(
                scope,
                overloads,
                args,
                Call { given: given.map(|given| b.cx.slice(&given)), ..call },
            )
        }
        Some(Entity::Type(ty)) => construct(scope, ty, args, call),
        _ => {
            let object = operand(scope, written).expr()?;
            let name = Name::simple(Ident {
                id: Id::Operator(Punct::LParen),
                pos: Pos::MAX,
                span: b.span,
            });
            let Entity::Functions(overloads) = member::entity(scope, object, &name)? else {
                return Ok(None);
            };
            resolve(scope, overloads, args, Call { object: Some(object), ..call })
        }
    }
}

/// The constructor that makes an object of type `ty` from `init`.
pub fn constructor<'a>(
    scope: &'a Scope<'a>,
    ty: &'a TypeExpr<'a>,
    init: Init<'a>,
) -> Result<Option<&'a Function<'a>>> {
    construct(scope, type_expr::resolve(scope, ty)?, init.values(), Call::new(&[], ty.span))
}

fn construct<'a>(
    scope: &'a Scope<'a>,
    ty: Type<'a>,
    args: &'a [Expr<'a>],
    call: Call<'a>,
) -> Result<Option<&'a Function<'a>>> {
    let Some(class) = ty.class() else { return Ok(None) };
    resolve(scope, special::constructors(class)?, args, call)
}

/// An argument of unknown type could tip the choice, so then only one function may be viable.
fn resolve<'a>(
    scope: &'a Scope<'a>,
    overloads: &[Overload<'a>],
    syntax: &'a [Expr<'a>],
    call: Call<'a>,
) -> Result<Option<&'a Function<'a>>> {
    let is_templated =
        |one: &Overload| one.function().is_none_or(|one| one.scope.instance.is_some());
    if !overloads.iter().any(is_templated) {
        return Ok(None);
    }
    let mut args = Vec::new();
    for arg in syntax {
        let (pattern, names) = match arg.kind {
            ExprKind::Expansion(pattern, names) => (pattern, Some(names)),
            _ => (arg, None),
        };
        let elements = packs::scopes(scope, names, arg.span)?.scopes;
        args.extend(elements.into_iter().map(|element| operand(element, pattern)));
    }
    let call = Call { args: scope.cx.slice(&args), is_partial: true, ..call };
    let mut viable = Vec::new();
    for &overload in overloads {
        viable.extend(overload::viable(scope.cx, overload, &call)?.ok());
    }
    viable.retain(|one| !one.function.is_defaulted());
    let is_certain = |one: &overload::Viable| {
        one.scores.iter().skip(usize::from(call.object.is_some())).all(Option::is_some)
    };
    if viable.iter().all(is_certain) {
        let Choice::One(best) = overload::best(viable, args.len())? else { return Ok(None) };
        return Ok(Some(best.function));
    }
    let mut meant: Vec<_> =
        viable.iter().map(|one| function::definition(one.function)).collect::<Result<_>>()?;
    meant.dedup();
    Ok(if let [only] = *meant { only } else { None })
}
