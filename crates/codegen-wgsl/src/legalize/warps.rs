//! Gives warp operations to subgroups, or makes them of barriers and workgroup memory. Then moves
//! every barrier into control flow that the whole block follows.

use cuda2wasm_ir::{
    BarrierKind, BinaryOp, Block, Builder, CompareOp, Function, Inst, Op, ShuffleMode, Special,
    Type, UnaryOp, Value,
};
use cuda2wasm_opt::threads::{Lockstep, converge, is_barrier};

use super::build::{Build, Outcome, integer_like, prepend, replace};
use crate::form::Threads;
use crate::support::Routine;

fn trades(inst: &Inst) -> bool {
    matches!(inst.op, Op::Shuffle(_) | Op::Ballot | Op::ActiveMask)
}

/// Whether a thread waits at an instruction for others of its block or warp.
pub fn meets_others(inst: &Inst) -> bool {
    is_barrier(inst) || inst.op.involves_warp()
}

/// WGSL cannot order a subgroup's accesses to memory, so subgroups serve only to trade values.
pub fn suit_subgroups(function: &Function) -> bool {
    function.body.contains(&trades)
        && !function.body.contains(&|inst| inst.op.involves_warp() && !trades(inst))
}

pub fn run(function: &mut Function, threads: Threads) {
    let lanes = if threads == Threads::Subgroups { Lanes::Subgroup } else { Lanes::Emulated };
    if lanes == Lanes::Emulated && function.body.contains(&trades) {
        prepend(function, |b| {
            let rank = b.special(Special::ThreadRank);
            Routine::StartWarp.call(b, &[rank]);
            wait(b);
        });
    }
    if function.body.contains(&|inst| inst.op.involves_warp()) {
        replace(function, |b, inst| lanes.lower(b, inst));
    }
    // A warp's waits stay apart from barriers until now, as an arm with a barrier must go last.
    let waits = |inst: &Inst| is_barrier(inst) || inst.op == Op::WarpSync;
    converge(function, Lockstep { waits, arms_in_turn: true }).expect("arms may take turns");
    widen_waits(&mut function.body);
}

fn wait(b: &mut Builder) {
    b.effect(Op::WarpSync, &[]);
}

/// Makes each wait for the warp a barrier, unless it follows one with no effect between.
fn widen_waits(block: &mut Block) {
    let mut settled = false;
    block.insts.retain_mut(|inst| {
        inst.blocks.iter_mut().for_each(widen_waits);
        let needless = inst.op == Op::WarpSync && settled;
        if inst.op == Op::WarpSync {
            inst.op = Op::Barrier(BarrierKind::Sync);
        }
        settled = is_barrier(inst) || settled && inst.op.is_pure();
        !needless
    });
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lanes {
    Subgroup,
    Emulated,
}

impl Lanes {
    fn lower(self, b: &mut Builder, inst: &Inst) -> Outcome {
        let result = match (inst.op, &inst.args[..]) {
            (Op::WarpSync, _) => {
                wait(b);
                None
            }
            (Op::ActiveMask, _) => {
                let yes = b.constant(true);
                Some(self.ballot(b, yes))
            }
            (Op::Ballot, &[mask, predicate]) => {
                let votes = self.ballot(b, predicate);
                Some(b.binary(BinaryOp::And, votes, mask))
            }
            (Op::Shuffle(mode), &[mask, value, lane, width]) => {
                let source = source_lane(b, mode, lane, width);
                Some(self.shuffle(b, mask, value, source))
            }
            (op, _) if op.involves_warp() => {
                wait(b);
                b.insts.push(inst.clone());
                wait(b);
                None
            }
            _ => return Outcome::Kept,
        };
        Outcome::Replaced(result)
    }

    fn ballot(self, b: &mut Builder, predicate: Value) -> Value {
        if self == Self::Subgroup {
            return Routine::WarpBallot.value(b, &[predicate], Type::I32);
        }
        let rank = b.special(Special::ThreadRank);
        Routine::Vote.call(b, &[rank, predicate]);
        wait(b);
        let votes = Routine::ReadVotes.value(b, &[rank], Type::I32);
        wait(b);
        Routine::Vote.call(b, &[rank, predicate]);
        votes
    }

    fn shuffle(self, b: &mut Builder, mask: Value, value: Value, source: Value) -> Value {
        let ty = b.types[value];
        let bits = b.reinterpret(value, integer_like(ty));
        let mut word_at = |shift: i64| {
            let shifted = b.with(BinaryOp::Ushr, bits, shift);
            let word = b.resize(shifted, Type::I32);
            let traded = self.shuffle_word(b, mask, word, source);
            let wide = b.resize(traded, integer_like(ty));
            b.with(BinaryOp::Shl, wide, shift)
        };
        let (low, high) = (word_at(0), (ty.bits() == 64).then(|| word_at(32)));
        let joined = high.map_or(low, |high| b.binary(BinaryOp::Or, low, high));
        b.reinterpret(joined, ty)
    }

    fn shuffle_word(self, b: &mut Builder, mask: Value, word: Value, source: Value) -> Value {
        if self == Self::Subgroup {
            return Routine::WarpShuffle.value(b, &[mask, word, source], Type::I32);
        }
        let (rank, zero) = (b.special(Special::ThreadRank), b.constant(0));
        Routine::Offer.call(b, &[rank, word]);
        wait(b);
        let taken = Routine::TakeOffer.value(b, &[rank, mask, source], Type::I32);
        wait(b);
        Routine::Offer.call(b, &[rank, zero]);
        taken
    }
}

/// See [`cuda2wasm_ir::eval::shuffle_source`].
fn source_lane(b: &mut Builder, mode: ShuffleMode, lane: Value, width: Value) -> Value {
    use BinaryOp::*;
    let rank = b.special(Special::ThreadRank);
    let [own, lane] = [rank, lane].map(|number| b.with(And, number, 31));
    let within = b.with(Sub, width, 1);
    let within = b.with(And, within, 31);
    let segment = b.unary(UnaryOp::Not, within);
    let (first, last) = (b.binary(And, own, segment), b.binary(Or, own, within));
    let source = match mode {
        ShuffleMode::Index => {
            let place = b.binary(And, lane, within);
            return b.binary(Or, first, place);
        }
        ShuffleMode::Up => b.binary(Sub, own, lane),
        ShuffleMode::Down => b.binary(Add, own, lane),
        ShuffleMode::Xor => b.binary(Xor, own, lane),
    };
    let (lower, upper) = if mode == ShuffleMode::Up { (first, source) } else { (source, last) };
    let inside = b.compare(CompareOp::Sle, lower, upper);
    b.select(inside, source, own)
}
