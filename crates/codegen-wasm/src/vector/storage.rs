//! Where the vector path keeps things in a worker's frame.

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::abi;
use cuda2wasm_ir::layout::{self, Layout};
use cuda2wasm_ir::{BinaryOp, Block, Builder, Diagnostic, Function, Op, Slot, Value};
use cuda2wasm_opt::threads::{Cell, Plan};
use rustc_hash::FxHashMap;

use super::simd::{Simd, lane_size};
use super::sparse::MOST_PASSED;
use crate::code::{Code, Node};
use crate::launch::{FrameLayout, Launch};

/// The length of an array with an element for each thread. A step may reach past the last thread,
/// and arrays that are not a whole page apart do not compete for cache sets.
const THREADS: u32 = abi::MAX_THREADS + 48;
/// The widest step of a kernel without warp operations.
const LANES: u32 = 32;
/// More bytes of slots than this are not given room for [`THREADS`] threads.
const MAX_ARRAYED_SLOTS: u32 = 4096;

pub struct Storage {
    /// Each cell's offset in the frame.
    pub cells: SecondaryMap<Cell, u32>,
    has_cells: bool,
    slots: Slots,
    slots_start: u32,
    /// Bytes for scratch memory, which comes first, for cells and for slots.
    pub fixed: u32,
    pub per_thread: u32,
}

/// Which threads have copies of the slots.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Copies {
    /// Those of one step, as the kernel is one phase. Each slot's copies lie together.
    Step,
    /// The most that a block can have. Each slot's copies lie together.
    Block,
    /// Those of the launch. Each thread's slots lie together.
    Launch,
}

pub struct Slots {
    layout: Layout<Slot>,
    copies: Copies,
    /// The bytes between a slot's addresses in consecutive threads.
    strides: SecondaryMap<Slot, u32>,
}

impl Slots {
    /// Lays out the slots. An array whose elements are only ever loaded and stored is interleaved
    /// across threads, so that an access with a uniform index is contiguous.
    pub fn place(function: &mut Function) -> Result<Self, Diagnostic> {
        let layout = layout::slots(function)?;
        let splits = function
            .body
            .contains(&|inst| matches!(inst.op, Op::Barrier(_)) || inst.op.involves_warp());
        let copies = match layout.size {
            _ if !splits => Copies::Step,
            ..=MAX_ARRAYED_SLOTS => Copies::Block,
            _ => Copies::Launch,
        };
        let mut slots = Self { layout, copies, strides: SecondaryMap::new() };
        let (roots, elements) = element_sizes(&function.body);
        let interleaved = |slot: Slot| {
            elements.get(&slot).copied().flatten().filter(|_| copies != Copies::Launch)
        };
        for (slot, data) in &function.slots {
            let whole = if copies == Copies::Launch { slots.per_thread() } else { data.size };
            slots.strides[slot] = interleaved(slot).unwrap_or(whole.max(1));
        }
        let scales = |pointer| roots.get(&pointer).is_some_and(|&slot| interleaved(slot).is_some());
        cuda2wasm_opt::rewrite(
            &mut function.body,
            &mut function.types,
            &mut |b: &mut Builder, mut inst| {
                if inst.op == Op::PtrAdd && scales(inst.args[0]) {
                    let copies = b.constant(slots.arrayed() as i32);
                    inst.args[1] = b.binary(BinaryOp::Mul, inst.args[1], copies);
                }
                b.insts.push(inst);
            },
        );
        Ok(slots)
    }

    /// How many copies of each slot lie together.
    fn arrayed(&self) -> u32 {
        match self.copies {
            Copies::Step => LANES,
            Copies::Block => THREADS,
            Copies::Launch => 0,
        }
    }

    fn per_thread(&self) -> u32 {
        let size = self.layout.size.next_multiple_of(self.layout.align.max(16));
        if self.copies == Copies::Launch { size } else { 0 }
    }
}

/// The slot that each pointer leads into, and the one size of all of a slot's accesses, which is
/// `None` if they differ or its address escapes.
fn element_sizes(body: &Block) -> (FxHashMap<Value, Slot>, FxHashMap<Slot, Option<u32>>) {
    let (mut roots, mut sizes) = (FxHashMap::default(), FxHashMap::default());
    let mut escaped = Vec::new();
    body.walk(&mut |inst| {
        escaped.extend(inst.blocks.iter().flat_map(|block| &block.yields));
        let root = inst.args.first().and_then(|first| roots.get(first)).copied();
        match (inst.op, root) {
            (Op::SlotAddr(slot), _) => _ = roots.insert(inst.result(), slot),
            (Op::PtrAdd, Some(slot)) => _ = roots.insert(inst.result(), slot),
            (Op::Load(access) | Op::Store(access), Some(slot)) => {
                let size = Some(access.ty.size()).filter(|&size| size <= access.align);
                sizes.entry(slot).or_insert(size).take_if(|&mut known| Some(known) != size);
                escaped.extend(&inst.args[1..]);
            }
            _ => escaped.extend(&inst.args),
        }
    });
    sizes.extend(escaped.iter().filter_map(|value: &Value| Some((*roots.get(value)?, None))));
    (roots, sizes)
}

impl Storage {
    pub fn new(function: &Function, plan: &Plan, slots: Slots) -> Self {
        let mut operands = MOST_PASSED as u32;
        function.body.walk(&mut |inst| {
            if inst.blocks.is_empty() {
                operands = operands.max(inst.args.len() as u32);
            }
        });
        let mut fixed = (operands + 2) * Simd::SCRATCH_SLOT;
        let mut cells = SecondaryMap::new();
        for (cell, &ty) in &plan.cells {
            cells[cell] = FrameLayout::OWN + fixed;
            fixed += THREADS * lane_size(ty);
        }
        let fixed = fixed.next_multiple_of(abi::ALIGN);
        let (slots_start, per_thread) = (FrameLayout::OWN + fixed, slots.per_thread());
        Self {
            cells,
            has_cells: !plan.cells.is_empty(),
            fixed: fixed + slots.layout.size * slots.arrayed(),
            slots,
            slots_start,
            per_thread,
        }
    }

    /// Whether each of a block's threads has memory of its own.
    pub fn is_by_rank(&self) -> bool {
        self.has_cells || self.slots.layout.size > 0 && self.slots.copies != Copies::Step
    }

    /// The bytes between a slot's addresses in consecutive threads.
    pub fn slot_stride(&self, slot: Slot) -> i64 {
        self.slots.strides[slot].into()
    }

    /// A slot's address in the first thread of a step.
    pub fn slot_address(&self, code: &mut Code, launch: &Launch, slot: Slot, rank: Node) -> Node {
        let (offset, stride) =
            (self.slots.layout.offset(slot), code.word(self.slots.strides[slot]));
        let (area, offset) = match self.slots.copies {
            Copies::Launch => (launch.thread_area(code), offset),
            _ => (launch.frame, self.slots_start + offset * self.slots.arrayed()),
        };
        let start = code.with(BinaryOp::Add, area, offset.into());
        let rank = if self.slots.copies == Copies::Step { code.word(0) } else { rank };
        let own = code.mul(rank, stride);
        code.add(start, own)
    }
}
