//! Constant evaluation: runs typed trees at compile time, in a memory of its own.

mod machine;
mod memory;

use cuda2wasm_ir::Const;

use super::build::Build;
use super::context::Cx;
use super::entity::{Storage, Variable};
use super::tree::{Expr, ExprKind, Object};
use super::types::Type;
use super::{layout, operators, special, variable};
use crate::error::{Result, bail, recover};
use machine::Machine;

/// The value of an object, as it would lie in memory.
#[derive(Clone, Copy, Default)]
pub struct Image<'a> {
    /// Its first bytes. The rest, and its pointers, are zero.
    pub bytes: &'a [u8],
    pub pointers: &'a [Pointer<'a>],
}

/// A pointer in an [`Image`].
#[derive(Clone, Copy)]
pub struct Pointer<'a> {
    pub offset: u32,
    pub target: Object<'a>,
    pub addend: i64,
}

/// The value of a scalar prvalue.
pub fn number<'a>(cx: Cx<'a>, value: &'a Expr<'a>) -> Result<Const> {
    let value = Build::at(cx, value.span).value(value)?;
    value.constant().map_or_else(|| Machine::new(cx, false).scalar(value), Ok)
}

/// The value of an integer or enum, or of an object that converts to one.
pub fn integer<'a>(cx: Cx<'a>, value: &'a Expr<'a>) -> Result<i128> {
    let value = operators::as_builtin(Build::at(cx, value.span), value, Some(Type::LONG))?;
    match value.ty.representation().filter(|ty| !ty.is_float()) {
        Some(ty) => Ok(ty.value_of(number(cx, value)?)),
        None => bail!(value.span, "an integer is needed here, and this is `{}`", value.ty),
    }
}

/// The function or variable that a pointer or reference leads to, unless it is null.
pub fn address<'a>(cx: Cx<'a>, pointer: &'a Expr<'a>) -> Result<Option<Object<'a>>> {
    let mut machine = Machine::new(cx, false);
    let address = machine.scalar(pointer)?.bits();
    match machine.memory.origin(address) {
        _ if address == 0 => Ok(None),
        Some((object, 0)) => Ok(Some(object)),
        _ => bail!(pointer.span, "this is not the address of a whole variable or a function"),
    }
}

/// The value of a variable that never changes and is known at compile time.
pub fn of_variable<'a>(variable: &'a Variable<'a>) -> Result<Option<&'a Image<'a>>> {
    let (cx, ty) = (variable.home.cx, variable.ty);
    let is_set_by_host = matches!(variable.storage, Storage::Device | Storage::Constant)
        && !variable.home.is_local()
        && !variable.is_constexpr
        && !ty.is_integral();
    let is_fixed = (ty.quals.constant && !ty.quals.volatile || variable.is_constexpr)
        && !matches!(variable.storage, Storage::Shared | Storage::DynamicShared);
    if !is_fixed || is_set_by_host {
        return Ok(None);
    }
    let image = variable.image.get(cx, variable, variable.span, || {
        let initializer = variable::initializer(variable)?;
        let is_unset = initializer.is_none_or(|value| {
            matches!(value.kind, ExprKind::Build(_, [])) && ty.class().is_none()
        });
        if is_unset
            || !special::has_trait(ty, |traits| traits.trivial_destroy && !traits.has_mutable)?
        {
            return Ok(None);
        }
        match initial_value(variable) {
            Err(error)
                if !variable.is_constexpr
                    && variable.storage == Storage::Automatic
                    && !error.is_cycle() =>
            {
                Ok(None)
            }
            image => Ok(recover(image)?.map(|image| cx.alloc(image))),
        }
    });
    image.or_else(|error| if error.is_cycle() { Ok(None) } else { Err(error) })
}

/// The value that a variable's initialiser gives it, which must be a constant.
pub fn initial_value<'a>(variable: &'a Variable<'a>) -> Result<Image<'a>> {
    let cx = variable.home.cx;
    let Some(value) = variable::initializer(variable)?
        .filter(|value| !matches!(value.kind, ExprKind::Build(_, [])))
    else {
        return Ok(Image::default());
    };
    let on_device = matches!(variable.storage, Storage::Device | Storage::Constant);
    let size = layout::of(variable.ty, variable.span)?.size;
    cx.within(variable.home.instance, || Machine::new(cx, on_device).image(variable, size, value))
}

/// The number in `place`, if that is part of a variable whose value is known.
pub fn known_value<'a>(place: &'a Expr<'a>) -> Result<Option<Const>> {
    let Some((variable, offset)) = place.variable().filter(|_| place.ty.representation().is_some())
    else {
        return Ok(None);
    };
    Ok(of_variable(variable)?.map(|image| memory::decode(image.bytes, offset as usize, place.ty)))
}
