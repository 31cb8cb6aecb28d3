//! Explicit conversions.

use super::build::Build;
use super::expr::Operand;
use super::tree::{Expr, ExprKind};
use super::types::{Kind, RefKind, Type};
use super::{arithmetic, conversion, init, member, member_pointers};
use crate::error::{Error, Result, recover};
use crate::syntax::ast::CastKind;

/// `T(args)`
pub fn functional<'a>(b: Build<'a>, ty: Type<'a>, args: &'a [Operand<'a>]) -> Result<&'a Expr<'a>> {
    match *args {
        [only] => cast(b, CastKind::C, ty, only),
        _ => init::direct(b, ty, args),
    }
}

pub fn cast<'a>(
    b: Build<'a>,
    kind: CastKind,
    ty: Type<'a>,
    operand: Operand<'a>,
) -> Result<&'a Expr<'a>> {
    let is_static = matches!(kind, CastKind::C | CastKind::Static);
    if ty.is_void() && is_static {
        return Ok(b.sequence(&[b.discard(operand.expr()?)?], None));
    }
    let direct = || init::direct(b, ty, b.cx.slice(&[operand]));
    let as_value = |result| b.deref_if_reference(result);
    let value = match operand {
        Operand::Overloads(set) => set.choose(ty)?,
        Operand::Expr(value) if !(is_static && ty.is_compound()) => value,
        _ => return direct().map(as_value),
    };
    let mut result = None;
    if is_static {
        result = match related(b, kind, ty, value)? {
            None => recover(direct())?,
            related => related,
        };
    }
    if result.is_none() {
        result = reinterpreted(b, kind, ty, value)?;
    }
    let result = result.ok_or_else(|| {
        let error =
            Error::new(b.span, format!("`{}` cannot be cast to `{ty}` in this way", value.ty));
        match reinterpreted(b, CastKind::C, ty, value) {
            Ok(Some(_)) => error.help(
                "`reinterpret_cast` changes a pointer's type, and `const_cast` its qualifiers",
            ),
            _ => error,
        }
    })?;
    Ok(as_value(result))
}

/// What `static_cast` can do without an implicit conversion's help.
fn related<'a>(
    b: Build<'a>,
    kind: CastKind,
    ty: Type<'a>,
    operand: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    let (value, from, to) = match ty.kind {
        Kind::Reference(&to, _) if is_addressable(operand) => (b.address(operand), operand.ty, to),
        Kind::Pointer(&to) if let Some(from) = operand.ty.decayed(b.cx).pointee() => {
            (b.value(operand)?, from, to)
        }
        _ if member_pointers::distance(ty, operand.ty)?.is_some() => {
            return member_pointers::convert(b, b.value(operand)?, ty).map(Some);
        }
        _ if ty.representation().is_some() && operand.ty.representation().is_some() => {
            return Ok(Some(arithmetic::convert(b, b.value(operand)?, ty)));
        }
        _ => return Ok(None),
    };
    if kind != CastKind::C && !to.quals.contains(from.quals) {
        return Ok(None);
    }
    let bytes = match from.class().zip(to.class()) {
        Some((from_class, to_class)) if conversion::relation(from, to)?.is_some() => {
            return member::upcast(b, value, [from_class, to_class], ty).map(Some);
        }
        Some((from_class, to_class)) if conversion::relation(to, from)?.is_some() => {
            -i128::from(member::offset(b, to_class, from_class)?)
        }
        _ if from.kind == to.kind || from.is_void() => 0,
        _ => return Ok(None),
    };
    member::shift_pointer(b, value, bytes, ty).map(Some)
}

fn is_addressable(operand: &Expr) -> bool {
    operand.is_glvalue() && !matches!(operand.kind, ExprKind::BitField { .. })
}

/// What `reinterpret_cast` and `const_cast` can do.
fn reinterpreted<'a>(
    b: Build<'a>,
    kind: CastKind,
    ty: Type<'a>,
    operand: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    let (value, to) = match ty.kind {
        Kind::Reference(&to, reference)
            if is_addressable(operand)
                || (reference == RefKind::Rvalue && kind == CastKind::Const) =>
        {
            (b.address(b.glvalue(operand)?), Some(to))
        }
        _ if operand.ty.class().is_some() || operand.ty.is_void() || ty.is_reference() => {
            return Ok(None);
        }
        _ => (b.value(operand)?, ty.pointee()),
    };
    let is_integer = |ty: Type| ty.representation().is_some_and(|number| !number.is_float());
    let allowed = match (kind, value.ty.pointee(), to) {
        (CastKind::Static, ..) => false,
        (CastKind::Const, from, to) => from.zip(to).is_some_and(|(from, to)| is_similar(from, to)),
        (_, Some(from), Some(to)) => {
            kind == CastKind::C || !from.quals.constant || to.quals.constant
        }
        (_, None, Some(_)) => is_integer(value.ty),
        (_, None, None) if value.ty.kind != Kind::Nullptr => value.ty == ty.unqualified(),
        _ => is_integer(ty),
    };
    Ok(allowed.then(|| arithmetic::convert(b, value, ty)))
}

/// Whether two types differ only in qualifiers, at any depth.
fn is_similar<'a>(one: Type<'a>, other: Type<'a>) -> bool {
    match one.pointee().zip(other.pointee()) {
        Some((one, other)) => is_similar(one, other),
        None => one.kind == other.kind,
    }
}
