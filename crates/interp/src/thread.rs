//! One thread: its calls, and the execution of instructions until it has to wait.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use cuda2wasm_format::{Cause, abi};
use cuda2wasm_ir::{Const, FuncId, GlobalId, MemType, MessageId, Span, Special, eval};

use crate::code::{Call, Code, Instr, Pc, Reg};
use crate::memory::{Memory, SLACK, View, Window};
use crate::{Launch, Print};

/// The most bytes in one thread's calls, registers included.
const THREAD_STACK: usize = 4 << 20;
/// The most bytes in the calls of all the threads that have started and not returned.
const BLOCK_STACK: usize = 640 << 20;
/// How far past both the device library may go, so that an overflow names the call that recurses.
const LIBRARY_MARGIN: usize = 64 << 10;
/// How far the clock advances each time that it is read. Counting keeps a run repeatable.
const CLOCK_TICK: u64 = 1000;

/// Everything outside a thread.
pub struct World<'a> {
    pub functions: &'a PrimaryMap<FuncId, Code>,
    pub messages: &'a PrimaryMap<MessageId, String>,
    pub addresses: SecondaryMap<GlobalId, u64>,
    pub launch: &'a Launch<'a>,
    pub block_idx: [u32; 3],
    pub memory: Memory<'a>,
    pub print: &'a mut dyn FnMut(Print) -> Result<(), Cause>,
    pub stop: &'a AtomicBool,
    pub clock: u64,
    pub stack_bytes: usize,
}

impl World<'_> {
    fn poll(&self) -> Result<(), Cause> {
        if self.stop.load(Ordering::Relaxed) { Err(Cause::Stopped) } else { Ok(()) }
    }

    /// The `threadIdx` of the thread with this rank.
    pub fn thread_idx(&self, rank: u32) -> [u32; 3] {
        let [width, height, _] = self.launch.block;
        [rank % width, rank / width % height, rank / width / height]
    }

    fn special(&self, special: Special, rank: u32) -> u32 {
        match special {
            Special::ThreadIdx(axis) => self.thread_idx(rank)[axis as usize],
            Special::BlockIdx(axis) => self.block_idx[axis as usize],
            Special::BlockDim(axis) => self.launch.block[axis as usize],
            Special::GridDim(axis) => self.launch.grid[axis as usize],
            Special::ThreadRank => rank,
            Special::DynamicSharedSize => self.launch.dynamic_shared,
        }
    }
}

/// Why a thread cannot go on by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    /// It is given the number of votes.
    Barrier { vote: bool },
    /// It is given the value of lane `source`, or else a bit for each lane whose value is not zero.
    Lanes { mask: u32, value: u64, source: Option<u32> },
    /// It is given the lanes that take the turn.
    Turn { place: Place, ends_loop: bool },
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
    Wait(Wait, Reg),
    Call(&'a Call),
    Return(&'a [Reg]),
}

/// A thread that has started. Its buffers serve another after it returns.
#[derive(Default)]
pub struct Thread {
    rank: u32,
    frames: Vec<Frame>,
    registers: Vec<u64>,
    local: Vec<u8>,
    /// Where the result of the current wait goes in `registers`.
    awaited: usize,
}

impl Thread {
    pub fn start(
        &mut self,
        rank: u32,
        kernel: FuncId,
        arguments: &[u64],
        world: &mut World,
    ) -> Result<(), Cause> {
        self.rank = rank;
        self.enter(kernel, world)?;
        self.registers[..arguments.len()].copy_from_slice(arguments);
        Ok(())
    }

    /// Ends the current wait.
    pub fn give(&mut self, result: u64) {
        self.registers[self.awaited] = result;
    }

    /// Where the thread is in the user's code.
    pub fn span(&self, world: &World) -> Option<Span> {
        let mut frames = self.frames.iter().rev();
        let frame = frames.find(|frame| !world.functions[frame.function].library)?;
        Some(world.functions[frame.function].spans[frame.pc as usize - 1])
    }

    /// Runs until the thread waits, or returns and gives `None`.
    pub fn run(&mut self, world: &mut World) -> Result<Option<Wait>, Cause> {
        while let Some(depth) = self.frames.len().checked_sub(1) {
            let first = self.frames[depth].registers;
            match self.execute(depth, world)? {
                Exit::Wait(wait, to) => {
                    self.awaited = first + to.0 as usize;
                    return Ok(Some(wait));
                }
                Exit::Call(call) => {
                    let params = self.enter(call.callee, world)?;
                    for (index, arg) in call.args.iter().enumerate() {
                        self.registers[params + index] = self.registers[first + arg.0 as usize];
                    }
                }
                Exit::Return(values) => self.leave(depth, values, world),
            }
        }
        Ok(None)
    }

    /// Pushes a call, and gives the start of its registers.
    fn enter(&mut self, function: FuncId, world: &mut World) -> Result<usize, Cause> {
        world.poll()?;
        let code = &world.functions[function];
        let (registers, slots) = self.frames.last().map_or((0, SLACK), |caller| {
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
        self.registers.resize(self.registers.len().max(registers_end), 0);
        self.local.resize(self.local.len().max(local_end), 0);
        self.frames.push(Frame { function, pc: 0, registers, slots });
        Ok(registers)
    }

    fn leave(&mut self, depth: usize, values: &[Reg], world: &mut World) {
        let callee = self.frames.remove(depth);
        world.stack_bytes -= call_bytes(&world.functions[callee.function]);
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

    /// Runs the innermost call's own instructions.
    fn execute<'a>(&mut self, depth: usize, world: &mut World<'a>) -> Result<Exit<'a>, Cause> {
        let frame = &mut self.frames[depth];
        let instrs = &world.functions[frame.function].instrs[..];
        let registers = &mut self.registers[frame.registers..];
        loop {
            let instr = &instrs[frame.pc as usize];
            frame.pc += 1;
            let get = |reg: Reg| registers[reg.0 as usize];
            let typed = |ty, reg| Const::new(ty, get(reg));
            let mut view = View { common: &mut world.memory, local: &mut self.local };
            let (to, bits) = match *instr {
                Instr::Const { to, bits } => (to, bits),
                Instr::Move { to, from } => (to, get(from)),
                Instr::Unary { op, ty, to, a } => (to, eval::unary(op, typed(ty, a)).bits()),
                Instr::Binary { op, ty, to, a, b } => {
                    (to, eval::binary(op, typed(ty, a), typed(ty, b)).bits())
                }
                Instr::Compare { op, ty, to, a, b } => {
                    (to, eval::compare(op, typed(ty, a), typed(ty, b)).into())
                }
                Instr::Convert { op, from_ty, ty, to, a } => {
                    (to, eval::convert(op, typed(from_ty, a), ty).bits())
                }
                Instr::Select { to, condition, a, b } => {
                    (to, get(if get(condition) != 0 { a } else { b }))
                }
                Instr::Fma { ty, to, a, b, c } => {
                    (to, eval::fma(typed(ty, a), typed(ty, b), typed(ty, c)).bits())
                }

                Instr::Special { to, special } => (to, world.special(special, self.rank).into()),
                Instr::SlotAddr { to, offset } => {
                    (to, world.memory.address(Window::Local, frame.slots + offset))
                }
                Instr::GlobalAddr { to, global } => (to, world.addresses[global]),
                Instr::NarrowPtrAdd { to, pointer, bytes } => {
                    (to, world.memory.narrow_add(get(pointer), get(bytes) as u32))
                }

                Instr::Load { ty, to, pointer } => (to, view.load(get(pointer), ty)?),
                Instr::Store { ty, pointer, value } => {
                    view.store(get(pointer), ty, get(value))?;
                    continue;
                }
                Instr::Copy { size, target, source } => {
                    let bytes = smallvec::SmallVec::<[u8; 64]>::from(view.read(get(source), size)?);
                    view.write(get(target), size)?.copy_from_slice(&bytes);
                    continue;
                }
                Instr::Zero { size, pointer } => {
                    view.write(get(pointer), size)?.fill(0);
                    continue;
                }
                Instr::Atomic { op, ty, to, pointer, operands } => {
                    let width = if ty.bits() == 32 { MemType::I32 } else { MemType::I64 };
                    if !get(pointer).is_multiple_of(width.size().into()) {
                        return Err(Cause::Access);
                    }
                    let old = Const::new(ty, view.load(get(pointer), width)?);
                    let new = eval::atomic(op, old, &operands.map(|reg| typed(ty, reg)));
                    view.store(get(pointer), width, new.bits())?;
                    (to, old.bits())
                }

                Instr::Barrier { to, vote } => {
                    return Ok(Exit::Wait(Wait::Barrier { vote: vote.map_or(0, get) != 0 }, to));
                }
                Instr::Ballot { to, mask, vote } => {
                    let (mask, value) = (get(mask) as u32, vote.map_or(0, get));
                    return Ok(Exit::Wait(Wait::Lanes { mask, value, source: None }, to));
                }
                Instr::Shuffle { mode, to, mask, value, lane, width } => {
                    let [mask, lane, width] = [mask, lane, width].map(|reg| get(reg) as u32);
                    let own = self.rank % abi::WARP_SIZE;
                    let source = Some(eval::shuffle_source(mode, own, lane, width));
                    return Ok(Exit::Wait(Wait::Lanes { mask, value: get(value), source }, to));
                }
                Instr::Turn { to, ends_loop } => {
                    let place = Place(Reverse(depth), frame.function, frame.pc);
                    return Ok(Exit::Wait(Wait::Turn { place, ends_loop }, to));
                }

                Instr::Call(ref call) => return Ok(Exit::Call(call)),
                Instr::Return(ref values) => return Ok(Exit::Return(values)),
                Instr::Print(ref args) => {
                    let values: Vec<u64> = args.iter().copied().map(get).collect();
                    (world.print)(Print {
                        format: values[0],
                        arguments: &values[1..],
                        memory: &view,
                    })?;
                    continue;
                }
                Instr::Clock { to } => {
                    world.clock += CLOCK_TICK;
                    (to, world.clock)
                }
                Instr::Trap(None) => return Err(Cause::Trap),
                Instr::Trap(Some(text)) => return Err(Cause::Assert(world.messages[text].clone())),

                Instr::JumpUnless { condition, .. } if get(condition) != 0 => continue,
                Instr::Jump(target) | Instr::JumpUnless { target, .. } => {
                    frame.pc = target;
                    continue;
                }
                Instr::Repeat(target) => {
                    world.poll()?;
                    frame.pc = target;
                    continue;
                }
            };
            registers[to.0 as usize] = bits;
        }
    }
}

fn call_bytes(code: &Code) -> usize {
    size_of::<Frame>() + code.registers as usize * 8 + code.slot_size as usize
}
