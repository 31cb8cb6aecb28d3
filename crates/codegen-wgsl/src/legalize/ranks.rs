//! Computes `threadIdx` from the thread's rank, for a workgroup that has one dimension.

use cuda2wasm_ir::{Axis, BinaryOp, Function, Op, Special};

use super::build::{Build, Outcome, replace};

pub fn run(function: &mut Function) {
    replace(function, |b, inst| {
        let Op::Special(Special::ThreadIdx(axis)) = inst.op else { return Outcome::Kept };
        let mut index = b.special(Special::ThreadRank);
        for passed in Axis::ALL.into_iter().take(axis as usize + 1) {
            let size = b.special(Special::BlockDim(passed));
            index =
                b.binary(if passed == axis { BinaryOp::Urem } else { BinaryOp::Udiv }, index, size);
        }
        Outcome::Replaced(Some(index))
    });
}
