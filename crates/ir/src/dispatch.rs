//! Replaces each indirect call by a call to a function that searches for the pointer's target.
//!
//! After this every call is direct, so a callee that waits and one that does not can share a
//! pointer type, and a pointer to a function of another type is always a fault.

use std::borrow::Cow;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use crate::{
    Access, Block, Builder, CompareOp, Const, FuncId, Function, Inst, MemType, Module, Op, Type,
    Value, layout,
};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Signature {
    params: Vec<Type>,
    results: Vec<Type>,
}

impl Signature {
    fn new(types: &PrimaryMap<Value, Type>, params: &[Value], results: &[Value]) -> Self {
        let [params, results] =
            [params, results].map(|values| values.iter().map(|&value| types[value]).collect());
        Self { params, results }
    }
}

/// The module without [`Op::CallIndirect`]. Its functions keep their ids, and new ones follow them.
pub fn make_calls_direct(module: &Module) -> Cow<'_, Module> {
    let is_indirect = |inst: &Inst| inst.op == Op::CallIndirect;
    if !module.functions.values().any(|function| function.body.contains(&is_indirect)) {
        return Cow::Borrowed(module);
    }
    let mut targets = FxHashMap::<Signature, Vec<FuncId>>::default();
    for id in layout::address_taken(module) {
        let Function { types, body, .. } = &module.functions[id];
        targets.entry(Signature::new(types, &body.params, &body.yields)).or_default().push(id);
    }
    let (mut direct, mut known, mut added) = (module.clone(), FxHashMap::default(), Vec::new());
    let mut dispatcher_for = |signature: Signature| {
        *known.entry(signature).or_insert_with_key(|signature| {
            added.push(dispatcher(signature, targets.get(signature).map_or(&[], Vec::as_slice)));
            FuncId::new(module.functions.len() + added.len() - 1)
        })
    };
    for Function { body, types, .. } in direct.functions.values_mut() {
        rewrite(body, types, &mut dispatcher_for);
    }
    direct.functions.extend(added);
    Cow::Owned(direct)
}

fn rewrite(
    block: &mut Block,
    types: &mut PrimaryMap<Value, Type>,
    dispatcher_for: &mut impl FnMut(Signature) -> FuncId,
) {
    for mut inst in std::mem::take(&mut block.insts) {
        inst.blocks.iter_mut().for_each(|block| rewrite(block, types, dispatcher_for));
        if inst.op != Op::CallIndirect {
            block.insts.push(inst);
            continue;
        }
        inst.op = Op::Call(dispatcher_for(Signature::new(types, &inst.args[1..], &inst.results)));
        let (missed, span) = (types.push(Type::Bool), inst.span);
        inst.results.push(missed);
        block.insts.push(inst);
        // The caller raises the fault, so that it names the line of the call.
        let mut builder = Builder { types, insts: &mut block.insts, span };
        let fault = builder.block(|builder| {
            let null = builder.constant(Const::new(Type::Ptr, 0));
            builder.value(Op::Load(Access::plain(MemType::I32)), &[null], Type::I32);
            Vec::new()
        });
        builder.branch(missed, fault, Block::default());
    }
}

/// `(pointer, arguments...) -> (results..., missed)`
fn dispatcher(signature: &Signature, targets: &[FuncId]) -> Function {
    let mut function = Function { library: true, ..Function::default() };
    let types = std::iter::once(&Type::Ptr).chain(&signature.params);
    let params: Vec<Value> = types.map(|&ty| function.types.push(ty)).collect();
    let mut builder =
        Builder { types: &mut function.types, insts: &mut Vec::new(), span: function.span };
    let body = builder.block(|builder| search(builder, targets, &params, &signature.results));
    Function { body: Block { params, ..body }, ..function }
}

/// A binary search among `targets`, whose addresses ascend.
fn search(
    builder: &mut Builder,
    targets: &[FuncId],
    params: &[Value],
    results: &[Type],
) -> Vec<Value> {
    let Some(&middle) = targets.get(targets.len() / 2) else {
        let mut yields: Vec<Value> =
            results.iter().map(|&ty| builder.value(Op::Undef, &[], ty)).collect();
        yields.push(builder.constant(true));
        return yields;
    };
    let address = builder.value(Op::FuncAddr(middle), &[], Type::Ptr);
    let (below, rest) = targets.split_at(targets.len() / 2);
    let lower = builder.block(|builder| search(builder, below, params, results));
    let (test, other) = if below.is_empty() {
        let call = builder.block(|builder| {
            let mut yields: Vec<Value> = results.iter().map(|&ty| builder.types.push(ty)).collect();
            builder.insts.push(Inst::new(Op::Call(middle), &params[1..], &yields, builder.span));
            yields.push(builder.constant(false));
            yields
        });
        (CompareOp::Ne, call)
    } else {
        (CompareOp::Ult, builder.block(|builder| search(builder, rest, params, results)))
    };
    let is_lower = builder.compare(test, params[0], address);
    builder.branch(is_lower, lower, other).into_vec()
}
