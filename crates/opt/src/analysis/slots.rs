//! How each slot is used.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Block, Function, Inst, Op, Slot, Value};

use super::{access_size, addresses, is_volatile};

/// A fixed position in a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub slot: Slot,
    pub offset: u32,
}

/// The ways in which one slot is used.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// It may be reached in ways not listed here, or it is volatile.
    pub escapes: bool,
    /// An access is not at a fixed position inside it.
    pub indexed: bool,
    /// An access covers only a part of it.
    pub partial: bool,
    /// A `Copy` or `Zero` touches it.
    pub copied: bool,
    /// How many instructions write to it.
    pub writes: u32,
}

impl Usage {
    /// Whether every access is known, and so is the [`Place`] of each.
    pub fn is_fixed(self) -> bool {
        !self.escapes && !self.indexed
    }
}

/// How each slot is used, and which pointers lead to it.
#[derive(Default)]
pub struct SlotUses {
    pub usage: SecondaryMap<Slot, Usage>,
    /// The slot that a pointer is computed from, and the offset if it is constant.
    pointers: SecondaryMap<Value, Option<(Slot, Option<i64>)>>,
    constants: SecondaryMap<Value, Option<i64>>,
}

impl SlotUses {
    pub fn new(function: &Function) -> Self {
        let mut uses = Self::default();
        uses.block(&function.body, function);
        uses
    }

    /// The slot that a pointer is computed from.
    pub fn slot(&self, pointer: Value) -> Option<Slot> {
        self.pointers[pointer].map(|(slot, _)| slot)
    }

    /// Where a pointer leads, if that is constant.
    pub fn place(&self, pointer: Value) -> Option<Place> {
        let (slot, offset) = self.pointers[pointer]?;
        Some(Place { slot, offset: offset?.try_into().ok()? })
    }

    fn block(&mut self, block: &Block, function: &Function) {
        for inst in &block.insts {
            match inst.op {
                Op::Const(value) => self.constants[inst.result()] = Some(value.signed()),
                Op::SlotAddr(slot) => self.pointers[inst.result()] = Some((slot, Some(0))),
                Op::PtrAdd => {
                    if let Some((slot, offset)) = self.pointers[inst.args[0]] {
                        let both = offset.zip(self.constants[inst.args[1]]);
                        let sum = both.and_then(|(offset, bytes)| offset.checked_add(bytes));
                        self.pointers[inst.result()] = Some((slot, sum));
                    }
                }
                op if !is_volatile(op)
                    && let Some(size) = access_size(op) =>
                {
                    self.access(inst, size, function);
                }
                _ => self.escape(&inst.args),
            }
            inst.blocks.iter().for_each(|inner| self.block(inner, function));
        }
        self.escape(&block.yields);
    }

    fn access(&mut self, inst: &Inst, size: u32, function: &Function) {
        let pointers = addresses(inst);
        self.escape(&inst.args[pointers.len()..]);
        for (index, &pointer) in pointers.iter().enumerate() {
            let Some(slot) = self.slot(pointer) else { continue };
            let end = self.place(pointer).and_then(|place| place.offset.checked_add(size));
            let (usage, whole) = (&mut self.usage[slot], function.slots[slot].size);
            usage.indexed |= end.is_none_or(|end| end > whole);
            usage.partial |= size != whole;
            usage.copied |= matches!(inst.op, Op::Copy { .. } | Op::Zero { .. });
            usage.writes += u32::from(index == 0 && inst.op.writes_memory());
        }
    }

    fn escape(&mut self, values: &[Value]) {
        for &value in values {
            if let Some(slot) = self.slot(value) {
                self.usage[slot].escapes = true;
            }
        }
    }
}
