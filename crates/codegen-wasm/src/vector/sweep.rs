//! The loops that take a block's threads through one phase.

use cuda2wasm_format::abi::WARP_SIZE;
use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Inst, Op, Type};
use cuda2wasm_opt::threads::Phase;

use super::Source;
use super::block::Uniforms;
use super::simd::{Active, Lanes, Room, Simd};
use super::step::{Position, Step, Values};
use super::strategy::Strategy;
use super::version::{Limit, SHORTEST_RUN, Version};
use crate::code::{Code, Node, Var};
use crate::launch::{FrameLayout, Launch};
use crate::worker::advance_index;

/// `results` receive the phase's exports, and then its count.
pub fn emit(
    code: &mut Code,
    launch: &Launch,
    source: &Source,
    phase: &Phase,
    uniforms: &Uniforms,
    results: &[Var],
) {
    let strategy = Strategy::choose(source, phase);
    let threads = launch.threads(code);
    let row_length = if strategy.has_rows { launch.block_dim[0] } else { threads };
    let mut sweep = Sweep { code, launch, source, phase, uniforms, results, threads, row_length };
    match (strategy.partial, &strategy.general) {
        (None, Some((general, _))) => sweep.warps(&strategy.usual, general),
        (Some(partial), Some((general, width))) => {
            let suits = sweep.suits(&strategy.usual);
            sweep.code.open_if(suits);
            sweep.rows(&strategy.usual, strategy.full, partial);
            sweep.code.open_else();
            sweep.ranks(general, *width);
            sweep.code.close();
        }
        (partial, None) => sweep.rows(&strategy.usual, strategy.full, partial.unwrap_or(4)),
    }
}

struct Sweep<'a> {
    code: &'a mut Code,
    launch: &'a Launch<'a>,
    source: &'a Source<'a>,
    phase: &'a Phase,
    uniforms: &'a Uniforms,
    results: &'a [Var],
    threads: Node,
    row_length: Node,
}

/// Consecutive threads for which a version's assumptions hold.
struct Run {
    start: Position,
    /// The indexes in its first thread.
    values: Values,
    /// How many threads follow the first.
    more: Node,
}

impl Sweep<'_> {
    /// Whether this launch gives `version` runs that are long enough.
    fn suits(&mut self, version: &Version) -> Node {
        let zero = self.code.word(0);
        let values = self.indexes(version, Position { rank: zero, index: Some([zero; 3]) });
        let short = self.code.compare_with(CompareOp::Ult, self.row_length, 4);
        let mut suits = self.code.not(short);
        for &(divisor, stride) in &version.divisors {
            let divisor = values.get(divisor, self.uniforms).base();
            let short = self.code.compare_with(CompareOp::Slt, divisor, SHORTEST_RUN * stride);
            let long = self.code.not(short);
            suits = self.code.and(suits, long);
        }
        suits
    }

    /// Row by row, run by run: full steps, and then what is left of the run.
    fn rows(&mut self, version: &Version, full: Option<u32>, partial: u32) {
        let zero = self.code.word(0);
        let [row_rank, y, z] = [zero; 3].map(|zero| self.code.var_with(zero));
        let next_row = self.code.open_loop();
        let ([rank, row_y, row_z], x) =
            ([row_rank, y, z].map(|var| self.code.get(var)), self.code.var_with(zero));
        let at = |code: &mut Code, x| Position {
            rank: code.add(rank, x),
            index: Some([x, row_y, row_z]),
        };

        let next_run = self.code.open_loop();
        let first = if version.limits.is_empty() { zero } else { self.code.get(x) };
        let start = at(self.code, first);
        let run = self.run(version, start);
        let end = self.code.add(first, run.more);
        let end = self.code.with(BinaryOp::Add, end, 1);
        let done = self.code.open_block();
        if let Some(guards) = &version.guards {
            let guards = guards.iter().map(|&guard| run.values.get(guard, self.uniforms).base());
            let busy = guards.fold(zero, |busy, guard| self.code.or(busy, guard));
            let idle = self.code.not(busy);
            self.code.br_if(idle, done);
        }
        for (width, is_full) in
            full.map(|width| (width, true)).into_iter().chain([(partial, false)])
        {
            let least = if is_full { width } else { 1 };
            let last_start = self.code.with(BinaryOp::Sub, end, least.into());
            self.count_up(x, last_start, width, |sweep, x| {
                let (position, left) = (at(sweep.code, x), sweep.code.sub(end, x));
                sweep.step(version, position, Some(&run), width, (!is_full).then_some(left));
            });
        }
        self.code.close();
        self.code.set(x, end);
        if !version.limits.is_empty() {
            let more_runs = self.code.compare(CompareOp::Ult, end, self.row_length);
            self.code.br_if(more_runs, next_run);
        }
        self.code.close();

        advance_index(self.code, &[y, z], &self.launch.block_dim[1..]);
        let next = self.code.add(rank, self.row_length);
        self.code.set(row_rank, next);
        let more_rows = self.code.compare(CompareOp::Ult, next, self.threads);
        self.code.br_if(more_rows, next_row);
        self.code.close();
    }

    /// Warp by warp, in the `usual` version if the warp is one run.
    fn warps(&mut self, usual: &Version, general: &Version) {
        let zero = self.code.word(0);
        let [rank, x, y, z] = [zero; 4].map(|zero| self.code.var_with(zero));
        let last_rank = self.code.with(BinaryOp::Sub, self.threads, 1);
        self.count_up(rank, last_rank, WARP_SIZE, |sweep, rank| {
            let last_x = sweep.code.with(BinaryOp::Sub, sweep.row_length, 1);
            let (in_row, next_row) = (sweep.code.open_block(), sweep.code.open_loop());
            let column = sweep.code.get(x);
            let fits = sweep.code.compare(CompareOp::Ule, column, last_x);
            sweep.code.br_if(fits, in_row);
            let column = sweep.code.sub(column, sweep.row_length);
            sweep.code.set(x, column);
            advance_index(sweep.code, &[y, z], &sweep.launch.block_dim[1..]);
            sweep.code.br(next_row);
            sweep.code.close();
            sweep.code.close();

            let index = [x, y, z].map(|var| sweep.code.get(var));
            let run = sweep.run(usual, Position { rank, index: Some(index) });
            let cut_short =
                sweep.code.compare_with(CompareOp::Ult, run.more, (WARP_SIZE - 1).into());
            let whole = sweep.code.not(cut_short);
            sweep.code.open_if(whole);
            sweep.step(usual, run.start, Some(&run), WARP_SIZE, None);
            sweep.code.open_else();
            sweep.general_step(general, rank, WARP_SIZE);
            sweep.code.close();
            let next = sweep.code.with(BinaryOp::Add, index[0], WARP_SIZE.into());
            sweep.code.set(x, next);
        });
    }

    /// In the order of ranks, whatever the block's shape.
    fn ranks(&mut self, general: &Version, width: u32) {
        let (zero, last_rank) = (self.code.word(0), self.code.with(BinaryOp::Sub, self.threads, 1));
        let rank = self.code.var_with(zero);
        self.count_up(rank, last_rank, width, |sweep, rank| {
            sweep.general_step(general, rank, width)
        });
    }

    fn general_step(&mut self, general: &Version, rank: Node, width: u32) {
        let left = self.code.sub(self.threads, rank);
        self.step(general, Position { rank, index: None }, None, width, Some(left));
    }

    /// `for (; counter <= last; counter += by) body(counter)`
    fn count_up(&mut self, counter: Var, last: Node, by: u32, body: impl FnOnce(&mut Self, Node)) {
        let first = self.code.get(counter);
        let enters = self.code.compare(CompareOp::Sle, first, last);
        self.code.open_if(enters);
        let again = self.code.open_loop();
        let current = self.code.get(counter);
        body(self, current);
        let next = self.code.with(BinaryOp::Add, current, by.into());
        self.code.set(counter, next);
        let continues = self.code.compare(CompareOp::Sle, next, last);
        self.code.br_if(continues, again);
        self.code.close();
        self.code.close();
    }

    /// One step of `width` lanes, of which no more than `left` hold threads.
    fn step(
        &mut self,
        version: &Version,
        at: Position,
        run: Option<&Run>,
        width: u32,
        left: Option<Node>,
    ) {
        let count = match left {
            Some(left) => self.code.with(BinaryOp::Umin, left, width.into()),
            None => self.code.word(width),
        };
        let assumed = run.map(|run| self.assumed(version, run, at)).unwrap_or_default();
        let (phase, results) = (self.phase, self.results);
        let mut step = self.begin_step(version, at, width, count);
        step.values = assumed;
        if left.is_some() {
            step.active = step.simd.prefix(count);
        }
        step.phase(phase, results);
    }

    fn begin_step<'s>(
        &'s mut self,
        version: &'s Version,
        at: Position,
        width: u32,
        count: Node,
    ) -> Step<'s> {
        let last = self.code.with(BinaryOp::Sub, count, 1);
        let (scratch, compact) =
            (self.launch.frame.at(FrameLayout::OWN), at.index.is_none() && width > 4);
        let simd = Simd { code: self.code, launch: self.launch, width, last, compact, scratch };
        let (source, uniforms, values) = (self.source, self.uniforms, Values::default());
        Step {
            simd,
            source,
            version,
            uniforms,
            at,
            values,
            active: Active::All,
            unread: Default::default(),
            rare: compact,
        }
    }

    /// The values whose shapes are assumed, taken from the start of the run.
    fn assumed(&mut self, version: &Version, run: &Run, at: Position) -> Values {
        let (mut assumed, distance) = (Values::default(), self.code.sub(at.x(), run.start.x()));
        for value in version
            .indexes
            .iter()
            .map(|inst| inst.result())
            .filter(|v| version.limits.contains_key(v))
        {
            let mut lanes = run.values.get(value, self.uniforms);
            if let Lanes::Affine { base, stride } = &mut lanes {
                let distance =
                    self.code.convert(Conversion::Zext, distance, self.code.number_type(*base));
                let offset = self.code.mul(distance, *stride);
                *base = self.code.add(*base, offset);
            }
            assumed.set(value, lanes);
        }
        assumed
    }

    /// The indexes of the thread at `at`. Only those that are used cost anything.
    fn indexes(&mut self, version: &Version, at: Position) -> Values {
        let one = self.code.word(1);
        let mut step = self.begin_step(version, at, 4, one);
        version.indexes.iter().for_each(|inst| step.inst(inst));
        step.values
    }

    /// The longest run from `start`.
    fn run(&mut self, version: &Version, start: Position) -> Run {
        let values = self.indexes(version, start);
        let left = self.code.sub(self.row_length, start.x());
        let mut more = self.code.with(BinaryOp::Sub, left, 1);
        for inst in &version.indexes {
            if let Some(&limit) = version.limits.get(&inst.result()) {
                let (room, stride) = self.room(inst, limit, &values);
                let mut threads = self.code.binary(BinaryOp::Udiv, room, stride);
                if self.code.number_type(threads) == Type::I64 {
                    threads = self.code.with(BinaryOp::Umin, threads, u32::MAX.into());
                }
                let threads = self.code.convert(Conversion::Wrap, threads, Type::I32);
                more = self.code.binary(BinaryOp::Umin, more, threads);
            }
        }
        Run { start, values, more }
    }

    /// How far the affine argument of `inst` can move before `limit`, and its stride.
    fn room(&mut self, inst: &Inst, limit: Limit, values: &Values) -> (Node, Node) {
        let code = &mut *self.code;
        let [first, last] =
            [0, inst.args.len() - 1].map(|i| values.get(inst.args[i], self.uniforms));
        let (&Lanes::Affine { base, stride }, false) = (&first, matches!(limit, Limit::Comparison))
        else {
            let Op::Compare(op) = inst.op else {
                unreachable!("other limits are on a rising index")
            };
            let (room, stride) =
                Room::of(code, op, [&first, &last]).expect("an index meets a bound");
            return (code.select(room.holds, room.while_true, room.while_false), stride);
        };
        let room = match limit {
            Limit::Wrap { signed } => Room::before_wrap(code, base, signed),
            Limit::Carry { mask } => {
                let flipped = code.with(BinaryOp::Xor, base, -1);
                code.with(BinaryOp::And, flipped, mask)
            }
            Limit::Quotient { signed } => {
                let rest = code.binary(
                    if signed { BinaryOp::Srem } else { BinaryOp::Urem },
                    base,
                    last.base(),
                );
                let mut largest = code.with(BinaryOp::Sub, last.base(), 1);
                if signed {
                    // Below zero, the remainder rises to zero.
                    let (negative, zero) =
                        (code.compare_with(CompareOp::Slt, base, 0), code.int_like(base, 0));
                    largest = code.select(negative, zero, largest);
                }
                let (room, to_wrap) =
                    (code.sub(largest, rest), Room::before_wrap(code, base, signed));
                code.binary(BinaryOp::Umin, room, to_wrap)
            }
            Limit::Comparison => unreachable!("it is handled above"),
        };
        (room, stride)
    }
}
