//! Turns an access through `condition ? &a : &b` into a choice between two accesses, where that
//! may free a slot. `const T& max(const T&, const T&)` leaves such pointers.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Builder, Function, Inst, Op, Type, Value};

use super::Context;
use crate::analysis::{Expr, Exprs, addresses, is_volatile};
use crate::edit::{BuildMemory, Renamer, Replacements, rewrite};

/// The most accesses that one may become.
const MAX_CHOICES: u32 = 8;

/// The pointers that a tree of selects chooses from.
#[derive(Clone, Copy, Default)]
struct Choices {
    selects: u32,
    has_slot: bool,
}

pub fn run(function: &mut Function, _: &Context) -> bool {
    let chooses = |inst: &Inst| inst.op == Op::Select && function.types[inst.result()] == Type::Ptr;
    if function.slots.is_empty() || !function.body.contains(&chooses) {
        return false;
    }
    let exprs = Exprs::new(function);
    let mut choices = SecondaryMap::<Value, Choices>::new();
    let (mut loaded, mut changed) = (Replacements::default(), false);
    rewrite(&mut function.body, &mut function.types, &mut |builder, inst| {
        let of = |pointer: Value| choices[exprs.base_and_offset(pointer).0];
        let worth_splitting = |&pointer: &Value| {
            let Choices { selects, has_slot } = of(pointer);
            has_slot && (1..MAX_CHOICES).contains(&selects) && !is_volatile(inst.op)
        };
        if let Some(index) = addresses(&inst).iter().position(worth_splitting) {
            loaded.insert_all(
                &inst.results,
                &split(builder, &exprs, &inst, index, inst.args[index], 0),
            );
            changed = true;
            return;
        }
        match inst.op {
            Op::SlotAddr(_) => choices[inst.result()].has_slot = true,
            Op::Select => {
                let (a, b) = (of(inst.args[1]), of(inst.args[2]));
                let selects = (a.selects + b.selects + 1).min(MAX_CHOICES);
                choices[inst.result()] = Choices { selects, has_slot: a.has_slot || b.has_slot };
            }
            _ => {}
        }
        builder.insts.push(inst);
    });
    loaded.apply(function);
    changed
}

/// Repeats `access`, with `pointer + extra` as its argument at `index`, and gives its results.
fn split(
    builder: &mut Builder,
    exprs: &Exprs,
    access: &Inst,
    index: usize,
    pointer: Value,
    extra: i32,
) -> Vec<Value> {
    let (base, offset) = exprs.base_and_offset(pointer);
    if let Expr::Select(condition, a, b) = exprs[base] {
        let extra = extra.wrapping_add(offset as i32);
        let [then, otherwise] = [a, b]
            .map(|choice| builder.block(|arm| split(arm, exprs, access, index, choice, extra)));
        return builder.branch(condition, then, otherwise).to_vec();
    }
    let (mut access, mut renamer) = (access.clone(), Renamer::default());
    access.args[index] = builder.offset(pointer, extra);
    renamer.copy(builder, &access);
    access.results.iter().map(|&result| renamer.get(result)).collect()
}
