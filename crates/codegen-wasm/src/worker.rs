//! The exported function of a kernel: the loop in which a worker claims blocks.

use cuda2wasm_format::abi::{frame, launch as record};
use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Kernel, Type};

use crate::assemble::Assembler;
use crate::code::{Body, Code, Memory, Node, Ty, Var};
use crate::launch::{FrameLayout, Launch};

/// How many neighbouring blocks should go together.
#[derive(Clone, Copy)]
pub struct Company {
    /// The most that can be run as one wider block.
    pub most: Node,
    /// Whether fewer are so much slower that even the last claims should not be tapered.
    pub is_needed: bool,
}

impl Company {
    pub fn none(code: &mut Code) -> Self {
        Self { most: code.word(1), is_needed: false }
    }
}

/// Builds `(record, frame) -> ()`. `run_block` emits one block, given the kernel's arguments.
pub fn entry(
    assembler: &Assembler,
    kernel: &Kernel,
    layout: &FrameLayout,
    company: impl FnOnce(&mut Code, &Launch) -> Company,
    run_block: impl FnOnce(&mut Code, &Launch, &[Node]),
) -> Body {
    let mut code = Code::new(&[Ty::I32, Ty::I32], &[]);
    code.span = assembler.module.functions[kernel.function].span;
    let mut launch = Launch::read(&mut code, assembler, layout);
    let args: Vec<Node> = kernel.params.iter().map(|p| launch.argument(&mut code, p)).collect();
    let blocks = code.load_raw(Ty::I64, launch.record.at(record::BLOCKS));
    let chunk = code.load_raw(Ty::I32, launch.record.at(record::CHUNK));
    let chunk = code.convert(Conversion::Zext, chunk, Type::I64);

    let Company { most, is_needed } = company(&mut code, &launch);
    code.sink = Some(launch.frame.at(frame::HEADER - 16));

    let done = code.open_block();
    let claim = code.open_loop();
    let next = code.load(Memory::I64AtomicLoad, launch.record.at(record::NEXT_BLOCK), &[]);
    let left = code.sub(blocks, next);
    // Another worker may claim first, which does no harm.
    let mut chunk = tapered(&mut code, &launch, chunk, left);
    if is_needed {
        let most = code.convert(Conversion::Zext, most, Type::I64);
        // Hosts taper to about a third of a worker's part, and this is all of it.
        let thrice = code.with(BinaryOp::Mul, blocks, 3);
        let fewest = tapered(&mut code, &launch, most, thrice);
        chunk = code.binary(BinaryOp::Umax, chunk, fewest);
    }
    let first = code.load(Memory::I64AtomicRmwAdd, launch.record.at(record::NEXT_BLOCK), &[chunk]);
    let none_left = code.compare(CompareOp::Ule, blocks, first);
    code.br_if(none_left, done);
    let end = code.add(first, chunk);
    let end = code.binary(BinaryOp::Umin, end, blocks);
    let linear = code.var_with(first);
    let index = split_index(&mut code, first, launch.grid_dim);

    let next_block = code.open_loop();
    launch.poll(&mut code);
    let block = code.get(linear);
    code.store_raw(launch.frame.at(frame::BLOCK), block);
    launch.block_idx = index.map(|axis| code.get(axis));
    let mut joined = most;
    if code.known(most).is_none() {
        let (claimed, in_row) =
            (code.sub(end, block), code.sub(launch.grid_dim[0], launch.block_idx[0]));
        let claimed = code.convert(Conversion::Wrap, claimed, Type::I32);
        joined = [claimed, in_row].into_iter().fold(most, |a, b| code.binary(BinaryOp::Umin, a, b));
        launch.row_length = code.mul(joined, launch.block_dim[0]);
        let past = code.add(launch.block_idx[0], joined);
        let last = code.with(BinaryOp::Sub, past, 1);
        code.set(index[0], last);
    }
    code.store_raw(launch.frame.at(frame::JOINED), joined);
    run_block(&mut code, &launch, &args);
    advance_index(&mut code, &index, &launch.grid_dim);
    let joined = code.convert(Conversion::Zext, joined, Type::I64);
    let next = code.add(block, joined);
    code.set(linear, next);
    let more = code.compare(CompareOp::Ult, next, end);
    code.br_if(more, next_block);
    code.close();

    let unclaimed = code.compare(CompareOp::Ult, end, blocks);
    code.br_if(unclaimed, claim);
    code.close();
    code.close();
    code.finish()
}

/// A worker's part of the blocks that are `left`, up to `chunk`.
fn tapered(code: &mut Code, launch: &Launch, chunk: Node, left: Node) -> Node {
    let taper = code.load_raw(Ty::I32, launch.record.at(record::TAPER));
    let taper = code.convert(Conversion::Zext, taper, Type::I64);
    // Division by zero gives the largest number.
    let share = code.binary(BinaryOp::Udiv, left, taper);
    let share = code.with(BinaryOp::Umax, share, 1);
    code.binary(BinaryOp::Umin, share, chunk)
}

/// The three coordinates of a linear index.
fn split_index(code: &mut Code, mut linear: Node, size: [Node; 3]) -> [Var; 3] {
    size.map(|size| {
        let size = code.convert(Conversion::Zext, size, Type::I64);
        let coordinate = code.binary(BinaryOp::Urem, linear, size);
        let coordinate = code.convert(Conversion::Wrap, coordinate, Type::I32);
        linear = code.binary(BinaryOp::Udiv, linear, size);
        code.var_with(coordinate)
    })
}

/// Moves coordinates to the next linear index.
pub fn advance_index(code: &mut Code, index: &[Var], size: &[Node]) {
    let done = code.open_block();
    for (&axis, &size) in index.iter().zip(size) {
        let current = code.get(axis);
        let next = code.with(BinaryOp::Add, current, 1);
        code.set(axis, next);
        let inside = code.compare(CompareOp::Ult, next, size);
        code.br_if(inside, done);
        let zero = code.word(0);
        code.set(axis, zero);
    }
    code.close();
}
