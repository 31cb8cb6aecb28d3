//! One thread: its calls, and the execution of instructions until it has to wait.

use std::cmp::Reverse;

use cuda2wasm_format::{Cause, abi};
use cuda2wasm_ir::{Const, FuncId, Op, Span, Special, Type, eval};

use crate::code::{Call, Code, Instr, Pc, Reg};
use crate::memory::{SLACK, View, Window};
use crate::world::World;
use crate::{Monitor, Print, WarpOp, Word};

/// The most bytes in one thread's calls, registers included.
const THREAD_STACK: usize = 4 << 20;
/// The most bytes in the calls of all the threads that have started and not returned.
const BLOCK_STACK: usize = 640 << 20;
/// How far past both the device library may go, so that an overflow names the call that recurses.
const LIBRARY_MARGIN: usize = 64 << 10;
/// How far the clock advances each time that it is read. Counting keeps a run repeatable.
const CLOCK_TICK: u64 = 1000;

/// Why a thread cannot go on by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    /// It is given the number of votes.
    Barrier { vote: bool, for_grid: bool },
    /// It is given the value of lane `source`, or else a bit for each lane whose value is not zero.
    Lanes { mask: u32, value: u64, source: Option<u32> },
    /// It is given the lanes that take the turn.
    Turn { place: Place, ends_loop: bool },
    /// The monitor has seen it wait in a loop.
    Spin,
}

/// A place in the program. The least takes its turn first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(Reverse<usize>, FuncId, Pc);

/// One call.
#[derive(Clone, Copy)]
struct Frame {
    function: FuncId,
    /// The instruction after the one being run.
    pc: Pc,
    /// Where its registers start.
    registers: usize,
    /// Where its slots start.
    slots: u32,
}

/// Why a call's instructions stopped running.
enum Exit<'a> {
    /// The register takes what the wait gives.
    Wait(Wait, Reg),
    Spin,
    Call(&'a Call),
    Return(&'a [Reg]),
}

/// A thread that has started. Its buffers serve another after it returns.
pub struct Thread<M: Monitor> {
    rank: u32,
    index: [u32; 3],
    frames: Vec<Frame>,
    registers: Vec<Word<M::Mark>>,
    local: Vec<u8>,
    /// Where the result of the current wait goes in `registers`.
    awaited: usize,
}

impl<M: Monitor> Default for Thread<M> {
    fn default() -> Self {
        let (rank, index, frames, registers, local, awaited) = Default::default();
        Self { rank, index, frames, registers, local, awaited }
    }
}

impl<M: Monitor> Thread<M> {
    pub fn start(&mut self, rank: u32, world: &mut World<M>) -> Result<(), Cause> {
        (self.rank, self.index) = (rank, world.launch.thread_idx(rank));
        self.enter(world.kernel, world)?;
        self.registers[..world.arguments.len()].copy_from_slice(&world.arguments);
        Ok(())
    }

    /// Ends the current wait.
    pub fn give(&mut self, result: Word<M::Mark>) {
        self.registers[self.awaited] = result;
    }

    /// Where the thread is in the user's code.
    pub fn span(&self, world: &World<M>) -> Option<Span> {
        let mut frames = self.frames.iter().rev();
        let frame = frames.find(|frame| !world.functions[frame.function].library)?;
        Some(world.functions[frame.function].span(frame.pc - 1))
    }

    /// Runs until the thread waits, or returns and gives `None`.
    pub fn run(&mut self, world: &mut World<M>) -> Result<Option<Wait>, Cause> {
        while let Some(depth) = self.frames.len().checked_sub(1) {
            let Frame { registers: first, mut pc, .. } = self.frames[depth];
            let exit = self.execute(depth, &mut pc, world);
            self.frames[depth].pc = pc;
            match exit? {
                Exit::Wait(wait, to) => {
                    self.awaited = first + to.0 as usize;
                    return Ok(Some(wait));
                }
                Exit::Spin => return Ok(Some(Wait::Spin)),
                Exit::Call(call) => {
                    let params = self.enter(call.callee, world)?;
                    for (index, arg) in call.args.iter().enumerate() {
                        self.registers[params + index] = self.registers[first + arg.0 as usize];
                    }
                    world.monitor.arguments(&self.registers[params..][..call.args.len()]);
                }
                Exit::Return(values) => self.leave(depth, values, world),
            }
        }
        Ok(None)
    }

    /// Pushes a call, and gives the start of its registers.
    fn enter(&mut self, function: FuncId, world: &mut World<M>) -> Result<usize, Cause> {
        world.poll()?;
        let (code, caller) = (&world.functions[function], self.frames.last());
        let (registers, slots) = caller.map_or((0, SLACK), |caller| {
            let code = &world.functions[caller.function];
            (caller.registers + code.registers as usize, caller.slots + code.slot_size)
        });
        let slots = slots.next_multiple_of(code.slot_align);
        let registers_end = registers + code.registers as usize;
        let local_end = (slots + code.slot_size + SLACK) as usize;
        world.stack_bytes += call_bytes(code);
        let own_bytes = registers_end * 8 + local_end + self.frames.len() * size_of::<Frame>();
        let margin = if code.library { LIBRARY_MARGIN } else { 0 };
        if own_bytes > THREAD_STACK + margin || world.stack_bytes > BLOCK_STACK + margin {
            return Err(Cause::StackOverflow);
        }
        let call = caller.map(|caller| caller.pc - 1);
        world.monitor.enter(call, function, slots..slots + code.slot_size);
        self.registers.resize(self.registers.len().max(registers_end), Word::default());
        self.local.resize(self.local.len().max(local_end), 0);
        self.frames.push(Frame { function, pc: 0, registers, slots });
        let constants = &mut self.registers[registers + code.params as usize..];
        constants.iter_mut().zip(&code.constants).for_each(|(to, &bits)| *to = bits.into());
        Ok(registers)
    }

    fn leave(&mut self, depth: usize, values: &[Reg], world: &mut World<M>) {
        let callee = self.frames.remove(depth);
        world.stack_bytes -= call_bytes(&world.functions[callee.function]);
        let result = values.first().map(|it| &mut self.registers[callee.registers + it.0 as usize]);
        world.monitor.leave(result);
        if let Some(caller) = self.frames.last()
            && let Instr::Call(call) =
                &world.functions[caller.function].instrs[caller.pc as usize - 1]
        {
            for (to, from) in call.results.iter().zip(values) {
                self.registers[caller.registers + to.0 as usize] =
                    self.registers[callee.registers + from.0 as usize];
            }
        }
    }

    /// Runs the innermost call's own instructions, from `next` on.
    #[inline(always)]
    fn execute<'a>(
        &mut self,
        depth: usize,
        next: &mut Pc,
        world: &mut World<'a, M>,
    ) -> Result<Exit<'a>, Cause> {
        let frame = self.frames[depth];
        let instrs = &world.functions[frame.function].instrs[..];
        let registers = &mut self.registers[frame.registers..];
        loop {
            let pc = *next;
            *next += 1;
            let get = |reg: Reg| registers[reg.0 as usize];
            let typed = |ty, word: Word<M::Mark>| Const::new(ty, word.bits);
            let monitor = &mut *world.monitor;
            let mut view = View { common: &mut world.memory, local: &mut self.local };
            let (to, word) = match instrs[pc as usize] {
                Instr::Move { to, from } => (to, get(from)),
                Instr::Unary { op, ty, to, a } => {
                    let bits = eval::unary(op, typed(ty, get(a))).bits();
                    (to, computed(monitor, bits, Op::Unary(op), ty, [get(a)]))
                }
                Instr::Binary { op, ty, apply, to, a, b } => {
                    let bits = apply(get(a).bits, get(b).bits);
                    (to, computed(monitor, bits, Op::Binary(op), ty, [get(a), get(b)]))
                }
                Instr::Compare { op, apply, to, a, b } => {
                    let bits = apply(get(a).bits, get(b).bits);
                    (to, computed(monitor, bits, Op::Compare(op), Type::Bool, [get(a), get(b)]))
                }
                Instr::Convert { op, from_ty, ty, to, a } => {
                    let bits = eval::convert(op, typed(from_ty, get(a)), ty).bits();
                    (to, computed(monitor, bits, Op::Convert(op), ty, [get(a)]))
                }
                Instr::Select { ty, to, condition, a, b } => {
                    let args = [get(condition), get(a), get(b)];
                    let bits = if args[0].bits != 0 { args[1].bits } else { args[2].bits };
                    (to, computed(monitor, bits, Op::Select, ty, args))
                }
                Instr::Fma { ty, to, a, b, c } => {
                    let [a, b, c] = [get(a), get(b), get(c)];
                    let bits = eval::fma(typed(ty, a), typed(ty, b), typed(ty, c)).bits();
                    (to, computed(monitor, bits, Op::Fma, ty, [a, b, c]))
                }

                Instr::Special { to, special } => {
                    let number = match special {
                        Special::ThreadIdx(axis) => self.index[axis as usize],
                        Special::BlockIdx(axis) => world.block_idx[axis as usize],
                        Special::BlockDim(axis) => world.launch.block[axis as usize],
                        Special::GridDim(axis) => world.launch.grid[axis as usize],
                        Special::ThreadRank => self.rank,
                        Special::DynamicSharedSize => world.launch.dynamic_shared,
                    };
                    (to, u64::from(number).into())
                }
                Instr::SlotAddr { to, slot, offset } => {
                    let bits = Window::Local.address(world.memory.base, frame.slots + offset);
                    (to, Word { bits, mark: monitor.slot(slot, bits) })
                }
                Instr::GlobalAddr { to, global } => {
                    (to, Word { bits: world.addresses[global], mark: monitor.global(global) })
                }
                Instr::PtrAdd { to, pointer, index, scale } => {
                    let (pointer, index) = (get(pointer), get(index));
                    let count = if scale.signed { index.bits as i32 as u64 } else { index.bits };
                    let bits = pointer.bits.wrapping_add(count.wrapping_mul(scale.factor.into()));
                    (to, Word { bits, mark: monitor.displace(pointer.mark, index.mark) })
                }
                Instr::NarrowPtrAdd { to, pointer, bytes } => {
                    let (pointer, bytes) = (get(pointer), get(bytes));
                    let bits = world.memory.narrow_add(pointer.bits, bytes.bits as u32);
                    (to, Word { bits, mark: monitor.displace(pointer.mark, bytes.mark) })
                }

                Instr::Load { access, to, pointer } => {
                    (to, monitor.load(pc, &view, access, get(pointer))?)
                }
                Instr::Store { access, pointer, value } => {
                    monitor.store(pc, &mut view, access, [get(pointer), get(value)])?;
                    continue;
                }
                Instr::Copy { size, align, target, source } => {
                    monitor.copy(pc, &mut view, [size, align], get(target), source.map(get))?;
                    continue;
                }
                Instr::Atomic { op, ty, to, pointer, operands: [first, last] } => {
                    (to, monitor.atomic(pc, &mut view, (op, ty), [pointer, first, last].map(get))?)
                }
                Instr::Fence => {
                    monitor.fence();
                    continue;
                }

                Instr::Barrier { to, vote, for_grid } => {
                    monitor.reach_barrier(pc, vote.map(get));
                    let vote = vote.is_some_and(|vote| get(vote).bits != 0);
                    return Ok(Exit::Wait(Wait::Barrier { vote, for_grid }, to));
                }
                Instr::Ballot { to, mask, vote } => {
                    let op = vote.map(get).map_or(WarpOp::Sync, WarpOp::Vote);
                    return Ok(Exit::Wait(wait_for_lanes(monitor, pc, get(mask), op), to));
                }
                Instr::Shuffle { mode, to, mask, value, lane, width } => {
                    let (own, lane, width) = (self.rank % abi::WARP_SIZE, get(lane), get(width));
                    let source =
                        eval::shuffle_source(mode, own, lane.bits as u32, width.bits as u32);
                    let source = Word { bits: source.into(), mark: lane.mark };
                    let op = WarpOp::Shuffle { mode, value: get(value), source };
                    return Ok(Exit::Wait(wait_for_lanes(monitor, pc, get(mask), op), to));
                }
                Instr::Turn { to, ends_loop } => {
                    let place = Place(Reverse(depth), frame.function, pc);
                    return Ok(Exit::Wait(Wait::Turn { place, ends_loop }, to));
                }

                Instr::Call(ref call) => return Ok(Exit::Call(call)),
                Instr::Return(ref values) => return Ok(Exit::Return(values)),
                Instr::Print(ref args) => {
                    let words: Vec<_> = args.iter().copied().map(get).collect();
                    let bits: Vec<_> = words.iter().map(|word| word.bits).collect();
                    monitor.print(pc, &words);
                    (world.print)(Print { format: bits[0], arguments: &bits[1..], memory: &view })?;
                    continue;
                }
                Instr::Clock { to } => {
                    world.clock += CLOCK_TICK;
                    (to, world.clock.into())
                }
                Instr::Trap(None) => return Err(Cause::Trap),
                Instr::Trap(Some(text)) => return Err(Cause::Assert(world.messages[text].clone())),

                Instr::Branch { condition, when, target } => {
                    monitor.branch(pc, get(condition))?;
                    if (get(condition).bits != 0) == when {
                        *next = target;
                    }
                    continue;
                }
                Instr::Choose { condition, .. } if get(condition).bits != 0 => continue,
                Instr::Choose { target, .. } | Instr::SkipElse(target) | Instr::Break(target) => {
                    *next = target;
                    continue;
                }
                Instr::Repeat(target) => {
                    world.poll()?;
                    *next = target;
                    if world.monitor.repeat(pc) {
                        return Ok(Exit::Spin);
                    }
                    continue;
                }
            };
            registers[to.0 as usize] = word;
        }
    }
}

/// A result with its mark.
#[inline(always)]
fn computed<M: Monitor, const N: usize>(
    monitor: &mut M,
    bits: u64,
    op: Op,
    ty: Type,
    args: [Word<M::Mark>; N],
) -> Word<M::Mark> {
    if args.iter().all(|arg| arg.mark == M::Mark::default()) {
        return bits.into();
    }
    Word { bits, mark: monitor.compute(op, ty, &args) }
}

fn wait_for_lanes<M: Monitor>(
    monitor: &mut M,
    pc: Pc,
    mask: Word<M::Mark>,
    op: WarpOp<M::Mark>,
) -> Wait {
    monitor.reach_warp_op(pc, mask, op);
    let (value, source) = match op {
        WarpOp::Sync => (0, None),
        WarpOp::Vote(vote) => (vote.bits, None),
        WarpOp::Shuffle { value, source, .. } => (value.bits, Some(source.bits as u32)),
    };
    Wait::Lanes { mask: mask.bits as u32, value, source }
}

fn call_bytes(code: &Code) -> usize {
    size_of::<Frame>() + code.registers as usize * 8 + code.slot_size as usize
}
