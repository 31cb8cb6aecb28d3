//! Has an access far outside a buffer reported. WebGPU would contain it, and say nothing.
//!
//! A thread only remembers such an access, which takes no branch, and reports it when it ends.

use std::collections::BTreeMap;

use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::STRAY_MARGIN;
use cuda2wasm_ir::{Block, Builder, Function, GlobalId, Inst, Type, Value};
use cuda2wasm_opt::Exprs;
use rustc_hash::FxHashSet;

use super::Faults;
use super::build::prepend;
use super::elements::split_offset;
use crate::support::Routine;
use crate::variable::{Home, Variables, accessed, refer};

/// Indices whose constant parts are less than this stray together or not at all.
const NEAR: u64 = 1 << 12;

pub fn run(function: &mut Function, variables: &Variables, faults: &mut Faults) {
    let mut watcher = Watcher {
        exprs: Exprs::new(function),
        variables,
        faults,
        lengths: BTreeMap::new(),
        watched: FxHashSet::default(),
    };
    let (insts, span) = (&mut Vec::new(), function.span);
    watcher.block(&mut Builder { types: &mut function.types, insts, span }, &mut function.body);
    if !function.body.contains(&|inst| Routine::notes_strays(inst.op)) {
        return;
    }
    let b = &mut Builder { types: &mut function.types, insts: &mut function.body.insts, span };
    Routine::ReportStray.call(b, &[]);
    prepend(function, |b| {
        for (variable, length) in watcher.lengths {
            let args = [refer(b, variable)];
            b.insts.push(Inst::new(Routine::Length.op(), &args, &[length], b.span));
        }
    });
}

struct Watcher<'a> {
    exprs: Exprs,
    variables: &'a Variables,
    faults: &'a mut Faults,
    /// The value that will hold each buffer's length.
    lengths: BTreeMap<GlobalId, Value>,
    /// The indices that every way to here has watched, without their constant parts.
    watched: FxHashSet<(GlobalId, Value)>,
}

impl Watcher<'_> {
    fn block(&mut self, outer: &mut Builder, block: &mut Block) {
        let insts = std::mem::take(&mut block.insts);
        let b = &mut Builder { types: outer.types, insts: &mut block.insts, span: outer.span };
        let mut added = Vec::new();
        for mut inst in insts {
            b.span = inst.span;
            inst.blocks.iter_mut().for_each(|inner| self.block(b, inner));
            if let Some(id) = accessed(&inst, &self.exprs)
                && let Home::Argument(_) | Home::Globals = self.variables[id].home
            {
                match split_offset(inst.args[0], &self.exprs) {
                    (_, constant) if constant.unsigned_abs() >= NEAR => {
                        self.watch(b, id, inst.args[0])
                    }
                    (Some(base), _) if self.watched.insert((id, base)) => {
                        added.push((id, base));
                        self.watch(b, id, inst.args[0]);
                    }
                    _ => {}
                }
            }
            b.insts.push(inst);
        }
        added.iter().for_each(|index| _ = self.watched.remove(index));
    }

    fn watch(&mut self, b: &mut Builder, id: GlobalId, index: Value) {
        let length = *self.lengths.entry(id).or_insert_with(|| b.types.push(Type::I32));
        let margin = b.constant((STRAY_MARGIN / self.variables[id].element.size()) as i32);
        let site = self.faults.site(b, Cause::Access);
        Routine::WatchIndex.call(b, &[index, length, margin, site]);
    }
}
