//! The shape of each value across a group of threads.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{
    BinaryOp, Block, Const, Conversion, Function, Inst, Op, Special, Type, UnaryOp, Value,
};
use rustc_hash::FxHashMap;

use crate::analysis::breaks;

/// How a value differs among the threads that compute it together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The same in all.
    Uniform,
    /// Each thread's is its predecessor's plus a stride, wrapping. The stride is `None` if it is
    /// known only at run time.
    Affine(Option<i64>),
    /// Anything else.
    Varying,
}

impl Shape {
    /// The most precise shape that describes both.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Varying, _) | (_, Self::Varying) => Self::Varying,
            _ => Self::Affine(None),
        }
    }

    fn stride(self) -> Option<i64> {
        match self {
            Self::Uniform => Some(0),
            Self::Affine(stride) => stride,
            Self::Varying => None,
        }
    }

    fn with_stride(stride: Option<i64>, ty: Type) -> Self {
        let width = if ty == Type::I64 { ty } else { Type::I32 };
        match stride.map(|stride| Const::new(width, stride as u64).signed()) {
            Some(0) => Self::Uniform,
            stride => Self::Affine(stride),
        }
    }
}

/// A function's constants and undefined values.
pub struct Constants(SecondaryMap<Value, Option<Op>>);

impl Constants {
    /// Collects them.
    pub fn of(function: &Function) -> Self {
        let mut constants = SecondaryMap::new();
        function.body.walk(&mut |inst| {
            if let Op::Const(_) | Op::Undef = inst.op {
                constants[inst.result()] = Some(inst.op);
            }
        });
        Self(constants)
    }

    /// The sign-extended bits of `value`, if it is a constant.
    pub fn get(&self, value: Value) -> Option<i64> {
        match self.0[value] {
            Some(Op::Const(constant)) => Some(constant.signed()),
            _ => None,
        }
    }

    /// Whether `value` is an [`Op::Undef`].
    pub fn is_undefined(&self, value: Value) -> bool {
        self.0[value] == Some(Op::Undef)
    }
}

/// The shape of every value. One that was never analysed is uniform.
#[derive(Clone, Default)]
pub struct Shapes(FxHashMap<Value, Shape>);

impl Shapes {
    /// Shapes across a whole block, in which a thread's own index has no useful order.
    pub fn across_block(kernel: &Function, varying: impl Fn(&Inst) -> bool) -> Self {
        let seed = |inst: &Inst, _: &Self| {
            let own = matches!(inst.op, Op::Special(Special::ThreadIdx(_) | Special::ThreadRank));
            (own || varying(inst)).then_some(Shape::Varying)
        };
        let mut shapes = Self::default();
        shapes.analyze(&kernel.body, kernel, &Constants::of(kernel), &seed);
        shapes
    }

    /// Shapes across the rounds of a loop in one thread, where `counter` rises by one in each.
    pub fn across_rounds(
        body: &Block,
        counter: Value,
        function: &Function,
        constants: &Constants,
    ) -> Self {
        let mut shapes = Self::default();
        body.params.iter().for_each(|&param| shapes.assume(param, Shape::Varying));
        shapes.assume(counter, Shape::Affine(Some(1)));
        shapes.analyze(body, function, constants, &|_, _| None);
        shapes
    }

    /// The shape of `value`.
    pub fn of(&self, value: Value) -> Shape {
        self.0.get(&value).copied().unwrap_or(Shape::Uniform)
    }

    /// Whether `value` is the same in all threads.
    pub fn is_uniform(&self, value: Value) -> bool {
        self.of(value) == Shape::Uniform
    }

    /// Gives a shape to a value from outside the code being analysed.
    pub fn assume(&mut self, value: Value, shape: Shape) {
        self.0.insert(value, shape);
    }

    /// Whether threads may leave a loop with this body at different times.
    pub fn diverges(&self, body: &Block) -> bool {
        breaks(body).any(|exit| !self.is_uniform(exit.args[0]))
    }

    /// Adds the values of `block`. `seed` must give the shape of each thread index, and may
    /// overrule that of any other instruction's results.
    ///
    /// Inside a branch or loop, a shape describes only the threads that are still there.
    pub fn analyze(
        &mut self,
        block: &Block,
        function: &Function,
        constants: &Constants,
        seed: &impl Fn(&Inst, &Self) -> Option<Shape>,
    ) {
        for inst in &block.insts {
            match inst.op {
                Op::If => {
                    inst.blocks.iter().for_each(|arm| self.analyze(arm, function, constants, seed));
                    let diverges = !self.is_uniform(inst.args[0]);
                    self.merge(inst, diverges, inst.blocks.iter().map(|arm| &arm.yields[..]));
                }
                Op::Loop => {
                    let body = &inst.blocks[0];
                    self.widen(&body.params, &inst.args);
                    self.analyze(body, function, constants, seed);
                    while self.widen(&body.params, &body.yields) {
                        self.analyze(body, function, constants, seed);
                    }
                    let exits: Vec<_> = breaks(body).map(|exit| &exit.args[1..]).collect();
                    self.merge(inst, self.diverges(body), exits.into_iter());
                }
                _ => {
                    for &result in &inst.results {
                        self.assume(result, self.transfer(inst, function.types[result], constants));
                    }
                }
            }
            if let Some(shape) = seed(inst, self) {
                inst.results.iter().for_each(|&result| self.assume(result, shape));
            }
        }
    }

    fn merge<'a>(
        &mut self,
        inst: &Inst,
        diverges: bool,
        sources: impl Iterator<Item = &'a [Value]> + Clone,
    ) {
        for (index, &result) in inst.results.iter().enumerate() {
            let joined = sources.clone().map(|values| self.of(values[index])).reduce(Shape::join);
            self.assume(result, joined.filter(|_| !diverges).unwrap_or(Shape::Varying));
        }
    }

    /// Makes each parameter's shape cover its source's, and tells whether any changed.
    fn widen(&mut self, params: &[Value], sources: &[Value]) -> bool {
        let mut changed = false;
        for (&param, &source) in params.iter().zip(sources) {
            let source = self.of(source);
            let joined = self.0.get(&param).map_or(source, |shape| shape.join(source));
            changed |= self.0.insert(param, joined) != Some(joined);
        }
        changed
    }

    fn transfer(&self, inst: &Inst, ty: Type, constants: &Constants) -> Shape {
        let arg = |index: usize| self.of(inst.args[index]);
        let mut args = inst.args.iter().map(|&arg| self.of(arg));
        let follows_arguments = match inst.op {
            Op::Barrier(_) => return Shape::Uniform,
            Op::SlotAddr(_) => false,
            Op::Load(access) => !access.volatile,
            op => op.is_pure(),
        };
        if !follows_arguments || args.clone().any(|shape| shape == Shape::Varying) {
            return Shape::Varying;
        }
        if args.all(|shape| shape == Shape::Uniform) {
            return Shape::Uniform;
        }
        let combine = |f: fn(i64, i64) -> i64, a: Shape, b: Option<i64>| {
            Shape::with_stride(a.stride().zip(b).map(|(a, b)| f(a, b)), ty)
        };
        let constant = |index: usize| constants.get(inst.args[index]);
        match inst.op {
            Op::Binary(BinaryOp::Add) | Op::PtrAdd => {
                combine(i64::wrapping_add, arg(0), arg(1).stride())
            }
            Op::Binary(BinaryOp::Sub) => combine(i64::wrapping_sub, arg(0), arg(1).stride()),
            Op::Binary(BinaryOp::Mul) if arg(1) == Shape::Uniform => {
                combine(i64::wrapping_mul, arg(0), constant(1))
            }
            Op::Binary(BinaryOp::Mul) if arg(0) == Shape::Uniform => {
                combine(i64::wrapping_mul, arg(1), constant(0))
            }
            Op::Binary(BinaryOp::Shl) if arg(1) == Shape::Uniform => {
                combine(|stride, count| stride.unbounded_shl(count as u32), arg(0), constant(1))
            }
            Op::Unary(UnaryOp::Not) => combine(i64::wrapping_mul, arg(0), Some(-1)),
            Op::Convert(Conversion::Wrap) => Shape::with_stride(arg(0).stride(), ty),
            Op::Select if arg(0) == Shape::Uniform => arg(1).join(arg(2)),
            _ => Shape::Varying,
        }
    }
}
