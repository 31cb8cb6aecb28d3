//! The flat form of a function: instructions over numbered registers, with jumps.

use cuda2wasm_ir::{
    AtomicOp, BinaryOp, CompareOp, Conversion, FuncId, GlobalId, MemType, MessageId, ShuffleMode,
    Span, Special, Type, UnaryOp,
};

/// One of a call's registers. It holds a value's bits, zero-extended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reg(pub u32);

/// An index into a function's instructions.
pub type Pc = u32;

/// A function that is ready to run.
#[derive(Debug)]
pub struct Code {
    pub instrs: Vec<Instr>,
    /// The source of each instruction.
    pub spans: Vec<Span>,
    /// How many registers a call needs. The parameters come first.
    pub registers: u32,
    pub slot_size: u32,
    pub slot_align: u32,
    pub library: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Call {
    pub callee: FuncId,
    pub args: Vec<Reg>,
    pub results: Vec<Reg>,
}

/// An operation of the IR with its types made explicit, or a piece of control flow.
#[derive(Debug)]
pub enum Instr {
    Const {
        to: Reg,
        bits: u64,
    },
    Move {
        to: Reg,
        from: Reg,
    },
    Unary {
        op: UnaryOp,
        ty: Type,
        to: Reg,
        a: Reg,
    },
    Binary {
        op: BinaryOp,
        ty: Type,
        to: Reg,
        a: Reg,
        b: Reg,
    },
    Compare {
        op: CompareOp,
        ty: Type,
        to: Reg,
        a: Reg,
        b: Reg,
    },
    Convert {
        op: Conversion,
        from_ty: Type,
        ty: Type,
        to: Reg,
        a: Reg,
    },
    Select {
        to: Reg,
        condition: Reg,
        a: Reg,
        b: Reg,
    },
    Fma {
        ty: Type,
        to: Reg,
        a: Reg,
        b: Reg,
        c: Reg,
    },

    Special {
        to: Reg,
        special: Special,
    },
    SlotAddr {
        to: Reg,
        offset: u32,
    },
    GlobalAddr {
        to: Reg,
        global: GlobalId,
    },
    NarrowPtrAdd {
        to: Reg,
        pointer: Reg,
        bytes: Reg,
    },

    Load {
        ty: MemType,
        to: Reg,
        pointer: Reg,
    },
    Store {
        ty: MemType,
        pointer: Reg,
        value: Reg,
    },
    Copy {
        size: u32,
        target: Reg,
        source: Reg,
    },
    Zero {
        size: u32,
        pointer: Reg,
    },
    Atomic {
        op: AtomicOp,
        ty: Type,
        to: Reg,
        pointer: Reg,
        operands: [Reg; 2],
    },

    /// The operations that wait put what they are given in `to`, wanted or not.
    Barrier {
        to: Reg,
        vote: Option<Reg>,
    },
    Ballot {
        to: Reg,
        mask: Reg,
        vote: Option<Reg>,
    },
    Shuffle {
        mode: ShuffleMode,
        to: Reg,
        mask: Reg,
        value: Reg,
        lane: Reg,
        width: Reg,
    },
    Turn {
        to: Reg,
        ends_loop: bool,
    },

    Call(Box<Call>),
    Return(Box<[Reg]>),
    Print(Box<[Reg]>),
    Clock {
        to: Reg,
    },
    Trap(Option<MessageId>),

    Jump(Pc),
    JumpUnless {
        condition: Reg,
        target: Pc,
    },
    /// Jumps back to the start of a loop, unless the host has asked to stop.
    Repeat(Pc),
}
