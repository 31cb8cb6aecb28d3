//! Turns the outer levels of a very deep nest of branches, such as a long chain of `else if`, into
//! a sequence of guarded stretches. WGSL compilers refuse deep nests. If loops still nest too
//! deeply, they become a [`machine`].

use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_ir::{BinaryOp, Block, Builder, Function, Inst, Module, Op, UnaryOp, Value};
use cuda2wasm_opt::threads::{guard, is_barrier};
use cuda2wasm_opt::tidy;

use super::callees::Copier;
use super::{Obstacle, machine};

/// The most levels that stay as they are.
const MAX_HEIGHT: usize = 24;
/// The most that may be left. Later passes add some, and WGSL promises 127 levels of statements,
/// of which a loop with its body takes two.
const MAX_LEFT: usize = 52;
/// The most that stay as they are within a machine, which has levels of its own.
const MAX_IN_MACHINE: usize = 8;

pub fn run(function: &mut Function, module: &Module) -> Result<(), Obstacle> {
    if function.body.insts.iter().any(|inst| is_taller(inst, MAX_HEIGHT)) {
        let (body, span) = (std::mem::take(&mut function.body.insts), function.span);
        lift(
            &mut Builder { types: &mut function.types, insts: &mut function.body.insts, span },
            body,
            None,
        );
        tidy(function);
    }
    if check_height(function).is_err() {
        machine::run(function, &mut Copier::new(module), |inst| is_taller(inst, MAX_IN_MACHINE))?;
        tidy(function);
    }
    check_height(function)
}

fn check_height(function: &Function) -> Result<(), Obstacle> {
    let too_tall = function.body.insts.iter().find(|inst| is_taller(inst, MAX_LEFT));
    too_tall.map_or(Ok(()), |inst| Err(Obstacle { reason: Reason::Size, span: inst.span }))
}

/// Whether blocks nest in it more than `height` deep.
fn is_taller(inst: &Inst, height: usize) -> bool {
    let mut nested = inst.blocks.iter().flat_map(|block| &block.insts);
    !inst.blocks.is_empty() && (height == 0 || nested.any(|inner| is_taller(inner, height - 1)))
}

/// Emits `insts` so that they take effect only if `active` holds.
fn lift(b: &mut Builder, insts: Vec<Inst>, active: Option<Value>) {
    let mut stretch = Vec::new();
    let flush = |b: &mut Builder, insts: Vec<Inst>| match active {
        Some(active) if !insts.is_empty() => {
            guard(b, active, Block { insts, ..Block::default() }, |_| true)
        }
        _ => b.insts.extend(insts),
    };
    for mut inst in insts {
        b.span = inst.span;
        match (inst.op, is_taller(&inst, MAX_HEIGHT)) {
            (Op::If, true) => {
                flush(b, std::mem::take(&mut stretch));
                lift_arms(b, inst, active);
                continue;
            }
            (_, true) => {
                let (body, insts) =
                    (std::mem::take(&mut inst.blocks[0].insts), &mut inst.blocks[0].insts);
                lift(&mut Builder { types: b.types, insts, span: b.span }, body, None);
            }
            _ => {}
        }
        stretch.push(inst);
    }
    flush(b, stretch);
}

fn lift_arms(b: &mut Builder, branch: Inst, active: Option<Value>) {
    let [then, otherwise]: [Block; 2] = branch.blocks.try_into().expect("an `If` has two arms");
    let (condition, then_waits) = (branch.args[0], then.contains(&is_barrier));
    let mut arms = [(condition, then.insts), (b.unary(UnaryOp::Not, condition), otherwise.insts)];
    // What a thread writes before it returns is seen after the barrier.
    arms.rotate_left(usize::from(then_waits));
    for (taken, insts) in arms {
        let taken = active.map_or(taken, |active| b.binary(BinaryOp::And, active, taken));
        lift(b, insts, Some(taken));
    }
    for ((result, x), y) in branch.results.into_iter().zip(then.yields).zip(otherwise.yields) {
        b.insts.push(Inst::new(Op::Select, &[condition, x, y], &[result], branch.span));
    }
}
