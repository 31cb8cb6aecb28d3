//! Shorthands that the passes share.

use cuda2wasm_ir::{
    Axis, BinaryOp, Block, Builder, CompareOp, Const, Conversion, Function, Inst, Op, Span,
    Special, Type, Value, Values,
};
use cuda2wasm_opt::{Replacements, rewrite};

pub trait Build {
    fn special(&mut self, special: Special) -> Value;
    /// A constant of the same type as `like`.
    fn like(&mut self, like: Value, number: i64) -> Value;
    fn with(&mut self, op: BinaryOp, a: Value, number: i64) -> Value;
    fn compare_with(&mut self, op: CompareOp, a: Value, number: i64) -> Value;
    /// Changes an integer's width, filling with zeros.
    fn resize(&mut self, a: Value, to: Type) -> Value;
    /// Keeps the bits.
    fn reinterpret(&mut self, a: Value, to: Type) -> Value;
    /// The threads in a block.
    fn threads(&mut self) -> Value;
    fn when(&mut self, condition: Value, then: impl FnOnce(&mut Builder));
    /// A loop whose body gets its parameters, and gives their next values.
    fn repeat(
        &mut self,
        initial: &[Value],
        results: &[Type],
        body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
    ) -> Values;
}

impl Build for Builder<'_> {
    fn special(&mut self, special: Special) -> Value {
        self.value(Op::Special(special), &[], Special::TYPE)
    }

    fn like(&mut self, like: Value, number: i64) -> Value {
        self.constant(Const::new(self.types[like], number as u64))
    }

    fn with(&mut self, op: BinaryOp, a: Value, number: i64) -> Value {
        let b = self.like(a, number);
        self.binary(op, a, b)
    }

    fn compare_with(&mut self, op: CompareOp, a: Value, number: i64) -> Value {
        let b = self.like(a, number);
        self.compare(op, a, b)
    }

    fn resize(&mut self, a: Value, to: Type) -> Value {
        match self.types[a] {
            from if from == to => a,
            Type::I64 => self.convert(Conversion::Wrap, a, to),
            _ => self.convert(Conversion::Zext, a, to),
        }
    }

    fn reinterpret(&mut self, a: Value, to: Type) -> Value {
        if self.types[a] == to { a } else { self.convert(Conversion::Bitcast, a, to) }
    }

    fn threads(&mut self) -> Value {
        let [x, y, z] = Axis::ALL.map(|axis| self.special(Special::BlockDim(axis)));
        let plane = self.binary(BinaryOp::Mul, x, y);
        self.binary(BinaryOp::Mul, plane, z)
    }

    fn when(&mut self, condition: Value, then: impl FnOnce(&mut Builder)) {
        let then = self.block(|b| {
            then(b);
            Vec::new()
        });
        self.branch(condition, then, Block::default());
    }

    fn repeat(
        &mut self,
        initial: &[Value],
        results: &[Type],
        body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
    ) -> Values {
        let params: Vec<Value> = initial.iter().map(|&v| self.types.push(self.types[v])).collect();
        let body = self.block(|b| body(b, &params));
        let results: Values = results.iter().map(|&ty| self.types.push(ty)).collect();
        let header = Inst::new(Op::Loop, initial, &results, self.span);
        self.insts.push(Inst { blocks: vec![Block { params, ..body }], ..header });
        results
    }
}

/// The integer type as wide as a number's.
pub fn integer_like(ty: Type) -> Type {
    if ty.bits() == 64 { Type::I64 } else { Type::I32 }
}

/// What becomes of an instruction.
pub enum Outcome {
    /// It stays, after whatever was appended.
    Kept,
    /// What was appended takes its place, and gives its result if it has one.
    Replaced(Option<Value>),
}

/// Offers each instruction to `replace`, nested ones first.
pub fn replace(
    function: &mut Function,
    mut replace: impl FnMut(&mut Builder, &mut Inst) -> Outcome,
) {
    let mut replaced = Replacements::default();
    rewrite(
        &mut function.body,
        &mut function.types,
        &mut |b, mut inst| match replace(b, &mut inst) {
            Outcome::Kept => b.insts.push(inst),
            Outcome::Replaced(value) => replaced.insert_all(&inst.results, value.as_slice()),
        },
    );
    replaced.apply(function);
}

/// Puts what `build` appends at the start of a function.
pub fn prepend<T>(function: &mut Function, build: impl FnOnce(&mut Builder) -> T) -> T {
    let mut insts = Vec::new();
    let built = build(&mut Builder {
        types: &mut function.types,
        insts: &mut insts,
        span: Span::default(),
    });
    function.body.insts.splice(..0, insts);
    built
}
