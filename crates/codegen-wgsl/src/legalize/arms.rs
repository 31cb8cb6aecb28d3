//! Lets threads meet across the two arms of a branch.
//!
//! Where both arms wait in the same way, the waits are taken out of the branch and done once for
//! both. Otherwise the arms will run one after the other, and a launch in which they would have
//! had to meet is a fault.

use cuda2wasm_format::Cause;
use cuda2wasm_ir::{BinaryOp, Block, Builder, CompareOp, Function, Inst, Op, Type, UnaryOp, Value};
use cuda2wasm_opt::threads::{Constants, Shapes, arms_meet, count_is, guard, is_barrier};
use cuda2wasm_opt::{Replacements, rewrite, tidy};

use super::Faults;
use super::build::Build;
use crate::support::Routine;

fn is_masked(inst: &Inst) -> bool {
    matches!(inst.op, Op::WarpSync | Op::Shuffle(_) | Op::Ballot)
}

pub fn run(function: &mut Function, faults: &mut Faults) {
    for waits in [is_barrier, is_masked] {
        let in_both_arms =
            |inst: &Inst| inst.op == Op::If && inst.blocks.iter().all(|arm| arm.contains(&waits));
        if !function.body.contains(&in_both_arms) {
            continue;
        }
        let (shapes, constants) =
            (Shapes::across_block(function, |_| false), Constants::of(function));
        let mut replaced = Replacements::default();
        rewrite(&mut function.body, &mut function.types, &mut |b, inst| {
            let splits = in_both_arms(&inst) && !shapes.is_uniform(inst.args[0]);
            let at_barriers = || inst.contains(&|inst| waits(inst) && is_barrier(inst));
            if !splits || !(at_barriers() || arms_meet(&inst.blocks, &constants)) {
                b.insts.push(inst);
            } else if wait_alike(b, &inst.blocks, waits) {
                zip(b, inst, waits, &mut replaced);
            } else {
                forbid_meeting(b, inst, waits, faults);
            }
        });
        replaced.apply(function);
        tidy(function);
    }
}

/// Whether both arms make the same waits in the same order, none of them under a condition.
fn wait_alike(b: &Builder, arms: &[Block], waits: fn(&Inst) -> bool) -> bool {
    let [first, second] = [&arms[0], &arms[1]].map(|arm| {
        let waiting = arm.insts.iter().filter(|inst| inst.contains(&waits));
        let kind = |inst: &Inst| (inst.op, inst.results.first().map(|&result| b.types[result]));
        waiting.map(|inst| waits(inst).then(|| kind(inst))).collect::<Option<Vec<_>>>()
    });
    first.is_some() && first == second
}

fn zip(b: &mut Builder, branch: Inst, waits: fn(&Inst) -> bool, replaced: &mut Replacements) {
    let condition = branch.args[0];
    let opposite = b.unary(UnaryOp::Not, condition);
    let [then, otherwise]: [Block; 2] = branch.blocks.try_into().expect("an `If` has two arms");
    let mut arms = [(condition, then.insts.into_iter()), (opposite, otherwise.insts.into_iter())];
    // Emits an arm up to its next wait, and gives that.
    let advance = |b: &mut Builder, (taken, insts): &mut (Value, std::vec::IntoIter<Inst>)| {
        let mut stretch = Block::default();
        let wait = insts.find_map(|inst| {
            if waits(&inst) {
                return Some(inst);
            }
            stretch.insts.push(inst);
            None
        });
        guard(b, *taken, stretch, |_| true);
        wait
    };
    while let [Some(mut wait), Some(twin)] = arms.each_mut().map(|arm| advance(b, arm)) {
        for (arg, other) in wait.args.iter_mut().zip(twin.args) {
            *arg = b.select(condition, *arg, other);
        }
        replaced.insert_all(&twin.results, &wait.results);
        b.insts.push(wait);
    }
    for ((result, x), y) in branch.results.into_iter().zip(then.yields).zip(otherwise.yields) {
        b.insts.push(Inst::new(Op::Select, &[condition, x, y], &[result], branch.span));
    }
}

/// Makes each wait a fault if it is for a thread in the other arm.
fn forbid_meeting(
    b: &mut Builder,
    mut branch: Inst,
    waits: fn(&Inst) -> bool,
    faults: &mut Faults,
) {
    let at_barriers = branch.contains(&|inst| waits(inst) && is_barrier(inst));
    let in_other_arm = [b.unary(UnaryOp::Not, branch.args[0]), branch.args[0]];
    for (arm, elsewhere) in branch.blocks.iter_mut().zip(in_other_arm) {
        let others = if at_barriers {
            count_is(b, CompareOp::Ne, elsewhere)
        } else {
            let all = b.constant(-1);
            b.value(Op::Ballot, &[all, elsewhere], Type::I32)
        };
        rewrite(arm, b.types, &mut |b, inst| {
            if waits(&inst) {
                let stuck = if at_barriers {
                    others
                } else {
                    let awaited = b.binary(BinaryOp::And, inst.args[0], others);
                    b.compare_with(CompareOp::Ne, awaited, 0)
                };
                b.when(stuck, |b| {
                    let site = faults.site(b, Cause::SplitWait);
                    Routine::Fault.call(b, &[site]);
                });
            }
            b.insts.push(inst);
        });
    }
    b.insts.push(branch);
}
