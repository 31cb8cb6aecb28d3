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

/// Everything that a version takes for granted.
#[derive(Clone, Copy)]
pub struct Premises {
    pub assumes: Assumes,
    pub scale: Option<Scale>,
    /// How many divisions by a launch's numbers, one of another's remainder, leave long runs.
    pub divisions: u32,
}

impl From<Assumes> for Premises {
    fn from(assumes: Assumes) -> Self {
        Self { assumes, scale: None, divisions: u32::MAX }
    }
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
    /// The longest chain of `divisors`.
    pub divisions: u32,
    /// Whether a row has no work after its first run, as under `threadIdx.x < n`.
    pub has_one_run: bool,
}

impl<'a> Version<'a> {
    /// For a part of a phase that runs in one lane.
    pub fn of_one_lane() -> Self {
        Self {
            assumes: Assumes::OneThread,
            scale: None,
            shapes: Shapes::default(),
            indexes: Vec::new(),
            limits: FxHashMap::default(),
            divisors: Vec::new(),
            guards: None,
            only_counts: None,
            divisions: 0,
            has_one_run: true,
        }
    }

    pub fn new(source: &Source, phase: &'a Phase, premises: Premises) -> Self {
        let (facts, Premises { assumes, scale, .. }) =
            (Facts::new(source, phase, premises), premises);
        let mut shapes = Shapes::default();
        if !assumes.is_one_thread() {
            phase.loads.iter().for_each(|&(value, _)| shapes.assume(value, Shape::Varying));
        }
        shapes.analyze(&phase.body, source.function, &source.constants, &|inst, shapes| {
            facts.seed(inst, shapes).or_else(|| Some(facts.assumption(inst, shapes)?.0))
        });

        let (mut limits, mut divisors, mut divisions) = (FxHashMap::default(), Vec::new(), 0);
        for inst in &facts.indexes {
            if let Some((_, limit)) = facts.assumption(inst, &shapes) {
                limits.insert(inst.result(), limit);
                if let (Limit::Quotient { .. }, Shape::Affine(Some(stride))) =
                    (limit, shapes.of(inst.args[0]))
                    && source.constants.get(inst.args[1]).is_none()
                {
                    divisors.push((inst.args[1], stride));
                    divisions = divisions.max(facts.divisions[&inst.result()]);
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
        let has_one_run = match (limits.len(), guards.as_deref()) {
            (0, _) => true,
            (1, Some(&[guard])) => facts.bounds_thread(guard) && limits.contains_key(&guard),
            _ => false,
        };
        let mut indexes = facts.indexes;
        indexes.retain(|inst| shapes.of(inst.result()) != Shape::Varying);
        Self {
            assumes,
            scale,
            shapes,
            indexes,
            limits,
            divisors,
            guards,
            only_counts,
            divisions,
            has_one_run,
        }
    }

    /// A factor from outside the phase that is probably small, unlike the length of a row. Its
    /// product with the thread's index is still a coordinate: it is compared with a bound, or the
    /// same factor scales a coordinate that then picks a row.
    pub fn likely_scale(&self, source: &Source, phase: &Phase) -> Option<Value> {
        let (mut scaled_by, mut products) = (FxHashMap::default(), Vec::new());
        let mut inside = FxHashSet::<Value>::default();
        let indexes: FxHashSet<Value> = self.indexes.iter().map(|inst| inst.result()).collect();
        let (mut compared, mut scales_rows) = (None, FxHashSet::default());
        phase.body.walk(&mut |inst| {
            inside.extend(inst.results.iter().chain(inst.blocks.iter().flat_map(|b| &b.params)));
            let scaled = inst.args.iter().find_map(|arg| scaled_by.get(arg)).copied();
            match (inst.op, &inst.args[..], scaled) {
                (Op::Compare(_), _, Some((factor, true))) => compared = compared.or(Some(factor)),
                (Op::Binary(BinaryOp::Add | BinaryOp::Sub), _, Some(scaled)) => {
                    scaled_by.insert(inst.result(), scaled);
                }
                (Op::Binary(BinaryOp::Mul), &[a, b], _) => {
                    scales_rows
                        .extend(scaled.filter(|(_, rises)| !rises).map(|(factor, _)| factor));
                    let (index, factor) = if inside.contains(&a) { (a, b) } else { (b, a) };
                    if indexes.contains(&index)
                        && !inside.contains(&factor)
                        && self.shapes.is_uniform(factor)
                        && source.constants.get(factor).is_none()
                    {
                        let rises = self.shapes.of(index) == Shape::Affine(Some(1));
                        scaled_by.insert(inst.result(), (factor, rises));
                        products.extend(rises.then_some(factor));
                    }
                }
                _ => {}
            }
        });
        let has_loop = phase.body.contains(&|inst| inst.op == Op::Loop);
        let in_window = products.iter().find(|&factor| has_loop && scales_rows.contains(factor));
        compared.or(in_window.copied())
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

/// The conditions that seldom change along a row.
fn lasting_conditions(indexes: &[&Inst]) -> FxHashSet<Value> {
    use {BinaryOp::*, CompareOp::*};
    // An order changes once in a row, unless the index starts again in each period.
    if indexes.iter().any(|inst| matches!(inst.op, Op::Binary(Srem | Urem | Sdiv | Udiv))) {
        return FxHashSet::default();
    }
    let is_order = |op: Op| matches!(op, Op::Compare(op) if !matches!(op, Eq | Ne));
    indexes.iter().filter(|inst| is_order(inst.op)).map(|inst| inst.result()).collect()
}

/// The condition that alone guards a phase, and its terms.
fn guarding_conditions(phase: &Phase, indexes: &[&Inst]) -> FxHashSet<Value> {
    let mut terms = FxHashSet::default();
    terms.extend(guards(phase).filter(|guards| guards.len() == 1).into_iter().flatten());
    for inst in indexes.iter().rev() {
        let is_logic = matches!(inst.op, Op::Binary(_) | Op::Unary(UnaryOp::Not));
        if is_logic && terms.contains(&inst.result()) {
            terms.extend(&inst.args);
        }
    }
    terms
}

/// What is known about a phase's values before their shapes are.
struct Facts<'a, 's> {
    source: &'s Source<'s>,
    premises: Premises,
    indexes: Vec<&'a Inst>,
    /// The values that are `threadIdx.x`.
    columns: FxHashSet<Value>,
    /// For each index, the longest chain of divisions by a launch's numbers behind it.
    divisions: FxHashMap<Value, u32>,
    /// Values that depend on memory or on control flow within the phase.
    late: FxHashSet<Value>,
    /// Indexes that depend on the thread.
    own: FxHashSet<Value>,
    /// Comparisons that may end a run.
    deciding: FxHashSet<Value>,
}

impl<'a, 's> Facts<'a, 's> {
    fn new(source: &'s Source<'s>, phase: &'a Phase, premises: Premises) -> Self {
        use BinaryOp::{Sdiv, Srem, Udiv, Urem};
        let mut divisions = FxHashMap::default();
        let mut late: FxHashSet<Value> = phase.loads.iter().map(|&(value, _)| value).collect();
        let (mut indexes, mut own) = (Vec::new(), FxHashSet::default());
        phase.body.walk(&mut |inst| {
            late.extend(inst.blocks.iter().flat_map(|block| &block.params));
            if !inst.op.is_pure() || inst.args.iter().any(|arg| late.contains(arg)) {
                return late.extend(&inst.results);
            }
            indexes.push(inst);
            let before = inst.args.iter().filter_map(|arg| divisions.get(arg)).max();
            let divides = matches!(inst.op, Op::Binary(Sdiv | Udiv | Srem | Urem))
                && source.constants.get(inst.args[1]).is_none();
            divisions.insert(inst.result(), before.unwrap_or(&0) + u32::from(divides));
            if matches!(
                inst.op,
                Op::Special(Special::ThreadIdx(_) | Special::ThreadRank) | Op::SlotAddr(_)
            ) || inst.args.iter().any(|arg| own.contains(arg))
            {
                own.insert(inst.result());
            }
        });
        let along = |axis| {
            let is_index = move |inst: &&&Inst| inst.op == Op::Special(Special::ThreadIdx(axis));
            indexes.iter().filter(is_index).map(|inst| inst.result())
        };
        let columns: FxHashSet<Value> = along(Axis::X).collect();
        let mut deciding = match premises.assumes {
            Assumes::Comparisons => own.clone(),
            Assumes::Guards => lasting_conditions(&indexes),
            _ => FxHashSet::default(),
        };
        // The rows of a tile are too short to be cut at its halo.
        if along(Axis::Y).next().is_some() {
            let tests_column = |inst: &&&Inst| inst.args.iter().any(|arg| columns.contains(arg));
            indexes
                .iter()
                .filter(tests_column)
                .for_each(|inst| _ = deciding.remove(&inst.result()));
        }
        if matches!(premises.assumes, Assumes::Comparisons | Assumes::Guards) {
            deciding.extend(guarding_conditions(phase, &indexes));
        }
        Self { source, premises, indexes, columns, divisions, late, own, deciding }
    }

    /// Whether `condition` fails for the rest of a row once it has failed.
    fn bounds_thread(&self, condition: Value) -> bool {
        use CompareOp::*;
        self.indexes.iter().any(|inst| {
            let bounds = match (inst.op, &inst.args[..]) {
                (Op::Compare(Slt | Sle | Ult | Ule), _) => true,
                (Op::Compare(Eq), &[_, bound]) => self.source.constants.get(bound) == Some(0),
                _ => false,
            };
            bounds && inst.result() == condition && self.columns.contains(&inst.args[0])
        })
    }

    /// The shapes that follow from how threads map to lanes.
    fn seed(&self, inst: &Inst, shapes: &Shapes) -> Option<Shape> {
        let uniform_if = |holds: bool| holds.then_some(Shape::Uniform);
        match inst.op {
            _ if self.premises.assumes.is_one_thread() => Some(Shape::Uniform),
            Op::Binary(BinaryOp::Mul) => {
                let Scale { factor, value } = self.premises.scale?;
                let other = inst.args[1 - inst.args.iter().position(|&arg| arg == factor)?];
                let Shape::Affine(Some(stride @ 1..0x10000)) = shapes.of(other) else {
                    return None;
                };
                Some(Shape::Affine(Some(stride * value)))
            }
            Op::Special(Special::ThreadIdx(_)) if self.premises.assumes == Assumes::Nothing => {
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
        if self.premises.assumes == Assumes::Nothing || self.late.contains(&result) {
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
        let whole_warps = self.premises.assumes == Assumes::WholeWarps;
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
                let trusted = self.divisions[&result] <= self.premises.divisions;
                let assumed =
                    divisor.map_or(trusted && !whole_warps && !self.own.contains(&last), lasts);
                assumed.then_some((shape, Limit::Quotient { signed: matches!(op, Sdiv | Srem) }))
            }
            _ => None,
        }
    }
}
