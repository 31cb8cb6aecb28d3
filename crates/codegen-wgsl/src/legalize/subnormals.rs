//! Keeps subnormal floats, which WGSL lets a device take for zero, as most devices do.
//!
//! Arithmetic that keeps them costs tens of instructions. So each *run* of code without effects,
//! whole loops included, first uses the device's own arithmetic and watches for operands so small
//! that flushing could matter. Only if it meets one is the run done again, exactly.

use std::collections::BTreeMap;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use cuda2wasm_ir::BinaryOp::{self, Fadd, FaddExact, Fdiv, Fmul, FmulExact, Fsub, FsubExact};
use cuda2wasm_ir::{Block, Builder, CompareOp, Const, Function, Inst, Op, Type, UnaryOp, Value};
use cuda2wasm_opt::{Graph, Renamer, for_each_merge, rewrite};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::grains::{Demand, Format, Grains, keeps_magnitude};
use super::strays;
use crate::form::Doubles;
use crate::support::Routine;

/// The most instructions in a run, besides nested ones. Its inputs stay in registers to its end.
const MAX_RUN: usize = 128;

type Types = PrimaryMap<Value, Type>;

/// `flush` leaves `float` to the device.
pub fn run(function: &mut Function, doubles: Doubles, flush: bool) {
    let mut uses = SecondaryMap::new();
    function.body.for_each_use(&mut |value| uses[value] += 1);
    let pass = Pass { grains: Grains::of(function), doubles, flush, uses };
    let (insts, span) = (&mut Vec::new(), function.span);
    pass.block(&mut Builder { types: &mut function.types, insts, span }, &mut function.body);
}

/// Rounds every quotient, and every root of a `double`, correctly. WGSL's own need not be.
pub fn divide_exactly(function: &mut Function, doubles: Doubles) {
    let types = &function.types;
    function.body.walk_mut(&mut |inst| {
        let ty = inst.results.first().map(|&result| types[result]);
        inst.op = match (inst.op, ty, doubles) {
            (Op::Binary(Fdiv), Some(Type::F32), _) => Routine::ExactDiv.op(),
            (Op::Binary(Fdiv), _, Doubles::Native) => Routine::SoftDoubleDiv.op(),
            (Op::Unary(UnaryOp::Sqrt), Some(Type::F64), Doubles::Native) => {
                Routine::SoftDoubleSqrt.op()
            }
            (op, ..) => op,
        };
    });
}

/// The exact routines for arithmetic, on `float` and on `double`.
fn arithmetic(op: Op) -> Option<[Routine; 2]> {
    use Routine::*;
    Some(match op {
        Op::Binary(Fadd | FaddExact) => [ExactAdd, ExactDoubleAdd],
        Op::Binary(Fsub | FsubExact) => [ExactSub, ExactDoubleSub],
        Op::Binary(Fmul | FmulExact) => [ExactMul, SoftDoubleMul],
        Op::Binary(Fdiv) => [ExactDiv, SoftDoubleDiv],
        Op::Unary(UnaryOp::Sqrt) => [ExactSqrt, SoftDoubleSqrt],
        Op::MulAdd => [ExactMulAdd, ExactDoubleMulAdd],
        Op::Fma => [ExactFma, SoftDoubleFma],
        _ => return None,
    })
}

/// The exact routine for an operation that flushing may change.
fn exact(op: Op, ty: Type) -> Routine {
    match op {
        Op::Unary(UnaryOp::Fneg) => Routine::ExactNeg,
        Op::Unary(UnaryOp::Fabs) => Routine::ExactAbs,
        Op::Unary(UnaryOp::Floor) => Routine::ExactFloor,
        Op::Unary(UnaryOp::Ceil) => Routine::ExactCeil,
        Op::Compare(CompareOp::Feq) => Routine::ExactEqual,
        Op::Compare(CompareOp::Fne) => Routine::ExactUnequal,
        Op::Compare(CompareOp::Flt) => Routine::ExactLess,
        Op::Compare(CompareOp::Fle) => Routine::ExactLessEqual,
        _ => arithmetic(op).expect("nothing else has demands")[usize::from(ty == Type::F64)],
    }
}

/// Instructions that wait to be emitted together.
#[derive(Default)]
struct Run {
    insts: Vec<Inst>,
    results: FxHashSet<Value>,
}

impl Run {
    fn feeds(&self, inst: &Inst) -> bool {
        let mut feeds = false;
        inst.for_each_use(&mut |value| feeds |= self.results.contains(&value));
        feeds
    }
}

struct Pass {
    grains: Grains,
    doubles: Doubles,
    flush: bool,
    uses: SecondaryMap<Value, u32>,
}

impl Pass {
    fn demands(&self, inst: &Inst, types: &Types) -> impl Iterator<Item = (Value, Demand)> + use<> {
        let is_guarded = |&ty: &Type| match ty {
            Type::F32 => !self.flush,
            _ => ty == Type::F64 && self.doubles == Doubles::Native,
        };
        let ty = inst.args.first().map(|&arg| types[arg]).filter(is_guarded);
        ty.map(|ty| self.grains.demands(inst, ty)).into_iter().flatten()
    }

    fn is_at_risk(&self, inst: &Inst, types: &Types) -> bool {
        self.demands(inst, types).next().is_some()
    }

    /// Both terms of a sum of `float`, if neither is known to be safe.
    fn unknown_terms(&self, inst: &Inst, types: &Types) -> Option<[Value; 2]> {
        let is_sum = matches!(inst.op, Op::Binary(Fadd | FaddExact | Fsub | FsubExact));
        (is_sum && types[inst.result()] == Type::F32 && self.demands(inst, types).count() == 2)
            .then(|| [inst.args[0], inst.args[1]])
    }

    /// Whether it can be done twice, and is not too long to be written twice.
    fn is_repeatable(&self, inst: &Inst, types: &Types) -> bool {
        use BinaryOp::{Sdiv, Srem, Udiv, Urem};
        let has = |ty| inst.args.iter().chain(&inst.results).any(|&value| types[value] == ty);
        match inst.op {
            Op::If | Op::Loop | Op::BreakIf | Op::Load(_) => true,
            Op::Binary(Sdiv | Udiv | Srem | Urem) => !has(Type::I64),
            op if Routine::is_pure(op) => {
                self.doubles == Doubles::Native || inst.args.is_empty() || !has(Type::F64)
            }
            op => Routine::notes_strays(op) || op == Routine::ShortTurn.op(),
        }
    }

    fn is_costly(&self, inst: &Inst, types: &Types) -> bool {
        inst.contains(&|inst| arithmetic(inst.op).is_some() && self.is_at_risk(inst, types))
    }

    fn make_exact(&self, inst: &mut Inst, types: &Types) {
        if self.is_at_risk(inst, types) {
            inst.op = exact(inst.op, types[inst.args[0]]).op();
        }
    }

    /// What does not depend on a run goes before it, unless it has an effect.
    fn block(&self, outer: &mut Builder, block: &mut Block) {
        let insts = std::mem::take(&mut block.insts);
        let b = &mut Builder { types: outer.types, insts: &mut block.insts, span: outer.span };
        let mut run = Run::default();
        for mut inst in insts {
            let is_repeatable =
                inst.op != Op::BreakIf && !inst.contains(&|it| !self.is_repeatable(it, b.types));
            let may_join = is_repeatable && (Routine::is_pure(inst.op) || !inst.blocks.is_empty());
            let must_follow = !is_repeatable && !Routine::is_pure(inst.op) || run.feeds(&inst);
            if run.insts.len() == MAX_RUN || must_follow && !may_join {
                self.emit(b, std::mem::take(&mut run).insts);
            }
            if may_join && (run.feeds(&inst) || self.is_costly(&inst, b.types)) {
                run.results.extend(inst.results.iter().copied());
                run.insts.push(inst);
            } else {
                inst.blocks.iter_mut().for_each(|inner| self.block(b, inner));
                self.make_exact(&mut inst, b.types);
                b.insts.push(inst);
            }
        }
        self.emit(b, run.insts);
    }

    /// Writes twice only the part of a run that is at risk, or leads to that.
    fn emit(&self, b: &mut Builder, insts: Vec<Inst>) {
        let mut inner_uses = FxHashMap::<Value, u32>::default();
        let (mut risky, mut rest): (Vec<_>, Vec<_>) = insts.into_iter().rev().partition(|inst| {
            let counts = inst.results.iter().any(|result| inner_uses.contains_key(result))
                || inst.contains(&|inst| self.is_at_risk(inst, b.types));
            if counts {
                inst.for_each_use(&mut |value| *inner_uses.entry(value).or_default() += 1);
            }
            counts
        });
        risky.reverse();
        rest.reverse();
        let results = risky.iter().flat_map(|inst| &inst.results).copied();
        let outlives = |value: &Value| self.uses[*value] > inner_uses.get(value).map_or(0, |n| *n);
        let yields = results.filter(outlives).collect();
        if let Some(last) = risky.last() {
            b.span = last.span;
            self.attempt(b, Block { insts: risky, yields, ..Block::default() });
        }
        b.insts.append(&mut rest);
    }

    /// Emits both versions of a run, and defines its yields. One branch serves it and the accesses
    /// just before it, which are watched only in the second version.
    fn attempt(&self, b: &mut Builder, mut fast: Block) {
        let (results, mut slow) = (fast.yields.clone(), fast.clone());
        slow.walk_mut(&mut |inst| self.make_exact(inst, b.types));
        keep_rolled(&mut slow, b.types);
        fast.walk_mut(&mut leave_strays);
        self.watch(b, &mut fast);
        let watches = strays::take_last_watches(b.insts);
        strays::try_together(b, &watches);
        slow.insts.splice(..0, watches);
        for version in [&mut fast, &mut slow] {
            Renamer::default().block(version, &mut |old| b.types.push(b.types[old]));
        }
        b.insts.append(&mut fast.insts);
        let met_tiny = Routine::MetTiny.value(b, &[], Type::Bool);
        let header = Inst::new(Op::If, &[met_tiny], &results, b.span);
        b.insts.push(Inst { blocks: vec![slow, fast], ..header });
    }

    /// What to watch each value for. The run's own sums and products have a normal grain.
    fn watches(&self, run: &Block, types: &Types) -> BTreeMap<Value, Watch> {
        let (mut pending, mut sources) = (Vec::new(), Graph::default());
        let (mut computed, mut origins) = (FxHashSet::default(), FxHashMap::default());
        let mut watches = BTreeMap::<_, Watch>::new();
        run.walk(&mut |inst| {
            let is_input = |value: &Value| {
                self.uses[*value] == 1
                    && !computed.contains(value)
                    && !origins.contains_key(value)
                    && sources.successors(*value).next().is_none()
            };
            match self.unknown_terms(inst, types).filter(|terms| terms.iter().all(is_input)) {
                Some(terms) => watches.entry(inst.result()).or_default().terms = Some(terms),
                None => pending.extend(self.demands(inst, types)),
            }
            computed.extend(arithmetic(inst.op).map(|_| inst.result()));
            if keeps_magnitude(inst.op) {
                origins.insert(inst.result(), *origins.get(&inst.args[0]).unwrap_or(&inst.args[0]));
            } else if !inst.blocks.is_empty() {
                for_each_merge(inst, &mut |from, to| sources.add(to, from));
            }
        });
        let mut followed = FxHashSet::default();
        while let Some((value, demand)) = pending.pop() {
            let (value, format) =
                (*origins.get(&value).unwrap_or(&value), Format::of(types[value]));
            let merged: SmallVec<[Value; 4]> = sources.successors(value).collect();
            match demand {
                Demand::Divisor => watches.entry(value).or_default().divides = true,
                Demand::Grain(grain) if self.grains.grain(value, format) >= grain => {}
                Demand::Grain(grain) if grain == format.normal && computed.contains(&value) => {}
                Demand::Grain(grain) if grain == format.normal && !merged.is_empty() => {
                    if followed.insert(value) {
                        pending.extend(merged.into_iter().map(|source| (source, demand)));
                    }
                }
                Demand::Grain(grain) => {
                    let watch = watches.entry(value).or_default();
                    watch.grain = watch.grain.max(Some(grain));
                }
            }
        }
        watches
    }

    /// Watches each value where the run defines it, and the run's inputs at its end.
    fn watch(&self, b: &mut Builder, run: &mut Block) {
        let mut watches = self.watches(run, b.types);
        let mut look_at = |b: &mut Builder, values: &[Value]| {
            for &value in values {
                watches.remove(&value).into_iter().for_each(|watch| watch.emit(b, value));
            }
        };
        rewrite(run, b.types, &mut |b, mut inst| {
            for body in &mut inst.blocks {
                let Block { insts, .. } = b.block(|b| {
                    look_at(b, &body.params);
                    Vec::new()
                });
                body.insts.splice(..0, insts);
            }
            let results = inst.results.clone();
            b.insts.push(inst);
            look_at(b, &results);
        });
        let b = &mut Builder { types: b.types, insts: &mut run.insts, span: b.span };
        watches.into_iter().for_each(|(value, watch)| watch.emit(b, value));
    }
}

/// An index may come from flushed numbers, so a first attempt only notes that it is out of bounds.
fn leave_strays(inst: &mut Inst) {
    let (routine, arguments) = match inst.op {
        op if op == Routine::WatchIndex.op() => (Routine::TryIndex, 2),
        op if op == Routine::Locate.op() => (Routine::TryLocate, 1),
        _ => return,
    };
    inst.op = routine.op();
    inst.args.truncate(arguments);
}

/// Hides where loops start counting, so that a driver does not unroll them.
fn keep_rolled(block: &mut Block, types: &mut Types) {
    rewrite(block, types, &mut |b, mut inst| {
        if inst.op == Op::Loop {
            for initial in &mut inst.args {
                if b.types[*initial] == Type::I32 {
                    *initial = Routine::IntOpaque.value(b, &[*initial], Type::I32);
                }
            }
        }
        b.insts.push(inst);
    });
}

/// All that is demanded of one value.
#[derive(Default)]
struct Watch {
    grain: Option<i32>,
    divides: bool,
    /// What it is the sum of, where one watch serves for both.
    terms: Option<[Value; 2]>,
}

impl Watch {
    fn emit(self, b: &mut Builder, value: Value) {
        let ty = b.types[value];
        let (watch, watch_divisor) = match ty {
            Type::F32 => (Routine::Watch, Routine::WatchDivisor),
            _ => (Routine::DoubleWatch, Routine::DoubleWatchDivisor),
        };
        if let Some(grain) = self.grain {
            let least = b.constant(Const::from_float(ty, Format::of(ty).least_with(grain)));
            watch.call(b, &[value, least]);
        }
        if let Some(terms) = self.terms {
            Routine::WatchTerms.call(b, &terms);
        }
        if self.divides {
            watch_divisor.call(b, &[value]);
        }
    }
}
