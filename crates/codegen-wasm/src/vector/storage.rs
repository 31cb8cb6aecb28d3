//! Where the vector path keeps things in a worker's frame.

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::abi;
use cuda2wasm_ir::layout::{self, Layout};
use cuda2wasm_ir::{BinaryOp, Diagnostic, Function, Slot};
use cuda2wasm_opt::threads::{Cell, Plan};

use super::simd::{Lanes, Simd, lane_size};
use crate::code::{Code, Node};
use crate::launch::{FrameLayout, Launch};

/// A step may reach past the last thread, and cells that are not a whole page apart do not
/// compete for cache sets.
const CELL_LENGTH: u32 = abi::MAX_THREADS + 48;

pub struct Storage {
    /// Each cell's offset in the frame.
    pub cells: SecondaryMap<Cell, u32>,
    slots: Layout<Slot>,
    /// Bytes for scratch memory, which comes first, and for cells.
    pub fixed: u32,
    pub per_thread: u32,
}

impl Storage {
    pub fn new(function: &Function, plan: &Plan) -> Result<Self, Diagnostic> {
        let mut operands = 0;
        function.body.walk(&mut |inst| {
            if inst.blocks.is_empty() {
                operands = operands.max(inst.args.len() as u32);
            }
        });
        let mut fixed = (operands + 2) * Simd::SCRATCH_SLOT;
        let mut cells = SecondaryMap::new();
        for (cell, &ty) in &plan.cells {
            cells[cell] = FrameLayout::OWN + fixed;
            fixed += CELL_LENGTH * lane_size(ty);
        }
        let slots = layout::slots(function)?;
        let per_thread = slots.size.next_multiple_of(slots.align.max(16));
        Ok(Self { cells, slots, fixed, per_thread })
    }

    /// The bytes between a slot's copies in consecutive threads.
    pub fn slot_stride(&self) -> i64 {
        self.per_thread.into()
    }

    /// A slot's address in the threads from `rank` on.
    pub fn slot_address(&self, code: &mut Code, launch: &Launch, slot: Slot, rank: Node) -> Lanes {
        let (area, stride) = (launch.thread_area(code), code.word(self.per_thread));
        let own = code.mul(rank, stride);
        let own = code.add(area, own);
        Lanes::Affine {
            base: code.with(BinaryOp::Add, own, self.slots.offset(slot).into()),
            stride,
        }
    }
}
