//! What a kernel's code reads from its launch record and its worker's frame.

use cuda2wasm_format::abi::{self, launch as record};
use cuda2wasm_format::{Cause, Frame, Param};
use cuda2wasm_ir::layout::{self, Layout};
use cuda2wasm_ir::{
    BinaryOp, CompareOp, Conversion, Diagnostic, FuncId, GlobalId, GlobalKind, MemType, MessageId,
    Module, Op, Special, Type,
};

use crate::assemble::{Assembler, Imported};
use crate::code::{Address, Code, FuncIndex, Label, Memory, Node, Pure, Ty};

/// A worker's frame: the header, the path's own bytes, static shared memory, dynamic shared
/// memory, and then each thread's bytes.
pub struct FrameLayout {
    shared: Layout<GlobalId>,
    shared_start: u32,
    pub size: Frame,
}

impl FrameLayout {
    /// Where the path's own bytes start.
    pub const OWN: u32 = abi::frame::HEADER;

    pub fn new(
        module: &Module,
        functions: &[FuncId],
        own: u32,
        per_thread: u32,
    ) -> Result<Self, Diagnostic> {
        let shared = layout::static_shared(module, functions)?;
        let shared_start = (Self::OWN + own).next_multiple_of(abi::ALIGN);
        let fixed = (shared_start + shared.size).next_multiple_of(abi::ALIGN);
        Ok(Self { shared, shared_start, size: Frame { fixed, per_thread } })
    }

    pub fn static_shared(&self) -> u32 {
        self.shared.size
    }
}

/// The launch as one function sees it.
#[derive(Clone)]
pub struct Launch<'a> {
    pub module: &'a Module,
    layout: &'a FrameLayout,
    global_layout: Layout<GlobalId>,
    soft_fma: [FuncIndex; 2],
    pub record: Node,
    pub frame: Node,
    /// What a device address adds to an offset in memory.
    pub base: Node,
    pub grid_dim: [Node; 3],
    pub block_dim: [Node; 3],
    /// The threads in a row: `blockDim.x`, or a multiple of it where blocks are joined.
    pub row_length: Node,
    /// Zero until whoever knows the block sets it.
    pub block_idx: [Node; 3],
    dynamic_shared: Node,
    globals: Node,
}

impl<'a> Launch<'a> {
    /// Reads the launch record, in a function whose first parameters are the record and the frame.
    pub fn read(code: &mut Code, assembler: &Assembler<'a>, layout: &'a FrameLayout) -> Self {
        let record = code.param(0);
        let mut word = |offset| code.load_raw(Ty::I32, record.at(offset));
        let block_dim = [0, 4, 8].map(|axis| word(record::BLOCK_DIM + axis));
        Self {
            module: assembler.module,
            layout,
            global_layout: assembler.globals.layout.clone(),
            soft_fma: assembler.soft_fma,
            record,
            grid_dim: [0, 4, 8].map(|axis| word(record::GRID_DIM + axis)),
            block_dim,
            row_length: block_dim[0],
            dynamic_shared: word(record::DYNAMIC_SHARED),
            globals: word(record::GLOBALS),
            base: code.load_raw(Ty::I64, record.at(record::BASE)),
            frame: code.param(1),
            block_idx: [code.word(0); 3],
        }
    }

    /// The value of a kernel function's parameter.
    pub fn argument(&self, code: &mut Code, param: &Param) -> Node {
        let offset = record::ARGUMENTS + param.offset;
        match MemType::of_param(&param.ty) {
            Some(ty) => code.load_scalar(self, ty, self.record.at(offset)),
            None => code.with(BinaryOp::Add, self.record, offset.into()),
        }
    }

    /// A number that is the same for all of a block's threads.
    pub fn special(&self, special: Special) -> Node {
        match special {
            Special::BlockIdx(axis) => self.block_idx[axis as usize],
            Special::BlockDim(axis) => self.block_dim[axis as usize],
            Special::GridDim(axis) => self.grid_dim[axis as usize],
            Special::DynamicSharedSize => self.dynamic_shared,
            Special::ThreadIdx(_) | Special::ThreadRank => {
                unreachable!("each path numbers threads")
            }
        }
    }

    /// The number of threads in a block.
    pub fn threads(&self, code: &mut Code) -> Node {
        let rows = code.mul(self.block_dim[1], self.block_dim[2]);
        code.mul(self.row_length, rows)
    }

    pub fn global_address(&self, code: &mut Code, global: GlobalId) -> Node {
        let (base, offset) = match self.module.globals[global].kind {
            GlobalKind::Shared => {
                (self.frame, self.layout.shared_start + self.layout.shared.offset(global))
            }
            GlobalKind::DynamicShared => (self.frame, self.layout.size.fixed),
            _ => (self.globals, self.global_layout.offset(global)),
        };
        code.with(BinaryOp::Add, base, offset.into())
    }

    /// Where the first thread's bytes start. See [`Frame::size`].
    pub fn thread_area(&self, code: &mut Code) -> Node {
        let padded = code.with(BinaryOp::Add, self.dynamic_shared, (2 * abi::ALIGN - 1).into());
        let padded = code.with(BinaryOp::And, padded, -i64::from(abi::ALIGN));
        let start = code.with(BinaryOp::Add, self.frame, self.layout.size.fixed.into());
        code.add(start, padded)
    }

    /// The vector instruction for an [`Op::MulAdd`] or [`Op::Fma`].
    pub fn multiply_add(&self, op: Op, ty: Type) -> Pure {
        match op {
            Op::Fma => Pure::Fma(ty.into(), self.soft_fma[usize::from(ty == Type::F64)]),
            _ => Pure::MulAdd(ty.into()),
        }
    }

    /// Whether the host has asked the launch to stop.
    pub fn stop_flag(&self, code: &mut Code) -> Node {
        code.load(Memory::I32AtomicLoad, self.record.at(record::STOP), &[])
    }

    /// Traps if the launch should stop. It makes no call, so it spills nothing.
    pub fn poll(&self, code: &mut Code) {
        let stop = self.stop_flag(code);
        code.trap_if(stop, Cause::Stopped);
    }

    /// Ends a round of a loop with a [`Self::poll`], at no cost in branches.
    pub fn repeat_unless_stopped(&self, code: &mut Code, again: Label) {
        let stop = self.stop_flag(code);
        self.repeat_unless(code, stop, again);
    }

    /// The same, with a [`Self::stop_flag`] that was read earlier.
    pub fn repeat_unless(&self, code: &mut Code, stop: Node, again: Label) {
        let goes_on = code.compare_with(CompareOp::Eq, stop, 0);
        code.br_if(goes_on, again);
        code.trap(Cause::Stopped);
    }

    /// An [`Op::Trap`].
    pub fn trap(&self, code: &mut Code, assertion: Option<MessageId>) {
        code.trap(
            assertion.map_or(Cause::Trap, |id| Cause::Assert(self.module.messages[id].clone())),
        );
    }

    /// An [`Op::Clock`].
    pub fn clock(&self, code: &mut Code) -> Node {
        code.call(Imported::CLOCK, &[], &[Ty::I64])[0]
    }

    /// One thread's [`Op::Print`]. `scratch` has room for eight bytes an argument.
    pub fn print(&self, code: &mut Code, scratch: Address, format: Node, args: &[(Node, Type)]) {
        for (index, &(value, ty)) in (0..).zip(args) {
            let value = match ty {
                Type::Ptr => code.pointer_to_address(self, value),
                Type::Bool | Type::I32 => code.convert(Conversion::Zext, value, Type::I64),
                Type::F32 => code.convert(Conversion::FloatResize, value, Type::F64),
                Type::I64 | Type::F64 => value,
            };
            code.store_raw(scratch.plus(8 * index), value);
        }
        let values = code.with(BinaryOp::Add, scratch.base, scratch.offset.into());
        let count = code.word(args.len() as u32);
        let block = code.load_raw(Ty::I64, self.frame.at(abi::frame::BLOCK));
        code.call(Imported::PRINT, &[self.record, format, values, count, block], &[]);
    }
}
