//! Takes a block through a grid-stride or block-stride loop round by round, rather than thread by
//! thread. It then walks memory in sequence, and each round is a phase with a plain guard.
//!
//! A grid-stride loop that carries sums goes in batches of rounds, through which the sums stay in
//! registers. A block's own rounds lie so close that this order would defeat the prefetcher.

use cuda2wasm_ir::{
    Axis, BinaryOp, Block, Builder, CompareOp, Const, Conversion, Function, Inst, Op, Special,
    Type, UnaryOp, Value, Values,
};
use rustc_hash::FxHashSet;

use super::converge::count_is;
use super::{Shapes, has_barrier};
use crate::analysis::{Expr, Exprs, breaks, first_exit};
use crate::edit::Renamer;

/// A loop that strides by less than this belongs to a warp, which walks memory in sequence as it is.
const SHORTEST_STRIDE: i64 = 64;
/// A longer loop is not worth its copy.
const LONGEST_LOOP: usize = 2000;
/// The rounds in a batch. Each is a stream through memory, and a core can prefetch only so many.
const BATCH: i32 = 8;

pub(super) fn interchange_loops(kernel: &mut Function) {
    let is_row =
        |inst: &Inst| matches!(inst.op, Op::Special(Special::ThreadIdx(Axis::Y | Axis::Z)));
    let finder = Finder {
        shapes: Shapes::across_block(kernel, |_| false),
        exprs: Exprs::new(kernel),
        has_rows: kernel.body.contains(&is_row),
    };
    let insts = std::mem::take(&mut kernel.body.insts);
    finder.emit(
        &mut Builder { types: &mut kernel.types, insts: &mut kernel.body.insts, span: kernel.span },
        insts,
    );
}

/// `for (i = <thread's index>; i < bound; i += stride)`, where `bound` and `stride` are uniform.
struct Strided {
    /// The index's place among the loop's parameters.
    position: usize,
    /// In a block with rows, the factor of `threadIdx.y` in the start. That is the thread's rank if
    /// the launch has such rows.
    row_length: Option<RowLength>,
    stride: Value,
    /// Whether the stride is a multiple of the grid's size.
    spans_grid: bool,
    bound: Value,
    /// How the index is extended to the bound's type, if it is.
    extension: Option<Conversion>,
    /// The test for leaving, of `bound` and the index.
    leaves: CompareOp,
    /// For each parameter, the uniform amount by which it advances, if it does and is no result.
    steps: Vec<Option<Value>>,
}

#[derive(Clone, Copy)]
enum RowLength {
    BlockDim,
    Constant(i32),
}

impl RowLength {
    fn holds(self, b: &mut Builder) -> Value {
        let mut is = |axis, length: i32| {
            let (actual, length) =
                (b.value(Op::Special(Special::BlockDim(axis)), &[], Type::I32), b.constant(length));
            b.compare(CompareOp::Eq, actual, length)
        };
        let is_flat = is(Axis::Z, 1);
        let Self::Constant(length) = self else { return is_flat };
        let matches = is(Axis::X, length);
        b.binary(BinaryOp::And, is_flat, matches)
    }
}

impl Strided {
    /// Replaces the loop. It stays as it is for a launch in which the index could fall or wrap.
    fn emit(&self, b: &mut Builder, mut original: Inst) {
        let (ty, index_bits) = (b.types[self.bound], b.types[self.stride].bits());
        let stride = match self.extension {
            Some(_) => b.convert(Conversion::Sext, self.stride, ty),
            None => self.stride,
        };
        let [zero, largest] =
            [0, u64::MAX >> (65 - index_bits)].map(|bits| b.constant(Const::new(ty, bits)));
        let (rises, highest_bound) =
            (b.compare(CompareOp::Slt, zero, stride), b.binary(BinaryOp::Sub, largest, stride));
        let never_wraps = b.compare(self.leaves, self.bound, highest_bound);
        let mut is_ordinary = b.binary(BinaryOp::And, rises, never_wraps);
        if let Some(row_length) = self.row_length {
            let is_rank = row_length.holds(b);
            is_ordinary = b.binary(BinaryOp::And, is_ordinary, is_rank);
        }
        if self.spans_grid && self.steps.contains(&None) {
            let longest =
                b.constant(Const::new(ty, u64::MAX >> (65 - index_bits) >> BATCH.ilog2()));
            let fits = b.compare(CompareOp::Sle, stride, longest);
            let is_ordinary = b.binary(BinaryOp::And, is_ordinary, fits);
            original.args = self.by_batches(b, &original, stride, is_ordinary);
            return b.insts.push(original);
        }
        let results = std::mem::take(&mut original.results);
        original.results = like(b, &results);
        let by_rounds = b.block(|b| self.by_rounds(b, &original, stride));
        let by_threads =
            Block { yields: original.results.to_vec(), insts: vec![original], params: Vec::new() };
        b.insts.push(Inst {
            blocks: vec![by_rounds, by_threads],
            ..Inst::new(Op::If, &[is_ordinary], &results, b.span)
        });
    }

    /// Of a value for each parameter, those of the parameters that advance, or of the others.
    fn carried(&self, values: &[Value], advancing: bool) -> Vec<Value> {
        let pairs = values.iter().zip(&self.steps);
        pairs.filter(|&(_, step)| step.is_some() == advancing).map(|(&value, _)| value).collect()
    }

    /// A copy of the loop, and its index in the first round, in the bound's type.
    fn copy(&self, b: &mut Builder, original: &Inst) -> (Inst, Value) {
        let mut copy = original.clone();
        Renamer::default().inst(&mut copy, &mut |old| b.types.push(b.types[old]));
        if self.row_length.is_some() {
            copy.args[self.position] = b.value(Op::Special(Special::ThreadRank), &[], Type::I32);
        }
        let (start, ty) = (copy.args[self.position], b.types[self.bound]);
        (copy, self.extension.map_or(start, |extend| b.convert(extend, start, ty)))
    }

    /// The bound that every index has reached.
    fn lowest(&self, b: &mut Builder) -> Value {
        let ty = b.types[self.bound];
        b.constant(Const::new(ty, u64::from(self.leaves == CompareOp::Sle) << (ty.bits() - 1)))
    }

    /// The bound falls in each round rather than the index rising, so that nothing can wrap.
    fn lowered(&self, b: &mut Builder, bound: Value, by: Value) -> Value {
        let at_least = if self.leaves == CompareOp::Sle { BinaryOp::Smax } else { BinaryOp::Umax };
        let lowest = self.lowest(b);
        let floor = b.binary(BinaryOp::Add, lowest, by);
        let above_floor = b.binary(at_least, bound, floor);
        b.binary(BinaryOp::Sub, above_floor, by)
    }

    fn by_rounds(&self, b: &mut Builder, original: &Inst, stride: Value) -> Vec<Value> {
        let (mut copy, start) = self.copy(b, original);
        let Block { mut params, insts, yields } = copy.blocks.remove(0);
        let bound = b.types.push(b.types[self.bound]);
        let body = b.block(|b| {
            let advanced = self.carried(&yields, true);
            let is_step = |inst: &Inst| inst.results.iter().any(|result| advanced.contains(result));
            let (steps, mut work): (Vec<Inst>, Vec<Inst>) = insts.into_iter().partition(is_step);
            let exit = work.remove(
                work.iter().position(|inst| inst.op == Op::BreakIf).expect("it has an exit"),
            );
            let has_left = b.compare(self.leaves, bound, start);
            let stays = b.unary(UnaryOp::Not, has_left);
            let all_left = count_is(b, CompareOp::Eq, stays);
            b.effect(Op::BreakIf, &[&[all_left], &exit.args[1..]].concat());
            b.insts.extend(steps);

            let busy =
                Block { insts: work, yields: self.carried(&yields, false), params: Vec::new() };
            let idle = Block { yields: self.carried(&params, false), ..Block::default() };
            let mut merged = b.branch(stays, busy, idle).into_iter();
            let next = |(&own, step): (&Value, &Option<Value>)| match step {
                Some(_) => Some(own),
                None => merged.next(),
            };
            let mut next: Vec<Value> = yields.iter().zip(&self.steps).filter_map(next).collect();
            next.push(self.lowered(b, bound, stride));
            next
        });
        params.push(bound);
        copy.args.push(self.bound);
        copy.blocks.push(Block { params, ..body });
        let results = copy.results.to_vec();
        b.insts.push(copy);
        results
    }

    /// Runs batches for as long as every thread has one left. Gives the parameters after them.
    fn by_batches(&self, b: &mut Builder, original: &Inst, stride: Value, runs: Value) -> Values {
        let (mut batch, start) = self.copy(b, original);
        let [all_but_one, whole] = [BATCH - 1, BATCH].map(|rounds| times(b, stride, rounds));
        let (last_bound, lowest) = (self.lowered(b, self.bound, all_but_one), self.lowest(b));
        let mut args = original.args.clone();
        args.push(b.select(runs, last_bound, lowest));
        let (params, results) = (like(b, &args).to_vec(), like(b, &original.args));
        let (&bound, carried) = params.split_last().expect("it has the bound");

        let body = b.block(|b| {
            let is_short = b.compare(self.leaves, bound, start);
            let any_is_short = count_is(b, CompareOp::Ne, is_short);
            b.effect(Op::BreakIf, &[&[any_is_short], carried].concat());
            batch.args = carried.into();
            let after = repeat(b, batch, BATCH);
            let mut next = Vec::new();
            for ((&before, after), step) in carried.iter().zip(after).zip(&self.steps) {
                next.push(step.map_or(after, |step| {
                    let (ty, step) = (b.types[before], times(b, step, BATCH));
                    let add = if ty == Type::Ptr { Op::PtrAdd } else { Op::Binary(BinaryOp::Add) };
                    b.value(add, &[before, step], ty)
                }));
            }
            next.push(self.lowered(b, bound, whole));
            next
        });
        let blocks = vec![Block { params, ..body }];
        b.insts.push(Inst { blocks, ..Inst::new(Op::Loop, &args, &results, b.span) });
        results
    }
}

/// New values of the same types.
fn like(b: &mut Builder, values: &[Value]) -> Values {
    values.iter().map(|&value| b.types.push(b.types[value])).collect()
}

fn times(b: &mut Builder, value: Value, factor: i32) -> Value {
    let factor = b.constant(Const::new(b.types[value], factor as u64));
    b.binary(BinaryOp::Mul, value, factor)
}

/// Runs a loop with one exit for so many rounds instead. Gives its parameters after them.
fn repeat(b: &mut Builder, mut inst: Inst, rounds: i32) -> Values {
    let Block { mut params, mut insts, mut yields } = inst.blocks.remove(0);
    insts.retain(|inst| inst.op != Op::BreakIf);
    let [zero, one, rounds] = [0, 1, rounds].map(|number| b.constant(number));
    let round = b.types.push(Type::I32);
    let body = b.block(|b| {
        let is_done = b.compare(CompareOp::Sle, rounds, round);
        b.effect(Op::BreakIf, &[&[is_done], &params[..]].concat());
        b.insts.extend(insts);
        yields.push(b.binary(BinaryOp::Add, round, one));
        yields
    });
    let results = like(b, &params);
    params.push(round);
    inst.args.push(zero);
    b.insts.push(Inst { results: results.clone(), blocks: vec![Block { params, ..body }], ..inst });
    results
}

struct Finder {
    shapes: Shapes,
    exprs: Exprs,
    has_rows: bool,
}

impl Finder {
    /// `insts` run in all of a block's threads together.
    fn emit(&self, b: &mut Builder, insts: Vec<Inst>) {
        for mut inst in insts {
            b.span = inst.span;
            if has_barrier(&inst) {
                for block in &mut inst.blocks {
                    let inner = std::mem::take(&mut block.insts);
                    let insts = &mut block.insts;
                    self.emit(&mut Builder { types: b.types, insts, span: b.span }, inner);
                }
            } else if let Some(strided) = self.strided(&inst) {
                strided.emit(b, inst);
                continue;
            }
            b.insts.push(inst);
        }
    }

    fn strided(&self, inst: &Inst) -> Option<Strided> {
        let (Op::Loop, [body]) = (inst.op, &inst.blocks[..]) else { return None };
        let exit = first_exit(body)?;
        let Expr::Compare(leaves @ (CompareOp::Sle | CompareOp::Ule), bound, tested) =
            self.exprs[exit.args[0]]
        else {
            return None;
        };
        let (index, extension) = match self.exprs[tested] {
            Expr::Convert(op @ (Conversion::Sext | Conversion::Zext), narrow, Type::I64) => {
                (narrow, Some(op))
            }
            _ => (tested, None),
        };
        let mut inside: FxHashSet<Value> = body.params.iter().copied().collect();
        body.walk(&mut |inst| inside.extend(&inst.results));
        let is_fixed = |value: Value| self.shapes.is_uniform(value) && !inside.contains(&value);
        let step = |position: usize| match self.exprs[body.yields[position]] {
            Expr::Binary(BinaryOp::Add, a, b) | Expr::PtrAdd(a, b)
                if a == body.params[position] && is_fixed(b) =>
            {
                Some(b)
            }
            Expr::Binary(BinaryOp::Add, a, b) if b == body.params[position] && is_fixed(a) => {
                Some(a)
            }
            _ => None,
        };
        let is_result = |position: usize| exit.args[1..].contains(&body.params[position]);
        let steps: Vec<_> =
            (0..body.params.len()).map(|p| step(p).filter(|_| !is_result(p))).collect();
        let position = body.params.iter().position(|&param| param == index)?;
        let (start, stride) = (inst.args[position], steps[position]?);

        // In a block with rows, any other such loop is a row's own, or else its runs are too short.
        let (row_length, spans_grid) = (self.row_length(start), self.spans_grid(stride, 8));
        (is_fixed(bound)
            && self.exprs.constant(stride).is_none_or(|stride| stride.signed() >= SHORTEST_STRIDE)
            && (row_length.is_some() || !self.has_rows && self.follows_thread(start, 8))
            && exit.args[1..].iter().all(|result| body.params.contains(result))
            && breaks(body).count() == 1
            && body.size() <= LONGEST_LOOP
            && !inst.contains(&|inner| inner.op.involves_warp() || inner.op == Op::Print))
        .then_some(Strided {
            position,
            row_length,
            stride,
            spans_grid,
            bound,
            extension,
            leaves,
            steps,
        })
    }

    /// The factor, if `value` is `threadIdx.y * factor + threadIdx.x`.
    fn row_length(&self, value: Value) -> Option<RowLength> {
        let is = |value: Value, special| self.exprs[value] == Expr::Special(special);
        let other = |value: Value, op, special| match self.exprs[value] {
            Expr::Binary(own, a, b) if own == op && is(a, special) => Some(b),
            Expr::Binary(own, a, b) if own == op && op != BinaryOp::Shl && is(b, special) => {
                Some(a)
            }
            _ => None,
        };
        let rows = other(value, BinaryOp::Add, Special::ThreadIdx(Axis::X))?;
        let constant = |value| self.exprs.constant(value).map(|number| number.signed() as i32);
        if let Some(bits) = other(rows, BinaryOp::Shl, Special::ThreadIdx(Axis::Y)) {
            return Some(RowLength::Constant(1i32.checked_shl(constant(bits)? as u32)?));
        }
        let factor = other(rows, BinaryOp::Mul, Special::ThreadIdx(Axis::Y))?;
        let by_name = is(factor, Special::BlockDim(Axis::X)).then_some(RowLength::BlockDim);
        by_name.or(constant(factor).map(RowLength::Constant))
    }

    fn spans_grid(&self, value: Value, depth: u32) -> bool {
        let spans = |value| depth > 0 && self.spans_grid(value, depth - 1);
        match self.exprs[value] {
            Expr::Special(special) => matches!(special, Special::GridDim(_)),
            Expr::Convert(_, a, _) => spans(a),
            Expr::Binary(BinaryOp::Mul | BinaryOp::Shl, a, b) => spans(a) || spans(b),
            _ => false,
        }
    }

    /// Whether `value` rises evenly with `threadIdx.x`.
    fn follows_thread(&self, value: Value, depth: u32) -> bool {
        let follows = |value| depth > 0 && self.follows_thread(value, depth - 1);
        match self.exprs[value] {
            Expr::Special(special) => special == Special::ThreadIdx(Axis::X),
            Expr::Convert(Conversion::Sext | Conversion::Zext | Conversion::Wrap, a, _) => {
                follows(a)
            }
            Expr::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::Shl, a, b) => {
                self.shapes.is_uniform(b) && follows(a) || self.shapes.is_uniform(a) && follows(b)
            }
            _ => false,
        }
    }
}
