//! Turns every `Copy` and `Zero` into loads and stores, in a loop if there are many.

use cuda2wasm_ir::{
    Access, BinaryOp, Builder, CompareOp, Const, Function, Inst, MemType, Op, Type, Value, Values,
};

use super::Context;
use super::punning::unsigned;
use crate::edit::{BuildMemory, rewrite};

/// The most bytes to move without a loop.
const MAX_STRAIGHT: u32 = 128;
/// Bytes that each trip of a loop moves.
const STEP: u32 = 16;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let found = function.body.contains(&|inst| size_and_align(inst.op).is_some());
    if found {
        rewrite(
            &mut function.body,
            &mut function.types,
            &mut |builder, inst| match size_and_align(inst.op) {
                Some((size, align)) => expand(builder, &inst.args, size, align),
                None => builder.insts.push(inst),
            },
        );
    }
    found
}

/// The size and alignment of a `Copy` or `Zero`.
pub(super) fn size_and_align(op: Op) -> Option<(u32, u32)> {
    match op {
        Op::Copy { size, align } | Op::Zero { size, align } => Some((size, align)),
        _ => None,
    }
}

/// The type in which to move the first of some bytes whose own type is unknown.
pub(super) fn untyped_piece(bytes: u32) -> MemType {
    unsigned(1 << bytes.min(4).ilog2())
}

/// Copies consecutive pieces to the first pointer from the second, or with no second, clears them.
pub(super) fn move_pieces(
    builder: &mut Builder,
    pointers: &[Value],
    align: u32,
    pieces: &[MemType],
) {
    let (mut stores, mut offset) = (Vec::new(), 0u32);
    for &ty in pieces {
        let access = Access { align: 1 << (align | offset).trailing_zeros(), ..Access::plain(ty) };
        let value = match pointers.get(1) {
            Some(&from) => {
                let from = builder.offset(from, offset as i32);
                builder.load(access, from)
            }
            None => builder.constant(Const::new(ty.value_type(), 0)),
        };
        stores.push((access, offset, value));
        offset += ty.size();
    }
    // With the loads together and the stores together, a back end can merge neighbours.
    for (access, offset, value) in stores {
        let to = builder.offset(pointers[0], offset as i32);
        builder.effect(Op::Store(access), &[to, value]);
    }
}

fn expand(builder: &mut Builder, pointers: &[Value], size: u32, align: u32) {
    if size <= MAX_STRAIGHT {
        let (mut pieces, mut left) = (Vec::new(), size);
        while left > 0 {
            pieces.push(untyped_piece(left));
            left -= untyped_piece(left).size();
        }
        return move_pieces(builder, pointers, align, &pieces);
    }
    let expand_at = |builder: &mut Builder, offset: Value, size: u32| {
        let moved =
            pointers.iter().map(|&base| builder.value(Op::PtrAdd, &[base, offset], Type::Ptr));
        let moved: Values = moved.collect();
        expand(builder, &moved, size, align.min(STEP));
    };
    let [start, step, end] = [0, STEP, size - size % STEP].map(|n| builder.constant(n as i32));
    let offset = builder.types.push(Type::I32);
    let mut body = builder.block(|builder| {
        let done = builder.compare(CompareOp::Ule, end, offset);
        builder.effect(Op::BreakIf, &[done]);
        expand_at(builder, offset, STEP);
        vec![builder.binary(BinaryOp::Add, offset, step)]
    });
    body.params.push(offset);
    builder
        .insts
        .push(Inst { blocks: vec![body], ..Inst::new(Op::Loop, &[start], &[], builder.span) });
    expand_at(builder, end, size % STEP);
}
