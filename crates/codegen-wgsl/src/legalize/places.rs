//! Decides which variable holds each object, and where in it.

use cuda2wasm_format::abi::{MAX_THREADS, WARP_SIZE};
use cuda2wasm_format::wgsl::{self, FOLDED_INVOCATIONS, HeapContents, PADDING, Size, launch};
use cuda2wasm_ir::{BinaryOp, Builder, Function, GlobalId, Order, Special, Value};
use cuda2wasm_opt::threads::is_barrier;
use rustc_hash::FxHashMap;

use super::Context;
use super::build::Build;
use super::objects::{Object, Objects};
use crate::fields;
use crate::form::{Form, Memory, Threads};
use crate::support::Routine;
use crate::variable::{Home, Variable, Variables, is_access};

/// WebGPU's default limit on workgroup memory.
const WORKGROUP_BYTES: u32 = 16 << 10;
/// What a barrier that counts takes of it, and what emulated warps take at most.
const TALLY_BYTES: u32 = 32;
const WARP_BYTES: u32 = 4 * (MAX_THREADS + WARP_SIZE);
/// The bytes of variables that WGSL promises a function.
const FUNCTION_BYTES: u32 = 8 << 10;
/// The threads that an invocation of a folded shader may have to run.
pub const TURNS: u32 = MAX_THREADS / FOLDED_INVOCATIONS;

/// Where an object starts in its variable.
#[derive(Clone, Copy)]
enum Start {
    Zero,
    /// Each turn of a folded invocation has a copy of this many bytes.
    EachTurn(u32),
    /// At this offset in the workgroup's part of the scratch buffer.
    ScratchShared(u32),
    /// After the scratch buffer's fixed part.
    ScratchDynamic,
    /// At this offset in the thread's part, which follows both.
    ScratchLocal(u32),
}

pub struct Places<'a> {
    pub context: Context<'a>,
    pub form: Form,
    pub variables: Variables,
    places: FxHashMap<Object, (GlobalId, Start)>,
    scratch: Size,
}

impl<'a> Places<'a> {
    pub fn new(function: &Function, objects: &Objects, context: Context<'a>, form: Form) -> Self {
        let (variables, places) = Default::default();
        let mut this = Self { context, form, variables, places, scratch: Size::default() };
        let all = objects.all();
        let end = context.kernel.params.iter().map(|param| param.offset + param.ty.size()).max();
        let size = (launch::ARGUMENTS + end.unwrap_or(0)).next_multiple_of(PADDING);
        this.declare(Object::Launch, "launch", Home::Launch(size), Start::Zero);
        match form.memory {
            Memory::Bound | Memory::Watched => this.bind(&all),
            Memory::Heap => this.gather(function, objects, &all),
        }
        let spilled =
            [this.place_shared(function, &all), this.place_slots(function, &all)].concat();
        if !spilled.is_empty() {
            let scratch =
                this.variables.push(Variable::new("scratch", Home::Scratch(this.scratch)));
            this.places
                .extend(spilled.into_iter().map(|(object, start)| (object, (scratch, start))));
        }
        this
    }

    /// The variable that holds an object, unless it has none in this form.
    pub fn variable(&self, object: Object) -> Option<GlobalId> {
        self.places.get(&object).map(|&(variable, _)| variable)
    }

    /// The high half of the addresses in a variable that only the shader has.
    pub fn number(variable: GlobalId) -> u32 {
        wgsl::MAX_NUMBER + 2 + variable.as_u32()
    }

    /// The offset of an object in its variable. `workgroup` is the workgroup's rank.
    pub fn start(&self, b: &mut Builder, object: Object, workgroup: Value) -> Value {
        use BinaryOp::*;
        let (fixed, per_thread) = (self.scratch.fixed.into(), self.scratch.per_thread.into());
        let round_up = |b: &mut Builder, number: Value, unit: u32| {
            let past = b.with(Add, number, i64::from(unit) - 1);
            b.with(And, past, -i64::from(unit))
        };
        // Where the threads' parts start, plus this many of them.
        let past_threads = |b: &mut Builder, count: Value| {
            let mut bytes = b.with(Mul, count, per_thread);
            if self.scratch.dynamic_shared {
                let dynamic = b.special(Special::DynamicSharedSize);
                let dynamic = b.with(Umax, dynamic, 1);
                let dynamic = round_up(b, dynamic, PADDING);
                bytes = b.binary(Add, bytes, dynamic);
            }
            b.with(Add, bytes, fixed)
        };
        let rank = b.special(Special::ThreadRank);
        let within = match self.places[&object].1 {
            Start::Zero => return b.constant(0),
            Start::EachTurn(size) => {
                let turn = b.with(Udiv, rank, FOLDED_INVOCATIONS.into());
                return b.with(Mul, turn, size.into());
            }
            Start::ScratchShared(offset) => b.constant(offset as i32),
            Start::ScratchDynamic => b.like(rank, fixed),
            Start::ScratchLocal(offset) => {
                let own = past_threads(b, rank);
                b.with(Add, own, offset.into())
            }
        };
        let threads = b.threads();
        let threads = round_up(b, threads, WARP_SIZE);
        let stride = past_threads(b, threads);
        let part = b.binary(Mul, workgroup, stride);
        b.binary(Add, part, within)
    }

    fn declare(&mut self, object: Object, name: &str, home: Home, start: Start) {
        self.places.insert(object, (self.variables.push(Variable::new(name, home)), start));
    }

    fn bind(&mut self, all: &[Object]) {
        for &object in all {
            match object {
                Object::Argument(offset) => {
                    let name = fields::name_at(&self.context.kernel.params, offset);
                    self.declare(object, &name, Home::Argument(offset), Start::Zero);
                }
                Object::Globals => self.declare(object, "globals", Home::Globals, Start::Zero),
                _ => {}
            }
        }
    }

    fn gather(&mut self, function: &Function, objects: &Objects, all: &[Object]) {
        let mut contents = HeapContents::default();
        function.body.walk(&mut |inst| {
            for object in inst
                .args
                .first()
                .filter(|_| is_access(inst.op))
                .map_or(&[][..], |&at| objects.of(at))
            {
                match *object {
                    Object::Argument(offset) => contents.arguments.push(offset),
                    Object::Globals => contents.globals = true,
                    Object::Untraced => contents.everything = true,
                    _ => {}
                }
            }
        });
        contents.arguments.order();
        contents.arguments.dedup();
        let heap = self.variables.push(Variable::new("heap", Home::Heap(contents)));
        let held =
            all.iter().filter(|object| object.is_allocation() || **object == Object::Nothing);
        self.places.extend(held.map(|&object| (object, (heap, Start::Zero))));
    }

    /// A folded shader keeps in workgroup memory only what is sure to fit. Gives the rest.
    fn place_shared(&mut self, function: &Function, all: &[Object]) -> Vec<(Object, Start)> {
        let globals = &self.context.module.globals;
        let folded = self.form.threads == Threads::Folded;
        let has_warps = function.body.contains(&|inst| inst.op == Routine::StartWarp.op());
        let mut room = WORKGROUP_BYTES - TALLY_BYTES - if has_warps { WARP_BYTES } else { 0 };
        let mut spilled = Vec::new();
        for &object in all {
            match object {
                Object::Shared(id) => {
                    let size = padded(globals[id].size);
                    if folded && size > room {
                        let offset = self.scratch.fixed.next_multiple_of(globals[id].align);
                        spilled.push((object, Start::ScratchShared(offset)));
                        self.scratch.fixed = offset + size;
                    } else {
                        room = room.saturating_sub(size);
                        self.declare(object, &globals[id].name, Home::Workgroup(size), Start::Zero);
                    }
                }
                Object::DynamicShared if folded => {
                    self.scratch.dynamic_shared = true;
                    spilled.push((object, Start::ScratchDynamic));
                }
                Object::DynamicShared => {
                    let name = fields::dynamic_shared_name(function, self.context.module);
                    self.declare(object, name, Home::DynamicShared, Start::Zero);
                }
                _ => {}
            }
        }
        spilled
    }

    /// Keeps local arrays in the function while they fit. Gives the rest.
    fn place_slots(&mut self, function: &Function, all: &[Object]) -> Vec<(Object, Start)> {
        let interleaved =
            self.form.threads == Threads::Folded && function.body.contains(&is_barrier);
        let (mut room, mut spilled) = (FUNCTION_BYTES, Vec::new());
        for &object in all {
            let Object::Slot(slot) = object else { continue };
            let (name, size) = (&function.slots[slot].name, padded(function.slots[slot].size));
            let (total, start) = if interleaved {
                (size * TURNS, Start::EachTurn(size))
            } else {
                (size, Start::Zero)
            };
            if total <= room {
                room -= total;
                self.declare(object, name, Home::Function(total), start);
            } else {
                spilled.push((object, Start::ScratchLocal(self.scratch.per_thread)));
                self.scratch.per_thread += size;
            }
        }
        spilled
    }
}

fn padded(size: u32) -> u32 {
    size.max(1).next_multiple_of(PADDING)
}
