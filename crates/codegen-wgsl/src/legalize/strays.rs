//! Has an access far outside a buffer reported. WebGPU would contain it, and say nothing.
//!
//! A thread only remembers such an access, which takes no branch, and reports it after its last.

use std::collections::BTreeMap;

use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::STRAY_MARGIN;
use cuda2wasm_ir::{BinaryOp, Block, Builder, Function, GlobalId, Inst, Op, Span, Type, Value};
use cuda2wasm_opt::Exprs;
use rustc_hash::FxHashSet;

use super::Faults;
use super::build::prepend;
use super::elements::split_offset;
use crate::support::Routine;
use crate::variable::{Home, Variables, accessed, refer};

/// Indices whose constant parts are less than this stray together or not at all.
const NEAR: u64 = 1 << 12;

pub fn watch(function: &mut Function, variables: &Variables, faults: &mut Faults) {
    let mut watcher = Watcher {
        exprs: Exprs::new(function),
        variables,
        faults,
        lengths: BTreeMap::new(),
        watched: FxHashSet::default(),
        loops: 0,
    };
    let (insts, span) = (&mut Vec::new(), function.span);
    watcher.block(&mut Builder { types: &mut function.types, insts, span }, &mut function.body);
    prepend(function, |b| {
        for (variable, length) in watcher.lengths {
            let args = [refer(b, variable)];
            b.insts.push(Inst::new(Routine::Length.op(), &args, &[length], b.span));
        }
    });
}

/// Reports at the end of the innermost block, outside loops, that has every watch. Where that is
/// the second version of some arithmetic, most threads never get there.
pub fn report(function: &mut Function) {
    report_in(&mut function.body, function.span);
}

fn report_in(block: &mut Block, span: Span) {
    let notes = |inst: &Inst| Routine::notes_strays(inst.op);
    let mut noting = block.insts.iter_mut().filter(|inst| inst.contains(&notes));
    match (noting.next(), noting.next()) {
        (None, _) => {}
        (Some(only), None)
            if only.op == Op::If && !only.blocks.iter().all(|arm| arm.contains(&notes)) =>
        {
            only.blocks.iter_mut().for_each(|arm| report_in(arm, span));
        }
        _ => block.insts.push(Inst::new(Routine::ReportStray.op(), &[], &[], span)),
    }
}

/// Takes from the end of `insts` the watches that nothing has depended on yet.
pub fn take_last_watches(insts: &mut Vec<Inst>) -> Vec<Inst> {
    let is_watch = |inst: &Inst| inst.op == Routine::WatchIndex.op();
    let is_quiet = |inst: &&Inst| {
        is_watch(inst) || Routine::is_pure(inst.op) || matches!(inst.op, Op::Load(_))
    };
    let start = insts.len() - insts.iter().rev().take_while(is_quiet).count();
    insts.extract_if(start.., |inst| is_watch(inst)).collect()
}

/// In place of some watches, tries each of their indices once, against the shortest buffer.
pub fn try_together(b: &mut Builder, watches: &[Inst]) {
    let mut shortest = BTreeMap::<Value, Value>::new();
    for watch in watches {
        let (index, length) = (watch.args[0], watch.args[1]);
        let shorter = |other: &mut Value| *other = b.binary(BinaryOp::Umin, *other, length);
        shortest.entry(index).and_modify(shorter).or_insert(length);
    }
    shortest.into_iter().for_each(|(index, length)| Routine::TryIndex.call(b, &[index, length]));
}

struct Watcher<'a> {
    exprs: Exprs,
    variables: &'a Variables,
    faults: &'a mut Faults,
    /// How many loops are around the present block.
    loops: u32,
    /// The value that will hold the length of each buffer that a loop watches.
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
            self.loops += u32::from(inst.op == Op::Loop);
            inst.blocks.iter_mut().for_each(|inner| self.block(b, inner));
            self.loops -= u32::from(inst.op == Op::Loop);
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
        let length = if self.loops == 0 {
            let variable = refer(b, id);
            Routine::Length.value(b, &[variable], Type::I32)
        } else {
            *self.lengths.entry(id).or_insert_with(|| b.types.push(Type::I32))
        };
        let margin = b.constant((STRAY_MARGIN / self.variables[id].element.size()) as i32);
        let site = self.faults.site(b, Cause::Access);
        Routine::WatchIndex.call(b, &[index, length, margin, site]);
    }
}
