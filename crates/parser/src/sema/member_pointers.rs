//! Pointers to members.
//!
//! One to a field is its offset plus one, so that zero bytes are a null pointer. One to a method
//! is the address of a function that takes the object first.

use cuda2wasm_ir::{BinaryOp, Const, Op};

use super::build::Build;
use super::call::Dispatch;
use super::entity::{Class, Entity, Field, Function};
use super::expr::{self, Operand};
use super::scope::Scope;
use super::thunks::Thunk;
use super::tree::{Expr, ExprKind, Object};
use super::types::{Kind, Type};
use super::{arithmetic, class, constant, function, layout, member, names};
use crate::error::{Error, Result, bail, recover};
use crate::preprocess::Punct;
use crate::syntax::ast::{self, Name};

pub fn type_of<'a>(class: &'a Class<'a>, member: Type<'a>) -> Type<'a> {
    Kind::MemberPointer(class.cx().alloc([class.into(), member])).into()
}

/// `&syntax`, if that is a pointer to a member, or to one of several methods.
pub fn address<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<Option<Operand<'a>>> {
    let ast::ExprKind::Name(name @ Name { qualifiers: [_, ..], .. }) = syntax.kind else {
        return Ok(None);
    };
    let b = Build::at(scope.cx, name.span);
    Ok(match names::entity(scope, name)? {
        Entity::Field(field) if field.width.is_some() || field.ty.is_reference() => {
            bail!(b.span, "there are no pointers to bit-fields or to members that are references")
        }
        Entity::Field(field) => {
            let mut owners = field.class.home.chain().filter_map(Scope::class);
            let is_anonymous = field.class.name.is_empty();
            let class =
                owners.find(|owner| is_anonymous && !owner.name.is_empty()).unwrap_or(field.class);
            let offset = member::offset(b, class, field.class)? + layout::position(field)?.offset;
            Some(b.integer(type_of(class, field.ty), i128::from(offset) + 1).into())
        }
        entity @ Entity::Functions(overloads) if overloads.iter().any(|one| one.is_method()) => {
            match expr::of_entity(scope, entity, name)? {
                Operand::Expr(function) if function.is_glvalue() => {
                    Some(b.address(function).into())
                }
                pointer => Some(pointer),
            }
        }
        _ => None,
    })
}

pub fn to_method<'a>(
    b: Build<'a>,
    class: &'a Class<'a>,
    method: &'a Function<'a>,
) -> Result<&'a Expr<'a>> {
    if method.is_defaulted() {
        return Err(Error::unsupported(b.span, "a pointer to a method that is `= default`"));
    }
    let result = function::result_type(method, b.span)?;
    let thunk = Thunk { target: method, shift: 0, dispatch: Dispatch::Dynamic, result };
    let ty = type_of(class, function::full_type(method, b.span)?);
    Ok(b.address_constant(ty, Object::Function(thunk.function()?)))
}

/// The field that a pointer of `class` with this value leads to.
pub fn field_at<'a>(class: &'a Class<'a>, ty: Type<'a>, value: Const) -> Option<&'a Field<'a>> {
    let is_it = |field: &&Field<'a>| {
        field.ty == ty && u64::from(field.position.get().offset) + 1 == value.bits()
    };
    class::fields(class).ok()?.iter().copied().find(is_it)
}

/// The steps of inheritance by which a pointer of type `from` converts to `to`, if it does.
pub fn distance<'a>(from: Type<'a>, to: Type<'a>) -> Result<Option<u32>> {
    match from.member_pointer().zip(to.member_pointer()) {
        Some(((base, member), (derived, wanted)))
            if member.kind == wanted.kind && wanted.quals.contains(member.quals) =>
        {
            class::distance(derived, base)
        }
        _ => Ok(None),
    }
}

/// Converts a null pointer, or a pointer to a member of a base or derived class, to `ty`.
pub fn convert<'a>(b: Build<'a>, value: &'a Expr<'a>, ty: Type<'a>) -> Result<&'a Expr<'a>> {
    let Some(((from, member), (to, _))) = value.ty.member_pointer().zip(ty.member_pointer()) else {
        return Ok(b.sequence(&[value], Some(b.integer(ty, 0))));
    };
    let shift = match class::distance(to, from)? {
        Some(_) => i64::from(member::offset(b, to, from)?),
        None => -i64::from(member::offset(b, from, to)?),
    };
    if shift == 0 {
        return Ok(b.retype(value, ty));
    }
    if member.function().is_none() {
        return b.share(b.retype(value, ty), |value| {
            let moved = b.binary(BinaryOp::Add, value, b.integer(ty, shift.into()));
            Ok(b.op(Op::Select, &[arithmetic::convert(b, value, Type::BOOL), moved, value], ty))
        });
    }
    match recover(constant::address(b.cx, value))? {
        Some(Some(Object::Function(target))) => {
            let direct = Thunk {
                target,
                shift: 0,
                dispatch: Dispatch::Static,
                result: function::result_type(target, b.span)?,
            };
            let thunk = Thunk::of(target).unwrap_or(direct);
            Ok(b.address_constant(
                ty,
                Object::Function(Thunk { shift: thunk.shift + shift, ..thunk }.function()?),
            ))
        }
        Some(_) => Ok(b.integer(ty, 0)),
        None => Err(Error::unsupported(
            b.span,
            "converting a variable that points to a method of a second base class",
        )),
    }
}

/// The operands of `.*` or `->*`.
pub struct Bound<'a> {
    /// As the class that the pointer is of.
    pub object: &'a Expr<'a>,
    pub pointer: &'a Expr<'a>,
    pub member: Type<'a>,
}

impl<'a> Bound<'a> {
    /// `None` if the operands are not an object and a pointer to one of its members.
    pub fn new(
        b: Build<'a>,
        op: Punct,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    ) -> Result<Option<Self>> {
        let object = match op {
            Punct::DotStar => left,
            _ if left.ty.decayed(b.cx).pointee().is_some() => b.deref(b.value(left)?),
            _ => return Ok(None),
        };
        let Some(((class, member), _)) = right.ty.member_pointer().zip(object.ty.class()) else {
            return Ok(None);
        };
        Ok(Some(Self {
            object: member::part(b, b.glvalue(object)?, class)?,
            pointer: b.value(right)?,
            member,
        }))
    }

    pub fn field(self, b: Build<'a>) -> Result<&'a Expr<'a>> {
        if self.member.function().is_some() {
            bail!(b.span, "a method must be called");
        }
        let ty = self.member.qualified(self.object.ty.quals);
        let offset =
            b.binary(BinaryOp::Sub, b.retype(self.pointer, Type::LONG), b.integer(Type::LONG, 1));
        let address = b.op(Op::PtrAdd, &[b.address(self.object), offset], ty.pointer(b.cx));
        Ok(b.node(ExprKind::Same(address), ty, self.object.category))
    }
}
