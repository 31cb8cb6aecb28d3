//! Checks each access to memory, and makes it if it is valid.

use std::ops::Range;

use cuda2wasm_format::Cause;
use cuda2wasm_interp::{Launch, View};
use cuda2wasm_ir::{Access, AtomicOp, Const, MemType, Type, eval};
use smallvec::{SmallVec, smallvec};

use crate::Subject;
use crate::marks::{Mark, Origin, Taints, Word};
use crate::objects::{Extent, Home, ObjectId, Objects, is_data};
use crate::problems::{Actor, Other, Problem, Problems, Touch, Usage};
use crate::profiler::{Action, Profiler};
use crate::race::{BlockOrder, History, Manner, Order, Record, Scope};
use crate::sites::{Site, Sites};
use crate::spin::Spin;

/// A thread that makes this many invalid accesses and undefined choices is running away.
const MAX_STRAYS: u32 = 1 << 20;

const SPOILED: Word = Word { bits: 0, mark: Mark::SPOILED };

/// A mark for each byte of a value.
type Marks = SmallVec<[Mark; 16]>;

#[derive(Default)]
pub struct BlockMemory {
    /// How many blocks started before it.
    serial: u64,
    pub order: BlockOrder,
    /// For each byte of shared memory.
    shared: Vec<Mark>,
    history: History,
}

/// A call of `malloc` or `free`. What those do to memory is not checked.
#[derive(Clone, Copy)]
pub struct HeapCall {
    pub site: Site,
    /// How many calls the thread is in, with this one.
    pub depth: usize,
    pub argument: u64,
}

#[derive(Default)]
pub struct ThreadMemory {
    /// For each byte of the slots of its calls.
    pub local: Vec<Mark>,
    pub spin: Spin,
    pub last_write: Site,
    pub heap_call: Option<HeapCall>,
    strays: u32,
}

impl ThreadMemory {
    pub fn new(local: Vec<Mark>) -> Self {
        Self { local, ..Self::default() }
    }

    /// Counts an invalid access or an undefined choice, and ends the launch after too many.
    pub fn stray(&mut self) -> Result<(), Cause> {
        self.strays += 1;
        if self.strays < MAX_STRAYS { Ok(()) } else { Err(Cause::Access) }
    }
}

/// Where a valid access goes.
#[derive(Clone, Copy)]
struct Place {
    object: ObjectId,
    home: Home,
    /// From the start of the home.
    offset: usize,
}

impl Place {
    #[inline]
    fn bytes(self, touch: &Touch) -> Range<usize> {
        self.offset..self.offset + touch.size as usize
    }
}

/// What is known of all memory, as the running thread sees it.
pub struct Accessor<'a> {
    pub sites: Sites<'a>,
    pub objects: Objects<'a>,
    pub taints: Taints,
    pub order: Order,
    pub problems: Problems,
    pub profiler: Option<Profiler>,
    pub actor: Actor,
    pub block: BlockMemory,
    pub thread: ThreadMemory,
    /// How many writes have changed shared or global memory.
    changes: u64,
}

impl<'a> Accessor<'a> {
    pub fn new(
        subject: &'a Subject,
        launch: &Launch,
        objects: Objects<'a>,
        profiler: Option<Profiler>,
    ) -> Self {
        let sites = Sites::new(subject, subject.module.kernels[launch.kernel].function);
        let (taints, actor) = (Taints::new(), Actor { block: 0, rank: 0 });
        let (order, problems, block, thread, changes) = Default::default();
        Self { sites, objects, taints, order, problems, profiler, actor, block, thread, changes }
    }

    pub fn start_block(&mut self, serial: u64, shared_bytes: u32) {
        self.block.serial = serial;
        self.block.shared.clear();
        self.block.shared.resize(shared_bytes as usize, Mark::UNSET);
        self.order.start_block(&mut self.block.order);
    }

    pub fn resume_block(&mut self) {
        self.actor.block = self.block.serial;
        self.order.resume_block(&self.block.order);
    }

    pub fn fence(&mut self, scope: Scope) {
        self.order.fence(&mut self.block.order, self.actor.rank, scope);
    }

    #[inline]
    pub fn trace(&mut self, site: Site, action: Action) {
        if let Some(profiler) = &mut self.profiler {
            profiler.record(self.actor.rank, site, action);
        }
    }

    /// Reports that an undefined value matters.
    pub fn depend(&mut self, site: Site, mark: Mark, usage: Usage) {
        match self.taints.origin(mark) {
            Origin::Spoiled => {}
            origin => self.problems.add(site, self.actor, Problem::Undefined(origin, usage)),
        }
    }

    #[inline(always)]
    pub fn load(
        &mut self,
        site: Site,
        memory: &View,
        access: Access,
        pointer: Word,
    ) -> Result<Word, Cause> {
        let role = self.sites.role(site);
        let manner = match access.volatile {
            true if role.is_flag => Manner::Poll,
            false if !role.is_guess => Manner::Read,
            _ => Manner::Glance,
        };
        let (address, size, align) = (pointer.bits, access.ty.size(), access.align);
        let touch = Touch { site, manner, address, size, align };
        let Some(place) = self.admit(&touch, pointer.mark)? else { return Ok(SPOILED) };
        self.record(&touch, place, true, access.volatile)?;
        let bits = memory.load(address, access.ty)?;
        let is_plain = access.ty != MemType::Ptr && self.is_clean(&touch, place);
        let mark =
            if is_plain { Mark::CLEAN } else { self.mark_of(&touch, place, access.ty, bits) };
        Ok(Word { bits, mark })
    }

    pub fn store(
        &mut self,
        site: Site,
        memory: &mut View,
        access: Access,
        pointer: Word,
        value: Word,
    ) -> Result<(), Cause> {
        let manner = if access.volatile { Manner::VolatileWrite } else { Manner::Write };
        let (address, size, align) = (pointer.bits, access.ty.size(), access.align);
        let touch = Touch { site, manner, address, size, align };
        let Some(place) = self.admit(&touch, pointer.mark)? else { return Ok(()) };
        if place.home != Home::Local {
            let changed = (memory.load(address, access.ty)? ^ value.bits) << (64 - 8 * size);
            self.record(&touch, place, changed == 0, false)?;
        }
        self.set_mark(&touch, place, value.mark);
        memory.store(address, access.ty, value.bits)
    }

    pub fn copy(
        &mut self,
        site: Site,
        memory: &mut View,
        [size, align]: [u32; 2],
        target: Word,
        source: Option<Word>,
    ) -> Result<(), Cause> {
        let (mut marks, mut from) = (None, None);
        if let Some(source) = source {
            let touch = Touch { site, manner: Manner::Read, address: source.bits, size, align };
            if let Some(place) = self.admit(&touch, source.mark)? {
                self.record(&touch, place, true, false)?;
                marks = (!self.is_clean(&touch, place)).then(|| self.marks(&touch, place));
                from = Some(source.bits);
            } else {
                marks = Some(smallvec![Mark::SPOILED; size as usize]);
            }
        }
        let touch = Touch { site, manner: Manner::Write, address: target.bits, size, align };
        let Some(place) = self.admit(&touch, target.mark)? else { return Ok(()) };
        if place.home != Home::Local {
            let old = memory.read(target.bits, size)?;
            let is_silent = match from {
                Some(from) => old == memory.read(from, size)?,
                None => old.iter().all(|&byte| byte == 0),
            };
            self.record(&touch, place, is_silent, false)?;
        }
        match marks {
            Some(marks) => self.set_marks(&touch, place, &marks, true),
            None => self.set_mark(&touch, place, Mark::CLEAN),
        }
        memory.copy(target.bits, from, size)
    }

    pub fn atomic(
        &mut self,
        site: Site,
        memory: &mut View,
        (op, ty): (AtomicOp, Type),
        [pointer, first, last]: [Word; 3],
    ) -> Result<Word, Cause> {
        let width = if ty.bits() == 32 { MemType::I32 } else { MemType::I64 };
        let (address, size) = (pointer.bits, width.size());
        let mut touch = Touch { site, manner: Manner::Atomic, address, size, align: size };
        // The library updates a narrow value by swapping the word around it.
        if op == AtomicOp::Cas
            && address.is_multiple_of(size.into())
            && self.sites.is_in_library(site)
        {
            let changed = (first.bits ^ last.bits).max(1);
            let (low, high) = (changed.trailing_zeros() / 8, changed.ilog2() / 8);
            (touch.address, touch.size, touch.align) =
                (address + u64::from(low), high + 1 - low, 1);
        }
        let Some(place) = self.admit(&touch, pointer.mark)? else { return Ok(SPOILED) };
        let bits = memory.atomic(address, op, ty, [first.bits, last.bits])?;
        let operands = [first.bits, last.bits].map(|bits| Const::new(ty, bits));
        let is_silent = eval::atomic(op, Const::new(ty, bits), &operands).bits() == bits;
        // Such as `atomicAdd(flag, 0)`, or a swap that failed.
        let is_used = self.sites.role(site).is_used;
        if is_used && is_silent && (op == AtomicOp::Cas || first.bits == 0) {
            touch.manner = Manner::Poll;
        }
        self.record(&touch, place, is_silent, is_used)?;

        let mark = self.mark_of(&touch, place, width, bits);
        let kept = if op == AtomicOp::Exchange { Mark::CLEAN } else { mark };
        let tainted = [kept, first.mark, last.mark].into_iter().find(|mark| mark.is_tainted());
        let stored = tainted.map_or(Mark::CLEAN, |mark| self.taints.with_bits(mark, u64::MAX));
        self.set_mark(&touch, place, stored);
        Ok(Word { bits, mark })
    }

    /// Where an access goes, unless it is invalid.
    #[inline(always)]
    fn admit(&mut self, touch: &Touch, pointer: Mark) -> Result<Option<Place>, Cause> {
        match pointer.object().map(|object| self.place(touch, object)) {
            Some(Ok(place)) => Ok(Some(place)),
            _ => self.admit_unusual(touch, pointer),
        }
    }

    #[cold]
    fn admit_unusual(&mut self, touch: &Touch, pointer: Mark) -> Result<Option<Place>, Cause> {
        if pointer.is_tainted() {
            self.depend(touch.site, pointer, Usage::Address);
        } else {
            let object = pointer.object().or_else(|| self.objects.locate(touch.address));
            let problem = match object.map(|object| (object, self.place(touch, object))) {
                Some((_, Ok(place))) => return Ok(Some(place)),
                Some((object, Err(problem))) => problem(*touch, object),
                None => Problem::OutOfBounds(*touch, None),
            };
            self.problems.add(touch.site, self.actor, problem);
        }
        self.thread.stray().map(|()| None)
    }

    #[inline(always)]
    fn place(
        &self,
        touch: &Touch,
        object: ObjectId,
    ) -> Result<Place, fn(Touch, ObjectId) -> Problem> {
        let outside = |touch, object| Problem::OutOfBounds(touch, Some(object));
        let Extent { start, size, home } = self.objects.extent(object);
        let within = touch.address.wrapping_sub(start);
        if home == Home::Freed {
            return Err(Problem::Freed);
        } else if within >= size || u64::from(touch.size) > size - within {
            return Err(outside);
        }
        // nvcc may align a variable more than its type asks, so its start counts as aligned.
        let low_bits = u64::from(touch.align) - 1;
        if touch.address & low_bits != 0
            && (within & low_bits != 0 || touch.manner == Manner::Atomic)
        {
            return Err(Problem::Misaligned);
        }
        let offset = match home {
            Home::Device(region) => touch.address - self.objects.regions[region as usize].start,
            _ => touch.address.wrapping_sub(self.objects.base),
        } as u32 as usize;
        match home {
            Home::Constant if touch.manner.writes() => Err(outside),
            Home::Local if offset + touch.size as usize > self.thread.local.len() => {
                Err(if Objects::is_whole(object) { outside } else { Problem::Freed })
            }
            _ => Ok(Place { object, home, offset }),
        }
    }

    /// Looks for a race, and notes what the access orders. A read is silent, and `observes` if it
    /// may be that of a flag.
    #[inline(always)]
    fn record(
        &mut self,
        touch: &Touch,
        place: Place,
        is_silent: bool,
        observes: bool,
    ) -> Result<(), Cause> {
        let (history, reach) = match place.home {
            Home::Shared => (&mut self.block.history, Scope::Block),
            Home::Device(index) => {
                (&mut self.objects.regions[index as usize].history, Scope::Device)
            }
            _ => return Ok(()),
        };
        let (Touch { site, manner, address, .. }, rank) = (*touch, self.actor.rank);
        if self.order.now() > Record::MAX_TIME {
            return Err(Cause::Stopped);
        }
        let access = Record::new(manner, rank, site, self.order.now());
        let sight = self.order.sight(&self.block.order, rank, address, reach);
        let outcome = history.add(place.bytes(touch), access, is_silent, &sight);
        if let Some(rival) = outcome.rival {
            self.report_race(touch, place, rival);
        }
        if observes {
            self.order.acquire(&mut self.block.order, rank, address & !3, outcome.is_news);
        }
        if manner.signals() {
            self.order.release(&mut self.block.order, rank, address & !3, reach);
        }
        if manner.writes() {
            self.thread.last_write = site;
            self.changes += u64::from(!is_silent);
        }
        if is_silent && (observes || !manner.writes()) {
            self.thread.spin.read(address, observes, self.changes);
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.access(rank, touch, reach);
        }
        Ok(())
    }

    #[cold]
    fn report_race(&mut self, touch: &Touch, place: Place, rival: Record) {
        let actor = Actor { block: self.order.block_of(rival), rank: rival.rank() };
        let other = Other { site: rival.site(), actor };
        let problem = Problem::Race(*touch, place.object, other, rival.manner());
        self.problems.add(touch.site, self.actor, problem);
    }

    /// Whether every byte is defined, and none is part of a pointer with a known origin.
    #[inline(always)]
    fn is_clean(&self, touch: &Touch, place: Place) -> bool {
        let are_clean = |marks: &[Mark]| match marks {
            [a, b, c, d] => [*a, *b, *c, *d] == [Mark::CLEAN; 4],
            _ => marks.iter().all(|&mark| mark == Mark::CLEAN),
        };
        match place.home {
            Home::Shared => are_clean(&self.block.shared[place.bytes(touch)]),
            Home::Local => are_clean(&self.thread.local[place.bytes(touch)]),
            Home::Device(region) => {
                self.objects.regions[region as usize].written.partly(place.bytes(touch)).is_none()
            }
            Home::Constant | Home::Freed => true,
        }
    }

    /// The marks of the bytes that a read gets. Those never written have it as their origin.
    fn marks(&mut self, touch: &Touch, place: Place) -> Marks {
        let Self { objects, taints, .. } = self;
        let bytes = place.bytes(touch);
        let (mut marks, mut written) = (smallvec![Mark::CLEAN; bytes.len()], None);
        match place.home {
            Home::Shared => marks = Marks::from_slice(&self.block.shared[bytes]),
            Home::Local => marks = Marks::from_slice(&self.thread.local[bytes]),
            Home::Device(index) => written = objects.regions[index as usize].written.partly(bytes),
            Home::Constant | Home::Freed => {}
        }
        let mut origin = None;
        for (index, mark) in marks.iter_mut().enumerate() {
            let bits = written.map_or(if *mark == Mark::UNSET { 0 } else { !0 }, |it| it[index]);
            if bits != u8::MAX {
                let (site, object) = (touch.site, place.object);
                let address = Some(touch.address + index as u64);
                let origin = *origin
                    .get_or_insert_with(|| taints.add(Origin::Read { site, object, address }));
                *mark = taints.with_bits(origin, (!bits).into());
            }
        }
        marks
    }

    /// The mark of a value that has been read.
    fn mark_of(&mut self, touch: &Touch, place: Place, ty: MemType, bits: u64) -> Mark {
        let marks = self.marks(touch, place);
        let mark = self.taints.assemble(&marks, 8);
        let undefined = self.taints.undefined(mark);
        match ty {
            MemType::S8 if undefined != 0 => {
                self.taints.with_bits(mark, (undefined as i8 as u32).into())
            }
            MemType::S16 if undefined != 0 => {
                self.taints.with_bits(mark, (undefined as i16 as u32).into())
            }
            MemType::Ptr if undefined == 0 => {
                let known = marks[0].object().filter(|_| marks.iter().all(|&it| it == marks[0]));
                known.or_else(|| self.objects.locate(bits)).map_or(mark, Mark::pointing_into)
            }
            _ => mark,
        }
    }

    /// A value with this mark has been written.
    #[inline]
    fn set_mark(&mut self, touch: &Touch, place: Place, mark: Mark) {
        let bytes = place.bytes(touch);
        match place.home {
            _ if mark.is_tainted() => {
                let marks: Marks = (0..bytes.len()).map(|at| self.taints.byte(mark, at)).collect();
                self.set_marks(touch, place, &marks, self.sites.is_in_library(touch.site));
            }
            Home::Shared => self.block.shared[bytes].fill(mark),
            Home::Local => self.thread.local[bytes].fill(mark),
            Home::Device(region) => self.objects.regions[region as usize].written.set(bytes),
            Home::Constant | Home::Freed => {}
        }
    }

    /// Bytes with these marks have been written. A copy may be of padding.
    fn set_marks(&mut self, touch: &Touch, place: Place, marks: &[Mark], is_copy: bool) {
        let region = match place.home {
            Home::Shared => return self.block.shared[place.bytes(touch)].copy_from_slice(marks),
            Home::Local => return self.thread.local[place.bytes(touch)].copy_from_slice(marks),
            Home::Device(region) => region as usize,
            Home::Constant | Home::Freed => return,
        };
        let element = self.objects.label(place.object).element.as_ref();
        let within = touch.address - self.objects.extent(place.object).start;
        let matters = |&(offset, mark): &(u64, &Mark)| {
            mark.is_tainted() && element.and_then(|ty| is_data(ty, offset)).unwrap_or(!is_copy)
        };
        let result = (within..).zip(marks).find(matters);
        let written = &mut self.objects.regions[region].written;
        if result.is_some() || marks.iter().all(|&it| !it.is_tainted() || it == Mark::SPOILED) {
            written.set(place.bytes(touch));
        } else {
            let bits = marks.iter().map(|&mark| !self.taints.undefined(mark) as u8);
            written.replace(place.offset, &bits.collect::<SmallVec<[u8; 16]>>());
        }
        result.into_iter().for_each(|(_, &mark)| self.depend(touch.site, mark, Usage::Stored));
    }
}
