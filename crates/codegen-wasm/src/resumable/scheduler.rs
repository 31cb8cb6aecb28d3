//! Emits the running of one block, by the rules of [`cuda2wasm_ir::schedule`].

use cuda2wasm_format::abi::WARP_SIZE;
use cuda2wasm_ir::schedule::{PATIENCE, ROUNDS_AT_A_TIME, SHORT_PATIENCE};
use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Type, UnaryOp};

use super::body::Depth;
use super::frame::{BALLOT, DEADLOCKED, Stop, block, thread};
use super::plan::Plan;
use super::segments::RETURN_TO;
use crate::code::{Code, Label, Node, Ty, Var};
use crate::launch::Launch;
use crate::worker::advance_index;

/// `segment_type` is the index of the function type that segments have.
pub fn run_block(code: &mut Code, launch: &Launch, plan: &Plan, segment_type: u32) {
    let root = &plan.functions[&plan.kernel.function];
    if root.machine.is_some() {
        let scheduler = Scheduler::new(code, launch, plan, segment_type);
        scheduler.start(code, plan);
        return scheduler.run(code, None);
    }
    number_block(code, launch);
    let only = code.with(BinaryOp::Add, launch.frame, block::ONLY_THREAD.into());
    code.store_raw(launch.frame.at(block::THREAD), only);
    number_threads(code, launch, only, 0, |code, _| {
        let context = Depth::outermost(code).context(launch);
        code.call(root.index, &context, &[]);
    });
}

fn number_block(code: &mut Code, launch: &Launch) {
    for (axis, index) in (0..).zip(launch.block_idx) {
        code.store_raw(launch.frame.at(block::INDEX + 4 * axis), index);
    }
}

/// Emits `body` for each of `0..count`, where `count` is at least 1.
fn count_up(code: &mut Code, count: Node, body: impl FnOnce(&mut Code, Node)) {
    let counter = zeroed(code);
    let again = code.open_loop();
    let index = code.get(counter);
    body(code, index);
    let next = code.with(BinaryOp::Add, index, 1);
    code.set(counter, next);
    let more = code.compare(CompareOp::Ult, next, count);
    code.br_if(more, again);
    code.close();
}

fn zeroed(code: &mut Code) -> Var {
    let zero = code.word(0);
    code.var_with(zero)
}

fn update(code: &mut Code, var: Var, op: BinaryOp, operand: Node) {
    let old = code.get(var);
    let new = code.binary(op, old, operand);
    code.set(var, new);
}

/// `value` if `condition` holds, and otherwise zero.
fn only_if(code: &mut Code, condition: Node, value: Node) -> Node {
    let zero = code.int_like(value, 0);
    code.select(condition, value, zero)
}

fn element(code: &mut Code, start: Node, index: Node, stride: u32) -> Node {
    let offset = code.with(BinaryOp::Mul, index, stride.into());
    code.add(start, offset)
}

/// Writes each thread's numbers into its record, and emits `body` with the record.
fn number_threads(
    code: &mut Code,
    launch: &Launch,
    records: Node,
    stride: u32,
    body: impl FnOnce(&mut Code, Node),
) {
    let (index, count) = ([(); 3].map(|()| zeroed(code)), launch.threads(code));
    count_up(code, count, |code, rank| {
        let thread = element(code, records, rank, stride);
        code.store_raw(thread.at(thread::RANK), rank);
        for (axis, var) in (0..).zip(index) {
            let coordinate = code.get(var);
            code.store_raw(thread.at(thread::INDEX + 4 * axis), coordinate);
        }
        body(code, thread);
        advance_index(code, &index, &launch.block_dim);
    });
}

/// A warp's sets of lanes. One that is alive and in no other set waits at a barrier.
struct Warp {
    /// The record of its first thread.
    first: Node,
    stride: u32,
    alive: Var,
    ready: Var,
    waiting_for_lanes: Var,
    waiting_for_turn: Var,
}

impl Warp {
    fn thread(&self, code: &mut Code, lane: Node) -> Node {
        element(code, self.first, lane, self.stride)
    }

    fn lowest(&self, code: &mut Code, lanes: Node) -> Node {
        let lane = code.unary(UnaryOp::Ctz, lanes);
        self.thread(code, lane)
    }

    /// Emits `body` with the bit and the record of each of `lanes`, in ascending order.
    fn each(&self, code: &mut Code, lanes: Node, body: impl FnOnce(&mut Code, Node, Node)) {
        drain(code, lanes, |code, left| {
            let zero = code.word(0);
            let negated = code.sub(zero, left);
            let (bit, thread) =
                (code.binary(BinaryOp::And, left, negated), self.lowest(code, left));
            body(code, bit, thread);
            bit
        });
    }
}

/// Emits `body` while lanes are left. It is given them, and gives those that it has dealt with.
fn drain(code: &mut Code, lanes: Node, body: impl FnOnce(&mut Code, Node) -> Node) {
    let remaining = code.var_with(lanes);
    let again = code.open_loop();
    let left = code.get(remaining);
    code.open_if(left);
    let done = body(code, left);
    update(code, remaining, BinaryOp::Xor, done);
    code.br(again);
    code.close();
    code.close();
}

/// Runs a block whose threads wait. All that it knows of them is in the frame.
pub struct Scheduler<'a> {
    launch: &'a Launch<'a>,
    segment_type: u32,
    threads: Node,
    stride: u32,
    patience: Var,
}

/// Where the code goes when a block gives way to the others. [`Scheduler::run`] takes it up again.
#[derive(Clone, Copy)]
pub struct GiveWay {
    pub at_grid_barrier: Label,
    pub spinning: Label,
}

impl<'a> Scheduler<'a> {
    pub fn new(code: &mut Code, launch: &'a Launch<'a>, plan: &Plan, segment_type: u32) -> Self {
        let (threads, stride) = (launch.thread_area(code), plan.layout.size.per_thread);
        Self { launch, segment_type, threads, stride, patience: code.var(Ty::I32) }
    }

    /// Puts every thread at the start of the kernel.
    pub fn start(&self, code: &mut Code, plan: &Plan) {
        let (root, zero) = (&plan.functions[&plan.kernel.function], code.word(0));
        number_block(code, self.launch);
        code.store_raw(self.launch.frame.at(block::VOTES), zero);
        number_threads(code, self.launch, self.threads, self.stride, |code, thread| {
            let call = code.with(BinaryOp::Add, thread, plan.own_start.into());
            let (entry, returned) = (code.word(root.entry), code.constant(Stop::Returned as i32));
            code.store_raw(thread.at(thread::NEXT), entry);
            code.store_raw(thread.at(thread::CALL), call);
            code.store_raw(call.at(RETURN_TO), returned);
            let outermost = code.word(u32::MAX);
            code.store_raw(thread.at(thread::LEVEL), outermost);
        });
        self.each_warp(code, |code, warp, index| {
            let threads = self.launch.threads(code);
            let before = code.with(BinaryOp::Mul, index, WARP_SIZE.into());
            let (left, one) = (code.sub(threads, before), code.word(1));
            let lanes = code.binary(BinaryOp::Shl, one, left);
            let lanes = code.sub(lanes, one);
            [warp.alive, warp.ready].into_iter().for_each(|set| code.set(set, lanes));
            [warp.waiting_for_lanes, warp.waiting_for_turn]
                .into_iter()
                .for_each(|set| code.set(set, zero));
        });
    }

    /// Runs the threads until all have returned, or until the block gives way.
    pub fn run(&self, code: &mut Code, give_way: Option<GiveWay>) {
        let (frame, zero, rounds) = (self.launch.frame, code.word(0), zeroed(code));
        let phase = code.open_loop();
        let patience = code.word(PATIENCE);
        code.set(self.patience, patience);
        let round = code.open_loop();
        let any_resting = zeroed(code);
        self.each_warp(code, |code, warp, _| {
            let resting = self.advance(code, warp);
            code.set(warp.ready, resting);
            update(code, any_resting, BinaryOp::Or, resting);
        });
        let any_resting = code.get(any_resting);
        if let Some(GiveWay { spinning, .. }) = give_way {
            let rested = code.compare_with(CompareOp::Ne, any_resting, 0);
            update(code, rounds, BinaryOp::Add, rested);
            let so_far = code.get(rounds);
            let enough = code.compare_with(CompareOp::Eq, so_far, ROUNDS_AT_A_TIME.into());
            code.br_if(enough, spinning);
        }
        code.br_if(any_resting, round);
        code.close();

        let any_alive = zeroed(code);
        self.each_warp(code, |code, warp, _| {
            self.report_deadlock(code, warp);
            let alive = code.get(warp.alive);
            code.set(warp.ready, alive);
            update(code, any_alive, BinaryOp::Or, alive);
        });
        let votes = code.load_raw(Ty::I32, frame.at(block::VOTES));
        code.store_raw(frame.at(block::COUNTED), votes);
        code.store_raw(frame.at(block::VOTES), zero);
        if let Some(GiveWay { at_grid_barrier, .. }) = give_way {
            let for_grid = code.load_raw(Ty::I32, frame.at(block::FOR_GRID));
            code.store_raw(frame.at(block::FOR_GRID), zero);
            code.br_if(for_grid, at_grid_barrier);
        }
        let any_alive = code.get(any_alive);
        code.br_if(any_alive, phase);
        code.close();
    }

    /// Emits `body` with each warp and its index, and keeps the warp's sets in the frame between.
    fn each_warp(&self, code: &mut Code, body: impl FnOnce(&mut Code, &Warp, Node)) {
        let threads = self.launch.threads(code);
        let padded = code.with(BinaryOp::Add, threads, (WARP_SIZE - 1).into());
        let warps = code.with(BinaryOp::Ushr, padded, WARP_SIZE.ilog2().into());
        count_up(code, warps, |code, index| {
            let kept = element(code, self.launch.frame, index, block::WARP).at(block::WARPS);
            let sets = [0, 4, 8, 12].map(|offset| {
                let lanes = code.load_raw(Ty::I32, kept.plus(offset));
                (code.var_with(lanes), kept.plus(offset))
            });
            let [alive, ready, waiting_for_lanes, waiting_for_turn] = sets.map(|(set, _)| set);
            let first = element(code, self.threads, index, self.stride * WARP_SIZE);
            let stride = self.stride;
            body(
                code,
                &Warp { first, stride, alive, ready, waiting_for_lanes, waiting_for_turn },
                index,
            );
            for (set, address) in sets {
                let lanes = code.get(set);
                code.store_raw(address, lanes);
            }
        });
    }

    /// Runs a thread until it stops, and gives the [`Stop`].
    fn resume(&self, code: &mut Code, thread: Node) -> Node {
        let Launch { record, frame, .. } = *self.launch;
        code.store_raw(frame.at(block::THREAD), thread);
        let next = code.load_raw(Ty::I32, thread.at(thread::NEXT));
        let next = code.var_with(next);
        let (again, segment) = (code.open_loop(), code.get(next));
        let after =
            code.call_indirect(self.segment_type, segment, &[record, frame, thread], Ty::I32);
        code.set(next, after);
        let zero = code.word(0);
        let goes_on = code.compare(CompareOp::Sle, zero, after);
        code.br_if(goes_on, again);
        code.close();
        code.get(next)
    }

    /// A warp's part of a round. It gives the lanes that rest.
    fn advance(&self, code: &mut Code, warp: &Warp) -> Node {
        let (resting, passes) = (zeroed(code), zeroed(code));
        let again = code.open_loop();
        let (ready, zero) = (code.get(warp.ready), code.word(0));
        code.set(warp.ready, zero);
        warp.each(code, ready, |code, bit, thread| {
            let stop = self.resume(code, thread);
            for (why, set) in [
                (Stop::Returned, warp.alive),
                (Stop::Lanes, warp.waiting_for_lanes),
                (Stop::Turn, warp.waiting_for_turn),
            ] {
                let applies = code.compare_with(CompareOp::Eq, stop, why as i64);
                let change = only_if(code, applies, bit);
                update(code, set, BinaryOp::Xor, change);
            }
        });
        pair_up(code, warp);
        let paired = code.get(warp.ready);
        code.br_if(paired, again);
        let waiting = code.get(warp.waiting_for_turn);
        code.open_if(waiting);
        self.take_turn(code, warp, resting, passes);
        code.br(again);
        code.close();
        code.close();
        code.get(resting)
    }

    fn take_turn(&self, code: &mut Code, warp: &Warp, resting: Var, passes: Var) {
        let (waiting, latest) = (code.get(warp.waiting_for_turn), code.constant(-1i64));
        let (earliest, group) = (code.var_with(latest), zeroed(code));
        warp.each(code, waiting, |code, bit, thread| {
            let (place, best) =
                (code.load_raw(Ty::I64, thread.at(thread::OFFER)), code.get(earliest));
            let (no_earlier, so_far) = (code.compare(CompareOp::Ule, best, place), code.get(group));
            let no_later = code.compare(CompareOp::Ule, place, best);
            let (kept, added) = (only_if(code, no_earlier, so_far), only_if(code, no_later, bit));
            let lanes = code.binary(BinaryOp::Or, kept, added);
            code.set(group, lanes);
            update(code, earliest, BinaryOp::Umin, place);
        });
        let (group, place) = (code.get(group), code.get(earliest));
        warp.each(code, group, |code, _, thread| code.store_raw(thread.at(thread::RESULT), group));
        update(code, warp.waiting_for_turn, BinaryOp::Xor, group);
        code.set(warp.ready, group);

        let place = code.convert(Conversion::Wrap, place, Type::I32);
        let ends_loop = code.with(BinaryOp::And, place, 1);
        let goes_on = code.open_if(ends_loop);
        let others = code.get(warp.waiting_for_turn);
        code.open_if(others);
        let [made, patience] = [passes, self.patience].map(|var| code.get(var));
        let patient = code.compare(CompareOp::Ult, made, patience);
        let made = code.with(BinaryOp::Add, made, 1);
        let made = only_if(code, patient, made);
        code.set(passes, made);
        code.br_if(patient, goes_on);
        let short = code.word(SHORT_PATIENCE);
        code.set(self.patience, short);
        code.close();
        update(code, warp.ready, BinaryOp::Xor, group);
        update(code, resting, BinaryOp::Or, group);
        code.close();
    }

    /// Resumes a thread that still waits for other lanes, which then traps.
    fn report_deadlock(&self, code: &mut Code, warp: &Warp) {
        let (stuck, deadlocked) = (code.get(warp.waiting_for_lanes), code.word(DEADLOCKED));
        code.open_if(stuck);
        let thread = warp.lowest(code, stuck);
        code.store_raw(thread.at(thread::SOURCE), deadlocked);
        self.resume(code, thread);
        code.close();
    }
}

/// Ends each warp operation whose lanes have all arrived, and makes them ready.
fn pair_up(code: &mut Code, warp: &Warp) {
    let [waiting, alive] = [warp.waiting_for_lanes, warp.alive].map(|set| code.get(set));
    let partners = |code: &mut Code, thread: Node| {
        let mask = code.load_raw(Ty::I32, thread.at(thread::MASK));
        code.binary(BinaryOp::And, mask, alive)
    };
    drain(code, waiting, |code, left| {
        let leader = warp.lowest(code, left);
        let (named, group, ballot) = (partners(code, leader), zeroed(code), zeroed(code));
        warp.each(code, left, |code, bit, thread| {
            let own = partners(code, thread);
            let same = code.compare(CompareOp::Eq, own, named);
            let member = only_if(code, same, bit);
            update(code, group, BinaryOp::Or, member);
            let offer = code.load_raw(Ty::I64, thread.at(thread::OFFER));
            let votes = code.compare_with(CompareOp::Ne, offer, 0);
            let vote = only_if(code, votes, member);
            update(code, ballot, BinaryOp::Or, vote);
        });
        let [group, ballot] = [group, ballot].map(|set| code.get(set));
        let arrived = code.binary(BinaryOp::And, named, group);
        let complete = code.compare(CompareOp::Eq, arrived, named);
        code.open_if(complete);
        exchange(code, warp, group, ballot);
        update(code, warp.waiting_for_lanes, BinaryOp::Xor, group);
        update(code, warp.ready, BinaryOp::Or, group);
        code.close();
        group
    });
}

/// Gives each lane of `group` what it asked for. Every lane has a record, even past the block.
fn exchange(code: &mut Code, warp: &Warp, group: Node, ballot: Node) {
    let ballot = code.convert(Conversion::Zext, ballot, Type::I64);
    warp.each(code, group, |code, _, thread| {
        let source = code.load_raw(Ty::I32, thread.at(thread::SOURCE));
        let lane = code.with(BinaryOp::And, source, (WARP_SIZE - 1).into());
        let other = warp.thread(code, lane);
        let offer = code.load_raw(Ty::I64, other.at(thread::OFFER));
        let shifted = code.binary(BinaryOp::Ushr, group, lane);
        let takes_part = code.with(BinaryOp::And, shifted, 1);
        let value = only_if(code, takes_part, offer);
        let wants_ballot = code.compare_with(CompareOp::Eq, source, BALLOT.into());
        let result = code.select(wants_ballot, ballot, value);
        code.store_raw(thread.at(thread::RESULT), result);
    });
}
