//! Enums: their values and the types that hold them.

use super::build::Build;
use super::entity::{Entity, Enum};
use super::scope::{Scope, ScopeKind};
use super::types::Arithmetic::{
    Int, Long, Short, SignedChar, Unsigned, UnsignedChar, UnsignedLong, UnsignedShort,
};
use super::types::{Arithmetic, Kind};
use super::{constant, declare, expr, type_expr};
use crate::error::{Result, bail};
use crate::syntax::ast::{EnumSpec, Ident};

pub fn define<'a>(scope: &'a Scope<'a>, spec: &'a EnumSpec<'a>) -> Result<&'a Enum<'a>> {
    let cx = scope.cx;
    let fixed = match spec.underlying {
        Some(syntax) => match type_expr::resolve(scope, syntax)?.kind {
            Kind::Arithmetic(integer) if !integer.is_float() => Some(integer),
            _ => bail!(syntax.span, "an enum's underlying type must be an integer type"),
        },
        None => spec.scoped.then_some(Int),
    };
    let values = values(scope, spec, fixed)?;
    let first_holding = |types: &[Arithmetic]| {
        let holds_all = |ty: &Arithmetic| values.iter().all(|&(_, value)| ty.holds(value));
        types.iter().copied().find(holds_all).unwrap_or(Long)
    };
    let enumeration = cx.alloc(Enum {
        name: cx.spell(spec.name.last.ident.id),
        scope: scope.child(ScopeKind::Block),
        scoped: spec.scoped,
        is_fixed: fixed.is_some(),
        underlying: fixed
            .unwrap_or_else(|| first_holding(&UNDERLYING[if spec.is_packed { 0 } else { 4 }..])),
        promoted: fixed.map_or_else(|| first_holding(&PROMOTIONS), Arithmetic::promoted),
    });
    for (ident, value) in values {
        let value = Build::at(cx, ident.span).integer(Kind::Enum(enumeration).into(), value);
        enumeration.scope.bind(ident, Entity::Value(value));
        announce(scope, ident, Entity::Value(value));
    }
    Ok(enumeration)
}

/// Gives an enumerator's meaning to its declaration in the scope around the enum, if it has one.
/// A later enumerator may name it through that scope.
fn announce<'a>(scope: &'a Scope<'a>, ident: Ident, entity: Entity<'a>) {
    if let Some(binding) = scope.named(ident.id).find(|binding| binding.declared.pos == ident.pos) {
        binding.entity.settle(entity);
    }
}

/// Only a packed enum can have one of the first four.
const UNDERLYING: [Arithmetic; 8] =
    [UnsignedChar, SignedChar, UnsignedShort, Short, Unsigned, Int, UnsignedLong, Long];
const PROMOTIONS: [Arithmetic; 4] = [Int, Unsigned, Long, UnsignedLong];

/// Until the closing brace, an enumerator is a plain integer.
fn values<'a>(
    scope: &'a Scope<'a>,
    spec: &EnumSpec<'a>,
    fixed: Option<Arithmetic>,
) -> Result<Vec<(Ident, i128)>> {
    let (cx, earlier) = (scope.cx, scope.child(ScopeKind::Block));
    let (mut values, mut value, mut ty) = (Vec::new(), -1, fixed.unwrap_or(Int));
    for &(ident, syntax) in spec.enumerators.unwrap_or_default() {
        value += 1;
        if let Some(syntax) = syntax {
            let given = expr::check(earlier, syntax)?;
            value = constant::integer(cx, given)?;
            ty = fixed.or(given.ty.promoted()).unwrap_or(Int);
        }
        let wider = PROMOTIONS.into_iter().filter(|_| fixed.is_none());
        let Some(holding) = [ty].into_iter().chain(wider).find(|ty| ty.holds(value)) else {
            bail!(ident.span, "{value} does not fit in `{}`", ty.facts().name);
        };
        if let Some(older) = earlier.named(ident.id).next() {
            return Err(declare::redefined(cx.spell(ident.id), ident.span, older.span()));
        }
        let plain = Entity::Value(Build::at(cx, ident.span).integer(holding.into(), value));
        earlier.bind(ident, plain);
        announce(scope, ident, plain);
        values.push((ident, value));
    }
    Ok(values)
}
