//! Runs: consecutive threads for which a version's assumptions hold.

use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Inst, Op, Type, Value};

use super::block::Uniforms;
use super::rows::{Position, Row};
use super::simd::{Bounded, Lanes, before_wrap};
use super::version::{Assumes, Limit, Version};
use crate::code::{Code, Node};

pub struct Run<'a> {
    version: &'a Version<'a>,
    uniforms: &'a Uniforms,
    /// The indexes in its first thread.
    first: Row,
    /// How many threads it has: at least one.
    pub length: Node,
}

impl<'a> Run<'a> {
    /// The longest run, of at most `most` threads, from the thread whose indexes are `first`.
    pub fn longest(
        code: &mut Code,
        version: &'a Version,
        uniforms: &'a Uniforms,
        first: Row,
        most: Node,
    ) -> Self {
        let mut run = Self { version, uniforms, first, length: most };
        let mut more = code.with(BinaryOp::Sub, most, 1);
        for (inst, limit) in run.limits() {
            let (room, stride) = run.room(code, inst, limit);
            let mut threads = code.binary(BinaryOp::Udiv, room, stride);
            if code.number_type(threads) == Type::I64 {
                threads = code.with(BinaryOp::Umin, threads, u32::MAX.into());
            }
            let threads = code.convert(Conversion::Wrap, threads, Type::I32);
            more = code.binary(BinaryOp::Umin, more, threads);
        }
        run.length = code.with(BinaryOp::Add, more, 1);
        run
    }

    /// A value that is uniform over the run.
    pub fn uniform(&self, value: Value) -> Node {
        self.first.get(value, self.uniforms).base()
    }

    /// Whether its threads have anything to do.
    pub fn is_busy(&self, code: &mut Code) -> Node {
        let Some(guards) = &self.version.guards else { return code.constant(true) };
        let idle = code.constant(false);
        guards.iter().fold(idle, |busy, &guard| code.or(busy, self.uniform(guard)))
    }

    /// As [`Self::row_at`], in a run that is busy.
    pub fn busy_row_at(&self, code: &mut Code, x: Node) -> Row {
        let only_guard = self.version.guards.as_deref().filter(|guards| guards.len() == 1);
        Row { holds: only_guard.map(|guards| guards[0]), ..self.row_at(code, x) }
    }

    /// The start of a step at column `x`, with the values whose shapes are assumed.
    pub fn row_at(&self, code: &mut Code, x: Node) -> Row {
        let Position { rank, index } = self.first.at;
        let distance = code.sub(x, self.first.at.x());
        let row_rank = code.sub(rank, self.first.at.x());
        let mut row = Row::new(Position {
            rank: code.add(row_rank, x),
            index: index.map(|[_, y, z]| [x, y, z]),
        });
        for (inst, limit) in self.limits() {
            let mut lanes = self.first.get(inst.result(), self.uniforms);
            if let Lanes::Affine { base, stride } = &mut lanes {
                // Five low bits that rise all through a warp are its lane numbers.
                let is_lane = self.version.assumes == Assumes::WholeWarps
                    && matches!(limit, Limit::Carry { mask: 31 });
                *base = if is_lane {
                    code.int_like(*base, 0)
                } else {
                    code.stepped(*base, distance, *stride)
                };
            }
            row.values.insert(inst.result(), lanes);
        }
        row
    }

    fn limits(&self) -> impl Iterator<Item = (&'a Inst, Limit)> + use<'a> {
        let version = self.version;
        version
            .indexes
            .iter()
            .filter_map(|&inst| Some((inst, *version.limits.get(&inst.result())?)))
    }

    /// How far the affine argument of `inst` can move before `limit`, and its stride.
    fn room(&self, code: &mut Code, inst: &Inst, limit: Limit) -> (Node, Node) {
        let [first, last] =
            [0, inst.args.len() - 1].map(|i| self.first.get(inst.args[i], self.uniforms));
        let room = match (limit, inst.op) {
            (Limit::Comparison, Op::Compare(op)) => {
                let bounded =
                    Bounded::of(code, op, [&first, &last]).expect("an index meets a bound");
                return (bounded.room(code), bounded.stride);
            }
            (Limit::Comparison, _) => unreachable!("only a comparison has this limit"),
            (Limit::Wrap { signed }, _) => before_wrap(code, first.base(), signed),
            (Limit::Carry { mask }, _) => {
                let flipped = code.with(BinaryOp::Xor, first.base(), -1);
                code.with(BinaryOp::And, flipped, mask)
            }
            (Limit::Quotient { signed }, _) => {
                before_next_quotient(code, first.base(), last.base(), signed)
            }
        };
        let Lanes::Affine { stride, .. } = first else {
            unreachable!("a limit is on a rising index")
        };
        (room, stride)
    }
}

fn before_next_quotient(code: &mut Code, dividend: Node, divisor: Node, signed: bool) -> Node {
    let rest = code.binary(if signed { BinaryOp::Srem } else { BinaryOp::Urem }, dividend, divisor);
    let largest = if signed {
        let magnitude = code.magnitude(divisor);
        let largest = code.with(BinaryOp::Sub, magnitude, 1);
        // Below zero, the remainder rises to zero.
        let (negative, zero) =
            (code.compare_with(CompareOp::Slt, dividend, 0), code.int_like(dividend, 0));
        code.select(negative, zero, largest)
    } else {
        code.with(BinaryOp::Sub, divisor, 1)
    };
    let (room, to_wrap) = (code.sub(largest, rest), before_wrap(code, dividend, signed));
    code.binary(BinaryOp::Umin, room, to_wrap)
}
