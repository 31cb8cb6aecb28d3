//! Sends traps and `printf` to the report, and lets a loop with no evident end run out of fuel.

use cuda2wasm_format::Cause;
use cuda2wasm_ir::{
    Access, BinaryOp, Block, Builder, CompareOp, Conversion, Function, Inst, MemType, Module, Op,
    Type, UnaryOp, Value,
};
use cuda2wasm_opt::{Expr, Exprs, breaks};
use rustc_hash::FxHashMap;

use super::Faults;
use super::build::{Build, Outcome, replace};
use super::objects::Objects;
use crate::support::Routine;

/// No variable that a string may be copied from is larger.
const MAX_STRING: i64 = cuda2wasm_ir::layout::MAX_SLOTS as i64;
/// How many operations of a loop's condition to look through.
const MAX_CONDITION_DEPTH: u32 = 6;

pub fn run(function: &mut Function, module: &Module, faults: &mut Faults) {
    let prints = function.body.contains(&|inst| inst.op == Op::Print);
    let objects = prints.then(|| Objects::new(function, module));
    let exprs = Exprs::new(function);
    replace(function, |b, inst| match inst.op {
        Op::Trap(message) => {
            let cause =
                message.map_or(Cause::Trap, |id| Cause::Assert(module.messages[id].clone()));
            let site = faults.site(b, cause);
            Routine::Fault.call(b, &[site]);
            Outcome::Replaced(None)
        }
        Op::Clock => Outcome::Replaced(Some(Routine::Clock.value(b, &[], Type::I64))),
        Op::Print if let Some(objects) = &objects => {
            print(b, &inst.args, objects);
            Outcome::Replaced(None)
        }
        Op::Loop if !counts(&inst.blocks[0], &exprs) => {
            watch(b, inst, faults);
            Outcome::Kept
        }
        _ => Outcome::Kept,
    });
}

fn print(b: &mut Builder, args: &[Value], objects: &Objects) {
    let as_bits = |&arg: &Value| match b.types[arg] {
        Type::Ptr if objects.is_hidden_from_host(arg) => copy_string(b, arg),
        Type::Ptr => b.convert(Conversion::PtrToInt, arg, Type::I64),
        Type::F64 => b.reinterpret(arg, Type::I64),
        _ => b.resize(arg, Type::I64),
    };
    let values: Vec<Value> = args.iter().map(as_bits).collect();
    let count = b.constant(values.len() as i32);
    Routine::BeginPrint.call(b, &[count]);
    values.into_iter().for_each(|value| Routine::PrintValue.call(b, &[value]));
}

/// Copies a string into the report, and gives its address there.
fn copy_string(b: &mut Builder, string: Value) -> Value {
    let zero = b.constant(0);
    let for_each_byte = |b: &mut Builder, visit: &dyn Fn(&mut Builder, Value, Value)| {
        b.repeat(&[zero], &[Type::I32], |b, at| {
            let pointer = b.value(Op::PtrAdd, &[string, at[0]], Type::Ptr);
            let byte = b.value(Op::Load(Access::plain(MemType::U8)), &[pointer], Type::I32);
            let ends =
                [(byte, 0), (at[0], MAX_STRING)].map(|(a, n)| b.compare_with(CompareOp::Eq, a, n));
            let done = b.binary(BinaryOp::Or, ends[0], ends[1]);
            b.effect(Op::BreakIf, &[done, at[0]]);
            visit(b, at[0], byte);
            vec![b.with(BinaryOp::Add, at[0], 1)]
        })[0]
    };
    let length = for_each_byte(b, &|_, _, _| {});
    let address = Routine::BeginString.value(b, &[length], Type::I64);
    for_each_byte(b, &|b, at, byte| Routine::StringByte.call(b, &[at, byte]));
    address
}

fn watch(b: &mut Builder, inst: &mut Inst, faults: &mut Faults) {
    let pays =
        |inst: &Inst| [Routine::OutOfFuel, Routine::ShortTurn].iter().any(|it| it.op() == inst.op);
    inst.blocks[0].walk_mut(&mut |inner| {
        if inner.op == Op::Loop && !inner.blocks[0].insts.iter().any(pays) {
            inner.blocks[0].insts.push(Inst::new(Routine::ShortTurn.op(), &[], &[], inner.span));
        }
    });
    let check = b.block(|b| {
        let site = faults.site(b, Cause::Stopped);
        let mut args = vec![Routine::OutOfFuel.value(b, &[site], Type::Bool)];
        args.extend(inst.results.iter().map(|&result| b.value(Op::Undef, &[], b.types[result])));
        b.effect(Op::BreakIf, &args);
        Vec::new()
    });
    inst.blocks[0].insts.extend(check.insts);
}

/// How a loop's parameter moves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// It may jump over a given value.
    Strides,
    /// It reaches every value, or shrinks to zero.
    Arrives,
}

/// Whether a loop ends when a counter passes a bound.
fn counts(body: &Block, exprs: &Exprs) -> bool {
    use BinaryOp::*;
    let mut counters = FxHashMap::default();
    for (&param, &next) in body.params.iter().zip(&body.yields) {
        let is_one =
            |step| exprs.constant(step).is_some_and(|step| step.signed().unsigned_abs() == 1);
        let pace = match exprs[next] {
            Expr::Binary(Add, from, step) if from == param && is_one(step) => Pace::Arrives,
            Expr::Binary(Ushr | Udiv | Sdiv, from, _) if from == param => Pace::Arrives,
            Expr::Binary(Sub | Shl | Sshr, from, _) | Expr::PtrAdd(from, _) if from == param => {
                Pace::Strides
            }
            Expr::Binary(Add | Mul, x, y) if x == param || y == param => Pace::Strides,
            _ => continue,
        };
        counters.extend([(param, pace), (next, pace)]);
    }
    breaks(body).any(|exit| bounded(exit.args[0], true, exprs, &counters, MAX_CONDITION_DEPTH))
}

/// Whether a counter makes `condition` come to `outcome` in the end.
fn bounded(
    condition: Value,
    outcome: bool,
    exprs: &Exprs,
    counters: &FxHashMap<Value, Pace>,
    depth: u32,
) -> bool {
    let inner = |part, outcome| depth > 0 && bounded(part, outcome, exprs, counters, depth - 1);
    let pace = |value: Value| match exprs[value] {
        Expr::Binary(BinaryOp::Add, x, y) if !counters.contains_key(&value) => {
            counters.get(&x).or(counters.get(&y))
        }
        Expr::Convert(_, x, _) => counters.get(&x),
        _ => counters.get(&value),
    };
    match (exprs[condition], outcome) {
        (Expr::Unary(UnaryOp::Not, part), _) => inner(part, !outcome),
        (Expr::Binary(BinaryOp::Or, x, y), true) | (Expr::Binary(BinaryOp::And, x, y), false) => {
            inner(x, outcome) || inner(y, outcome)
        }
        (Expr::Compare(op, x, y), _) => {
            let exact = matches!(op, CompareOp::Eq | CompareOp::Ne);
            [x, y].into_iter().filter_map(pace).any(|&pace| !exact || pace == Pace::Arrives)
        }
        _ => false,
    }
}
