//! Has one loop do a whole run of software `double` operations.
//!
//! A driver inlines every call, and a software multiply-add is a thousand instructions. A kernel
//! that calls `pow` would take minutes to compile. So each run of sums and products becomes a list
//! of multiply-adds on numbered registers, which the support library works through.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::BinaryOp::{Fadd, FaddExact, Fmul, FmulExact, Fsub, FsubExact};
use cuda2wasm_ir::{Block, Builder, Function, Inst, Op, Order, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

use crate::support::Routine;

/// A kernel with no more operations than this has them inline, which is faster.
const MAX_INLINE: usize = 24;
/// The most operations in a list. Operation `n` leaves its result in register `n`.
const MAX_BATCH: usize = 64;

pub fn run(function: &mut Function) {
    let mut count = 0;
    function.body.walk(&mut |inst| {
        count += usize::from(is_arithmetic(inst.op) && function.types[inst.result()] == Type::F64);
    });
    if count > MAX_INLINE {
        let mut uses = SecondaryMap::new();
        function.body.for_each_use(&mut |value| uses[value] += 1);
        let (insts, span) = (&mut Vec::new(), function.span);
        block(&mut Builder { types: &mut function.types, insts, span }, &mut function.body, &uses);
    }
}

fn is_arithmetic(op: Op) -> bool {
    matches!(
        op,
        Op::Binary(Fadd | FaddExact | Fsub | FsubExact | Fmul | FmulExact) | Op::MulAdd | Op::Fma
    )
}

/// When an instruction can run at the earliest: in which round, and whether in its list.
type Stage = (u32, bool);

fn block(outer: &mut Builder, body: &mut Block, uses: &SecondaryMap<Value, u32>) {
    let insts = std::mem::take(&mut body.insts);
    let b = &mut Builder { types: outer.types, insts: &mut body.insts, span: outer.span };
    let (mut stretch, mut stages) = (Vec::new(), FxHashMap::<Value, Stage>::default());
    for mut inst in insts {
        if !inst.op.is_pure() {
            emit(b, std::mem::take(&mut stretch), uses);
            stages.clear();
            inst.blocks.iter_mut().for_each(|inner| block(b, inner, uses));
            b.insts.push(inst);
            continue;
        }
        let (round, follows_list) =
            inst.args.iter().filter_map(|arg| stages.get(arg).copied()).max().unwrap_or_default();
        // Negation keeps a NaN's bits, but those of a NaN that arithmetic made are unspecified.
        let negates = inst.op == Op::Unary(UnaryOp::Fneg) && follows_list;
        let listed = negates || is_arithmetic(inst.op) && b.types[inst.result()] == Type::F64;
        let stage = (round + u32::from(follows_list && !listed), listed);
        stages.insert(inst.result(), stage);
        stretch.push((stage, inst));
    }
    emit(b, stretch, uses);
}

/// Emits pure instructions round by round.
fn emit(b: &mut Builder, mut stretch: Vec<(Stage, Inst)>, uses: &SecondaryMap<Value, u32>) {
    stretch.order_by_key(|&(stage, _)| stage);
    for part in stretch.chunk_by(|x, y| x.0 == y.0).flat_map(|stage| stage.chunks(MAX_BATCH)) {
        match part {
            [((_, true), _), _, ..] => batch(b, part.iter().map(|(_, inst)| inst).collect(), uses),
            _ => b.insts.extend(part.iter().map(|(_, inst)| inst.clone())),
        }
    }
}

fn batch(b: &mut Builder, insts: Vec<&Inst>, uses: &SecondaryMap<Value, u32>) {
    b.span = insts[0].span;
    let [one, minus_one, minus_zero] = [1.0, -1.0, -0.0].map(|number: f64| b.constant(number));
    let mut registers: FxHashMap<Value, i32> =
        insts.iter().map(|inst| inst.result()).zip(0..).collect();
    let (mut inputs, mut inner_uses) = (MAX_BATCH as i32.., FxHashMap::<Value, u32>::default());
    for (step, inst) in (0..).zip(&insts) {
        inst.args.iter().for_each(|&arg| *inner_uses.entry(arg).or_default() += 1);
        let operands = match (inst.op, &inst.args[..]) {
            (Op::Binary(Fadd | FaddExact), &[x, y]) => [x, one, y],
            (Op::Binary(Fsub | FsubExact), &[x, y]) => [y, minus_one, x],
            (_, &[x]) => [x, minus_one, minus_zero],
            (_, &[x, y]) => [x, y, minus_zero],
            (_, args) => [args[0], args[1], args[2]],
        };
        let [x, y, z] = operands.map(|operand| {
            *registers.entry(operand).or_insert_with(|| {
                let register = inputs.next().expect("the range has no end");
                let args = [b.constant(register), operand];
                Routine::SetDouble.call(b, &args);
                register
            })
        });
        let args = [step, x, y, z].map(|number: i32| b.constant(number));
        Routine::ListMulAdd.call(b, &args);
    }
    let count = b.constant(insts.len() as i32);
    Routine::RunList.call(b, &[count]);
    for inst in insts {
        let result = inst.result();
        if uses[result] > inner_uses.get(&result).copied().unwrap_or(0) {
            let register = b.constant(registers[&result]);
            b.insts.push(Inst::new(Routine::GetDouble.op(), &[register], &[result], inst.span));
        }
    }
}
