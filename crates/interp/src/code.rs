//! The flat form of a function: instructions over numbered registers, with jumps.

use cuda2wasm_ir::{
    Access, AtomicOp, BinaryOp, CompareOp, Conversion, FuncId, GlobalId, MessageId, ShuffleMode,
    Slot, Span, Special, Type, UnaryOp, Value,
};

use crate::arithmetic::Apply;

/// One of a call's registers. It holds a value's bits, zero-extended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reg(pub u32);

/// An index into a function's instructions, which stand in program order.
pub type Pc = u32;

/// A function that is ready to run.
#[derive(Debug)]
pub struct Code {
    pub(crate) instrs: Vec<Instr>,
    /// The source of each instruction, and the value that it computes.
    pub(crate) origins: Vec<(Span, Option<Value>)>,
    /// How many registers a call needs: first the parameters, then the constants.
    pub(crate) registers: u32,
    pub(crate) params: u32,
    pub(crate) constants: Vec<u64>,
    pub(crate) slot_size: u32,
    pub(crate) slot_align: u32,
    pub(crate) library: bool,
    pub(crate) span: Span,
}

impl Code {
    /// Where an instruction is in the source.
    pub fn span(&self, pc: Pc) -> Span {
        self.origins[pc as usize].0
    }

    /// The value of the IR that an instruction computes.
    pub fn result(&self, pc: Pc) -> Option<Value> {
        self.origins[pc as usize].1
    }

    /// Whether a loop is around both instructions.
    pub fn share_a_loop(&self, first: Pc, last: Pc) -> bool {
        let encloses = |instr: &Instr| matches!(*instr, Instr::Repeat(start) if start <= first);
        self.instrs[last as usize..].iter().any(encloses)
    }

    /// Whether `first` is in one arm of a branch and `last` in the other.
    pub fn are_alternatives(&self, first: Pc, last: Pc) -> bool {
        let skips = |instr: &Instr| matches!(*instr, Instr::SkipElse(end) if end > last);
        self.instrs[first as usize..last as usize].iter().any(skips)
    }
}

#[derive(Debug)]
pub struct Call {
    pub callee: FuncId,
    pub args: Vec<Reg>,
    pub results: Vec<Reg>,
}

/// How many bytes of a pointer's displacement one unit of an index stands for.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub factor: u32,
    /// Whether the index is a signed `I32`. Any other is taken as its register holds it.
    pub signed: bool,
}

/// An operation of the IR with its types made explicit, or a piece of control flow.
#[derive(Debug)]
#[rustfmt::skip]
pub enum Instr {
    Move { to: Reg, from: Reg },
    Unary { op: UnaryOp, ty: Type, to: Reg, a: Reg },
    Binary { op: BinaryOp, ty: Type, apply: Apply, to: Reg, a: Reg, b: Reg },
    Compare { op: CompareOp, apply: Apply, to: Reg, a: Reg, b: Reg },
    Convert { op: Conversion, from_ty: Type, ty: Type, to: Reg, a: Reg },
    Select { ty: Type, to: Reg, condition: Reg, a: Reg, b: Reg },
    Fma { ty: Type, to: Reg, a: Reg, b: Reg, c: Reg },

    Special { to: Reg, special: Special },
    SlotAddr { to: Reg, slot: Slot, offset: u32 },
    GlobalAddr { to: Reg, global: GlobalId },
    PtrAdd { to: Reg, pointer: Reg, index: Reg, scale: Scale },
    NarrowPtrAdd { to: Reg, pointer: Reg, bytes: Reg },

    Load { access: Access, to: Reg, pointer: Reg },
    Store { access: Access, pointer: Reg, value: Reg },
    /// Without a source, it writes zeros.
    Copy { size: u32, align: u32, target: Reg, source: Option<Reg> },
    Atomic { op: AtomicOp, ty: Type, to: Reg, pointer: Reg, operands: [Reg; 2] },
    Fence,

    /// The operations that wait put what they are given in `to`, wanted or not.
    Barrier { to: Reg, vote: Option<Reg>, for_grid: bool },
    Ballot { to: Reg, mask: Reg, vote: Option<Reg> },
    Shuffle { mode: ShuffleMode, to: Reg, mask: Reg, value: Reg, lane: Reg, width: Reg },
    Turn { to: Reg, ends_loop: bool },

    Call(Box<Call>),
    Return(Box<[Reg]>),
    Print(Box<[Reg]>),
    Clock { to: Reg },
    Trap(Option<MessageId>),

    /// Jumps if the condition is `when`.
    Branch { condition: Reg, when: bool, target: Pc },
    /// Jumps unless the condition holds, between arms that only compute a value.
    Choose { condition: Reg, target: Pc },
    /// Ends the first arm of a branch.
    SkipElse(Pc),
    Break(Pc),
    /// Jumps back to the start of a loop, unless the host has asked to stop.
    Repeat(Pc),
}

impl Instr {
    /// Where it puts its result, if it has one that is ready at once.
    pub fn result_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Self::Unary { to, .. }
            | Self::Binary { to, .. }
            | Self::Convert { to, .. }
            | Self::Fma { to, .. }
            | Self::Special { to, .. }
            | Self::PtrAdd { to, .. }
            | Self::Load { to, .. } => Some(to),
            _ => None,
        }
    }
}
