//! Functions, as trees of blocks of instructions.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use crate::{Op, Span, Type};

/// An SSA value: a block's parameter or an instruction's result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A piece of a thread's own memory that lasts for one call.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A variable or temporary in memory. It starts undefined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SlotData {
    /// The variable's name, or empty.
    pub name: String,
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
    /// For an array, the bytes from one element to the next in each dimension, outermost first.
    pub strides: Vec<u32>,
    /// Its name in the source.
    pub span: Span,
}

/// One operation applied to values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The values that it reads.
    pub args: Values,
    /// The values that it defines.
    pub results: Values,
    /// Two blocks for an `If`, one for a `Loop`, and otherwise none.
    pub blocks: Vec<Block>,
    /// The source that it came from.
    pub span: Span,
}

impl Inst {
    /// An instruction without blocks.
    pub fn new(op: Op, args: &[Value], results: &[Value], span: Span) -> Self {
        Self { op, args: args.into(), results: results.into(), blocks: Vec::new(), span }
    }

    /// The result of an instruction that has exactly one.
    pub fn result(&self) -> Value {
        debug_assert_eq!(self.results.len(), 1, "{:?}", self.op);
        self.results[0]
    }

    /// Whether `test` holds for this instruction or any nested in it.
    pub fn contains(&self, test: &impl Fn(&Inst) -> bool) -> bool {
        test(self) || self.blocks.iter().any(|block| block.contains(test))
    }

    /// Visits this instruction, then those nested in it, in program order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        visit(self);
        self.blocks.iter().for_each(|block| block.walk(visit));
    }

    /// Visits every use of a value here and in nested blocks.
    pub fn for_each_use(&self, visit: &mut impl FnMut(Value)) {
        self.args.iter().copied().for_each(&mut *visit);
        self.blocks.iter().for_each(|block| block.for_each_use(visit));
    }

    /// Replaces every use of a value here and in nested blocks.
    pub fn map_uses(&mut self, map: &mut impl FnMut(Value) -> Value) {
        self.args.iter_mut().for_each(|arg| *arg = map(*arg));
        self.blocks.iter_mut().for_each(|block| block.map_uses(map));
    }
}

/// Instructions that run in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    /// A function's parameters, or the values that a loop carries.
    pub params: Vec<Value>,
    /// The instructions.
    pub insts: Vec<Inst>,
    /// A function's or an `If`'s results, or a loop's next parameters.
    pub yields: Vec<Value>,
}

impl Block {
    /// Whether `test` holds for any instruction at any depth.
    pub fn contains(&self, test: &impl Fn(&Inst) -> bool) -> bool {
        self.insts.iter().any(|inst| inst.contains(test))
    }

    /// Visits every instruction at any depth, in program order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        self.insts.iter().for_each(|inst| inst.walk(visit));
    }

    /// Visits every instruction at any depth, in program order, to change it.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Inst)) {
        for inst in &mut self.insts {
            visit(inst);
            inst.blocks.iter_mut().for_each(|block| block.walk_mut(visit));
        }
    }

    /// Visits every use of a value at any depth, yields included.
    pub fn for_each_use(&self, visit: &mut impl FnMut(Value)) {
        self.insts.iter().for_each(|inst| inst.for_each_use(visit));
        self.yields.iter().copied().for_each(visit);
    }

    /// Replaces every use of a value at any depth, yields included.
    pub fn map_uses(&mut self, map: &mut impl FnMut(Value) -> Value) {
        self.insts.iter_mut().for_each(|inst| inst.map_uses(map));
        self.yields.iter_mut().for_each(|value| *value = map(*value));
    }

    /// The number of instructions at any depth.
    pub fn size(&self) -> usize {
        self.insts.iter().map(|inst| 1 + inst.blocks.iter().map(Self::size).sum::<usize>()).sum()
    }
}

/// What the source asks of the inliner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// Nothing.
    #[default]
    Default,
    /// `__noinline__`: a hint, since lanes run faster without calls.
    Avoid,
}

/// A kernel's body or a device function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// Its qualified C++ name.
    pub name: String,
    /// Its parameters, instructions and results.
    pub body: Block,
    /// The type of every value.
    pub types: PrimaryMap<Value, Type>,
    /// Its variables in memory.
    pub slots: PrimaryMap<Slot, SlotData>,
    /// What the source asks of the inliner.
    pub inlining: Inlining,
    /// Whether it comes from the bundled headers, so that its caller's line stands for it.
    pub library: bool,
    /// Its name in the source.
    pub span: Span,
}
