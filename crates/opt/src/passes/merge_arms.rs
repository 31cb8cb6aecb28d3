//! Does once, outside an `If`, what both its arms do: equal values and first loads before it, and
//! last stores after it. Lanes then make one full access in place of two masked ones.

use cuda2wasm_ir::{Block, Builder, Function, Inst, Op, Type, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::analysis::only_reads;
use crate::edit::{Replacements, rewrite};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (mut same, mut changed) = (Replacements::default(), false);
    rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
        let mut stores = Vec::new();
        if inst.op == Op::If && inst.blocks.iter().all(|arm| !arm.insts.is_empty()) {
            share_start(builder, &mut inst.blocks, &mut same);
            stores.extend(std::iter::from_fn(|| share_last_store(builder, &mut inst, &same)));
            changed |= !stores.is_empty();
        }
        builder.insts.push(inst);
        builder.insts.extend(stores.into_iter().rev());
    });
    same.apply(function) || changed
}

/// Says of each instruction of an arm, in order, whether it could run first if its arguments did.
fn can_lead() -> impl FnMut(&Inst) -> bool {
    let mut untouched = true;
    move |inst| {
        untouched &= only_reads(inst.op);
        untouched || inst.op.is_pure()
    }
}

fn share_start(builder: &mut Builder, arms: &mut [Block], same: &mut Replacements) {
    let key = |inst: &Inst, same: &Replacements| -> (Op, Values, Type) {
        let args = inst.args.iter().map(|&arg| same.resolve(arg)).collect();
        (inst.op, args, builder.types[inst.result()])
    };
    let mut leads = can_lead();
    let in_first: FxHashMap<_, Value> = (arms[0].insts.iter().filter(|inst| leads(inst)))
        .map(|inst| (key(inst, same), inst.result()))
        .collect();
    // An argument can match only if it comes from outside, or has itself been shared.
    let (mut shared, mut leads) = (FxHashSet::default(), can_lead());
    arms[1].insts.retain(|inst| {
        let twin = if leads(inst) { in_first.get(&key(inst, same)) } else { None };
        twin.inspect(|&&twin| {
            same.insert(inst.result(), twin);
            shared.insert(twin);
        })
        .is_none()
    });
    let is_shared = |inst: &mut Inst| inst.results.first().is_some_and(|v| shared.contains(v));
    builder.insts.extend(arms[0].insts.extract_if(.., is_shared));
}

/// Takes a store to one address from the end of both arms, and gives the store to put after them.
fn share_last_store(builder: &mut Builder, branch: &mut Inst, same: &Replacements) -> Option<Inst> {
    let last = |arm: &Block| {
        let position = arm.insts.iter().rposition(|inst| !inst.op.is_pure())?;
        let Inst { op: Op::Store(access), args, .. } = &arm.insts[position] else { return None };
        (!access.volatile).then(|| (position, (*access, same.resolve(args[0]))))
    };
    let [(in_then, target), (in_otherwise, other)] =
        [last(&branch.blocks[0])?, last(&branch.blocks[1])?];
    if target != other {
        return None;
    }
    let (access, pointer) = target;
    let span = branch.blocks[0].insts[in_then].span;
    for (arm, position) in branch.blocks.iter_mut().zip([in_then, in_otherwise]) {
        arm.yields.push(arm.insts.remove(position).args[1]);
    }
    let value = builder.types.push(access.ty.value_type());
    branch.results.push(value);
    Some(Inst::new(Op::Store(access), &[pointer, value], &[], span))
}
