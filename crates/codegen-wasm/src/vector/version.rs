//! What one version of a phase assumes about the threads of a step, and the shapes that follow.
//!
//! An index that is computed from the thread's own keeps a simple shape over a *run* of threads:
//! `i < n` has one answer, `i / w` one value, and `i % w` rises evenly. A version assumes this,
//! and `sweep` ends each run where it stops being true.

use cuda2wasm_ir::{
    Axis, BinaryOp, CompareOp, Conversion, Inst, Op, ShuffleMode, Special, Type, UnaryOp, Value,
};
use cuda2wasm_opt::threads::{Phase, Shape, Shapes};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Source;

/// Runs shorter than this would waste more lanes than their assumptions save.
pub const SHORTEST_RUN: i64 = 8;

/// How much a version assumes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumes {
    /// Only that ranks are consecutive: a step may span rows of the block.
    Nothing,
    /// A step lies in one row, with what usually holds for a whole warp.
    WholeWarps,
    /// A step is one thread, so everything is uniform.
    OneThread,
    /// As `OneThread`, in a phase that has no other steps to agree with.
    Alone,
    /// A step lies in one run. A comparison ends one if it guards the phase, or seldom changes.
    Guards,
    /// A step lies in one run, and every comparison of an index ends one.
    Comparisons,
}

impl Assumes {
    fn is_one_thread(self) -> bool {
        matches!(self, Self::OneThread | Self::Alone)
    }
}

/// A launch's value for a factor that scales the thread's index, such as a convolution's stride.
#[derive(Clone, Copy)]
pub struct Scale {
    pub factor: Value,
    pub value: i64,
}

/// What ends a run, for an instruction whose first argument rises.
#[derive(Clone, Copy)]
pub enum Limit {
    /// The comparison changes.
    Comparison,
    /// The argument wraps before it is extended.
    Wrap { signed: bool },
    /// The argument carries out of these low bits.
    Carry { mask: i64 },
    /// The quotient changes.
    Quotient { signed: bool },
}

pub struct Version<'a> {
    pub assumes: Assumes,
    pub scale: Option<Scale>,
    pub shapes: Shapes,
    /// The instructions that can be computed when a run starts, in order.
    pub indexes: Vec<&'a Inst>,
    /// Those of them whose shapes are assumed.
    pub limits: FxHashMap<Value, Limit>,
    /// Divisors that are assumed to allow runs of a useful length, each with its dividend's stride.
    pub divisors: Vec<(Value, i64)>,
    /// If a thread does nothing unless one of some conditions holds, those conditions.
    pub guards: Option<Vec<Value>>,
    /// If all that the phase does is count a predicate that is uniform over a run, that predicate.
    pub only_counts: Option<Value>,
}

impl<'a> Version<'a> {
    pub fn new(source: &Source, phase: &'a Phase, assumes: Assumes, scale: Option<Scale>) -> Self {
        let facts = Facts::new(source, phase, assumes, scale);
        let mut shapes = Shapes::default();
        if !assumes.is_one_thread() {
            phase.loads.iter().for_each(|&(value, _)| shapes.assume(value, Shape::Varying));
        }
        shapes.analyze(&phase.body, source.function, &source.constants, &|inst, shapes| {
            facts.seed(inst, shapes).or_else(|| Some(facts.assumption(inst, shapes)?.0))
        });

        let (mut limits, mut divisors) = (FxHashMap::default(), Vec::new());
        for inst in &facts.indexes {
            if let Some((_, limit)) = facts.assumption(inst, &shapes) {
                limits.insert(inst.result(), limit);
                if let (Limit::Quotient { .. }, Shape::Affine(Some(stride))) =
                    (limit, shapes.of(inst.args[0]))
                    && source.constants.get(inst.args[1]).is_none()
                {
                    divisors.push((inst.args[1], stride));
                }
            }
        }
        let known_at_start =
            |value: &Value| !facts.late.contains(value) && shapes.is_uniform(*value);
        let guards = guards(phase).filter(|guards| guards.iter().all(known_at_start));
        let does_more =
            phase.outputs().count() > 1 || phase.body.contains(&|inst| !inst.op.is_pure());
        let only_counts =
            phase.count.map(|(predicate, _)| predicate).filter(|p| known_at_start(p) && !does_more);
        let mut indexes = facts.indexes;
        indexes.retain(|inst| shapes.of(inst.result()) != Shape::Varying);
        Self { assumes, scale, shapes, indexes, limits, divisors, guards, only_counts }
    }

    /// A factor from outside the phase that is probably small, unlike the length of a row. Its
    /// product with the thread's index is still a coordinate: it is compared with a bound, or the
    /// same factor scales another coordinate too.
    pub fn likely_scale(&self, source: &Source, phase: &Phase) -> Option<Value> {
        let (mut scaled_by, mut products, mut inside) =
            (FxHashMap::default(), Vec::new(), FxHashSet::default());
        let indexes: FxHashSet<Value> = self.indexes.iter().map(|inst| inst.result()).collect();
        let mut compared = None;
        phase.body.walk(&mut |inst| {
            inside.extend(
                inst.results
                    .iter()
                    .chain(inst.blocks.iter().flat_map(|block| &block.params))
                    .copied(),
            );
            let factor = inst.args.iter().find_map(|arg| scaled_by.get(arg)).copied();
            match (inst.op, &inst.args[..]) {
                (Op::Compare(_), _) => compared = compared.or(factor),
                (Op::Binary(BinaryOp::Add | BinaryOp::Sub), _) => {
                    scaled_by.extend(factor.map(|f| (inst.result(), f)))
                }
                (Op::Binary(BinaryOp::Mul), &[a, b]) => {
                    let (index, factor) = if inside.contains(&a) { (a, b) } else { (b, a) };
                    if inside.contains(&index)
                        && !inside.contains(&factor)
                        && self.shapes.is_uniform(factor)
                        && source.constants.get(factor).is_none()
                    {
                        let rises = self.shapes.of(index) == Shape::Affine(Some(1));
                        scaled_by.extend(rises.then_some((inst.result(), factor)));
                        products.extend(indexes.contains(&index).then_some((factor, rises)));
                    }
                }
                _ => {}
            }
        });
        let scales_others: FxHashSet<Value> =
            products.iter().filter(|(_, rises)| !rises).map(|&(factor, _)| factor).collect();
        let shared =
            products.iter().find(|(factor, rises)| *rises && scales_others.contains(factor));
        let has_loop = phase.body.contains(&|inst| inst.op == Op::Loop);
        compared.or(shared.filter(|_| has_loop && products.len() > 2).map(|&(factor, _)| factor))
    }
}

/// The conditions of a phase that has no effects outside one-armed branches.
fn guards(phase: &Phase) -> Option<Vec<Value>> {
    let is_idle =
        |inst: &Inst| inst.op.is_pure() || matches!(inst.op, Op::Load(access) if !access.volatile);
    let guard = |inst: &Inst| {
        (inst.op == Op::If && inst.blocks[1].insts.iter().all(is_idle)).then(|| inst.args[0])
    };
    let guards =
        phase.body.insts.iter().filter(|inst| !is_idle(inst)).map(guard).collect::<Option<_>>();
    guards.filter(|_| phase.outputs().next().is_none())
}

/// The conditions that guard a phase or seldom change along a row, and their terms.
fn lasting_conditions(phase: &Phase, indexes: &[&Inst]) -> FxHashSet<Value> {
    use {BinaryOp::*, CompareOp::*};
    let mut lasting = FxHashSet::default();
    // An order changes once in a row, unless the index starts again in each period.
    if !indexes.iter().any(|inst| matches!(inst.op, Op::Binary(Srem | Urem | Sdiv | Udiv))) {
        let is_order = |op: Op| matches!(op, Op::Compare(op) if !matches!(op, Eq | Ne));
        lasting.extend(indexes.iter().filter(|inst| is_order(inst.op)).map(|inst| inst.result()));
    }
    if let Some(&[only]) = guards(phase).as_deref() {
        lasting.insert(only);
    }
    for inst in indexes.iter().rev() {
        let is_logic = matches!(inst.op, Op::Binary(_) | Op::Unary(UnaryOp::Not));
        if is_logic && lasting.contains(&inst.result()) {
            lasting.extend(&inst.args);
        }
    }
    lasting
}

/// What is known about a phase's values before their shapes are.
struct Facts<'a, 's> {
    source: &'s Source<'s>,
    assumes: Assumes,
    scale: Option<Scale>,
    indexes: Vec<&'a Inst>,
    /// Values that depend on memory or on control flow within the phase.
    late: FxHashSet<Value>,
    /// Indexes that depend on the thread.
    own: FxHashSet<Value>,
    /// Comparisons that may end a run.
    deciding: FxHashSet<Value>,
}

impl<'a, 's> Facts<'a, 's> {
    fn new(
        source: &'s Source<'s>,
        phase: &'a Phase,
        assumes: Assumes,
        scale: Option<Scale>,
    ) -> Self {
        let mut late: FxHashSet<Value> = phase.loads.iter().map(|&(value, _)| value).collect();
        let (mut indexes, mut own) = (Vec::new(), FxHashSet::default());
        phase.body.walk(&mut |inst| {
            late.extend(inst.blocks.iter().flat_map(|block| &block.params));
            if !inst.op.is_pure() || inst.args.iter().any(|arg| late.contains(arg)) {
                return late.extend(&inst.results);
            }
            indexes.push(inst);
            if matches!(
                inst.op,
                Op::Special(Special::ThreadIdx(_) | Special::ThreadRank) | Op::SlotAddr(_)
            ) || inst.args.iter().any(|arg| own.contains(arg))
            {
                own.insert(inst.result());
            }
        });
        let deciding = match assumes {
            Assumes::Comparisons => own.clone(),
            Assumes::Guards => lasting_conditions(phase, &indexes),
            _ => FxHashSet::default(),
        };
        Self { source, assumes, scale, indexes, late, own, deciding }
    }

    /// The shapes that follow from how threads map to lanes.
    fn seed(&self, inst: &Inst, shapes: &Shapes) -> Option<Shape> {
        let uniform_if = |holds: bool| holds.then_some(Shape::Uniform);
        match inst.op {
            _ if self.assumes.is_one_thread() => Some(Shape::Uniform),
            Op::Binary(BinaryOp::Mul) => {
                let Scale { factor, value } = self.scale?;
                let other = inst.args[1 - inst.args.iter().position(|&arg| arg == factor)?];
                let Shape::Affine(Some(stride @ 1..0x10000)) = shapes.of(other) else {
                    return None;
                };
                Some(Shape::Affine(Some(stride * value)))
            }
            Op::Special(Special::ThreadIdx(_)) if self.assumes == Assumes::Nothing => {
                Some(Shape::Varying)
            }
            Op::Special(Special::ThreadIdx(Axis::X) | Special::ThreadRank) => {
                Some(Shape::Affine(Some(1)))
            }
            Op::SlotAddr(slot) => Some(Shape::Affine(Some(self.source.storage.slot_stride(slot)))),
            Op::ActiveMask | Op::Clock => Some(Shape::Uniform),
            Op::Load(_) | Op::Ballot => uniform_if(shapes.is_uniform(inst.args[0])),
            Op::Shuffle(ShuffleMode::Index) => uniform_if(
                shapes.is_uniform(inst.args[2])
                    && self.source.constants.get(inst.args[3]) == Some(32),
            ),
            _ => None,
        }
    }

    /// The shape that `inst` has within a run, and what ends the run.
    fn assumption(&self, inst: &Inst, shapes: &Shapes) -> Option<(Shape, Limit)> {
        use BinaryOp::*;
        let (&first, &last, &result) =
            (inst.args.first()?, inst.args.last()?, inst.results.first()?);
        if self.assumes == Assumes::Nothing || self.late.contains(&result) {
            return None;
        }
        if let Op::Compare(_) = inst.op {
            let against_bound = matches!(
                (shapes.of(first), shapes.of(last)),
                (Shape::Affine(Some(_)), Shape::Uniform) | (Shape::Uniform, Shape::Affine(Some(_)))
            );
            let assumed = against_bound && self.deciding.contains(&result);
            return assumed.then_some((Shape::Uniform, Limit::Comparison));
        }
        let rising @ Shape::Affine(Some(stride @ 1..0x10000)) = shapes.of(first) else {
            return None;
        };
        let whole_warps = self.assumes == Assumes::WholeWarps;
        let lasts = |period: i64| match whole_warps {
            true => period > 0 && period % (32 * stride) == 0,
            false => period >= SHORTEST_RUN * stride,
        };
        let carry = |shape, bits: i64| {
            ((0..31).contains(&bits) && lasts(1 << bits))
                .then(|| (shape, Limit::Carry { mask: (1 << bits) - 1 }))
        };
        match (inst.op, self.source.constants.get(last)) {
            (Op::Convert(op @ (Conversion::Sext | Conversion::Zext)), _) => {
                debug_assert_eq!(self.source.function.types[first], Type::I32);
                Some((rising, Limit::Wrap { signed: op == Conversion::Sext }))
            }
            (Op::Binary(Sshr | Ushr), Some(bits)) => carry(Shape::Uniform, bits),
            (Op::Binary(And), Some(mask)) if mask & mask.wrapping_add(1) == 0 => {
                carry(rising, mask.trailing_ones().into())
            }
            (Op::Binary(And), Some(mask)) => carry(Shape::Uniform, mask.trailing_zeros().into()),
            (Op::Binary(op @ (Sdiv | Udiv | Srem | Urem)), divisor) => {
                let shape = if matches!(op, Sdiv | Udiv) { Shape::Uniform } else { rising };
                let assumed = divisor.map_or(!whole_warps && !self.own.contains(&last), lasts);
                assumed.then_some((shape, Limit::Quotient { signed: matches!(op, Sdiv | Srem) }))
            }
            _ => None,
        }
    }
}
