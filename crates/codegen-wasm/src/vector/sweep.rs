//! The loops that take a block's threads through one phase.

use cuda2wasm_format::abi::WARP_SIZE;
use cuda2wasm_ir::{BinaryOp, CompareOp};
use cuda2wasm_opt::threads::Phase;

use super::Source;
use super::block::Uniforms;
use super::rows::{Pairing, Position, Row};
use super::run::Run;
use super::simd::{Active, Simd};
use super::step::Step;
use super::strategy::{Order, Rest, Rows, Strategy};
use super::version::{SHORTEST_RUN, Scale, Version};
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
    let Strategy { order, general, has_rows } = &Strategy::choose(source, phase);
    let threads = launch.threads(code);
    let row_length = if *has_rows { launch.row_length } else { threads };
    let mut sweep = Sweep { code, launch, source, phase, uniforms, results, threads, row_length };
    let ways = match order {
        Order::Warps(usual) => {
            return sweep.warps(usual, general.as_ref().expect("a warp may span rows"));
        }
        Order::Rows(ways) => ways,
    };
    let done = sweep.code.open_block();
    for rows in ways {
        let next = sweep.code.open_block();
        if let Some(Scale { factor, value }) = rows.version.scale {
            let differs = sweep.code.compare_with(
                CompareOp::Ne,
                uniforms[factor].expect("it is uniform"),
                value,
            );
            sweep.code.br_if(differs, next);
        }
        if general.is_some() {
            let suits = sweep.suits(&rows.version);
            sweep.code.br_unless(suits, next);
        }
        sweep.rows(rows);
        sweep.code.br(done);
        sweep.code.close();
    }
    general.iter().for_each(|general| sweep.ranks(general));
    sweep.code.close();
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

/// How many lanes a step has, and how many threads are left for it unless it is full.
#[derive(Clone, Copy)]
struct Size {
    width: u32,
    left: Option<Node>,
}

impl<'a> Sweep<'a> {
    /// Whether this launch gives `version` runs that are long enough.
    fn suits(&mut self, version: &'a Version) -> Node {
        let zero = self.code.word(0);
        let run = self.run(version, Position { rank: zero, index: Some([zero; 3]) });
        let short = self.code.compare_with(CompareOp::Ult, self.row_length, 4);
        let mut suits = self.code.not(short);
        for &(divisor, stride) in &version.divisors {
            let short =
                self.code.compare_with(CompareOp::Slt, run.uniform(divisor), SHORTEST_RUN * stride);
            let long = self.code.not(short);
            suits = self.code.and(suits, long);
        }
        suits
    }

    fn rows(&mut self, rows: &'a Rows) {
        let version = &rows.version;
        let zero = self.code.word(0);
        let [rank, y, z] = [zero; 3].map(|zero| self.code.var_with(zero));
        let next_row = self.code.open_loop();
        let [row_rank, row_y, row_z] = [rank, y, z].map(|var| self.code.get(var));
        let start = Position { rank: row_rank, index: Some([zero, row_y, row_z]) };
        let done = self.code.open_block();
        if let Some((pairing, width)) = &rows.pairs {
            let in_runs = self.code.open_block();
            let (last_row, runs, fit) = self.whole_rows(version, pairing, start, *width);
            self.code.br_unless(fit, in_runs);
            let x = self.code.var_with(zero);
            self.repeat_up_to(x, self.row_length, *width, |sweep, x| {
                let rows: Vec<Row> = runs.iter().map(|run| run.row_at(sweep.code, x)).collect();
                let size = Size { width: *width, left: None };
                match pairing.side_by_side {
                    true => sweep.step(version, rows, Some(pairing), size),
                    false => {
                        rows.into_iter().for_each(|row| sweep.step(version, vec![row], None, size))
                    }
                }
            });
            self.code.set_all(&[rank, y], &last_row);
            self.code.br(done);
            self.code.close();
        }
        self.code.cold = rows.pairs.is_some();
        self.row(rows, start);
        self.code.cold = false;
        self.code.close();

        advance_index(self.code, &[y, z], &self.launch.block_dim[1..]);
        let last_done = self.code.get(rank);
        let next = self.code.add(last_done, self.row_length);
        self.code.set(rank, next);
        let more_rows = self.code.compare(CompareOp::Ult, next, self.threads);
        self.code.br_if(more_rows, next_row);
        self.code.close();
    }

    /// The runs that start the row at `start` and those that go with it, and whether each
    /// fills its row with full steps and they agree. First come the last row's rank and `y`.
    fn whole_rows(
        &mut self,
        version: &'a Version,
        pairing: &Pairing,
        start: Position,
        width: u32,
    ) -> ([Node; 2], Vec<Run<'a>>, Node) {
        let ([x, mut y, z], mut rank) = (start.index.expect("a row has an index"), start.rank);
        let odd_lanes = self.code.with(BinaryOp::And, self.row_length, (width - 1).into());
        let (mut runs, mut equal) = (vec![self.run(version, start)], vec![(odd_lanes, x)]);
        for row in 1..pairing.rows {
            (rank, y) = (self.code.add(rank, self.row_length), self.code.with(BinaryOp::Add, y, 1));
            runs.push(self.run(version, Position { rank, index: Some([x, y, z]) }));
            equal.extend(
                pairing.conditions.iter().map(|&c| (runs[0].uniform(c), runs[row].uniform(c))),
            );
        }
        let mut fit = self.code.compare(CompareOp::Ult, y, self.launch.block_dim[1]);
        for (a, b) in runs.iter().map(|run| (run.length, self.row_length)).chain(equal) {
            let same = self.code.compare(CompareOp::Eq, a, b);
            fit = self.code.and(fit, same);
        }
        ([rank, y], runs, fit)
    }

    /// Run by run: full steps, and then what is left of the run.
    fn row(&mut self, rows: &'a Rows, start: Position) {
        let version = &rows.version;
        let [zero, y, z] = start.index.expect("a row has an index");
        let x = self.code.var_with(zero);
        let next_run =
            if version.has_one_run { self.code.open_block() } else { self.code.open_loop() };
        let first = if version.has_one_run { zero } else { self.code.get(x) };
        let rank = self.code.add(start.rank, first);
        let run = self.run(version, Position { rank, index: Some([first, y, z]) });
        let end = self.code.add(first, run.length);
        if !version.has_one_run {
            // Or an engine would compute it both in the branch and after it.
            self.code.pin(self.launch.frame.at(FrameLayout::OWN), end);
        }
        if let (Some(predicate), Some(&total)) = (version.only_counts, self.results.last()) {
            let votes = self.code.select(run.uniform(predicate), run.length, zero);
            let before = self.code.get(total);
            let after = self.code.add(before, votes);
            self.code.set(total, after);
        } else {
            let busy = run.is_busy(self.code);
            self.code.open_if(busy);
            for &width in &rows.full {
                let last_start = self.code.with(BinaryOp::Sub, end, width.into());
                self.count_up(x, last_start, width, |sweep, x| {
                    let row = run.busy_row_at(sweep.code, x);
                    sweep.step(version, vec![row], None, Size { width, left: None });
                });
                self.code.cold = true;
            }
            let last = self.code.with(BinaryOp::Sub, end, 1);
            match &rows.rest {
                &Rest::Masked(width) => self.count_up(x, last, width, |sweep, x| {
                    let (row, left) = (run.row_at(sweep.code, x), Some(sweep.code.sub(end, x)));
                    sweep.step(version, vec![row], None, Size { width, left });
                }),
                Rest::OneByOne(single) => self.count_up(x, last, 1, |sweep, x| {
                    let row = Row::new(run.row_at(sweep.code, x).at);
                    sweep.step(single, vec![row], None, Size { width: 1, left: None });
                }),
            }
            self.code.close();
        }
        if !version.has_one_run {
            self.code.set(x, end);
            let more_runs = self.code.compare(CompareOp::Ult, end, self.row_length);
            self.code.br_if(more_runs, next_run);
        }
        self.code.close();
    }

    /// Warp by warp, in the `usual` version if the warp lies in one run.
    fn warps(&mut self, usual: &'a Version, general: &Version) {
        let zero = self.code.word(0);
        let [rank, x, y, z] = [zero; 4].map(|zero| self.code.var_with(zero));
        let last_rank = self.code.with(BinaryOp::Sub, self.threads, 1);
        self.count_up(rank, last_rank, WARP_SIZE, |sweep, rank| {
            let index = sweep.wrap_into_row([x, y, z]);
            let run = sweep.run(usual, Position { rank, index: Some(index) });
            let cut_short = sweep.code.compare_with(CompareOp::Ult, run.length, WARP_SIZE.into());
            let whole = sweep.code.not(cut_short);
            sweep.code.open_if(whole);
            let row = run.row_at(sweep.code, index[0]);
            sweep.step(usual, vec![row], None, Size { width: WARP_SIZE, left: None });
            sweep.code.open_else();
            sweep.general_step(general, rank, WARP_SIZE);
            sweep.code.close();
            let next = sweep.code.with(BinaryOp::Add, index[0], WARP_SIZE.into());
            sweep.code.set(x, next);
        });
    }

    /// Moves an index whose `x` may be past its row on to the row in which it lies.
    fn wrap_into_row(&mut self, index @ [x, y, z]: [Var; 3]) -> [Node; 3] {
        let (in_row, next_row) = (self.code.open_block(), self.code.open_loop());
        let column = self.code.get(x);
        let fits = self.code.compare(CompareOp::Ult, column, self.row_length);
        self.code.br_if(fits, in_row);
        let column = self.code.sub(column, self.row_length);
        self.code.set(x, column);
        advance_index(self.code, &[y, z], &self.launch.block_dim[1..]);
        self.code.br(next_row);
        self.code.close();
        self.code.close();
        index.map(|var| self.code.get(var))
    }

    /// In the order of ranks, whatever the block's shape.
    fn ranks(&mut self, general: &Version) {
        let (zero, last_rank) = (self.code.word(0), self.code.with(BinaryOp::Sub, self.threads, 1));
        let rank = self.code.var_with(zero);
        self.count_up(rank, last_rank, 4, |sweep, rank| sweep.general_step(general, rank, 4));
    }

    fn general_step(&mut self, general: &Version, rank: Node, width: u32) {
        let left = Some(self.code.sub(self.threads, rank));
        self.code.cold = true;
        self.step(
            general,
            vec![Row::new(Position { rank, index: None })],
            None,
            Size { width, left },
        );
        self.code.cold = false;
    }

    /// `for (; counter <= last; counter += by) body(counter)`
    fn count_up(&mut self, counter: Var, last: Node, by: u32, body: impl FnOnce(&mut Self, Node)) {
        let first = self.code.get(counter);
        let enters = self.code.compare(CompareOp::Sle, first, last);
        self.code.open_if(enters);
        let end = self.code.with(BinaryOp::Add, last, 1);
        self.repeat_up_to(counter, end, by, body);
        self.code.close();
    }

    /// `do body(counter); while ((counter += by) < end)`
    fn repeat_up_to(
        &mut self,
        counter: Var,
        end: Node,
        by: u32,
        body: impl FnOnce(&mut Self, Node),
    ) {
        let again = self.code.open_loop();
        let current = self.code.get(counter);
        body(self, current);
        let next = self.code.with(BinaryOp::Add, current, by.into());
        self.code.set(counter, next);
        let continues = self.code.compare(CompareOp::Slt, next, end);
        self.code.br_if(continues, again);
        self.code.close();
    }

    fn step(&mut self, version: &Version, rows: Vec<Row>, pairing: Option<&Pairing>, size: Size) {
        let (phase, results) = (self.phase, self.results);
        Step { pairing, ..self.begin_step(version, rows, size) }.phase(phase, results);
    }

    fn begin_step<'s>(
        &'s mut self,
        version: &'s Version,
        rows: Vec<Row>,
        Size { width, left }: Size,
    ) -> Step<'s> {
        let lanes = self.code.word(width);
        let count = self.code.binary(BinaryOp::Umin, left.unwrap_or(lanes), lanes);
        let last = self.code.with(BinaryOp::Sub, count, 1);
        let scratch = self.launch.frame.at(FrameLayout::OWN);
        let compact = rows[0].at.index.is_none() && width > 4;
        let mut simd = Simd { code: self.code, launch: self.launch, width, last, compact, scratch };
        let active = if left.is_some() { simd.prefix(count) } else { Active::All };
        let first = Row::new(rows[0].at);
        Step { rows, active, ..Step::new(simd, self.source, version, self.uniforms, first) }
    }

    /// The longest run from `start`. Of its indexes, only those that are used cost anything.
    fn run(&mut self, version: &'a Version, start: Position) -> Run<'a> {
        let mut step =
            self.begin_step(version, vec![Row::new(start)], Size { width: 4, left: None });
        version.indexes.iter().for_each(|inst| step.inst(inst));
        let first = step.rows.remove(0);
        let most = self.code.sub(self.row_length, start.x());
        Run::longest(self.code, version, self.uniforms, first, most)
    }
}
