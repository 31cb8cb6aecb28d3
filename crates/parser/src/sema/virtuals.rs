//! Virtual functions and bases. An object that has either starts with a pointer to a table of its
//! overriders and of where those bases are, and so does each further base that has any.
//!
//! A table's first entry is the offset in the whole object of the part that points to it.

use cuda2wasm_ir::Op;

use super::build::Build;
use super::call::Dispatch;
use super::class::{self, Base};
use super::context::Lazy;
use super::entity::{Class, Function, Storage, Variable};
use super::subobjects::{Placement, Subobject};
use super::thunks::Thunk;
use super::tree::{Expr, ExprKind, Object};
use super::types::{Kind, Length, Quals, Type};
use super::{function, layout, lookup};
use crate::error::Result;
use crate::preprocess::Keyword;
use crate::syntax::ast::{Body, Id};

const ENTRY_SIZE: u32 = 8;

/// What is virtual about one class.
#[derive(Clone, Copy, Default)]
pub struct Virtuals<'a> {
    /// The virtual functions that it declares.
    own: &'a [&'a Function<'a>],
    /// The entries of its table after the first. They start with those of its primary base.
    slots: &'a [Slot<'a>],
}

#[derive(Clone, Copy, PartialEq)]
enum Slot<'a> {
    /// The overrider of a function that callers know as this one.
    Function(&'a Function<'a>),
    /// The distance to this virtual base.
    Base(&'a Class<'a>),
}

/// The table of the part of an object at `offset`.
struct Table<'a> {
    offset: u32,
    slots: &'a [Slot<'a>],
    /// The parts that point to it.
    users: Vec<Subobject<'a>>,
}

/// Whether its objects point to a table.
pub fn is_dynamic<'a>(class: &'a Class<'a>) -> Result<bool> {
    class.ask(&class.is_dynamic, || {
        let members = class::complete(class, class.span)?.members;
        let mut found = members.iter().any(|member| member.has(Keyword::Virtual));
        for base in class::bases(class)? {
            found = found || base.is_virtual || is_dynamic(base.class)?;
        }
        Ok(found)
    })
}

pub fn is_polymorphic<'a>(class: &'a Class<'a>) -> Result<bool> {
    let parts = Subobject::whole(class).all()?;
    parts.iter().try_fold(false, |found, part| Ok(found || !virtuals(part.class)?.own.is_empty()))
}

/// The base whose table a class extends, and which is laid out first. It may be a virtual base that
/// has no data but that pointer, and preferably one that no other base has taken.
pub fn primary_base<'a>(class: &'a Class<'a>) -> Result<Option<&'a Base<'a>>> {
    class.ask(&class.primary_base, || {
        for base in class::bases(class)? {
            if !base.is_virtual && is_dynamic(base.class)? {
                return Ok(Some(base));
            }
        }
        if class::virtual_bases(class)?.is_empty() {
            return Ok(None);
        }
        let (mut candidates, mut taken) = (Vec::new(), Vec::new());
        for part in &Subobject::whole(class).all()?[1..] {
            let size = layout::as_base(part.class, class.span)?.data_size;
            if part.is_virtual_base() && size == ENTRY_SIZE && is_dynamic(part.class)? {
                candidates.push(part.class);
            }
            taken.extend(primary_base(part.class)?.filter(|it| it.is_virtual).map(|it| it.class));
        }
        let chosen = candidates.into_iter().min_by_key(|candidate| taken.contains(candidate));
        chosen.map(|base| class::virtual_base(class, base)).transpose()
    })
}

fn overrides<'a>(one: &Function<'a>, other: &Function<'a>) -> bool {
    one.id == other.id
        && function::same_parameters(one.ty, other.ty)
        && (one.id != Id::Conversion || one.ty.result == other.ty.result)
}

impl<'a> Slot<'a> {
    /// Whether a call of `function` can go through it, with no change to the result.
    fn serves(&self, function: &Function<'a>) -> bool {
        matches!(*self, Self::Function(declared) if overrides(function, declared) && function.ty.result == declared.ty.result)
    }
}

fn virtuals<'a>(class: &'a Class<'a>) -> Result<Virtuals<'a>> {
    if !is_dynamic(class)? {
        return Ok(Virtuals::default());
    }
    class.ask(&class.virtuals, || {
        let (cx, definition) = (class.cx(), class::complete(class, class.span)?);
        let mut inherited = Vec::<&Function>::new();
        for base in &Subobject::whole(class).all()?[1..] {
            inherited.extend(virtuals(base.class)?.own);
        }
        let inherits = |id| inherited.iter().any(|function| function.id == id);
        let members = definition.members.iter().copied();
        let members = members.filter(|it| it.has(Keyword::Virtual) || inherits(it.declared.id));
        let mut own: Vec<_> =
            lookup::functions(members)?.iter().filter_map(|it| it.function()).collect();
        own.retain(|function| {
            function.class() == Some(class)
                && (function.keywords.has(Keyword::Virtual)
                    || inherited.iter().any(|other| overrides(function, other)))
        });
        if inherits(Id::Destructor) && own.iter().all(|function| function.id != Id::Destructor) {
            own.push(function::implicit(definition.scope, class, Id::Destructor, None));
        }
        let primary = primary_base(class)?.map(|base| virtuals(base.class)).transpose()?;
        let mut slots = primary.unwrap_or_default().slots.to_vec();
        for base in class::virtual_bases(class)?.iter().map(|base| Slot::Base(base.class)) {
            if !slots.contains(&base) {
                slots.push(base);
            }
        }
        for &function in &own {
            if !slots.iter().any(|slot| slot.serves(function)) {
                slots.push(Slot::Function(function));
            }
        }
        Ok(Virtuals { own: cx.slice(&own), slots: cx.slice(&slots) })
    })
}

/// The function, with the part of `outer` that it is of, which a call of `declared` on `called`
/// comes to. `None` unless `called` is in `outer`, and itself has such a function.
fn final_overrider<'a>(
    outer: Subobject<'a>,
    called: Subobject<'a>,
    declared: &Function<'a>,
) -> Result<Option<(&'a Function<'a>, Subobject<'a>)>> {
    let mut inherited = None::<(_, Subobject)>;
    if outer != called {
        for base in class::bases(outer.class)? {
            inherited = match (inherited, final_overrider(outer.base(base), called, declared)?) {
                (Some(one), Some(other))
                    if class::distance(one.1.class, other.1.class)?.is_some() =>
                {
                    Some(one)
                }
                (one, other) => other.or(one),
            };
        }
        if inherited.is_none() {
            return Ok(None);
        }
    }
    let own = virtuals(outer.class)?.own.iter().find(|own| overrides(own, declared));
    Ok(own.map(|&own| (own, outer)).or(inherited))
}

/// The tables of what is `at`. None if its class is not dynamic.
fn tables<'a>(at: Placement<'a>) -> Result<Vec<Table<'a>>> {
    let mut tables = Vec::<Table>::new();
    if !is_dynamic(at.part.class)? {
        return Ok(tables);
    }
    layout::of(at.whole.into(), at.whole.span)?;
    for part in at.part.all()? {
        let (offset, slots) = (part.offset_in(at.whole)?, virtuals(part.class)?.slots);
        match tables.iter_mut().find(|table| table.offset == offset) {
            _ if !is_dynamic(part.class)? => {}
            Some(table) => {
                table.slots = std::cmp::max_by_key(table.slots, slots, |slots| slots.len());
                table.users.push(part);
            }
            None => tables.push(Table { offset, slots, users: vec![part] }),
        }
    }
    Ok(tables)
}

/// Each table, with where it starts in the variable that holds them all.
fn placed<'a, 't>(tables: &'t [Table<'a>]) -> impl Iterator<Item = (u32, &'t Table<'a>)> {
    tables.iter().scan(0, |end, table| {
        let size = ENTRY_SIZE * (1 + table.slots.len() as u32);
        Some((std::mem::replace(end, *end + size), table))
    })
}

impl<'a> Table<'a> {
    /// What it has in `slot`. Nothing, for a function that cannot be called through it.
    fn value(
        &self,
        b: Build<'a>,
        at: Placement<'a>,
        slot: Slot<'a>,
    ) -> Result<Option<&'a Expr<'a>>> {
        let distance = |offset: u32| i64::from(offset) - i64::from(self.offset);
        let declared = match slot {
            Slot::Function(declared) => declared,
            Slot::Base(base) => {
                let offset = class::virtual_base(at.whole, base)?.offset.get();
                return Ok(Some(b.integer(Type::LONG, distance(offset).into())));
            }
        };
        for &user in &self.users {
            if let Some((target, part)) = final_overrider(at.part, user, declared)?
                && target.runs_on_device()
                && function::definition(target)?.is_some()
            {
                let (shift, result) = (distance(part.offset_in(at.whole)?), declared.ty.result);
                let thunk =
                    Thunk { target, shift, dispatch: Dispatch::Static, result }.function()?;
                let function = b.object(Object::Function(thunk), Kind::Function(target.ty).into());
                return Ok(Some(b.address_as(function, Type::VOID.pointer(b.cx))));
            }
        }
        Ok(None)
    }
}

fn variable<'a>(at: Placement<'a>, tables: &[Table<'a>]) -> Result<&'a Variable<'a>> {
    let (class, cx) = (at.part.class, at.whole.cx());
    let b = Build::at(cx, class.span);
    let length = tables.iter().map(|table| 1 + table.slots.len() as u64).sum();
    let ty = Type::VOID.pointer(cx).array(cx, Length::Known(length)).qualified(Quals::CONST);
    let value = b.build(ty, |whole| {
        let mut effects = vec![b.clear(whole)];
        for (start, table) in placed(tables) {
            let store = |index: u32, value: &'a Expr<'a>| {
                b.store(b.member(whole, start + index * ENTRY_SIZE, value.ty), value)
            };
            effects.push(store(0, b.integer(Type::LONG, table.offset.into())));
            for (index, &slot) in (1..).zip(table.slots) {
                effects.extend(table.value(b, at, slot)?.map(|value| store(index, value)));
            }
        }
        Ok(effects)
    })?;
    let name = cx.source.arena.alloc_str(&format!("the virtual functions of {}", class.name));
    let variable = Variable::automatic(class.home, name, ty, class.span);
    let initializer = Lazy::ready(Some(value));
    Ok(cx.alloc(Variable { storage: Storage::Host, initializer, ..variable }))
}

/// What has type `ty`, and starts some `bytes` from `object`.
fn displaced<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    bytes: &'a Expr<'a>,
    ty: Type<'a>,
) -> &'a Expr<'a> {
    if let Some(Ok(offset)) = bytes.constant().map(|known| u32::try_from(known.bits())) {
        return b.member(object, offset, ty);
    }
    let address = b.op(Op::PtrAdd, &[b.address(object), bytes], ty.pointer(b.cx));
    b.node(ExprKind::Same(address), ty, object.category)
}

/// Points `object` to the tables of its own class, if it has any.
pub fn set_table<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    at: Placement<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    let tables = tables(at)?;
    let Some(own) = tables.first() else { return Ok(None) };
    let variable = match at.is_complete() {
        true => at.whole.ask(&at.whole.virtual_table, || variable(at, &tables))?,
        false => variable(at, &tables)?,
    };
    let point = |(start, table): (u32, &Table)| {
        let address = b.address(b.member(b.storage(variable), start, Type::LONG));
        let bytes = b.integer(Type::LONG, i128::from(table.offset) - i128::from(own.offset));
        b.store(displaced(b, object, bytes, address.ty), address)
    };
    Ok(Some(b.sequence(&placed(&tables).map(point).collect::<Vec<_>>(), None)))
}

fn find_slot<'a>(
    class: &'a Class<'a>,
    is_wanted: impl Fn(&Slot<'a>) -> bool,
) -> Result<Option<u32>> {
    Ok(virtuals(class)?.slots.iter().position(is_wanted).map(|index| 1 + index as u32))
}

/// The virtual `base` of `object`, which has the class `derived` and can be evaluated twice.
pub fn base<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    derived: &'a Class<'a>,
    base: &'a Class<'a>,
) -> Result<&'a Expr<'a>> {
    let slot = find_slot(derived, |&slot| slot == Slot::Base(base))?.expect("it is a virtual base");
    Ok(displaced(b, object, entry(b, object, slot, Type::LONG), base.into()))
}

/// The slot that a call of `function` goes through, if it is virtual and dispatched so.
pub fn slot_for<'a>(function: &'a Function<'a>, dispatch: Dispatch) -> Result<Option<u32>> {
    let class =
        function.class().filter(|_| dispatch == Dispatch::Dynamic && function.instance.is_none());
    class.map_or(Ok(None), |class| find_slot(class, |slot| slot.serves(function)))
}

pub fn destructor_slot<'a>(class: &'a Class<'a>) -> Result<Option<u32>> {
    find_slot(class, |slot| matches!(slot, Slot::Function(it) if it.id == Id::Destructor))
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
    let at = Placement::complete(class);
    for part in tables(at)?.into_iter().flat_map(|table| table.users) {
        for &pure in virtuals(part.class)?.own.iter().filter(|it| matches!(it.syntax, Body::Pure)) {
            if final_overrider(at.part, part, pure)?.is_some_and(|(found, _)| found == pure) {
                return Ok(Some(pure));
            }
        }
    }
    Ok(None)
}
