//! Rough costs of a phase, from which its steps are sized.

use cuda2wasm_ir::{BinaryOp, Block, Inst, Op, Space, Type, UnaryOp, Value};
use cuda2wasm_opt::threads::{Shape, Shapes};
use rustc_hash::FxHashSet;

use super::Source;
use super::simd::{Pattern, lane_size};
use super::sparse::Sparse;

/// The rounds that a loop is taken to run.
const ROUNDS: f32 = 8.0;
/// How much longer than the average lane the last one stays in a loop that the data ends.
const STRAGGLING: f32 = 1.5;

/// The share of lanes that an arm is taken to have, where the data decides.
const TAKEN: f32 = 0.5;
/// Instructions that a loop over lanes costs for every four, with its mispredicted end.
const LANE_LOOP: f32 = 20.0;

/// What decides how many lanes a phase's steps should have.
#[derive(Default)]
pub struct Pressure {
    /// The most vectors that each four lanes keep through an innermost loop.
    pub registers: u32,
    /// The same for a loop with several sums, counting only those and what a round loads for them.
    pub tile: u32,
    /// Whether lanes leave such a loop at different times, so that wider steps wait longer.
    pub straggles: bool,
    /// Loads in innermost loops that serve every lane, and so cost less in wider steps.
    pub shared_loads: u32,
    /// Whether a loop loads twice or more of what it uses, as with a stride of two.
    pub sifts: bool,
    /// Loads that take a register for each lane. Those from one record count once.
    pub gathers: u32,
    /// Vectors that each four lanes load from records that lie side by side.
    pub fields: u32,
    /// The most vectors that each four lanes need at a time.
    pub live: u32,
}

impl Pressure {
    pub fn of(source: &Source, body: &Block, shapes: &Shapes) -> Self {
        let mut liveness = Liveness { source, shapes, live: FxHashSet::default(), now: 0, most: 0 };
        liveness.block(body);
        let mut pressure = Self { live: liveness.most, ..Self::default() };
        body.walk(&mut |inst| {
            if let Op::Load(access) = inst.op
                && let Shape::Affine(Some(8..=32)) = shapes.of(inst.args[0])
                && source.addresses.is_in_record(inst.args[0])
            {
                pressure.fields += access.ty.size() / 4;
            }
        });
        let mut records = FxHashSet::default();
        body.walk(&mut |inst| match inst.op {
            Op::Loop if !inst.blocks[0].contains(&|inner| inner.op == Op::Loop) => {
                pressure.registers = pressure.registers.max(held_through(source, inst, shapes));
                pressure.tile = pressure.tile.max(tile_of(source, &inst.blocks[0], shapes));
                pressure.straggles |= shapes.diverges(&inst.blocks[0]);
                inst.walk(&mut |inner| {
                    if let Op::Load(access) = inner.op {
                        let (shape, size) = (shapes.of(inner.args[0]), i64::from(access.ty.size()));
                        pressure.shared_loads += u32::from(shape == Shape::Uniform);
                        pressure.sifts |=
                            matches!(shape, Shape::Affine(Some(stride @ 8..)) if stride > size);
                    }
                });
            }
            Op::Load(_) if records.insert(source.addresses.split(inst.args[0]).0) => {
                pressure.gathers += u32::from(match shapes.of(inst.args[0]) {
                    Shape::Varying => source.addresses.depends_on_data(inst.args[0]),
                    Shape::Affine(stride) => stride.is_none_or(|stride| stride.abs() > 16),
                    Shape::Uniform => false,
                });
            }
            _ => {}
        });
        pressure
    }
}

/// Counts the vectors that are live, from the end of a phase to its start.
struct Liveness<'a> {
    source: &'a Source<'a>,
    shapes: &'a Shapes,
    live: FxHashSet<Value>,
    now: u32,
    most: u32,
}

impl Liveness<'_> {
    fn block(&mut self, block: &Block) {
        self.uses(&block.yields);
        for inst in block.insts.iter().rev() {
            self.defines(&inst.results);
            // The special cases of a formula seldom run.
            let has_effects = inst.contains(&|inst| !is_formula(inst));
            let usual = inst.blocks.iter().filter(|inner| has_effects || inner.insts.is_empty());
            usual.for_each(|inner| self.block(inner));
            self.uses(&inst.args);
        }
        self.defines(&block.params);
    }

    fn uses(&mut self, values: &[Value]) {
        for &value in values {
            self.now +=
                u32::from(self.live.insert(value)) * vectors(self.source, self.shapes, value);
        }
        self.most = self.most.max(self.now);
    }

    fn defines(&mut self, values: &[Value]) {
        for &value in values {
            self.now -=
                u32::from(self.live.remove(&value)) * vectors(self.source, self.shapes, value);
        }
    }
}

/// The vectors that four lanes of `value` take.
fn vectors(source: &Source, shapes: &Shapes, value: Value) -> u32 {
    u32::from(shapes.of(value) == Shape::Varying) * lane_size(source.function.types[value]) / 4
}

fn tile_of(source: &Source, body: &Block, shapes: &Shapes) -> u32 {
    let sum_of = |test: &dyn Fn(&Inst) -> bool| -> u32 {
        let results = body.insts.iter().filter(|inst| test(inst)).map(Inst::result);
        results.map(|value| vectors(source, shapes, value)).sum()
    };
    let carried: FxHashSet<&Value> = body.yields.iter().collect();
    let sums =
        sum_of(&|inst| matches!(inst.op, Op::MulAdd | Op::Fma) && carried.contains(&inst.result()));
    if sums < 2 || shapes.diverges(body) {
        0
    } else {
        sums + sum_of(&|inst| matches!(inst.op, Op::Load(_)))
    }
}

fn held_through(source: &Source, inst: &Inst, shapes: &Shapes) -> u32 {
    let body = &inst.blocks[0];
    let mut held: FxHashSet<Value> = body.params.iter().copied().collect();
    body.for_each_use(&mut |value| _ = held.insert(value));
    body.walk(&mut |inner| inner.results.iter().for_each(|result| _ = held.remove(result)));

    let masks = u32::from(shapes.diverges(body));
    masks + held.into_iter().map(|value| vectors(source, shapes, value)).sum::<u32>()
}

/// Whether taking lanes apart and putting them together costs more than vectors save.
pub fn prefers_one_thread(source: &Source, body: &Block, shapes: &Shapes) -> bool {
    let [as_vector, one_by_one] = Estimate { source, shapes }.block(body);
    one_by_one < as_vector
}

/// `arm` of the divergent `branch`, if it costs less for one lane after another.
pub fn sparse_arm<'a>(
    source: &Source,
    shapes: &Shapes,
    branch: &Inst,
    arm: &'a Block,
) -> Option<Sparse<'a>> {
    let estimate = Estimate { source, shapes };
    Some(estimate.sparse(branch, arm, estimate.block(arm))?.0)
}

struct Estimate<'a> {
    source: &'a Source<'a>,
    shapes: &'a Shapes,
}

impl Estimate<'_> {
    /// Instructions for four threads: as one vector, and one by one.
    fn block(&self, block: &Block) -> [f32; 2] {
        let costs = block.insts.iter().map(|inst| self.inst(inst));
        costs.fold([0.0; 2], |sum, cost| [sum[0] + cost[0], sum[1] + cost[1]])
    }

    fn inst(&self, inst: &Inst) -> [f32; 2] {
        let varies = |value: &Value| self.shapes.of(*value) == Shape::Varying;
        match inst.op {
            Op::Const(_) | Op::Undef | Op::Special(_) => [0.0; 2],
            Op::If => {
                let arms = [0, 1].map(|arm| (&inst.blocks[arm], self.block(&inst.blocks[arm])));
                let [(_, a), (_, b)] = arms;
                if !varies(&inst.args[0]) {
                    return [1.0 + a[0] + b[0], 4.0 + a[1].max(b[1])];
                }
                let [first, second] = arms.map(|(arm, cost)| {
                    self.sparse(inst, arm, cost).map_or(cost[0], |(_, lower)| lower)
                });
                // A lane's own branch is often mispredicted, where a mask is not.
                [3.0 + first + second, 32.0 + a[1].max(b[1])]
            }
            Op::Loop => {
                let [vector, scalar] = self.block(&inst.blocks[0]);
                let ends_by_data = inst.blocks[0].insts.iter().any(|exit| {
                    exit.op == Op::BreakIf
                        && varies(&exit.args[0])
                        && self.source.addresses.depends_on_data(exit.args[0])
                });
                [
                    ROUNDS * if ends_by_data { (vector + 4.0) * STRAGGLING } else { vector },
                    ROUNDS * scalar,
                ]
            }
            Op::Load(access) | Op::Store(access) => {
                let (pointer, addresses) = (inst.args[0], &self.source.addresses);
                let from_data = addresses.depends_on_data(pointer);
                let vector = match Pattern::of(self.shapes.of(pointer), access.ty.size(), from_data)
                {
                    Pattern::Single | Pattern::Contiguous => 1.0,
                    _ if addresses.is_in_record(pointer) => 4.0,
                    Pattern::Strided(_) | Pattern::Spaced | Pattern::Irregular => 6.0,
                    Pattern::Scattered => 13.0,
                };
                [vector, 4.0]
            }
            Op::Atomic(..) if self.shapes.is_uniform(inst.args[0]) => [30.0, 160.0],
            Op::Atomic(..) => [30.0, 12.0],
            _ if !inst.results.iter().any(varies) => [0.25, 4.0],
            op => [self.vector_arithmetic(op, inst), 4.0],
        }
    }

    /// An arm and its cost lane by lane, if that is the lower. Its costs in a step are given.
    fn sparse<'b>(
        &self,
        branch: &Inst,
        arm: &'b Block,
        [vector, scalar]: [f32; 2],
    ) -> Option<(Sparse<'b>, f32)> {
        let is_arithmetic = !arm.contains(&|inst| !is_formula(inst));
        // Of nested special cases, as in a math function, only the last is rare.
        if is_arithmetic && arm.contains(&|inst| inst.op == Op::If) {
            return None;
        }
        let by_data = is_arithmetic || self.source.addresses.depends_on_data(branch.args[0]);
        let share = if by_data { TAKEN } else { 1.0 };
        if LANE_LOOP + share * scalar >= vector {
            return None;
        }
        let varies = |value| !self.shapes.is_uniform(value);
        let sparse = Sparse::new(arm, varies)?;
        let cost = LANE_LOOP + share * (scalar + 4.0 * sparse.passed(varies) as f32);
        (cost < vector).then_some((sparse, cost))
    }

    fn vector_arithmetic(&self, op: Op, inst: &Inst) -> f32 {
        use BinaryOp::*;
        let ty = self.source.function.types[inst.result()];
        let by_lane = || !self.shapes.is_uniform(inst.args[1]);
        match op {
            Op::Binary(Shl | Sshr | Ushr | Sdiv | Udiv | Srem | Urem) if by_lane() => 20.0,
            Op::Binary(SmulHigh | UmulHigh) if ty == Type::I64 => 20.0,
            Op::Binary(Sdiv | Udiv | Srem | Urem) if ty == Type::I64 => 8.0,
            Op::Unary(UnaryOp::Clz | UnaryOp::Ctz) => 12.0,
            Op::Binary(Mul) if ty == Type::I64 => 16.0,
            _ => (lane_size(ty) / 4) as f32,
        }
    }
}

/// Whether it is arithmetic, a branch, or a look into a table.
fn is_formula(inst: &Inst) -> bool {
    match inst.op {
        Op::Load(access) => access.space == Space::Constant,
        op => op.is_pure() || op == Op::If,
    }
}
