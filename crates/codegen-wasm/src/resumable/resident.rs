//! A cooperative launch, in which every block has a frame of its own.
//!
//! No worker waits for another. A block runs until it ends, reaches a grid barrier or has spun for
//! a while, and the host repeats the launch in rounds for as long as a block is pending.

use cuda2wasm_format::abi::{self, frame, launch as record};
use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Type};

use super::frame::block;
use super::plan::Plan;
use super::scheduler::{GiveWay, Scheduler};
use crate::code::{Code, Memory, Node, Ty};
use crate::launch::Launch;

/// Where a block stands between rounds. [`record::PENDING`] has the bits of all blocks, so a grid
/// barrier opens when it is exactly [`Standing::AtGridBarrier`].
#[derive(Clone, Copy)]
pub enum Standing {
    Ended = 0,
    AtGridBarrier = 1,
    Running = 2,
}

/// Emits one round of one block. `worker` has the worker's own frame, which names the block.
pub fn run_block(code: &mut Code, worker: &Launch, plan: &Plan, segment_type: u32) {
    let index = code.load_raw(Ty::I64, worker.frame.at(frame::BLOCK));
    let mut launch = worker.clone();
    launch.frame = frame_of(code, worker, plan, index);
    let standing = launch.frame.at(block::STANDING);
    let stand = |code: &mut Code, value: Standing| {
        let value = code.word(value as u32);
        code.store_raw(standing, value);
    };
    let scheduler = Scheduler::new(code, &launch, plan, segment_type);

    let resume = code.load_raw(Ty::I32, worker.record.at(record::RESUME));
    let is_first = code.compare_with(CompareOp::Eq, resume, 0);
    code.open_if(is_first);
    let no = code.word(0);
    code.store_raw(launch.frame.at(frame::BLOCK), index);
    code.store_raw(launch.frame.at(block::FOR_GRID), no);
    scheduler.start(code, plan);
    stand(code, Standing::Running);
    code.close();

    let stood = code.load_raw(Ty::I32, standing);
    let is_running = code.compare_with(CompareOp::Eq, stood, Standing::Running as i64);
    let all_wait = code.compare_with(CompareOp::Eq, resume, Standing::AtGridBarrier as i64);
    let is_released = code.binary(BinaryOp::And, stood, all_wait);
    let goes_on = code.binary(BinaryOp::Or, is_running, is_released);
    let done = code.open_if(goes_on);
    stand(code, Standing::Running);
    let at_grid_barrier = code.open_block();
    scheduler.run(code, Some(GiveWay { at_grid_barrier, spinning: done }));
    stand(code, Standing::Ended);
    code.br(done);
    code.close();
    stand(code, Standing::AtGridBarrier);
    code.close();

    let stands = code.load_raw(Ty::I32, standing);
    code.load(Memory::I32AtomicRmwOr, worker.record.at(record::PENDING), &[stands]);
}

/// The frame of the block with this linear index.
fn frame_of(code: &mut Code, worker: &Launch, plan: &Plan, index: Node) -> Node {
    let (threads, warp) = (worker.threads(code), i64::from(abi::WARP_SIZE));
    let threads = code.with(BinaryOp::Add, threads, warp - 1);
    let threads = code.with(BinaryOp::And, threads, -warp);
    let own = code.with(BinaryOp::Mul, threads, plan.layout.size.per_thread.into());
    let start = worker.thread_area(code);
    let end = code.add(start, own);
    let (size, index) =
        (code.sub(end, worker.frame), code.convert(Conversion::Wrap, index, Type::I32));
    let (first, offset) =
        (code.load_raw(Ty::I32, worker.record.at(record::RESIDENT)), code.mul(size, index));
    code.add(first, offset)
}
