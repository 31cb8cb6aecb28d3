//! Decides the form of each function that a kernel reaches, and the memory that their calls need.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::layout::{self, Layout};
use cuda2wasm_ir::schedule::Schedule;
use cuda2wasm_ir::{Diagnostic, FuncId, Function, Kernel, Module, Op, Slot};
use rustc_hash::FxHashMap;

use super::frame::{Stack, block, thread};
use super::segments::{Machine, Step};
use crate::assemble::Assembler;
use crate::code::FuncIndex;
use crate::launch::FrameLayout;

/// Room for recursion among functions that never wait. The threads use it in turn.
const COMMON_RECURSION: u32 = 1 << 20;
/// Room for recursion among functions that wait. Each thread has its own.
const THREAD_RECURSION: u32 = 32 << 10;
/// The most bytes in either stack, before the room for recursion.
const MAX_STACK: u32 = 2 * layout::MAX_SLOTS;

/// A function as one kernel runs it.
pub struct Planned<'a> {
    pub function: &'a Function,
    pub slots: Layout<Slot>,
    /// Where the slots start in a call.
    pub slots_start: u32,
    /// The bytes of a call.
    pub size: u32,
    /// Its WebAssembly function, or that of its first segment, which the others follow.
    pub index: FuncIndex,
    /// Its segments, if it waits.
    pub machine: Option<Machine<'a>>,
    /// The table index of its first segment.
    pub entry: u32,
}

/// Everything that a kernel's functions agree on.
pub struct Plan<'a> {
    pub kernel: &'a Kernel,
    pub functions: FxHashMap<FuncId, Planned<'a>>,
    pub layout: FrameLayout,
    /// Where `printf`'s arguments go in the frame.
    pub print_start: u32,
    /// The stack of the functions that never wait, and where it starts in the frame.
    pub common: Stack,
    pub common_start: u32,
    /// The stack of the functions that wait, and where it starts after a thread's record.
    pub own: Stack,
    pub own_start: u32,
}

impl<'a> Plan<'a> {
    /// Declares the functions in `reached`, for the caller to define.
    pub fn new(
        module: &'a Module,
        schedule: &Schedule,
        kernel: &'a Kernel,
        reached: &[FuncId],
        assembler: &mut Assembler,
    ) -> Result<Self, Diagnostic> {
        let slots = reached.iter().map(|&id| layout::slots(&module.functions[id]));
        let slots = slots.collect::<Result<Vec<_>, _>>()?;
        let align = slots.iter().fold(8, |align, slots| slots.align.max(align));
        let (mut functions, mut printed) = (FxHashMap::default(), 0);
        for (&id, slots) in reached.iter().zip(slots) {
            let function = &module.functions[id];
            function.body.walk(&mut |inst| {
                printed = printed.max(if inst.op == Op::Print { inst.args.len() } else { 0 });
            });
            let machine = (schedule.waiting.contains(id))
                .then(|| Machine::new(function, schedule, id == kernel.function));
            let (index, entry) = match &machine {
                Some(machine) => assembler.declare_in_table(machine.segments.len()),
                None => (assembler.declare(), 0),
            };
            let saved = machine.as_ref().map_or(0, |machine| machine.saved);
            let slots_start = saved.next_multiple_of(slots.align);
            let size = (slots_start + slots.size).next_multiple_of(align);
            functions
                .insert(id, Planned { function, slots, slots_start, size, index, machine, entry });
        }

        let stack = |waits: bool, room: u32| {
            let mut members = reached.to_vec();
            members.retain(|&id| schedule.waiting.contains(id) == waits);
            let calls: Vec<u32> = members.iter().map(|id| functions[id].size).collect();
            Stack::new(&calls, recurse(module, &members).then_some(room), MAX_STACK).ok_or_else(
                || {
                    let message =
                        format!("this kernel's local variables take over {MAX_STACK} bytes");
                    Diagnostic::error(module.functions[kernel.function].span, message)
                        .with_help("make the arrays smaller, or pass a buffer to the kernel")
                },
            )
        };
        let (common, own) = (stack(false, COMMON_RECURSION)?, stack(true, THREAD_RECURSION)?);
        let print_start = block::END.next_multiple_of(8);
        let common_start = (print_start + 8 * printed as u32).next_multiple_of(align);
        let own_start = thread::END.next_multiple_of(align);
        let per_thread =
            if own.size == 0 { 0 } else { (own_start + own.size).next_multiple_of(align) };
        let fixed = common_start + common.size - FrameLayout::OWN;
        let layout = FrameLayout::new(module, reached, fixed, per_thread)?;
        Ok(Self { kernel, functions, layout, print_start, common, common_start, own, own_start })
    }

    /// Whether the kernel has a loop that may be waiting for another thread.
    pub fn may_spin(&self) -> bool {
        let machines = self.functions.values().filter_map(|planned| planned.machine.as_ref());
        let mut steps = machines.flat_map(|machine| &machine.segments).flatten();
        steps.any(|step| matches!(step, Step::Turn { ends_loop: true }))
    }
}

/// Whether the calls among `members` form a cycle: removing those that nothing calls leaves some.
fn recurse(module: &Module, members: &[FuncId]) -> bool {
    let mut callees = FxHashMap::<FuncId, Vec<FuncId>>::default();
    let mut calls = SecondaryMap::<FuncId, u32>::new();
    for &id in members {
        let list = callees.entry(id).or_default();
        module.functions[id].body.walk(&mut |inst| {
            if let Op::Call(callee) = inst.op {
                list.push(callee);
                calls[callee] += 1;
            }
        });
    }
    let mut uncalled: Vec<FuncId> = members.iter().copied().filter(|&id| calls[id] == 0).collect();
    while let Some(id) = uncalled.pop() {
        for callee in callees.remove(&id).unwrap_or_default() {
            calls[callee] -= 1;
            uncalled.extend((calls[callee] == 0).then_some(callee));
        }
    }
    !callees.is_empty()
}
