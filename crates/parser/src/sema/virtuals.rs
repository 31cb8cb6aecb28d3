//! Virtual functions. An object starts with a pointer to its class's table of overriders, and so
//! does each further base that has any.
//!
//! A table's first entry is the offset in the whole object of the part that points to it.

use super::build::Build;
use super::call::Dispatch;
use super::class::{self, Base};
use super::context::Lazy;
use super::entity::{Class, Function, Storage, Variable};
use super::thunks::Thunk;
use super::tree::{Expr, Object};
use super::types::{Kind, Length, Quals, Type};
use super::{function, layout, lookup};
use crate::error::Result;
use crate::preprocess::Keyword;
use crate::syntax::ast::{Body, Id};

const ENTRY_SIZE: u32 = 8;

/// The virtual functions of the part of an object at `offset`.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    offset: u32,
    slots: &'a [Slot<'a>],
}

#[derive(Clone, Copy)]
struct Slot<'a> {
    /// The function that callers know it as.
    declared: &'a Function<'a>,
    overrider: &'a Function<'a>,
    /// Where the overrider's class is in the whole object.
    offset: u32,
}

pub fn is_polymorphic<'a>(class: &'a Class<'a>) -> Result<bool> {
    class.ask(&class.is_polymorphic, || {
        let members = class::complete(class, class.span)?.members;
        Ok(members.iter().any(|member| member.has(Keyword::Virtual))
            || primary_base(class)?.is_some())
    })
}

/// The base whose table a class extends, and which is laid out first.
pub fn primary_base<'a>(class: &'a Class<'a>) -> Result<Option<&'a Base<'a>>> {
    for base in class::bases(class)? {
        if is_polymorphic(base.class)? {
            return Ok(Some(base));
        }
    }
    Ok(None)
}

fn overrides<'a>(one: &Function<'a>, other: &Function<'a>) -> bool {
    one.id == other.id
        && function::same_parameters(one.ty, other.ty)
        && (one.id != Id::Conversion || one.ty.result == other.ty.result)
}

impl<'a> Slot<'a> {
    /// Whether a call of `function` can go through it, with no change to the result.
    fn serves(&self, function: &Function<'a>) -> bool {
        overrides(function, self.declared) && function.ty.result == self.declared.ty.result
    }
}

/// The class's own table, then those of its further bases. None if it is not polymorphic.
fn tables<'a>(class: &'a Class<'a>) -> Result<&'a [Table<'a>]> {
    if !is_polymorphic(class)? {
        return Ok(&[]);
    }
    class.ask(&class.virtuals, || {
        let (cx, definition) = (class.cx(), class::complete(class, class.span)?);
        layout::of(class.into(), class.span)?;
        let mut all = Vec::<(u32, Vec<Slot>)>::new();
        for base in class::bases(class)? {
            let start = base.offset.get();
            let moved = |slot: &Slot<'a>| Slot { offset: start + slot.offset, ..*slot };
            let inherited = tables(base.class)?.iter();
            all.extend(
                inherited.map(|it| (start + it.offset, it.slots.iter().map(moved).collect())),
            );
        }
        if all.is_empty() {
            all.push((0, Vec::new()));
        }
        enter(&mut all, function::implicit(definition.scope, class, Id::Destructor, None));
        for &member in definition.members {
            let mut slots = all.iter().flat_map(|(_, slots)| slots);
            if member.has(Keyword::Virtual) || slots.any(|it| it.declared.id == member.declared.id)
            {
                let functions =
                    lookup::functions([member])?.into_iter().filter_map(|one| one.function());
                functions
                    .filter(|own| own.class() == Some(class))
                    .for_each(|own| enter(&mut all, own));
            }
        }
        let finished =
            all.iter().map(|(offset, slots)| Table { offset: *offset, slots: cx.slice(slots) });
        Ok(cx.slice(&finished.collect::<Vec<_>>()))
    })
}

/// Puts a class's `own` method in the slots that it overrides. If it is virtual, it also has one in
/// the first table.
fn enter<'a>(tables: &mut [(u32, Vec<Slot<'a>>)], own: &'a Function<'a>) {
    let mut is_virtual = own.keywords.has(Keyword::Virtual);
    for slot in
        tables.iter_mut().flat_map(|(_, slots)| slots).filter(|it| overrides(own, it.declared))
    {
        (slot.overrider, slot.offset, is_virtual) = (own, 0, true);
    }
    let (_, first) = &mut tables[0];
    if is_virtual && !first.iter().any(|slot| slot.serves(own)) {
        first.push(Slot { declared: own, overrider: own, offset: 0 });
    }
}

/// Each of a class's tables, with where it starts in the variable that holds them all.
fn placed<'a>(tables: &'a [Table<'a>]) -> impl Iterator<Item = (u32, &'a Table<'a>)> {
    tables.iter().scan(0, |end, table| {
        let size = ENTRY_SIZE * (1 + table.slots.len() as u32);
        Some((std::mem::replace(end, *end + size), table))
    })
}

fn variable<'a>(class: &'a Class<'a>) -> Result<&'a Variable<'a>> {
    class.ask(&class.virtual_table, || {
        let (cx, tables) = (class.cx(), tables(class)?);
        let (b, entry) = (Build::at(cx, class.span), Type::VOID.pointer(cx));
        let length = tables.iter().map(|table| 1 + table.slots.len() as u64).sum();
        let ty = entry.array(cx, Length::Known(length)).qualified(Quals::CONST);
        let value = b.build(ty, |whole| {
            let mut effects = vec![b.clear(whole)];
            for (start, table) in placed(tables) {
                effects.push(b.store(
                    b.member(whole, start, Type::LONG),
                    b.integer(Type::LONG, table.offset.into()),
                ));
                for (index, slot) in (1..).zip(table.slots) {
                    let target = slot.overrider;
                    if !target.runs_on_device() || function::definition(target)?.is_none() {
                        continue;
                    }
                    let shift = i64::from(slot.offset) - i64::from(table.offset);
                    let thunk = Thunk {
                        target,
                        shift,
                        dispatch: Dispatch::Static,
                        result: slot.declared.ty.result,
                    };
                    let function = b.object(
                        Object::Function(thunk.function()?),
                        Kind::Function(target.ty).into(),
                    );
                    effects.push(b.store(
                        b.member(whole, start + index * ENTRY_SIZE, entry),
                        b.address_as(function, entry),
                    ));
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

/// Points `object` to the tables of its own class, if it has any.
pub fn set_table<'a>(b: Build<'a>, object: &'a Expr<'a>) -> Result<Option<&'a Expr<'a>>> {
    let Some(class) = object.ty.class() else { return Ok(None) };
    let mut effects = Vec::new();
    for (start, table) in placed(tables(class)?) {
        let address = b.address(b.member(b.storage(variable(class)?), start, Type::LONG));
        effects.push(b.store(b.member(object, table.offset, address.ty), address));
    }
    Ok((!effects.is_empty()).then(|| b.sequence(&effects, None)))
}

fn find_slot<'a>(
    class: &'a Class<'a>,
    is_wanted: impl Fn(&Slot<'a>) -> bool,
) -> Result<Option<u32>> {
    let slots = tables(class)?.first().map_or(&[][..], |table| table.slots);
    Ok(slots.iter().position(is_wanted).map(|index| 1 + index as u32))
}

/// The slot that a call of `function` goes through, if it is virtual and dispatched so.
pub fn slot_for<'a>(function: &'a Function<'a>, dispatch: Dispatch) -> Result<Option<u32>> {
    let class =
        function.class().filter(|_| dispatch == Dispatch::Dynamic && function.instance.is_none());
    class.map_or(Ok(None), |class| find_slot(class, |slot| slot.serves(function)))
}

pub fn destructor_slot<'a>(class: &'a Class<'a>) -> Result<Option<u32>> {
    find_slot(class, |slot| slot.declared.id == Id::Destructor)
}

fn entry<'a>(b: Build<'a>, object: &'a Expr<'a>, index: u32, ty: Type<'a>) -> &'a Expr<'a> {
    let table = b.deref(b.read(b.member(object, 0, ty.pointer(b.cx))));
    b.read(b.member(table, index * ENTRY_SIZE, ty))
}

/// A pointer to the function that `object` has in `slot`.
pub fn overrider<'a>(b: Build<'a>, object: &'a Expr<'a>, slot: u32) -> &'a Expr<'a> {
    entry(b, object, slot, Type::VOID.pointer(b.cx))
}

/// How many bytes into the whole object the polymorphic `object` is.
pub fn offset_in_whole<'a>(b: Build<'a>, object: &'a Expr<'a>) -> &'a Expr<'a> {
    entry(b, object, 0, Type::LONG)
}

/// A function of `class` that is pure, so that there can be no object of the class itself.
pub fn pure_function<'a>(class: &'a Class<'a>) -> Result<Option<&'a Function<'a>>> {
    let mut overriders =
        tables(class)?.iter().flat_map(|table| table.slots).map(|slot| slot.overrider);
    Ok(overriders.find(|overrider| matches!(overrider.syntax, Body::Pure)))
}
