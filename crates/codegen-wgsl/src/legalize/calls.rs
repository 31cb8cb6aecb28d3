//! Turns each call through a pointer into a choice among direct calls, and inlines those.

use cuda2wasm_ir::layout::{address_taken, function_address};
use cuda2wasm_ir::{
    Access, Builder, CompareOp, Const, Diagnostic, FuncId, Function, Global, Inst, MemType, Module,
    Op, Symbol, Type, Value, Values,
};
use cuda2wasm_opt::{self as opt, Replacements, rewrite};

use super::build::Build;

type Signature = [Vec<Type>; 2];

/// A copy of a module in which a function's address is a plain number, unless it takes none. The
/// copy's functions have other numbers, but its globals have the same.
pub fn without_indirect_calls(
    module: &Module,
    contract: bool,
) -> Result<Option<Module>, Diagnostic> {
    let is_indirect = |inst: &Inst| matches!(inst.op, Op::CallIndirect | Op::FuncAddr(_));
    if !module.functions.values().any(|function| function.body.contains(&is_indirect)) {
        return Ok(None);
    }
    let signature_of = |id| {
        let Function { body, types, .. } = &module.functions[id];
        (id, [&body.params, &body.yields].map(|list| list.iter().map(|&v| types[v]).collect()))
    };
    let targets: Vec<(FuncId, Signature)> =
        address_taken(module).into_iter().map(signature_of).collect();
    let mut direct = module.clone();
    direct.functions.values_mut().for_each(|function| make_direct(function, &targets));
    // The optimiser would otherwise fold a load from a constant table to a function's address.
    direct.globals.values_mut().for_each(hide_functions);
    opt::optimize(&mut direct, &opt::Options { contract, ..opt::Options::default() })?;
    Ok(Some(direct))
}

/// Writes the addresses of functions into a global's bytes, in place of their relocations.
fn hide_functions(global: &mut Global) {
    global.relocations.retain(|relocation| {
        let Symbol::Function(id) = relocation.target else { return true };
        let at = relocation.offset as usize;
        global.init.resize(global.init.len().max(at + 8), 0);
        global.init[at..at + 8].copy_from_slice(&u64::from(function_address(id)).to_le_bytes());
        false
    });
}

fn address(id: FuncId) -> Const {
    Const::new(Type::Ptr, function_address(id).into())
}

fn make_direct(function: &mut Function, targets: &[(FuncId, Signature)]) {
    let mut replaced = Replacements::default();
    rewrite(&mut function.body, &mut function.types, &mut |b, inst| match inst.op {
        Op::FuncAddr(id) => b.insts.push(Inst { op: Op::Const(address(id)), ..inst }),
        Op::CallIndirect => {
            let types = |list: &[Value]| list.iter().map(|&v| b.types[v]).collect::<Vec<_>>();
            let wanted = [types(&inst.args[1..]), types(&inst.results)];
            let fitting = targets.iter().filter(|(_, signature)| *signature == wanted);
            let results = choose(b, &inst, &fitting.map(|&(id, _)| id).collect::<Vec<_>>());
            replaced.insert_all(&inst.results, &results);
        }
        _ => b.insts.push(inst),
    });
    replaced.apply(function);
}

/// A call through a bad pointer is a bad access, so it faults as a store through null does.
fn fault(b: &mut Builder) {
    let args = [b.constant(Const::new(Type::Ptr, 0)), b.constant(0)];
    b.effect(Op::Store(Access::plain(MemType::I32)), &args);
}

/// A binary search through targets in ascending order, so that many of them do not nest deeply.
fn choose(b: &mut Builder, call: &Inst, targets: &[FuncId]) -> Values {
    let pointer = call.args[0];
    let fresh = |b: &mut Builder| -> Values {
        call.results.iter().map(|&v| b.types.push(b.types[v])).collect()
    };
    match *targets {
        [] => {
            fault(b);
            call.results.iter().map(|&v| b.value(Op::Undef, &[], b.types[v])).collect()
        }
        [only] => {
            let is_other = b.compare_with(CompareOp::Ne, pointer, address(only).signed());
            b.when(is_other, fault);
            let results = fresh(b);
            b.insts.push(Inst::new(Op::Call(only), &call.args[1..], &results, call.span));
            results
        }
        _ => {
            let (lower, upper) = targets.split_at(targets.len() / 2);
            let is_lower = b.compare_with(CompareOp::Ult, pointer, address(upper[0]).signed());
            let [lower, upper] =
                [lower, upper].map(|half| b.block(|b| choose(b, call, half).to_vec()));
            b.branch(is_lower, lower, upper)
        }
    }
}
