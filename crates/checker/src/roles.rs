//! What the value of a read is used for, which tells a flag from data.
//!
//! CUDA spells both a flag and lockstep data as `volatile`, and its guide starts an `atomicCAS`
//! loop with a plain read. So the kind of an access alone does not say whether it may race.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use cuda2wasm_ir::schedule::Holders;
use cuda2wasm_ir::{AtomicOp, Block, FuncId, Inst, Module, Op, Value};
use cuda2wasm_opt::{Graph, for_each_merge};

/// What becomes of a value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Role {
    /// Something reads it.
    pub is_used: bool,
    /// It ends a loop, or else is never stored, printed or passed to the user's functions.
    pub is_flag: bool,
    /// It is what an `atomicCAS` expects to find.
    pub is_guess: bool,
}

pub type Roles = SecondaryMap<Value, Role>;

pub fn of_module(module: &Module) -> PrimaryMap<FuncId, Roles> {
    let is_swap = |inst: &Inst| matches!(inst.op, Op::Atomic(AtomicOp::Cas, _));
    let swapping = Holders::new(module, |function| function.body.contains(&is_swap));
    let roles = module.functions.values().map(|function| {
        let values = function.types.len();
        let mut flow = Flow { module, swapping: &swapping, values, uses: Uses::default() };
        flow.block(&function.body, None);
        flow.uses.roles(&function.body)
    });
    roles.collect()
}

/// Where values come from, whatever the order of instructions. Each slot is a node too.
#[derive(Default)]
struct Uses {
    /// From each value to those that it is computed from.
    inputs: Graph,
    /// The same, and to the conditions that choose it.
    causes: Graph,
    /// The node of the slot that a pointer leads into.
    slots: SecondaryMap<Value, Option<Value>>,
    exits: Vec<Value>,
    data: Vec<Value>,
    guesses: Vec<Value>,
}

impl Uses {
    fn derive(&mut self, result: Value, input: Value) {
        self.inputs.add(result, input);
        self.causes.add(result, input);
    }

    fn roles(self, body: &Block) -> Roles {
        let (exits, data) = (self.causes.reach(self.exits), self.inputs.reach(self.data));
        let (guesses, mut used) = (self.inputs.reach(self.guesses), EntitySet::new());
        body.for_each_use(&mut |value| _ = used.insert(value));
        let mut roles = Roles::new();
        body.walk(&mut |inst| {
            if let (Op::Load(_) | Op::Atomic(..), &[value]) = (inst.op, &inst.results[..]) {
                roles[value] = Role {
                    is_used: used.contains(value),
                    is_flag: exits.contains(value) || !data.contains(value),
                    is_guess: guesses.contains(value),
                };
            }
        });
        roles
    }
}

struct Flow<'a> {
    module: &'a Module,
    swapping: &'a Holders,
    /// The number of values, after which the slots are numbered.
    values: usize,
    uses: Uses,
}

impl Flow<'_> {
    /// `guard` is the condition of the innermost branch around the block.
    fn block(&mut self, block: &Block, guard: Option<Value>) {
        for inst in &block.insts {
            self.inst(inst, guard);
            for_each_merge(inst, &mut |from, to| self.uses.derive(to, from));
            let guard = if inst.op == Op::If { Some(inst.args[0]) } else { guard };
            inst.blocks.iter().for_each(|inner| self.block(inner, guard));
        }
    }

    fn inst(&mut self, inst: &Inst, guard: Option<Value>) {
        let (uses, args) = (&mut self.uses, &inst.args[..]);
        let slot = args.first().and_then(|&pointer| uses.slots[pointer]);
        match (inst.op, slot) {
            (Op::SlotAddr(slot), _) => {
                let node = Value::new(self.values + slot.index());
                uses.slots[inst.result()] = Some(node);
                uses.derive(inst.result(), node);
            }
            (Op::PtrAdd, _) => {
                uses.slots[inst.result()] = slot;
                args.iter().for_each(|&arg| uses.derive(inst.result(), arg));
            }
            (Op::Load(_), Some(slot)) => uses.derive(inst.result(), slot),
            (Op::Store(_) | Op::Copy { .. }, Some(slot)) => {
                uses.derive(slot, args[1]);
                guard.into_iter().for_each(|guard| uses.causes.add(slot, guard));
            }
            (Op::Atomic(AtomicOp::Cas, _), _) => uses.guesses.push(args[1]),
            (Op::If, _) => inst.results.iter().for_each(|&to| uses.causes.add(to, args[0])),
            (Op::BreakIf, _) => uses.exits.push(args[0]),
            (Op::Load(_) | Op::Store(_) | Op::Copy { .. } | Op::Atomic(..) | Op::Print, _) => {
                uses.data.extend(args);
            }
            (op, _) => {
                if let Op::Call(callee) = op {
                    self.call(callee, args);
                }
                for &result in &inst.results {
                    args.iter().for_each(|&arg| self.uses.derive(result, arg));
                }
            }
        }
    }

    fn call(&mut self, callee: FuncId, args: &[Value]) {
        if self.swapping.contains(callee) {
            self.uses.guesses.extend(args);
        }
        // A function of the library gives its result for its arguments, if it has one.
        let function = &self.module.functions[callee];
        if !function.library || function.body.yields.is_empty() {
            self.uses.data.extend(args);
        }
    }
}
