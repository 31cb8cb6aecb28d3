//! Reorders integer sums and conditions so that the parts which change least often are joined first, and can leave
//! the loop. An address's constant part goes last, so that neighbouring accesses share the rest.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{BinaryOp, Builder, Const, Function, Op, Order, Type, Value, eval};
use smallvec::{SmallVec, smallvec};

use super::Context;
use crate::analysis::{Expr, Exprs, LoopDepths, addresses};
use crate::edit::{BuildMemory, rewrite};

/// How many operations to look through, which bounds the work for each address.
const MAX_STEPS: u32 = 24;
/// The largest constant to scale on its own. One that wrapped would keep an offset's bytes right,
/// but not the index that a back end with typed arrays recovers from them.
const MAX_CONSTANT: u64 = 1 << 24;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let mut splitter =
        Splitter { exprs: Exprs::new(function), depths: LoopDepths::new(function), steps: 0 };
    let mut uses = SecondaryMap::<Value, u32>::new();
    function.body.for_each_use(&mut |value| uses[value] += 1);
    rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
        for index in 0..addresses(&inst).len() {
            inst.args[index] = splitter.address(builder, inst.args[index]);
        }
        if let Op::Binary(op @ (BinaryOp::Add | BinaryOp::And | BinaryOp::Or)) = inst.op {
            // `(fixed + changing) + late` becomes `(fixed + late) + changing`.
            let by_depth = |a: Value, b: Value| {
                if splitter.depths[a] <= splitter.depths[b] { (a, b) } else { (b, a) }
            };
            let (late, inner) = by_depth(inst.args[0], inst.args[1]);
            if let Expr::Binary(inner_op, a, b) = splitter.exprs[inner]
                && inner_op == op
                && let (fixed, changing) = by_depth(a, b)
                && uses[inner] == 1
                && splitter.depths[fixed].max(splitter.depths[late]) < splitter.depths[changing]
            {
                inst.args = smallvec![builder.binary(op, fixed, late), changing];
            }
        }
        builder.insts.push(inst);
    });
    true
}

/// An `I32` as a constant plus at most one term for each loop depth.
#[derive(Default)]
struct Sum {
    terms: SmallVec<[(u32, Value); 3]>,
    constant: i32,
}

struct Splitter {
    exprs: Exprs,
    depths: LoopDepths,
    steps: u32,
}

impl Splitter {
    fn step(&mut self, value: Value) -> Expr {
        self.steps += 1;
        if self.steps > MAX_STEPS { Expr::Opaque } else { self.exprs[value] }
    }

    fn address(&mut self, builder: &mut Builder, pointer: Value) -> Value {
        self.steps = 0;
        let (mut base, mut terms, mut constant) = (pointer, Vec::new(), 0i32);
        while let Expr::PtrAdd(inner, bytes) = self.step(base)
            && builder.types[bytes] == Type::I32
        {
            let sum = self.split(builder, bytes);
            terms.splice(..0, sum.terms);
            constant = constant.wrapping_add(sum.constant);
            base = inner;
        }
        terms.order_by_key(|&(depth, _)| depth);
        // Terms that change less often than the base are added to one another first.
        let early = terms.partition_point(|&(depth, _)| depth < self.depths[base]);
        let mut terms = terms.into_iter().map(|(_, term)| term);
        let first = terms.by_ref().take(early).reduce(|a, b| builder.binary(BinaryOp::Add, a, b));
        for term in first.into_iter().chain(terms) {
            base = builder.value(Op::PtrAdd, &[base, term], Type::Ptr);
        }
        builder.offset(base, constant)
    }

    fn split(&mut self, builder: &mut Builder, value: Value) -> Sum {
        let whole = Sum { terms: smallvec![(self.depths[value], value)], constant: 0 };
        if let Some(constant) = self.exprs.constant(value) {
            return Sum { constant: constant.signed() as i32, ..Sum::default() };
        }
        let sum = match self.step(value) {
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => {
                let (a, b) = (self.split(builder, a), self.split(builder, b));
                combine(builder, op, a, b)
            }
            Expr::Binary(op @ (BinaryOp::Mul | BinaryOp::Shl), a, b)
                if let Some(scale) = self.exprs.constant(b) =>
            {
                let mut sum = self.split(builder, a);
                sum.terms.iter_mut().for_each(|(_, term)| *term = builder.binary(op, *term, b));
                let wide = |number: i64| Const::from(number);
                let constant = eval::binary(op, wide(sum.constant.into()), wide(scale.signed()));
                if constant.signed().unsigned_abs() > MAX_CONSTANT {
                    return whole;
                }
                Sum { constant: constant.signed() as i32, ..sum }
            }
            _ => return whole,
        };
        if sum.terms.len() == 1 && sum.constant == 0 { whole } else { sum }
    }
}

fn combine(builder: &mut Builder, op: BinaryOp, mut sum: Sum, other: Sum) -> Sum {
    for (depth, term) in other.terms {
        if let Some((_, same)) = sum.terms.iter_mut().find(|(own, _)| *own == depth) {
            *same = builder.binary(op, *same, term);
        } else {
            let zero = builder.constant(0);
            sum.terms.push((depth, builder.binary(op, zero, term)));
        }
    }
    let constant = eval::binary(op, sum.constant.into(), other.constant.into());
    Sum { constant: constant.signed() as i32, ..sum }
}
