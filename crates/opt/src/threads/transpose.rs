//! Trades `threadIdx.x` for `threadIdx.y` in a kernel whose `x` goes down the columns of its data.
//! In a square block that only renames the threads, and makes neighbours touch neighbouring elements.

use cuda2wasm_ir::{
    Axis, BarrierKind, Block, Builder, CompareOp, Function, Inst, Op, Special, Type,
};

use super::{Constants, Shape, Shapes};
use crate::edit::Renamer;

/// A longer kernel is not worth its copy.
const LONGEST_KERNEL: usize = 600;
/// The rounds that a loop is taken to run.
const ROUNDS: u32 = 8;

/// Tells whether it gave the kernel such a copy.
pub(super) fn transpose_threads(kernel: &mut Function) -> bool {
    let knows_rank = |inst: &Inst| match inst.op {
        Op::Special(Special::ThreadRank) | Op::Print | Op::ActiveMask => true,
        op => op.involves_warp(),
    };
    let has_rows =
        kernel.body.contains(&|inst| inst.op == Op::Special(Special::ThreadIdx(Axis::Y)));
    if !has_rows || kernel.body.size() > LONGEST_KERNEL || kernel.body.contains(&knows_rank) {
        return false;
    }
    let constants = Constants::of(kernel);
    let [across, down] = [Axis::X, Axis::Y].map(|axis| {
        let mut shapes = Shapes::default();
        shapes.analyze(&kernel.body, kernel, &constants, &|inst, shapes| match inst.op {
            Op::Special(Special::ThreadIdx(own)) if own == axis => Some(Shape::Affine(Some(1))),
            Op::SlotAddr(_) => Some(Shape::Uniform),
            Op::Load(_) => shapes.is_uniform(inst.args[0]).then_some(Shape::Uniform),
            _ => None,
        });
        scattered(&kernel.body, &shapes)
    });
    let pays = down < across / 2 || down == 0 && across > 0;
    if pays {
        add_copy(kernel);
    }
    pays
}

/// How many accesses are not to one element or to neighbouring ones.
fn scattered(block: &Block, shapes: &Shapes) -> u32 {
    let count = |inst: &Inst| match inst.op {
        Op::Load(_) | Op::Store(_) => u32::from(!matches!(
            shapes.of(inst.args[0]),
            Shape::Uniform | Shape::Affine(Some(-16..=16))
        )),
        Op::Loop => scattered(&inst.blocks[0], shapes).saturating_mul(ROUNDS),
        _ => inst.blocks.iter().map(|arm| scattered(arm, shapes)).fold(0, u32::saturating_add),
    };
    block.insts.iter().map(count).fold(0, u32::saturating_add)
}

fn add_copy(kernel: &mut Function) {
    let original = std::mem::take(&mut kernel.body.insts);
    let b =
        &mut Builder { types: &mut kernel.types, insts: &mut kernel.body.insts, span: kernel.span };
    // The barriers give each copy phases of its own.
    let [mut traded, plain] = [(); 2].map(|()| {
        b.block(|b| {
            b.effect(Op::Barrier(BarrierKind::Sync), &[]);
            let mut renamer = Renamer::default();
            original.iter().for_each(|inst| renamer.copy(b, inst));
            Vec::new()
        })
    });
    traded.walk_mut(&mut |inst| match &mut inst.op {
        Op::Special(Special::ThreadIdx(axis @ Axis::X)) => *axis = Axis::Y,
        Op::Special(Special::ThreadIdx(axis @ Axis::Y)) => *axis = Axis::X,
        _ => {}
    });
    let [width, height] = [Axis::X, Axis::Y]
        .map(|axis| b.value(Op::Special(Special::BlockDim(axis)), &[], Type::I32));
    let is_square = b.compare(CompareOp::Eq, width, height);
    b.branch(is_square, traded, plain);
}
