//! Runs a launch's blocks in ascending order.

use std::collections::VecDeque;

use cuda2wasm_format::abi;

use crate::block::{Block, Progress};
use crate::world::World;
use crate::{Fault, Monitor};

/// The most threads in blocks that have started and not ended. A large GPU holds about as many.
const MAX_RESIDENT: u32 = 1 << 17;

/// A block runs to its end before the next starts, unless it gives way.
pub fn run<M: Monitor>(world: &mut World<M>, shared_bytes: u32) -> Result<(), Fault> {
    let [width, height, depth] = world.launch.grid;
    let mut fresh =
        (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])));
    let (mut stalled, mut spare) = (VecDeque::new(), Vec::new());
    // Those at the grid barrier.
    let mut arrived = Vec::<Block<M>>::new();
    let seats = MAX_RESIDENT / world.launch.block.iter().product::<u32>().max(abi::WARP_SIZE);
    loop {
        let resident = stalled.len() + arrived.len();
        let mut block = if (world.launch.cooperative || stalled.len() < seats as usize)
            && let Some(index) = fresh.next()
        {
            let new = || Block::new(resident, world.launch.block, shared_bytes);
            let mut block = spare.pop().unwrap_or_else(new);
            block.start(index, world);
            block
        } else if let Some(block) = stalled.pop_front() {
            block
        } else if arrived.is_empty() {
            return Ok(());
        } else {
            world.monitor.open_grid_barrier();
            arrived.sort_by_key(Block::order);
            stalled.extend(arrived.drain(..));
            continue;
        };
        match block.run(world)? {
            Progress::Ended => spare.push(block),
            Progress::Stalled => stalled.push_back(block),
            Progress::AtGridBarrier => arrived.push(block),
        }
    }
}
