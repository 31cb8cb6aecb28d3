//! Hides a constant index that may lie outside its array.
//!
//! WGSL makes such an index an error of the whole shader, even on a path that no thread takes.

use cuda2wasm_format::wgsl::launch;
use cuda2wasm_ir::{Function, Type};
use cuda2wasm_opt::{Exprs, rewrite};

use crate::support::Routine;
use crate::variable::{Element, Home, Variable, Variables, accessed};

pub fn run(function: &mut Function, variables: &Variables) {
    let exprs = Exprs::new(function);
    rewrite(&mut function.body, &mut function.types, &mut |b, mut inst| {
        if let Some(id) = accessed(&inst, &exprs)
            && let Some(index) = exprs.constant(inst.args[0])
            && !admits(&variables[id], index.signed())
        {
            inst.args[0] = Routine::IntOpaque.value(b, &[inst.args[0]], Type::I32);
        }
        b.insts.push(inst);
    });
}

fn admits(Variable { home, element, .. }: &Variable, index: i64) -> bool {
    let bytes = match *home {
        _ if *element == Element::Fields => return true,
        Home::Launch(size) => size - launch::GLOBALS,
        Home::Workgroup(bytes) | Home::Function(bytes) => bytes,
        // Each launch gives it a length of its own.
        Home::DynamicShared => element.size(),
        _ => u32::MAX,
    };
    (0..i64::from(bytes / element.size())).contains(&index)
}
