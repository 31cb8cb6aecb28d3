//! Virtual functions. An object starts with a pointer to its class's table of overriders.

use super::build::Build;
use super::class::{self, Base};
use super::context::Lazy;
use super::entity::{Class, Function, Storage, Variable};
use super::tree::{Expr, Object};
use super::types::{Kind, Length, Quals, Type};
use super::{function, lookup};
use crate::error::{Error, Result};
use crate::preprocess::Keyword;
use crate::syntax::ast::{Body, Id};

const POINTER_SIZE: u32 = 8;

pub fn is_polymorphic<'a>(class: &'a Class<'a>) -> Result<bool> {
    class.ask(&class.is_polymorphic, || {
        let members = class::complete(class, class.span)?.members;
        Ok(members.iter().any(|member| member.has(Keyword::Virtual))
            || primary_base(class)?.is_some())
    })
}

/// The base whose table a class extends, and which is laid out first.
pub fn primary_base<'a>(class: &'a Class<'a>) -> Result<Option<&'a Base<'a>>> {
    let mut primary = None;
    for base in class::bases(class)? {
        if is_polymorphic(base.class)? && primary.replace(base).is_some() {
            return Err(Error::unsupported(
                class.span,
                "a second base class with virtual functions",
            ));
        }
    }
    Ok(primary)
}

fn overrides<'a>(one: &Function<'a>, other: &Function<'a>) -> bool {
    one.id == other.id
        && function::same_parameters(one.ty, other.ty)
        && (one.id != Id::Conversion || one.ty.result == other.ty.result)
}

/// The function in each slot of the class's table.
fn slots<'a>(class: &'a Class<'a>) -> Result<&'a [&'a Function<'a>]> {
    class.ask(&class.virtuals, || {
        let definition = class::complete(class, class.span)?;
        let mut slots =
            primary_base(class)?.map_or(Ok(&[][..]), |base| slots(base.class))?.to_vec();
        for slot in slots.iter_mut().filter(|slot| slot.id == Id::Destructor) {
            *slot = function::implicit(definition.scope, class, Id::Destructor, None);
        }
        for &member in definition.members {
            let may_override = slots.iter().any(|slot| slot.id == member.declared.id);
            if !member.has(Keyword::Virtual) && !may_override {
                continue;
            }
            for own in lookup::functions([member])?.into_iter().filter_map(|one| one.function()) {
                match slots.iter().position(|slot| overrides(own, slot)) {
                    Some(index) if own.class() == Some(class) => slots[index] = own,
                    None if member.has(Keyword::Virtual) => slots.push(own),
                    _ => {}
                }
            }
        }
        Ok(class.cx().slice(&slots))
    })
}

fn table<'a>(class: &'a Class<'a>) -> Result<&'a Variable<'a>> {
    class.ask(&class.virtual_table, || {
        let (cx, slots) = (class.cx(), slots(class)?);
        let (b, entry) = (Build::at(cx, class.span), Type::VOID.pointer(cx));
        let ty = entry.array(cx, Length::Known(slots.len() as u64)).qualified(Quals::CONST);
        let value = b.build(ty, |table| {
            let mut effects = vec![b.clear(table)];
            for (index, &slot) in (0..).zip(slots) {
                if slot.runs_on_device() && function::definition(slot)?.is_some() {
                    let address = b.address_as(
                        b.object(Object::Function(slot), Kind::Function(slot.ty).into()),
                        entry,
                    );
                    effects.push(b.store(b.member(table, index * POINTER_SIZE, entry), address));
                }
            }
            Ok(effects)
        })?;
        let name = cx.source.arena.alloc_str(&format!("the virtual functions of {}", class.name));
        let variable = Variable::automatic(class.home, name, ty, class.span);
        Ok(cx.alloc(Variable {
            storage: Storage::Host,
            initializer: Lazy::ready(Some(value)),
            ..variable
        }))
    })
}

/// Points `object` to the table of its own class, if it has one.
pub fn set_table<'a>(b: Build<'a>, object: &'a Expr<'a>) -> Result<Option<&'a Expr<'a>>> {
    match object.ty.class() {
        Some(class) if is_polymorphic(class)? => {
            let address = b.address(b.storage(table(class)?));
            Ok(Some(b.store(b.member(object, 0, address.ty), address)))
        }
        _ => Ok(None),
    }
}

/// The slot of a virtual function.
pub fn slot_of<'a>(function: &'a Function<'a>) -> Result<Option<u32>> {
    match function.class() {
        Some(class) if is_polymorphic(class)? => Ok(slots(class)?
            .iter()
            .position(|slot| overrides(function, slot))
            .map(|index| index as u32)),
        _ => Ok(None),
    }
}

pub fn destructor_slot<'a>(class: &'a Class<'a>) -> Result<Option<u32>> {
    Ok(slots(class)?.iter().position(|slot| slot.id == Id::Destructor).map(|index| index as u32))
}

/// A pointer to the function that `object` has in `slot`.
pub fn overrider<'a>(b: Build<'a>, object: &'a Expr<'a>, slot: u32) -> &'a Expr<'a> {
    let entry = Type::VOID.pointer(b.cx);
    let table = b.deref(b.read(b.member(object, 0, entry.pointer(b.cx))));
    b.read(b.member(table, slot * POINTER_SIZE, entry))
}

/// A function of `class` that is pure, so that there can be no object of the class itself.
pub fn pure_function<'a>(class: &'a Class<'a>) -> Result<Option<&'a Function<'a>>> {
    let is_pure = |slot: &&Function| matches!(slot.syntax, Body::Pure);
    Ok(if is_polymorphic(class)? { slots(class)?.iter().copied().find(is_pure) } else { None })
}
