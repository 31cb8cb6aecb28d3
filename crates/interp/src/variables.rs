//! Finds the slots that can be registers, which spares unoptimised IR most of its accesses.

use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::{Block, Function, Inst, MemType, Op, Slot, Value};

/// How a function uses its slots and values.
#[derive(Default)]
pub struct Variables {
    slots: SecondaryMap<Slot, SlotUse>,
    values: SecondaryMap<Value, ValueUse>,
}

#[derive(Clone, Default)]
struct SlotUse {
    /// What every access moves.
    ty: Option<MemType>,
    /// Whether its address is used, or it may be read before it is set.
    in_memory: bool,
    /// The positions of its stores, in ascending order.
    stores: Vec<u32>,
}

/// A position counts instructions in program order.
#[derive(Clone, Copy, Default)]
struct ValueUse {
    /// The slot whose address it is.
    slot: Option<Slot>,
    uses: u32,
    defined_at: u32,
    last_used_at: u32,
    loops_around: u32,
}

impl Variables {
    pub fn new(function: &Function) -> Self {
        let (found, is_set, set) = Default::default();
        let mut survey = Survey { function, found, position: 0, loops: 0, is_set, set };
        survey.block(&function.body);
        survey.found
    }

    /// The slots that are registers.
    pub fn all(&self) -> impl Iterator<Item = Slot> {
        let registers =
            self.slots.iter().filter(|(_, usage)| usage.ty.is_some() && !usage.in_memory);
        registers.map(|(slot, _)| slot)
    }

    /// The slot that `pointer` is the address of, if that is a register.
    pub fn at(&self, pointer: Value) -> Option<Slot> {
        self.values[pointer].slot.filter(|&slot| !self.slots[slot].in_memory)
    }

    /// Whether the slot that `value` was loaded from holds it for as long as it is used.
    pub fn keeps(&self, slot: Slot, value: Value) -> bool {
        let (usage, stores) = (self.values[value], &self.slots[slot].stores);
        let next = stores.get(stores.partition_point(|&store| store < usage.defined_at));
        next.is_none_or(|&next| next >= usage.last_used_at)
    }

    pub fn is_used_once(&self, value: Value) -> bool {
        self.values[value].uses == 1
    }
}

/// The last use of a value that a later loop uses.
const IN_A_LOOP: u32 = u32::MAX;

struct Survey<'a> {
    function: &'a Function,
    found: Variables,
    position: u32,
    loops: u32,
    /// The slots that every path to here has set, and the same in the order of their stores.
    is_set: EntitySet<Slot>,
    set: Vec<Slot>,
}

impl Survey<'_> {
    /// Gives the slots that every path through the block sets, and forgets them.
    fn block(&mut self, block: &Block) -> Vec<Slot> {
        let (start, mut first_exit) = (self.set.len(), None);
        for inst in &block.insts {
            self.inst(inst);
            if inst.op == Op::BreakIf {
                first_exit.get_or_insert(self.set.len() - start);
            }
        }
        self.position += 1;
        block.yields.iter().for_each(|&value| self.use_value(value));
        let mut set = self.set.split_off(start);
        set.iter().for_each(|&slot| _ = self.is_set.remove(slot));
        set.truncate(first_exit.unwrap_or(usize::MAX));
        set
    }

    fn inst(&mut self, inst: &Inst) {
        self.position += 1;
        let is_whole = self.access(inst).is_some();
        inst.args[usize::from(is_whole)..].iter().for_each(|&value| self.use_value(value));
        for &result in &inst.results {
            let slot = if let Op::SlotAddr(slot) = inst.op { Some(slot) } else { None };
            let (defined_at, loops_around) = (self.position, self.loops);
            self.found.values[result] =
                ValueUse { slot, defined_at, loops_around, ..ValueUse::default() };
        }
        let set = match &inst.blocks[..] {
            [body] => {
                self.loops += 1;
                let set = self.block(body);
                self.loops -= 1;
                set
            }
            [then, otherwise] => {
                let (mut both, mut other) = (self.block(then), self.block(otherwise));
                other.sort_unstable();
                both.retain(|slot| other.binary_search(slot).is_ok());
                both
            }
            _ => return,
        };
        set.into_iter().for_each(|slot| self.set(slot));
    }

    /// Notes a load or store of a whole slot, if `inst` is one that a register can stand for.
    fn access(&mut self, inst: &Inst) -> Option<()> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let slot = self.found.values[inst.args[0]].slot?;
        let (usage, size) = (&mut self.found.slots[slot], access.ty.size());
        // A narrow store would have to drop bits.
        let is_whole = size == self.function.slots[slot].size && size >= 4;
        if access.volatile || !is_whole || *usage.ty.get_or_insert(access.ty) != access.ty {
            return None;
        }
        if inst.results.is_empty() {
            usage.stores.push(self.position);
            self.set(slot);
        } else {
            usage.in_memory |= !self.is_set.contains(slot);
        }
        Some(())
    }

    fn set(&mut self, slot: Slot) {
        if self.is_set.insert(slot) {
            self.set.push(slot);
        }
    }

    fn use_value(&mut self, value: Value) {
        let usage = &mut self.found.values[value];
        let position = if self.loops > usage.loops_around { IN_A_LOOP } else { self.position };
        usage.uses += 1;
        usage.last_used_at = usage.last_used_at.max(position);
        if let Some(slot) = usage.slot {
            self.found.slots[slot].in_memory = true;
        }
    }
}
