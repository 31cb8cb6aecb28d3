//! Cuts arrays, structs and unions into scalar slots, wherever an access starts or ends.
//!
//! An access that spans several cells, as in a union, shifts their bytes together or apart.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{
    BinaryOp, Builder, Const, Conversion, Function, Inst, MemType, Op, Order, Slot, Type, Value,
};
use rustc_hash::FxHashMap;

use super::Context;
use super::punning::{reinterpret, reload, unsigned};
use crate::analysis::{Place, SlotUses};
use crate::edit::{BuildMemory, Replacements, rewrite, scalar_slot};

/// A part of an access.
struct Cell {
    slot: Slot,
    /// Bytes from the start of the access.
    offset: u32,
    size: u32,
}

pub fn run(function: &mut Function, _: &Context) -> bool {
    let uses = SlotUses::new(function);
    let access = |inst: &Inst| {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let place = uses.place(inst.args[0])?;
        let usage = uses.usage[place.slot];
        (usage.is_fixed() && usage.partial && !usage.copied).then_some((place, access.ty))
    };
    let mut cuts = SecondaryMap::<Slot, Vec<u32>>::new();
    function.body.walk(&mut |inst| {
        if let Some((Place { slot, offset }, ty)) = access(inst) {
            cuts[slot].extend([offset, offset + ty.size()]);
        }
    });
    if cuts.is_empty() {
        return false;
    }
    cuts.values_mut().for_each(|cuts| cuts.order());
    let (mut scalars, mut loaded) = (FxHashMap::default(), Replacements::default());
    rewrite(&mut function.body, &mut function.types, &mut |builder, inst| {
        let Some((place, ty)) = access(&inst) else { return builder.insts.push(inst) };
        let (cuts, mut cells, mut offset) = (&cuts[place.slot], Vec::new(), 0);
        while offset < ty.size() {
            let start = place.offset + offset;
            let size = 1 << (cuts[cuts.partition_point(|&cut| cut <= start)] - start).ilog2();
            let entry = scalars.entry((place.slot, start));
            let slot = *entry.or_insert_with(|| scalar_slot(&mut function.slots, size));
            cells.push(Cell { slot, offset, size });
            offset += size;
        }
        match inst.args.get(1) {
            Some(&value) => store(builder, &cells, ty, value),
            None => loaded.insert(inst.result(), load(builder, &cells, ty)),
        }
    });
    loaded.apply(function);
    true
}

fn load(builder: &mut Builder, cells: &[Cell], ty: MemType) -> Value {
    if let [cell] = cells {
        return builder.load_slot(cell.slot, ty);
    }
    let wide = unsigned(ty.size()).value_type();
    let mut bits = builder.constant(Const::new(wide, 0));
    for cell in cells {
        let mut part = builder.load_slot(cell.slot, unsigned(cell.size));
        if wide == Type::I64 {
            part = builder.convert(Conversion::Zext, part, wide);
        }
        let part = shift(builder, BinaryOp::Shl, part, cell.offset);
        bits = builder.binary(BinaryOp::Or, bits, part);
    }
    reload(builder, bits, ty)
}

fn store(builder: &mut Builder, cells: &[Cell], ty: MemType, value: Value) {
    if let [cell] = cells {
        return builder.store_slot(cell.slot, ty, value);
    }
    let wide = unsigned(ty.size()).value_type();
    let bits = reinterpret(builder, value, wide);
    for cell in cells {
        let mut part = shift(builder, BinaryOp::Ushr, bits, cell.offset);
        if wide == Type::I64 {
            part = builder.convert(Conversion::Wrap, part, Type::I32);
        }
        builder.store_slot(cell.slot, unsigned(cell.size), part);
    }
}

fn shift(builder: &mut Builder, op: BinaryOp, value: Value, bytes: u32) -> Value {
    let count = builder.constant(Const::new(builder.types[value], (8 * bytes).into()));
    builder.binary(op, value, count)
}
