//! Emits the segments of a function that waits.
//!
//! Each segment is a WebAssembly function `(record, frame, thread) -> next`. Calls between such
//! functions go through the thread's own stack, so a thread can stop at any depth and the engine's
//! stack never grows.

use cuda2wasm_format::{Cause, abi};
use cuda2wasm_ir::{
    BarrierKind, BinaryOp, CompareOp, Conversion, Inst, Op, ShuffleMode, Special, Type, Value,
};

use super::body::{Depth, Emitter};
use super::frame::{BALLOT, DEADLOCKED, Stop, block, thread};
use super::plan::{Plan, Planned};
use super::segments::{Edge, Home, Machine, RETURN_TO, SegmentId, Step, result_offset};
use crate::assemble::Assembler;
use crate::code::{Body, Code, Node, Ty};
use crate::launch::Launch;

pub const SEGMENT_PARAMS: [Ty; 3] = [Ty::I32; 3];

pub fn segment(
    assembler: &Assembler,
    plan: &Plan,
    planned: &Planned,
    machine: &Machine,
    id: SegmentId,
) -> Body {
    let mut code = Code::new(&SEGMENT_PARAMS, &[Ty::I32]);
    code.span = planned.function.span;
    let launch = Launch::read(&mut code, assembler, &plan.layout);
    let thread = code.param(2);
    let mut call = code.load_raw(Ty::I32, thread.at(thread::CALL));
    if let Some(Step::Finish(Inst { op: Op::Call(_), .. })) = machine.segments[id].first() {
        call = code.with(BinaryOp::Sub, call, planned.size.into());
        move_to_call(&mut code, thread, call, 1);
    }
    let depth = Depth::outermost(&mut code);
    let body = Emitter::new(code, launch, plan, planned, call, depth);
    let mut segment = Segment { body, machine, id, thread };
    machine.segments[id].iter().for_each(|&step| segment.step(step));
    segment.body.code.finish()
}

struct Segment<'a> {
    body: Emitter<'a>,
    machine: &'a Machine<'a>,
    id: SegmentId,
    thread: Node,
}

impl Segment<'_> {
    fn step(&mut self, step: Step) {
        step.for_each_use(&mut |value| self.fetch(value));
        match step {
            Step::Run(inst) => {
                self.body.inst(inst);
                self.save(&inst.results, &inst.results);
            }
            Step::JumpIf(condition, when, edge) => {
                let condition = self.body.values[&condition];
                let taken = if when { condition } else { self.body.code.not(condition) };
                self.body.code.open_if(taken);
                self.jump(edge);
                self.body.code.close();
            }
            Step::Jump(edge) => self.jump(edge),
            Step::Turn { ends_loop } => self.wait_for_turn(ends_loop),
            Step::Begin(inst) => self.begin(inst),
            Step::Finish(inst) => {
                self.finish(inst);
                self.save(&inst.results, &inst.results);
            }
            Step::Return(values) => {
                let (values, call) = (self.body.nodes(values), self.body.call);
                for (index, value) in values.into_iter().enumerate() {
                    self.body.code.store_raw(call.at(result_offset(index)), value);
                }
                let caller = self.body.code.load_raw(Ty::I32, call.at(RETURN_TO));
                self.body.code.ret(&[caller]);
            }
        }
    }

    /// Brings in a value from an earlier segment.
    fn fetch(&mut self, value: Value) {
        let body = &mut self.body;
        if body.values.contains_key(&value) {
            return;
        }
        let node = match self.machine.homes[value] {
            Home::None => return,
            Home::Again(inst) => return body.inst(inst),
            Home::Argument(index) => body.argument(index),
            Home::Saved(offset) => body.code.load_raw(body.ty(value), body.call.at(offset)),
        };
        body.values.insert(value, node);
    }

    /// Puts each of `values` in the home of its target.
    fn save(&mut self, targets: &[Value], values: &[Value]) {
        let (values, call) = (self.body.nodes(values), self.body.call);
        store_in_homes(&mut self.body.code, self.machine, call, targets, &values);
    }

    fn table_index(&mut self, id: SegmentId) -> Node {
        self.body.code.word(self.body.planned.entry + id as u32)
    }

    fn jump(&mut self, edge: Edge) {
        self.save(edge.targets, edge.values);
        if edge.to <= self.id {
            self.body.code.span = edge.span;
            self.body.launch.poll(&mut self.body.code);
        }
        let next = self.table_index(edge.to);
        self.body.code.ret(&[next]);
    }

    fn set(&mut self, field: u32, value: Node) {
        self.body.code.store_raw(self.thread.at(field), value);
    }

    fn stop(&mut self, why: Stop) {
        let (next, why) = (self.table_index(self.id + 1), self.body.code.constant(why as i32));
        self.set(thread::NEXT, next);
        self.body.code.ret(&[why]);
    }

    /// A place is least for the deepest call and the first segment. Its last bit is `ends_loop`.
    fn wait_for_turn(&mut self, ends_loop: bool) {
        let (code, segment) = (&mut self.body.code, self.body.planned.entry + self.id as u32);
        let level = code.load_raw(Ty::I32, self.thread.at(thread::LEVEL));
        let level = code.convert(Conversion::Zext, level, Type::I64);
        let place = code.with(BinaryOp::Shl, level, 32);
        let place = code.with(BinaryOp::Or, place, i64::from(segment) * 2 + i64::from(ends_loop));
        self.set(thread::OFFER, place);
        self.stop(Stop::Turn);
    }

    fn wait_for_lanes(&mut self, mask: Node, value: Node, source: Node) {
        let code = &mut self.body.code;
        let bits = code.convert(Conversion::Bitcast, value, integer_like(code.number_type(value)));
        let offer = code.convert(Conversion::Zext, bits, Type::I64);
        self.set(thread::MASK, mask);
        self.set(thread::OFFER, offer);
        self.set(thread::SOURCE, source);
        self.stop(Stop::Lanes);
    }

    fn begin(&mut self, inst: &Inst) {
        let args = self.body.nodes(&inst.args);
        let code = &mut self.body.code;
        code.span = inst.span;
        match inst.op {
            Op::Barrier(kind) => {
                if kind == BarrierKind::Grid {
                    let yes = code.word(1);
                    code.store_raw(self.body.launch.frame.at(block::FOR_GRID), yes);
                }
                if let Some(&vote) = args.first() {
                    let votes = self.body.launch.frame.at(block::VOTES);
                    let so_far = code.load_raw(Ty::I32, votes);
                    let sum = code.add(so_far, vote);
                    code.store_raw(votes, sum);
                }
                self.stop(Stop::Barrier);
            }
            Op::WarpSync | Op::Ballot => {
                let (no_vote, source) = (code.word(0), code.word(BALLOT));
                self.wait_for_lanes(args[0], args.get(1).copied().unwrap_or(no_vote), source);
            }
            Op::Shuffle(mode) => {
                let rank = self.body.special(Special::ThreadRank);
                let source = shuffle_source(&mut self.body.code, mode, rank, args[2], args[3]);
                self.wait_for_lanes(args[0], args[1], source);
            }
            Op::ActiveMask => self.wait_for_turn(false),
            Op::Call(callee) => self.call(&self.body.plan.functions[&callee], &args),
            op => unreachable!("{op:?} does not wait"),
        }
    }

    fn callee_address(&mut self) -> Node {
        self.body.code.with(BinaryOp::Add, self.body.call, self.body.planned.size.into())
    }

    fn call(&mut self, callee: &Planned, args: &[Node]) {
        let (inner, back) = (self.callee_address(), self.table_index(self.id + 1));
        let Emitter { code, launch, plan, planned, .. } = &mut self.body;
        launch.poll(code);
        let used = code.sub(inner, self.thread);
        let used = code.with(BinaryOp::Sub, used, plan.own_start.into());
        plan.own.check(code, planned.function, used);
        let machine = callee.machine.as_ref().expect("a function that waits has segments");
        store_in_homes(code, machine, inner, &callee.function.body.params, args);
        code.store_raw(inner.at(RETURN_TO), back);
        move_to_call(code, self.thread, inner, -1);
        let entry = code.word(callee.entry);
        code.ret(&[entry]);
    }

    fn finish(&mut self, inst: &Inst) {
        let code = &mut self.body.code;
        code.span = inst.span;
        if matches!(inst.op, Op::WarpSync | Op::Ballot | Op::Shuffle(_)) {
            let source = code.load_raw(Ty::I32, self.thread.at(thread::SOURCE));
            let deadlocked = code.compare_with(CompareOp::Eq, source, DEADLOCKED.into());
            code.trap_if(deadlocked, Cause::Deadlock);
        }
        for (index, &result) in inst.results.iter().enumerate() {
            let address = match inst.op {
                Op::Call(_) => self.callee_address().at(result_offset(index)),
                Op::Barrier(_) => self.body.launch.frame.at(block::COUNTED),
                _ => self.thread.at(thread::RESULT),
            };
            let value = self.body.code.load_raw(self.body.ty(result), address);
            self.body.values.insert(result, value);
        }
    }
}

/// Makes `call` the thread's innermost, `levels` further out than the one before.
fn move_to_call(code: &mut Code, thread: Node, call: Node, levels: i64) {
    let level = code.load_raw(Ty::I32, thread.at(thread::LEVEL));
    let level = code.with(BinaryOp::Add, level, levels);
    code.store_raw(thread.at(thread::LEVEL), level);
    code.store_raw(thread.at(thread::CALL), call);
}

fn store_in_homes(
    code: &mut Code,
    machine: &Machine,
    call: Node,
    targets: &[Value],
    values: &[Node],
) {
    for (&target, &value) in targets.iter().zip(values) {
        if let Home::Saved(offset) = machine.homes[target] {
            code.store_raw(call.at(offset), value);
        }
    }
}

fn integer_like(ty: Type) -> Type {
    if ty.bits() == 64 { Type::I64 } else { Type::I32 }
}

/// See [`cuda2wasm_ir::eval::shuffle_source`].
fn shuffle_source(code: &mut Code, mode: ShuffleMode, rank: Node, lane: Node, width: Node) -> Node {
    let last_lane = i64::from(abi::WARP_SIZE - 1);
    let within = code.with(BinaryOp::Sub, width, 1);
    let [own, lane, within] = [rank, lane, within].map(|n| code.with(BinaryOp::And, n, last_lane));
    let last = code.binary(BinaryOp::Or, own, within);
    let first = code.sub(last, within);
    let source = match mode {
        ShuffleMode::Index => {
            let position = code.binary(BinaryOp::And, lane, within);
            return code.add(first, position);
        }
        ShuffleMode::Up => code.sub(own, lane),
        ShuffleMode::Down => code.add(own, lane),
        ShuffleMode::Xor => code.binary(BinaryOp::Xor, own, lane),
    };
    let (low, high) = if mode == ShuffleMode::Up { (first, source) } else { (source, last) };
    let inside = code.compare(CompareOp::Sle, low, high);
    code.select(inside, source, own)
}
