//! What the way a pointer is computed says about the accesses through it.

use cuda2wasm_ir::{Block, Conversion, Function, Inst, MemType, Op, Value};
use cuda2wasm_opt::threads::Constants;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::scalar::SMALL_OFFSET;

#[derive(Default)]
pub struct Addresses {
    /// Pointers that are another plus a small constant.
    fields: FxHashMap<Value, (Value, u32)>,
    /// Pointers with a neighbour less than a vector away.
    records: FxHashSet<Value>,
    /// Values that depend on what was read from memory, or on a float.
    data: FxHashSet<Value>,
}

impl Addresses {
    pub fn of(function: &Function, constants: &Constants) -> Self {
        let mut addresses = Self::default();
        addresses.follow(&function.body, constants);
        addresses
    }

    fn follow(&mut self, block: &Block, constants: &Constants) {
        for inst in &block.insts {
            if let (Op::PtrAdd, &[base, bytes]) = (inst.op, &inst.args[..])
                && let Some(offset @ 0..SMALL_OFFSET) = constants.get(bytes)
            {
                self.fields.insert(inst.result(), (base, offset as u32));
                self.records.extend((offset % 16 != 0).then_some(base));
            }
            let from_float =
                matches!(inst.op, Op::Convert(Conversion::FloatToSint | Conversion::FloatToUint));
            let reads = from_float || !inst.op.is_pure() && inst.op != Op::If;
            if reads || inst.args.iter().any(|arg| self.data.contains(arg)) {
                self.data.extend(&inst.results);
            }
            if inst.op == Op::Loop {
                self.follow_carried(inst);
            }
            for inner in &inst.blocks {
                self.follow(inner, constants);
                for (&result, value) in inst.results.iter().zip(&inner.yields) {
                    if self.data.contains(value) {
                        self.data.insert(result);
                    }
                }
            }
        }
    }

    /// What a loop carries depends on data, unless it starts without any and only counts.
    fn follow_carried(&mut self, inst: &Inst) {
        let body = &inst.blocks[0];
        let steps = body.insts.iter().filter(|step| step.op.is_pure() && step.op != Op::Select);
        let steps: FxHashMap<Value, &Inst> = steps.map(|step| (step.result(), step)).collect();
        for ((&param, first), next) in body.params.iter().zip(&inst.args).zip(&body.yields) {
            let counts = steps.get(next).is_some_and(|step| step.args.contains(&param));
            if self.data.contains(first) || !counts {
                self.data.insert(param);
            }
        }
    }

    /// A pointer as another plus a small constant.
    pub fn split(&self, pointer: Value) -> (Value, u32) {
        self.fields.get(&pointer).copied().unwrap_or((pointer, 0))
    }

    /// Whether the bytes next to those at `pointer` are used too, as a struct's fields are.
    pub fn is_in_record(&self, pointer: Value) -> bool {
        self.records.contains(&self.split(pointer).0)
    }

    pub fn depends_on_data(&self, pointer: Value) -> bool {
        self.data.contains(&pointer)
    }

    /// The stores at the start of `insts` that fill 4, 8 or 16 bytes side by side, with only pure
    /// instructions between them, and how many instructions that covers.
    pub fn adjacent_stores<'a>(&self, insts: &'a [Inst]) -> Option<(Vec<&'a Inst>, usize)> {
        let Op::Store(access) = insts[0].op else { return None };
        let ((base, start), size) = (self.split(insts[0].args[0]), access.ty.size());
        let effects = insts.iter().enumerate().filter(|(_, inst)| !inst.op.is_pure());
        let continues = |&(index, (_, inst)): &(u32, (usize, &Inst))| {
            matches!(inst.op, Op::Store(next) if next.ty.size() == size && !next.volatile
                && next.ty != MemType::Ptr)
                && self.split(inst.args[0]) == (base, start + index * size)
        };
        let most = if size < 4 { 4 / size } else { 16 / size };
        let mut stores: Vec<_> =
            (0..most).zip(effects).take_while(continues).map(|(_, store)| store).collect();
        // Narrow fields must fill a word, and wide ones go in twos.
        let group = if size < 4 { most as usize } else { 2 };
        stores.truncate(stores.len() / group * group);
        let end = stores.last()?.0 + 1;
        Some((stores.into_iter().map(|(_, inst)| inst).collect(), end))
    }
}
