//! Unrolls a loop whose trips can be counted, if that makes something else constant or the result
//! is small. Unrolling for its own sake only adds register pressure to code that runs in lanes.

use cranelift_entity::{EntityRef, EntitySet};
use cuda2wasm_ir::{BinaryOp, Block, Builder, Const, Function, Inst, Op, Type, Value, eval};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Context, MAX_PROMOTED_SIZE};
use crate::analysis::{Expr, Exprs, Graph, Object, Origins, addresses, breaks, for_each_merge};
use crate::edit::{Renamer, Types, rewrite};

/// Any loop may become this many instructions.
const TINY: usize = 40;
/// An innermost loop of a few trips, as over a 3 by 3 window, may become this many.
const SHORT: usize = 130;
const SHORT_TRIPS: usize = 4;
/// One that shifts by its counter, as when it makes a word of bytes, may have more.
const SHIFTING_TRIPS: usize = 8;
/// The instructions of a loop that unrolling removes: the test, the exit and the step.
const OVERHEAD: usize = 3;
/// The trips of a tree of exchanges within a warp.
const WARP_STEPS: usize = 6;
/// Those of one across a block, which are worth it if the distance scales or masks an index.
const BLOCK_STEPS: usize = 10;
const MAX_EXCHANGE_SIZE: usize = 4000;
/// No loop becomes more instructions than this.
const MAX_LOOP_SIZE: usize = 16_000;
/// One that shuffles gets less, since its code is repeated for each vector of a warp.
const MAX_WARP_LOOP_SIZE: usize = 2000;
/// No function grows past this.
const MAX_FUNCTION_SIZE: usize = 100_000;

pub fn run(function: &mut Function, context: &Context) -> bool {
    if !function.body.contains(&|inst| inst.op == Op::Loop) {
        return false;
    }
    let exprs = Exprs::new(function);
    let indices = slot_indices(function, context);
    let (mut room, mut changed) = (MAX_FUNCTION_SIZE.saturating_sub(function.body.size()), false);
    rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
        if let (Op::Loop, [body]) = (inst.op, &inst.blocks[..]) {
            let size = body.size().saturating_sub(OVERHEAD).max(1);
            let affordable = room.min(MAX_LOOP_SIZE) / size;
            let worthwhile = if body.params.iter().any(|&param| indices.contains(param)) {
                let shuffles = body.contains(&|inst| matches!(inst.op, Op::Shuffle(_)));
                if shuffles { MAX_WARP_LOOP_SIZE / size } else { affordable }
            } else if let Some(trips) = exchange_trips(body, &exprs) {
                trips.min(MAX_EXCHANGE_SIZE / size).max(TINY / size)
            } else if body.contains(&|inst| inst.op == Op::Loop) {
                1
            } else {
                let trips =
                    if shifts_by_counter(body, &exprs) { SHIFTING_TRIPS } else { SHORT_TRIPS };
                (SHORT / size).clamp(1, trips).max(TINY / size)
            };
            if let Some(end) = find_end(&inst, worthwhile.min(affordable), &exprs, builder.types) {
                room -= end.trips * size;
                unroll(builder, &mut inst, end);
                changed = true;
            }
        }
        builder.insts.push(inst);
    });
    changed
}

fn shifts_by_counter(body: &Block, exprs: &Exprs) -> bool {
    let mut counted: FxHashSet<Value> = body.params.iter().copied().collect();
    body.insts.iter().filter(|inst| inst.op.is_pure()).any(|inst| {
        if inst.args.iter().all(|&arg| counted.contains(&arg) || exprs.constant(arg).is_some()) {
            counted.insert(inst.result());
        }
        matches!(inst.op, Op::Binary(BinaryOp::Shl | BinaryOp::Sshr | BinaryOp::Ushr))
            && exprs.constant(inst.args[1]).is_none()
            && counted.contains(&inst.args[1])
    })
}

/// The most trips to unroll of a loop in which threads exchange values, if this is one: it
/// shuffles, or it waits between steps whose distance halves or doubles.
fn exchange_trips(body: &Block, exprs: &Exprs) -> Option<usize> {
    use BinaryOp::*;
    let scales = |&(&param, &next): &(&Value, &Value)| matches!(exprs.with_constant(next), Some((Shl | Sshr | Ushr | Sdiv, from, _)) if from == param);
    let mut distances: FxHashSet<Value> =
        body.params.iter().zip(&body.yields).filter(scales).map(|(&param, _)| param).collect();
    let (mut shuffles, mut waits, mut shapes_an_index) = (false, false, false);
    body.walk(&mut |inst| {
        shuffles |= matches!(inst.op, Op::Shuffle(_));
        waits |= inst.op.involves_warp() || matches!(inst.op, Op::Barrier(_));
        if let Op::Binary(op) = inst.op
            && inst.args.iter().any(|arg| distances.contains(arg))
        {
            if inst
                .args
                .iter()
                .all(|&arg| distances.contains(&arg) || exprs.constant(arg).is_some())
            {
                distances.insert(inst.result());
            } else {
                shapes_an_index |= !matches!(op, Add | Sub);
            }
        }
    });
    let trips = if shapes_an_index { BLOCK_STEPS } else { WARP_STEPS };
    (shuffles || waits && !distances.is_empty()).then_some(trips)
}

/// The values that decide the addresses in those slots that unrolling would let be promoted.
fn slot_indices(function: &Function, context: &Context) -> EntitySet<Value> {
    let (mut forward, mut backward) = (Graph::default(), Graph::default());
    let (mut unknown, mut loops, mut pointers) = (function.body.params.clone(), vec![], vec![]);
    let mut blocked = EntitySet::new();
    let origins = Origins::new(function, context);
    let slot_of = |pointer: Value| match origins.get(pointer).object {
        Some(Object::Slot(slot)) if function.slots[slot].size <= MAX_PROMOTED_SIZE => Some(slot),
        _ => None,
    };
    function.body.walk(&mut |inst| {
        let mut link = |from, to| {
            forward.add(from, to);
            backward.add(to, from);
        };
        for_each_merge(inst, &mut link);
        match inst.op {
            Op::Loop => loops.push(&inst.blocks[0]),
            Op::Call(_) | Op::CallIndirect => {
                blocked.extend(inst.args.iter().flat_map(|&a| slot_of(a)))
            }
            _ => {}
        }
        if inst.op.is_pure() && !matches!(inst.op, Op::Special(_)) {
            inst.args.iter().for_each(|&arg| link(arg, inst.result()));
        } else {
            unknown.extend(&inst.results);
        }
        pointers.extend(addresses(inst).iter().filter_map(|&p| Some((p, slot_of(p)?))));
    });
    if pointers.is_empty() {
        return EntitySet::new();
    }
    // A value is still unknown after unrolling if it comes from a loop with no countable exit.
    let variable = forward.reach(unknown.clone());
    for body in loops {
        match breaks(body).find(|exit| !variable.contains(exit.args[0])) {
            Some(exit) => body.params.iter().for_each(|&param| backward.add(param, exit.args[0])),
            None => unknown.extend(&body.params),
        }
    }
    let variable = forward.reach(unknown);
    blocked.extend(pointers.iter().filter(|(p, _)| variable.contains(*p)).map(|&(_, slot)| slot));
    pointers.retain(|&(_, slot)| !blocked.contains(slot));
    backward.reach(pointers.into_iter().map(|(pointer, _)| pointer).collect())
}

/// Where a loop is certain to have stopped.
#[derive(Clone, Copy)]
struct End {
    /// Whole trips before the last one.
    trips: usize,
    /// The position of the exit that is taken in the last.
    exit: usize,
}

/// Runs the constant part of a loop until it exits.
fn find_end(repeat: &Inst, max_trips: usize, exprs: &Exprs, types: &Types) -> Option<End> {
    let body = &repeat.blocks[0];
    let mut known = FxHashMap::<Value, Option<Const>>::default();
    let get = |known: &FxHashMap<Value, Option<Const>>, value: Value| {
        known.get(&value).copied().unwrap_or_else(|| outer_constant(value, exprs))
    };
    let mut incoming = &repeat.args[..];
    for trips in 0..=max_trips {
        let params: Vec<_> = incoming.iter().map(|&value| get(&known, value)).collect();
        known.extend(body.params.iter().copied().zip(params));
        let mut has_known_exit = false;
        for (position, inst) in body.insts.iter().enumerate() {
            if inst.op == Op::BreakIf {
                let leaves = get(&known, inst.args[0]);
                if leaves == Some(true.into()) {
                    return Some(End { trips, exit: position });
                }
                has_known_exit |= leaves.is_some();
            } else if inst.op.is_pure() && !inst.args.is_empty() {
                let args: Option<SmallVec<[Const; 3]>> =
                    inst.args.iter().map(|&arg| get(&known, arg)).collect();
                let result = args.and_then(|args| match inst.op {
                    Op::PtrAdd => Some(displace(args[0], args[1].signed())),
                    Op::Convert(_) if args[0].ty() == Type::Ptr => None,
                    op => eval::apply(op, &args, types[inst.result()]),
                });
                known.insert(inst.result(), result);
            }
        }
        if !has_known_exit {
            break;
        }
        incoming = &body.yields;
    }
    None
}

/// A constant, or a made-up address in a slot, which serves for comparing it with its neighbours.
fn outer_constant(value: Value, exprs: &Exprs) -> Option<Const> {
    let (base, offset) = exprs.base_and_offset(value);
    let Expr::SlotAddr(slot) = exprs[base] else { return exprs.constant(value) };
    Some(displace(Const::new(Type::Ptr, (slot.index() as u64 + 1) << 40), offset))
}

fn displace(address: Const, bytes: i64) -> Const {
    Const::new(Type::Ptr, address.bits().wrapping_add_signed(bytes))
}

/// Writes out every trip in the loop's body, which then runs once and keeps its other exits.
fn unroll(builder: &mut Builder, repeat: &mut Inst, end: End) {
    let (body, mut incoming) = (&repeat.blocks[0], std::mem::take(&mut repeat.args));
    let unrolled = builder.block(|builder| {
        let mut renamer = Renamer::default();
        for _ in 0..end.trips {
            renamer.bind(&body.params, &incoming);
            body.insts.iter().for_each(|inst| renamer.copy(builder, inst));
            incoming = body.yields.iter().map(|&value| renamer.get(value)).collect();
        }
        renamer.bind(&body.params, &incoming);
        body.insts[..end.exit].iter().for_each(|inst| renamer.copy(builder, inst));
        let mut exit = body.insts[end.exit].clone();
        exit.args[0] = builder.constant(true);
        renamer.copy(builder, &exit);
        Vec::new()
    });
    repeat.blocks[0] = unrolled;
}
