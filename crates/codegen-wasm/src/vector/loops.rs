//! A `Loop` in a step. Lanes that leave at different times do so by a mask.

use cuda2wasm_ir::{BinaryOp, Block, CompareOp, Inst, Op, UnaryOp, Value};
use cuda2wasm_opt::threads::{Shape, Shapes};
use cuda2wasm_opt::{breaks, first_exit};

use super::merge::Merge;
use super::simd::{Lanes, Vectors};
use super::step::Step;
use crate::code::{Label, Node, Ty};

/// A loop of at most this many instructions gets a copy for while no lane has left.
const COPIED_LOOP: usize = 300;
/// A loop of at most this many instructions, and no branch, is unrolled. That saves the copies
/// that x86's multiply-add leaves at the end of a round. With only two rounds, one spilled sum would
/// set the pace.
const UNROLLED_LOOP: usize = 40;
const UNROLLED_ROUNDS: usize = 4;
/// A loop that is bound to end within this many rounds need not look at the stop flag.
const SHORT_LOOP: i64 = 4096;

struct Frame<'a> {
    inst: &'a Inst,
    body: &'a Block,
    params: Merge,
    results: Merge,
    end: Label,
}

impl Step<'_> {
    pub fn repeat(&mut self, inst: &Inst) {
        let body = &inst.blocks[0];
        let (params, results) = (self.merge(&body.params), self.merge(&inst.results));
        let frame = Frame { inst, body, params, results, end: self.simd.code.open_block() };
        self.pass(&frame.params, &inst.args, None);

        if !self.version.shapes.diverges(body) {
            self.together(&frame, None);
        } else if !self.rare && self.counts_by_index(body) {
            let parted = self.simd.code.open_block();
            self.together(&frame, Some(parted));
            self.simd.code.close();
            self.leave_if_all_do(&frame);
            self.rare = true;
            self.detach(&frame.params);
            self.apart(&frame);
            self.detach(&frame.results);
            self.rare = false;
        } else {
            self.apart(&frame);
        }

        self.simd.code.close();
        self.receive(&frame.results);
    }

    /// Runs the loop while the lanes agree. If they may not, it goes to `parted` between rounds.
    fn together(&mut self, frame: &Frame, parted: Option<Label>) {
        let again = self.simd.code.open_loop();
        let stop = self.look_for_stop(frame);
        self.receive(&frame.params);
        for _ in 1..self.copies(frame.body) {
            self.round(frame, parted);
            self.forward(&frame.params, &frame.body.yields);
        }
        self.round(frame, parted);
        self.next_round(frame, &frame.params, again, stop);
    }

    /// How many rounds to write out. Each keeps its exit, which also stops an engine from making
    /// all their loads before it uses any.
    fn copies(&self, body: &Block) -> usize {
        let is_hot = !self.rare && !self.simd.code.cold;
        let is_straight = body.insts.iter().all(|inst| inst.blocks.is_empty());
        if is_hot && is_straight && body.insts.len() <= UNROLLED_LOOP { UNROLLED_ROUNDS } else { 1 }
    }

    fn round(&mut self, frame: &Frame, parted: Option<Label>) {
        self.carried.clone_from(&frame.body.yields);
        for segment in frame.body.insts.split_inclusive(|inst| inst.op == Op::BreakIf) {
            let Some(inst) = self.up_to_exit(segment) else { break };
            match (self.get(inst.args[0], 0), parted) {
                (Lanes::Mask(mask), Some(parted)) => {
                    self.simd.code.br_unless(mask.none, parted);
                    self.pace.note_pinned(&frame.body.params);
                }
                (condition, _) => {
                    self.pass(&frame.results, &inst.args[1..], None);
                    self.simd.code.br_if(condition.base(), frame.end);
                    self.pace.note_pinned(&inst.args[1..]);
                }
            }
        }
    }

    /// Takes the first exit again, where some lane may be leaving by it. As all rounds come here
    /// with their values, an engine cannot put off computing them.
    fn leave_if_all_do(&mut self, frame: &Frame) {
        self.receive(&frame.params);
        let mut segments = frame.body.insts.split_inclusive(|inst| inst.op == Op::BreakIf);
        let exit = segments.next().and_then(|head| self.up_to_exit(head)).expect("it has an exit");
        let leaves = self.simd.mask(&self.get(exit.args[0], 0));
        self.pass(&frame.results, &exit.args[1..], None);
        self.simd.code.br_if(leaves.all, frame.end);
    }

    /// Runs the loop until the last lane has left. A lane's results are kept as it leaves, so what
    /// the loop carries needs a mask only where it is a result itself.
    fn apart(&mut self, frame: &Frame) {
        let exits = || breaks(frame.body);
        let carried_result = |index: usize| {
            let value = exits().next()?.args[index + 1];
            let param = frame.body.params.iter().position(|&param| param == value)?;
            (self.shape(value) == Shape::Varying
                && exits().all(|exit| exit.args[index + 1] == value))
            .then_some(param)
        };
        let carried: Vec<Option<usize>> =
            (0..frame.inst.results.len()).map(carried_result).collect();
        let (kept_results, other_results) =
            frame.results.partition(|index| carried[index].is_some());
        let (kept_params, other_params) =
            frame.params.partition(|index| carried.contains(&Some(index)));

        let entering = self.simd.active_vectors(&self.active);
        let looping: Vec<_> = entering.iter().map(|_| self.simd.code.var(Ty::V128)).collect();
        self.simd.code.set_all(&looping, &entering);
        let (all_left, again) = (self.simd.code.open_block(), self.simd.code.open_loop());
        let stop = self.look_for_stop(frame);
        self.receive(&frame.params);
        let mut lanes: Vectors = looping.iter().map(|&var| self.simd.code.get(var)).collect();
        let inner = self.simd.activate(lanes.clone());
        let outer = std::mem::replace(&mut self.active, inner);
        for copy in 0..self.copies(frame.body) {
            if copy > 0 {
                self.pass(&kept_params, &frame.body.yields, Some(&lanes));
                self.forward(&other_params, &frame.body.yields);
                self.receive(&kept_params);
            }
            let mut kept = None;
            for segment in frame.body.insts.split_inclusive(|inst| inst.op == Op::BreakIf) {
                let Some(inst) = self.up_to_exit(segment) else { break };
                // Lanes that are still here have kept these values already, if they are the last exit's.
                let values = &inst.args[1..];
                if kept.replace(values) != Some(values) {
                    self.pass(&other_results, values, Some(&lanes));
                }
                let leaves = self.simd.mask(&self.get(inst.args[0], 0));
                let stays = self.simd.invert(&leaves);
                let mut any = stays.all;
                if self.shape(inst.args[0]) != Shape::Uniform {
                    lanes = self.simd.narrow(&self.active, &stays.vectors);
                    any = self.simd.any(&lanes);
                    self.active = self.simd.activate(lanes.clone());
                }
                self.simd.code.br_unless(any, all_left);
            }
        }
        self.simd.code.set_all(&looping, &lanes);
        self.pass(&kept_params, &frame.body.yields, Some(&lanes));
        self.next_round(frame, &other_params, again, stop);
        self.simd.code.close();
        self.active = outer;
        if let Some(exit) = exits().next() {
            self.receive(&kept_params);
            self.pass(&kept_results, &exit.args[1..], None);
        }
    }

    /// Emits `segment`, but for the `BreakIf` that ends it, if one does.
    fn up_to_exit<'i>(&mut self, segment: &'i [Inst]) -> Option<&'i Inst> {
        let exit = segment.last().filter(|last| last.op == Op::BreakIf);
        self.insts(&segment[..segment.len() - usize::from(exit.is_some())]);
        exit
    }

    /// The flag is read first, as a load between others and their uses keeps those from being fused.
    fn look_for_stop(&mut self, frame: &Frame) -> Option<Node> {
        (!self.is_short(frame)).then(|| self.simd.launch.stop_flag(self.simd.code))
    }

    fn next_round(&mut self, frame: &Frame, params: &Merge, again: Label, stop: Option<Node>) {
        self.pass(params, &frame.body.yields, None);
        self.simd.code.span = frame.inst.span;
        match stop {
            Some(stop) => self.simd.launch.repeat_unless(self.simd.code, stop, again),
            None => self.simd.code.br(again),
        }
        self.simd.code.close();
    }

    /// Whether lanes part only at the top of the loop, by comparing an index with a bound.
    fn counts_by_index(&self, body: &Block) -> bool {
        let mut parting = breaks(body).filter(|exit| self.shape(exit.args[0]) != Shape::Uniform);
        let (Some(exit), None) = (parting.next(), parting.next()) else { return false };
        let is_first = first_exit(body).is_some_and(|first| std::ptr::eq(first, exit));
        is_first && body.size() <= COPIED_LOOP && self.tests_index(body, exit.args[0])
    }

    fn tests_index(&self, body: &Block, condition: Value) -> bool {
        let Some(inst) = definition(body, condition) else { return false };
        match (inst.op, &inst.args[..]) {
            (Op::Unary(UnaryOp::Not), &[a]) => self.tests_index(body, a),
            (Op::Compare(_), &[a, b]) => matches!(
                (self.shape(a), self.shape(b)),
                (Shape::Affine(_), Shape::Uniform) | (Shape::Uniform, Shape::Affine(_))
            ),
            _ => false,
        }
    }

    /// Whether an innermost loop counts up to a small constant, or along memory, which has an end.
    fn is_short(&self, frame: &Frame) -> bool {
        !frame.body.contains(&|inst| inst.op == Op::Loop)
            && breaks(frame.body).any(|exit| self.soon_holds(frame, exit.args[0]) == Some(true))
    }

    /// `None` unless `condition` is that a counter has risen to a bound.
    fn soon_holds(&self, frame: &Frame, condition: Value) -> Option<bool> {
        use CompareOp::*;
        let (body, constant) = (frame.body, |value| self.source.constants.get(value));
        let test = definition(body, condition)?;
        let (Op::Compare(op @ (Slt | Sle | Ult | Ule)), &[bound, counter]) =
            (test.op, &test.args[..])
        else {
            return None;
        };
        let index = body.params.iter().position(|&param| param == counter)?;
        let next = definition(body, body.yields[index])
            .filter(|next| next.op == Op::Binary(BinaryOp::Add) && next.args[0] == counter)?;
        let step = constant(next.args[1]).filter(|step| (1..=SHORT_LOOP).contains(step))?;

        let lowest = if matches!(op, Slt | Sle) { -SHORT_LOOP } else { 0 };
        let is_small = |value| constant(value).is_some_and(|n| (lowest..=SHORT_LOOP).contains(&n));
        let cannot_wrap = matches!(op, Sle | Ule) && step == 1;
        let is_fixed = !body.params.contains(&bound) && definition(body, bound).is_none();
        Some(
            is_small(bound) && is_small(frame.inst.args[index])
                || cannot_wrap && is_fixed && self.walks_memory(body, counter),
        )
    }

    fn walks_memory(&self, body: &Block, counter: Value) -> bool {
        let across_rounds =
            Shapes::across_rounds(body, counter, self.source.function, &self.source.constants);
        body.insts.iter().any(|inst| {
            matches!(inst.op, Op::Load(_) | Op::Store(_))
                && matches!(across_rounds.of(inst.args[0]), Shape::Affine(Some(_)))
        })
    }
}

fn definition(block: &Block, value: Value) -> Option<&Inst> {
    block.insts.iter().find(|inst| inst.results.contains(&value))
}
