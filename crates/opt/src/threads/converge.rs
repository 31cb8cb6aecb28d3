//! Moves every barrier into control flow that all of a block's threads follow.
//!
//! A branch around a barrier becomes a predicate on the code between barriers, and a loop that
//! threads leave at different times runs until the last has left. A thread that has returned
//! thus still arrives, with nothing to do.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{
    BarrierKind, BinaryOp, Block, Builder, CompareOp, Function, Inst, Op, UnaryOp, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Obstacle, Reason, Shapes, is_barrier};

/// What a target does with a block's threads in lockstep.
#[derive(Clone, Copy)]
pub struct Lockstep {
    /// Whether all threads must reach an instruction together, as they must a barrier.
    pub waits: fn(&Inst) -> bool,
    /// Whether two arms that both have a barrier may run one after the other. That is right only
    /// if the caller has made sure that the threads of a block all take the same one.
    pub arms_in_turn: bool,
}

impl Lockstep {
    fn is_needed_in(self, inst: &Inst) -> bool {
        inst.contains(&self.waits)
    }
}

/// Moves every instruction that waits into control flow that all of a block's threads follow.
pub fn converge(kernel: &mut Function, lockstep: Lockstep) -> Result<(), Obstacle> {
    if !kernel.body.contains(&lockstep.waits) {
        return Ok(());
    }
    let mut uses = SecondaryMap::new();
    kernel.body.for_each_use(&mut |value| uses[value] += 1);
    let converger = Converger { lockstep, shapes: shapes_once_predicated(kernel, lockstep), uses };
    let (body, span) = (std::mem::take(&mut kernel.body.insts), kernel.span);
    let mut builder = Builder { types: &mut kernel.types, insts: &mut kernel.body.insts, span };
    converger.emit(&mut builder, body, None)
}

/// A value that comes out of predicated code varies, which may make more code predicated.
fn shapes_once_predicated(kernel: &Function, lockstep: Lockstep) -> Shapes {
    fn mark(
        block: &Block,
        lockstep: Lockstep,
        predicated: bool,
        shapes: &Shapes,
        marked: &mut FxHashSet<Value>,
    ) {
        for inst in &block.insts {
            if lockstep.is_needed_in(inst) {
                let predicated = predicated || diverges(inst, shapes);
                inst.blocks
                    .iter()
                    .for_each(|block| mark(block, lockstep, predicated, shapes, marked));
            } else if predicated && !inst.op.is_pure() {
                marked.extend(inst.results.first());
            }
        }
    }
    let mut marked = FxHashSet::default();
    loop {
        let is_marked = |inst: &Inst| inst.results.first().is_some_and(|v| marked.contains(v));
        let (shapes, before) = (Shapes::across_block(kernel, is_marked), marked.len());
        mark(&kernel.body, lockstep, false, &shapes, &mut marked);
        if marked.len() == before {
            return shapes;
        }
    }
}

fn diverges(inst: &Inst, shapes: &Shapes) -> bool {
    match inst.op {
        Op::If => !shapes.is_uniform(inst.args[0]),
        Op::Loop => shapes.diverges(&inst.blocks[0]),
        _ => false,
    }
}

struct Converger {
    lockstep: Lockstep,
    shapes: Shapes,
    uses: SecondaryMap<Value, u32>,
}

impl Converger {
    /// Emits `insts` so that they take effect only in the threads for which `active` holds.
    fn emit(
        &self,
        b: &mut Builder,
        insts: Vec<Inst>,
        active: Option<Value>,
    ) -> Result<(), Obstacle> {
        let mut group = Vec::new();
        for mut inst in insts {
            if !self.lockstep.is_needed_in(&inst) && inst.op != Op::BreakIf {
                group.push(inst);
                continue;
            }
            self.emit_group(b, std::mem::take(&mut group), active);
            b.span = inst.span;
            match inst.op {
                Op::If if diverges(&inst, &self.shapes) => self.flatten_branch(b, inst, active)?,
                Op::Loop if diverges(&inst, &self.shapes) => self.flatten_loop(b, inst, active)?,
                _ => {
                    if inst.op == Op::Barrier(BarrierKind::Count) {
                        inst.args[0] = both(b, active, inst.args[0]);
                    }
                    for block in &mut inst.blocks {
                        let body = std::mem::take(&mut block.insts);
                        let insts = &mut block.insts;
                        self.emit(
                            &mut Builder { types: b.types, insts, span: b.span },
                            body,
                            active,
                        )?;
                    }
                    match active {
                        Some(active) if inst.op == Op::Loop => skip_if_idle(b, inst, active),
                        _ => b.insts.push(inst),
                    }
                }
            }
        }
        self.emit_group(b, group, active);
        Ok(())
    }

    /// Predicates code without barriers. Pure instructions stay outside, and so keep their shapes.
    fn emit_group(&self, b: &mut Builder, group: Vec<Inst>, active: Option<Value>) {
        let Some(active) = active else { return b.insts.extend(group) };
        let (mut inside, mut defined) = (Block::default(), FxHashSet::default());
        for inst in group {
            if inst.op.is_pure() && !inst.args.iter().any(|arg| defined.contains(arg)) {
                b.insts.push(inst);
            } else {
                defined.extend(inst.results.iter().copied());
                inside.insts.push(inst);
            }
        }
        let Some(first) = inside.insts.first() else { return };
        b.span = first.span;
        let mut inner_uses = FxHashMap::<Value, u32>::default();
        inside.for_each_use(&mut |value| *inner_uses.entry(value).or_default() += 1);
        let escapes = |value: Value| self.uses[value] > inner_uses.get(&value).map_or(0, |&n| n);
        guard(b, active, inside, escapes);
    }

    fn flatten_branch(
        &self,
        b: &mut Builder,
        inst: Inst,
        active: Option<Value>,
    ) -> Result<(), Obstacle> {
        let [then, otherwise]: [Block; 2] = inst.blocks.try_into().expect("an `If` has two arms");
        let (condition, then_waits) = (inst.args[0], then.contains(&is_barrier));
        if then_waits && otherwise.contains(&is_barrier) && !self.lockstep.arms_in_turn {
            return Err(Obstacle { reason: Reason::SplitBarrier, span: inst.span });
        }
        let opposite = b.unary(UnaryOp::Not, condition);
        let mut arms = [(condition, then.insts), (opposite, otherwise.insts)];
        // What a thread writes before it returns is seen after the barrier.
        arms.rotate_left(usize::from(then_waits));
        for (taken, insts) in arms {
            let taken = both(b, active, taken);
            self.emit(b, insts, Some(taken))?;
        }
        for ((result, x), y) in inst.results.into_iter().zip(then.yields).zip(otherwise.yields) {
            b.insts.push(Inst::new(Op::Select, &[condition, x, y], &[result], inst.span));
        }
        Ok(())
    }

    /// Each thread carries whether it is still in the loop, and the results with which it left.
    fn flatten_loop(
        &self,
        b: &mut Builder,
        mut inst: Inst,
        active: Option<Value>,
    ) -> Result<(), Obstacle> {
        inst.args.push(active.unwrap_or_else(|| b.constant(true)));
        let first_added = inst.args.len() - 1;
        for &result in &inst.results {
            inst.args.push(b.value(Op::Undef, &[], b.types[result]));
        }
        let body = &mut inst.blocks[0];
        let mut carried: Vec<Value> =
            inst.args[first_added..].iter().map(|&arg| b.types.push(b.types[arg])).collect();
        body.params.extend(&carried);

        let insts = std::mem::take(&mut body.insts);
        let mut inner = Builder { types: b.types, insts: &mut body.insts, span: b.span };
        let mut segment = Vec::new();
        for next in insts {
            if next.op != Op::BreakIf {
                segment.push(next);
                continue;
            }
            let looping = carried[0];
            self.emit(&mut inner, std::mem::take(&mut segment), Some(looping))?;
            inner.span = next.span;
            for (kept, &value) in carried[1..].iter_mut().zip(&next.args[1..]) {
                *kept = inner.select(looping, value, *kept);
            }
            let stays = inner.unary(UnaryOp::Not, next.args[0]);
            carried[0] = inner.binary(BinaryOp::And, looping, stays);
            let all_left = count_is(&mut inner, CompareOp::Eq, carried[0]);
            inner.effect(Op::BreakIf, &[&[all_left], &carried[1..]].concat());
        }
        self.emit(&mut inner, segment, Some(carried[0]))?;
        body.yields.extend(carried);
        b.insts.push(inst);
        Ok(())
    }
}

fn both(b: &mut Builder, active: Option<Value>, condition: Value) -> Value {
    active.map_or(condition, |active| b.binary(BinaryOp::And, active, condition))
}

/// Compares with zero the number of threads for which `predicate` holds.
pub fn count_is(b: &mut Builder, op: CompareOp, predicate: Value) -> Value {
    let count = b.value(Op::Barrier(BarrierKind::Count), &[predicate], cuda2wasm_ir::Type::I32);
    let zero = b.constant(0);
    b.compare(op, count, zero)
}

/// A loop that no thread enters need not end, so it runs only if one does.
fn skip_if_idle(b: &mut Builder, inst: Inst, active: Value) {
    let any = count_is(b, CompareOp::Ne, active);
    guard(b, any, Block { insts: vec![inst], ..Block::default() }, |_| true);
}

/// Emits `If condition { inside }`, whose results take over the values that escape from it.
pub fn guard(
    b: &mut Builder,
    condition: Value,
    mut inside: Block,
    escapes: impl Fn(Value) -> bool,
) {
    let (mut results, mut renamed) = (Vec::new(), FxHashMap::default());
    for value in inside.insts.iter_mut().flat_map(|inst| &mut inst.results) {
        if escapes(*value) {
            results.push(*value);
            let inner = b.types.push(b.types[*value]);
            renamed.insert(std::mem::replace(value, inner), inner);
            inside.yields.push(inner);
        }
    }
    inside.map_uses(&mut |value| renamed.get(&value).copied().unwrap_or(value));
    let skipped =
        b.block(|b| results.iter().map(|&v| b.value(Op::Undef, &[], b.types[v])).collect());
    let inst = Inst::new(Op::If, &[condition], &results, b.span);
    b.insts.push(Inst { blocks: vec![inside, skipped], ..inst });
}
