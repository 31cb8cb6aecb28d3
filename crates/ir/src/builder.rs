//! Appends instructions to a block.

use cranelift_entity::PrimaryMap;

use crate::{
    BinaryOp, Block, CompareOp, Const, Conversion, Inst, Op, Span, Type, UnaryOp, Value, Values,
};

/// Appends instructions, all with one span, and gives their results.
pub struct Builder<'a> {
    /// The function's values.
    pub types: &'a mut PrimaryMap<Value, Type>,
    /// Where instructions go.
    pub insts: &'a mut Vec<Inst>,
    /// The span that they get.
    pub span: Span,
}

impl Builder<'_> {
    /// An instruction with one result.
    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let result = self.types.push(ty);
        self.insts.push(Inst::new(op, args, &[result], self.span));
        result
    }

    /// An instruction with no result.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.insts.push(Inst::new(op, args, &[], self.span));
    }

    /// An [`Op::Const`].
    pub fn constant(&mut self, value: impl Into<Const>) -> Value {
        let value = value.into();
        self.value(Op::Const(value), &[], value.ty())
    }

    /// An [`Op::Unary`].
    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.value(Op::Unary(op), &[a], self.types[a])
    }

    /// An [`Op::Binary`].
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b], self.types[a])
    }

    /// An [`Op::Compare`].
    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        self.value(Op::Compare(op), &[a, b], Type::Bool)
    }

    /// An [`Op::Convert`].
    pub fn convert(&mut self, op: Conversion, a: Value, to: Type) -> Value {
        self.value(Op::Convert(op), &[a], to)
    }

    /// An [`Op::Select`].
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.value(Op::Select, &[condition, a, b], self.types[a])
    }

    /// A block without parameters, whose yields `fill` gives.
    pub fn block(&mut self, fill: impl FnOnce(&mut Builder) -> Vec<Value>) -> Block {
        let mut insts = Vec::new();
        let yields = fill(&mut Builder { types: self.types, insts: &mut insts, span: self.span });
        Block { params: Vec::new(), insts, yields }
    }

    /// An [`Op::If`], with a result for each of a block's yields.
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) -> Values {
        let results: Values = then.yields.iter().map(|&v| self.types.push(self.types[v])).collect();
        let inst = Inst::new(Op::If, &[condition], &results, self.span);
        self.insts.push(Inst { blocks: vec![then, otherwise], ..inst });
        results
    }
}
