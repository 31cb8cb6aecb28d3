//! Follows one launch, and hands each event to the check that it concerns.

use std::mem;
use std::ops::Range;

use cuda2wasm_format::{Cause, abi};
use cuda2wasm_interp::{Launch, Monitor, Pc, View, WarpOp};
use cuda2wasm_ir::{Access, AtomicOp, FuncId, GlobalId, Op, Slot, Type};

use crate::access::{Accessor, BlockMemory, HeapCall, ThreadMemory};
use crate::explain::Explainer;
use crate::marks::{Mark, Word};
use crate::objects::Objects;
use crate::problems::{Problem, Usage};
use crate::profiler::{Action, Profiler};
use crate::race::Scope;
use crate::sites::{Context, Site};
use crate::waits::{Call, Judge, Stop};
use crate::{Progress, Report, Subject};

/// A block that is not running, but for the seat of the one that is.
#[derive(Default)]
struct Seat {
    memory: BlockMemory,
    threads: Vec<Thread>,
    stops: Vec<Stop>,
}

#[derive(Default)]
struct Thread {
    memory: ThreadMemory,
    /// For each call, its caller's context and the end of its caller's slots.
    calls: Vec<(Context, usize)>,
    context: Context,
}

pub struct Watcher<'a> {
    subject: &'a Subject,
    launch: &'a Launch<'a>,
    /// It holds the memory of the running block and thread.
    accessor: Accessor<'a>,
    seats: Vec<Seat>,
    seat: usize,
    context: Context,
    /// The local marks of threads that have returned, for others to use.
    spare: Vec<Vec<Mark>>,
    started: u64,
    done: u64,
    progress: &'a mut dyn FnMut(Progress),
}

impl<'a> Watcher<'a> {
    pub fn new(
        subject: &'a Subject,
        launch: &'a Launch<'a>,
        objects: Objects<'a>,
        counts_costs: bool,
        progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        let accessor =
            Accessor::new(subject, launch, objects, counts_costs.then(Profiler::default));
        let (seats, seat, context, spare, started, done) = Default::default();
        Self { subject, launch, accessor, seats, seat, context, spare, started, done, progress }
    }

    pub fn finish(mut self) -> Report {
        self.count_costs();
        let Self { subject, launch, accessor, .. } = &self;
        let Accessor { sites, objects, problems, profiler, .. } = accessor;
        let mut report = Explainer { subject, launch, sites, objects }.report(problems);
        profiler.iter().flat_map(|it| it.costs(sites, &subject.sources)).for_each(|cost| {
            report.add_cost(cost);
        });
        report
    }

    #[inline]
    fn site(&mut self, pc: Pc) -> Site {
        self.accessor.sites.at(self.context, pc)
    }

    fn thread(&mut self) -> &mut Thread {
        &mut self.seats[self.seat].threads[self.accessor.actor.rank as usize]
    }

    fn stop(&mut self, stop: Stop) {
        self.seats[self.seat].stops[self.accessor.actor.rank as usize] = stop;
    }

    /// Exchanges the running thread's state with that in its seat.
    fn swap_thread(&mut self) {
        let thread = &mut self.seats[self.seat].threads[self.accessor.actor.rank as usize];
        mem::swap(&mut thread.memory, &mut self.accessor.thread);
        mem::swap(&mut thread.context, &mut self.context);
    }

    /// The same for the running block and its thread.
    fn swap_block(&mut self) {
        self.swap_thread();
        mem::swap(&mut self.seats[self.seat].memory, &mut self.accessor.block);
    }

    fn judge(&mut self) -> Judge<'_, 'a> {
        let Accessor { sites, problems, actor, .. } = &mut self.accessor;
        Judge { block: actor.block, stops: &self.seats[self.seat].stops, sites, problems }
    }

    fn innermost_heap_call(&mut self) -> Option<HeapCall> {
        self.accessor.thread.heap_call.filter(|call| call.depth == self.thread().calls.len())
    }

    #[inline]
    fn is_in_heap_call(&self) -> bool {
        self.accessor.thread.heap_call.is_some()
    }

    fn count_costs(&mut self) {
        if let Some(profiler) = &mut self.accessor.profiler {
            profiler.replay(&self.accessor.sites);
        }
    }

    /// The thread cannot go on without knowing the value.
    #[inline]
    fn depend(&mut self, pc: Pc, mark: Mark, usage: Usage) {
        if mark.is_tainted() {
            let site = self.site(pc);
            self.accessor.depend(site, mark, usage);
        }
    }

    #[cold]
    fn watch_branch(&mut self, pc: Pc, condition: Word) -> Result<(), Cause> {
        let site = self.site(pc);
        // The library's branches only compute its results, which carry the taint on.
        if !self.accessor.sites.is_in_library(site) {
            self.accessor.trace(site, Action::Branch(condition.bits != 0));
            if condition.mark.is_tainted() {
                self.accessor.depend(site, condition.mark, Usage::Branch);
                self.accessor.thread.stray()?;
            }
        }
        Ok(())
    }
}

impl Monitor for Watcher<'_> {
    type Mark = Mark;

    fn start_block(&mut self, seat: usize) {
        let threads = self.launch.block.iter().product::<u32>() as usize;
        self.seats.resize_with(self.seats.len().max(seat + 1), || Seat {
            threads: std::iter::repeat_with(Thread::default).take(threads).collect(),
            stops: vec![Stop::Returned(Site::default()); threads],
            ..Seat::default()
        });
        self.resume_block(seat);
        self.accessor.start_block(self.started, self.subject.program().shared_bytes(self.launch));
        self.started += 1;
    }

    fn resume_block(&mut self, seat: usize) {
        self.count_costs();
        self.swap_block();
        self.seat = seat;
        self.swap_block();
        self.accessor.resume_block();
    }

    fn end_block(&mut self) {
        self.done += 1;
        let blocks = self.launch.grid.map(u64::from).iter().product();
        (self.progress)(Progress { done: self.done, blocks });
    }

    #[inline]
    fn resume_thread(&mut self, rank: u32) {
        if rank ^ self.accessor.actor.rank >= abi::WARP_SIZE {
            self.count_costs();
        }
        self.swap_thread();
        self.accessor.actor.rank = rank;
        self.swap_thread();
    }

    fn enter(&mut self, call: Option<Pc>, function: FuncId, slots: Range<u32>) {
        let caller = self.context;
        if let Some(pc) = call {
            let site = self.site(pc);
            self.context = self.accessor.sites.callee(site, function);
        } else {
            self.accessor.thread = ThreadMemory::new(self.spare.pop().unwrap_or_default());
        }
        let end = self.accessor.thread.local.len();
        self.accessor.thread.local.resize(slots.end as usize, Mark::UNSET);
        self.thread().calls.push((caller, end));
        if let Some(pc) = call.filter(|_| self.subject.heap.contains(&Some(function))) {
            let (site, depth) = (self.accessor.sites.at(caller, pc), self.thread().calls.len());
            self.accessor.thread.heap_call = Some(HeapCall { site, depth, argument: 0 });
        }
    }

    fn arguments(&mut self, arguments: &[Word]) {
        let Some(call) = self.innermost_heap_call() else { return };
        let Word { bits: argument, mark } = arguments[0];
        if mark.is_tainted() {
            self.accessor.depend(call.site, mark, Usage::Address);
        }
        let Accessor { sites, objects, problems, thread, actor, .. } = &mut self.accessor;
        thread.heap_call = Some(HeapCall { argument, ..call });
        let [_, free] = self.subject.heap;
        if free == Some(sites.function(self.context))
            && let Err(block) = objects.free(argument, sites.span(call.site))
        {
            problems.add(call.site, *actor, Problem::FreedTwice(block));
        }
    }

    fn leave(&mut self, result: Option<&mut Word>) {
        if let Some(HeapCall { site, argument: size, .. }) = self.innermost_heap_call() {
            let Accessor { sites, objects, thread, .. } = &mut self.accessor;
            thread.heap_call = None;
            if let Some(block) = result.filter(|block| block.bits != 0) {
                let object = objects.allocate(block.bits, size, sites.span(site));
                block.mark = object.map_or(Mark::CLEAN, Mark::pointing_into);
            }
        }
        let (caller, end) = self.thread().calls.pop().expect("only a call that was entered ends");
        self.context = caller;
        self.accessor.thread.local.truncate(end);
        if self.thread().calls.is_empty() {
            self.spare.push(mem::take(&mut self.accessor.thread.local));
            self.stop(Stop::Returned(self.accessor.thread.last_write));
        }
    }

    fn argument(&mut self, index: usize) -> Mark {
        self.accessor.objects.argument(index).map_or(Mark::CLEAN, Mark::pointing_into)
    }

    #[inline]
    fn slot(&mut self, slot: Slot, address: u64) -> Mark {
        let function = self.accessor.sites.function(self.context);
        Mark::pointing_into(self.accessor.objects.slot(function, slot, address))
    }

    #[inline]
    fn global(&mut self, global: GlobalId) -> Mark {
        Mark::pointing_into(self.accessor.objects.global(global))
    }

    #[inline]
    fn displace(&mut self, pointer: Mark, index: Mark) -> Mark {
        if index.is_tainted() { index } else { pointer }
    }

    fn compute(&mut self, op: Op, ty: Type, args: &[Word]) -> Mark {
        self.accessor.taints.propagate(op, ty, args)
    }

    #[inline]
    fn load(
        &mut self,
        pc: Pc,
        memory: &View,
        access: Access,
        pointer: Word,
    ) -> Result<Word, Cause> {
        if self.is_in_heap_call() {
            return memory.load(pointer.bits, access.ty).map(Word::from);
        }
        let site = self.site(pc);
        self.accessor.load(site, memory, access, pointer)
    }

    #[inline]
    fn store(
        &mut self,
        pc: Pc,
        memory: &mut View,
        access: Access,
        [pointer, value]: [Word; 2],
    ) -> Result<(), Cause> {
        if self.is_in_heap_call() {
            return memory.store(pointer.bits, access.ty, value.bits);
        }
        let site = self.site(pc);
        self.accessor.store(site, memory, access, pointer, value)
    }

    fn copy(
        &mut self,
        pc: Pc,
        memory: &mut View,
        layout: [u32; 2],
        target: Word,
        source: Option<Word>,
    ) -> Result<(), Cause> {
        if self.is_in_heap_call() {
            return memory.copy(target.bits, source.map(|source| source.bits), layout[0]);
        }
        let site = self.site(pc);
        self.accessor.copy(site, memory, layout, target, source)
    }

    fn atomic(
        &mut self,
        pc: Pc,
        memory: &mut View,
        op: (AtomicOp, Type),
        args: [Word; 3],
    ) -> Result<Word, Cause> {
        if self.is_in_heap_call() {
            let [pointer, first, last] = args.map(|arg| arg.bits);
            return memory.atomic(pointer, op.0, op.1, [first, last]).map(Word::from);
        }
        let site = self.site(pc);
        self.accessor.atomic(site, memory, op, args)
    }

    fn fence(&mut self) {
        self.accessor.fence(Scope::Device);
    }

    fn print(&mut self, pc: Pc, arguments: &[Word]) {
        arguments.iter().for_each(|argument| self.depend(pc, argument.mark, Usage::Printed));
    }

    #[inline]
    fn branch(&mut self, pc: Pc, condition: Word) -> Result<(), Cause> {
        let is_watched = condition.mark.is_tainted() || self.accessor.profiler.is_some();
        if is_watched { self.watch_branch(pc, condition) } else { Ok(()) }
    }

    #[inline]
    fn repeat(&mut self, pc: Pc) -> bool {
        if self.accessor.profiler.is_some() {
            let site = self.site(pc);
            self.accessor.trace(site, Action::Repeat);
        }
        self.accessor.thread.spin.take()
    }

    fn reach_barrier(&mut self, pc: Pc, vote: Option<Word>) {
        self.depend(pc, vote.unwrap_or_default().mark, Usage::Waiting);
        let site = self.site(pc);
        self.stop(Stop::Barrier(site));
    }

    fn open_barrier(&mut self) {
        self.count_costs();
        self.judge().barrier();
        let Accessor { order, block, .. } = &mut self.accessor;
        order.pass_barrier(&mut block.order, self.seats[self.seat].stops.len() as u32);
    }

    fn open_grid_barrier(&mut self) {
        self.accessor.order.pass_grid_barrier();
    }

    fn reach_warp_op(&mut self, pc: Pc, mask: Word, op: WarpOp<Mark>) {
        self.depend(pc, mask.mark, Usage::Waiting);
        let (site, mask) = (self.site(pc), mask.bits as u32);
        // This is how the library spells `__threadfence_block`.
        if matches!(op, WarpOp::Sync) && mask == 1 << (self.accessor.actor.rank % abi::WARP_SIZE) {
            self.accessor.fence(Scope::Block);
        }
        self.stop(Stop::WarpOp(Call { site, mask, op }));
    }

    fn exchange(&mut self, first: u32, group: u32) -> [Mark; abi::WARP_SIZE as usize] {
        let Accessor { sites, problems, actor, taints, order, block, .. } = &mut self.accessor;
        let stops = &self.seats[self.seat].stops;
        let mut judge = Judge { block: actor.block, stops, sites, problems };
        let is_sound = judge.warp_op(first as usize, group);
        let leader = stops[(first + group.trailing_zeros()) as usize];
        // Only `__syncwarp` orders memory. As at a barrier, a lane that has returned has arrived.
        if let Stop::WarpOp(Call { op: WarpOp::Sync, mask, .. }) = leader
            && mask.count_ones() > 1
        {
            order.meet(&mut block.order, first, mask | group);
        }
        judge.results(first as usize, group, is_sound, taints)
    }

    fn breaks_deadlocks(&self) -> bool {
        true
    }
}
