//! Puts problems into words.

use cuda2wasm_format::abi;
use cuda2wasm_interp::{Fault, Launch};
use cuda2wasm_ir::Span;

use crate::marks::Origin;
use crate::objects::{Extent, Home, ObjectId, Objects};
use crate::problems::{Actor, Occurrence, Other, Problem, Problems, Touch, Usage};
use crate::race::Manner;
use crate::sites::{Site, Sites};
use crate::{Element, Finding, Kind, Location, Related, Report, Subject, Thread};

/// Addresses below this come from a null pointer.
const NEAR_NULL: u64 = 1 << 28;
/// The most calls that a finding shows.
const MAX_CALLS: usize = 3;

/// The message and its help.
pub const FREED_TWICE: (&str, &str) =
    ("this frees a buffer that has been freed", "free each buffer once");
const SAME_BARRIER: &str = "every thread that has not returned must reach the same \
    `__syncthreads()`: move it out of the branch, or make the condition the same for the whole block";
const RIGHT_MASK: &str = "the mask must name just the lanes that make the call: move the call out \
    of the branch, or take the mask from `__ballot_sync` before it";

/// The finding for an access that stopped a launch.
pub fn fault(subject: &Subject, launch: &Launch, fault: &Fault) -> Finding {
    let message = "a pointer leads outside the memory that a thread can reach".into();
    let help = "check each pointer on this line, the strings that `printf` is given included";
    let location = Location::of(fault.span, &subject.sources);
    let kernel = subject.module.kernels[launch.kernel].name.clone();
    Finding {
        thread: Some(Thread { kernel, block: fault.block, thread: fault.thread }),
        spans: vec![fault.span],
        sources: subject.sources.clone(),
        ..Finding::new(Kind::OutOfBounds, location, message, help)
    }
}

/// What there is to say of a problem.
struct Words {
    kind: Kind,
    message: String,
    help: String,
    /// Other places, with what happens at each.
    notes: Vec<(Span, String)>,
    /// The object and the address that it is about.
    target: Option<(ObjectId, u64)>,
}

impl Words {
    fn new(kind: Kind, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { kind, message: message.into(), help: help.into(), notes: Vec::new(), target: None }
    }

    fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push((span, message.into()));
        self
    }

    fn about(self, object: ObjectId, address: u64) -> Self {
        Self { target: Some((object, address)), ..self }
    }
}

pub struct Explainer<'a> {
    pub subject: &'a Subject,
    pub launch: &'a Launch<'a>,
    pub sites: &'a Sites<'a>,
    pub objects: &'a Objects<'a>,
}

impl Explainer<'_> {
    pub fn report(&self, problems: &Problems) -> Report {
        let start = |object| self.objects.extent(object).start;
        let raced: Vec<u64> =
            Vec::from_iter(problems.all.iter().filter_map(|it| match it.problem {
                Problem::Race(_, object, ..) => Some(start(object)),
                _ => None,
            }));
        // Whether a read that races comes before the write is up to the schedule.
        let is_chance = |occurrence: &&Occurrence| {
            matches!(occurrence.problem, Problem::Undefined(Origin::Read { object, .. }, _)
                if raced.contains(&start(object)))
        };
        let mut report = Report::default();
        for occurrence in problems.all.iter().filter(|occurrence| !is_chance(occurrence)) {
            report.add(self.finding(occurrence));
        }
        report
    }

    fn finding(&self, &Occurrence { problem, site, actor, count }: &Occurrence) -> Finding {
        let Words { kind, message, help, mut notes, target } = self.words(problem, site, actor);
        let site = match problem {
            Problem::Undefined(Origin::Read { site, .. } | Origin::Shuffle { site, .. }, _) => site,
            _ => site,
        };
        let calls = self.sites.spans(site).skip(1).take(MAX_CALLS);
        notes.extend(calls.map(|span| (span, "in this call".into())));

        let (span, sources) = (self.sites.span(site), &self.subject.sources);
        let mut finding = Finding {
            count,
            thread: Some(self.thread(actor)),
            element: target.map(|(object, address)| self.element(object, address)),
            spans: vec![span],
            sources: sources.clone(),
            ..Finding::new(kind, Location::of(span, sources), message, &help)
        };
        for (span, message) in notes {
            if let Some(location) = Location::of(span, sources) {
                finding.related.push(Related { message, location });
                finding.spans.push(span);
            }
        }
        if let Some((object, _)) = target {
            finding.related.extend(life_of(&self.objects.label(object).places));
        }
        finding
    }

    fn thread(&self, Actor { block, rank }: Actor) -> Thread {
        let [width, height, _] = self.launch.grid.map(u64::from);
        Thread {
            kernel: self.subject.module.kernels[self.launch.kernel].name.clone(),
            block: [block % width, block / width % height, block / width / height]
                .map(|it| it as u32),
            thread: self.launch.thread_idx(rank),
        }
    }

    /// A thread, as seen from `beside`.
    fn who(&self, actor: Actor, beside: Actor) -> String {
        let Thread { block: [x, y, z], thread: [i, j, k], .. } = self.thread(actor);
        match actor.block == beside.block {
            true => format!("thread ({i}, {j}, {k})"),
            false => format!("block ({x}, {y}, {z}), thread ({i}, {j}, {k})"),
        }
    }

    fn words(&self, problem: Problem, site: Site, actor: Actor) -> Words {
        let with = |words: Words, other: Other, does: &str| {
            words.note(
                self.sites.span(other.site),
                format!("{} {does}", self.who(other.actor, actor)),
            )
        };
        let names = |mask: u32, other: Other| {
            let lane = other.actor.rank % abi::WARP_SIZE;
            let message =
                format!("the mask {mask:#010x} names lane {lane}, which does not make this call");
            Words::new(Kind::WarpMask, message, RIGHT_MASK)
        };
        match problem {
            Problem::OutOfBounds(touch, Some(object)) => self.out_of_bounds(touch, object),
            Problem::OutOfBounds(touch, None) => wild(touch),
            Problem::Freed(touch, object) => self.freed(touch, object),
            Problem::FreedTwice(object) => {
                Words::new(Kind::UseAfterFree, FREED_TWICE.0, FREED_TWICE.1)
                    .about(object, self.objects.extent(object).start)
            }
            Problem::Misaligned(touch, object) => self.misaligned(touch, object),
            Problem::Race(touch, object, other, manner) => {
                let words = self.race(touch, object, [actor, other.actor], manner);
                with(words, other, &format!("makes the other {} here", noun(manner)))
            }
            Problem::Undefined(origin, usage) => self.undefined(origin, usage, site),
            Problem::SplitBarrier(other) => {
                let message = "the threads of a block wait at different barriers";
                with(Words::new(Kind::Barrier, message, SAME_BARRIER), other, "waits here")
            }
            Problem::SkippedBarrier(other) => {
                let message = "some threads of a block skip this barrier, and go on working";
                with(Words::new(Kind::Barrier, message, SAME_BARRIER), other, "has gone on to here")
            }
            Problem::Uninvited(mask) => {
                let lane = actor.rank % abi::WARP_SIZE;
                let message =
                    format!("lane {lane} makes this call, and its mask {mask:#010x} leaves it out");
                Words::new(Kind::WarpMask, message, RIGHT_MASK)
            }
            Problem::Absent(mask, other) => with(names(mask, other), other, "waits here"),
            Problem::SkippedWarpOp(mask, other) => {
                with(names(mask, other), other, "has gone on to here")
            }
        }
    }

    fn element(&self, object: ObjectId, address: u64) -> Element {
        let object = self.objects.narrow(object, address);
        let (label, Extent { start, size, .. }) =
            (self.objects.label(object), self.objects.extent(object));
        let mut element = Element { name: label.name.clone(), index: vec![], size: vec![] };
        let (mut offset, mut size) = (address.wrapping_sub(start) as i64, size);
        for &stride in if label.strides.is_empty() { &[1] } else { &label.strides[..] } {
            let stride = stride.max(1);
            element.index.push(offset.div_euclid(stride.into()));
            element.size.push(size / u64::from(stride));
            (offset, size) = (offset.rem_euclid(stride.into()), stride.into());
        }
        element
    }

    /// Such as `` `tile` `` or `a buffer`.
    fn name(&self, object: ObjectId) -> String {
        match (&*self.objects.label(object).name, self.objects.extent(object).home) {
            ("", Home::Shared) => "shared memory".into(),
            ("", Home::Local) if Objects::is_whole(object) => "local memory".into(),
            ("", Home::Local) => "a temporary".into(),
            ("", Home::Constant) => "constant memory".into(),
            ("", Home::Device(_) | Home::Freed) => "a buffer".into(),
            (name, _) => format!("`{name}`"),
        }
    }

    /// Such as `` `tile[3][16]` `` or `byte 8 of a buffer`.
    fn place(&self, object: ObjectId, address: u64) -> String {
        let object = self.objects.narrow(object, address);
        let Element { name, index, .. } = self.element(object, address);
        match (name.is_empty() || self.objects.label(object).strides.is_empty(), &index[..]) {
            (true, [0]) => self.name(object),
            (true, _) => {
                let offset = address.wrapping_sub(self.objects.extent(object).start) as i64;
                format!("byte {offset} of {}", self.name(object))
            }
            _ => format!("`{name}{}`", String::from_iter(index.iter().map(|it| format!("[{it}]")))),
        }
    }

    /// Such as `a read of 16 bytes at `a[3]``. It gives the size only if that is not an element's.
    fn access(&self, touch: Touch, object: ObjectId) -> String {
        let (noun, place) = (noun(touch.manner), self.place(object, touch.address));
        match self.objects.label(object).strides.last() {
            Some(&element) if touch.size <= element => format!("{noun} of {place}"),
            _ => format!("{}-byte {noun} of {place}", touch.size),
        }
    }

    fn declared(&self, words: Words, object: ObjectId) -> Words {
        let label = self.objects.label(object);
        let span = if label.name.is_empty() { Span::default() } else { label.declared };
        words.note(span, format!("`{}` is declared here", label.name))
    }

    fn out_of_bounds(&self, touch: Touch, object: ObjectId) -> Words {
        let (label, extent) = (self.objects.label(object), self.objects.extent(object));
        let (access, name) = (self.access(touch, object), self.name(object));
        let lengths = self.element(object, extent.start).size;
        let size = match (&lengths[..], label.strides.is_empty() || label.name.is_empty()) {
            (_, true) => format!("{} bytes", extent.size),
            ([1], _) => "1 element".into(),
            _ => Vec::from_iter(lengths.iter().map(u64::to_string)).join(" x ") + " elements",
        };
        let message = format!("{access}, outside its {size}");
        let words = match extent.home {
            Home::Constant if touch.manner.writes() => Words::new(
                Kind::OutOfBounds,
                format!("{access}, which a kernel can only read"),
                "keep it in a buffer, or in a `__device__` variable",
            ),
            _ if touch.address < extent.start => {
                Words::new(Kind::OutOfBounds, message, "test that the index is not negative")
            }
            _ if label.is_dynamic => Words::new(
                Kind::OutOfBounds,
                message,
                format!(
                    "the launch gives {name} {} bytes of dynamic shared memory: give it more, \
                     or test the index",
                    extent.size
                ),
            ),
            _ => {
                let help = format!("test the index before the access, or make {name} larger");
                Words::new(Kind::OutOfBounds, message, help)
            }
        };
        self.declared(words, object).about(object, touch.address)
    }

    fn freed(&self, touch: Touch, object: ObjectId) -> Words {
        let (why, help) = match self.objects.extent(object).home {
            Home::Local => ("whose function has returned", "let the caller own the variable"),
            _ => ("which has been freed", "free it only after its last use"),
        };
        let message = format!("{}, {why}", self.access(touch, object));
        self.declared(Words::new(Kind::UseAfterFree, message, help), object)
            .about(object, touch.address)
    }

    fn misaligned(&self, touch: Touch, object: ObjectId) -> Words {
        let (place, Touch { address, align, .. }) = (self.place(object, touch.address), touch);
        let message = format!(
            "{}-byte {} of {place}, whose address is not a multiple of {align}",
            touch.size,
            noun(touch.manner)
        );
        let help = format!(
            "keep the offset a multiple of {align} bytes, or use a narrower type or `memcpy`"
        );
        Words::new(Kind::Misaligned, message, help).about(object, address)
    }

    fn race(&self, touch: Touch, object: ObjectId, [a, b]: [Actor; 2], other: Manner) -> Words {
        let manners = [touch.manner, other];
        let in_warp = a.rank ^ b.rank < abi::WARP_SIZE;
        let (whose, fix) = if a.block != b.block {
            let fix = "nothing orders blocks: use an atomic, a second launch, or \
                `__threadfence()` before the flag or lock that hands the data over";
            ("another block", fix)
        } else if in_warp && manners.contains(&Manner::VolatileWrite) {
            let fix = "this counts on a warp running in lockstep, which GPUs since Volta do not \
                promise: put `__syncwarp()` between the two";
            ("another lane of the warp", fix)
        } else {
            let whose = if in_warp { "another lane of the warp" } else { "another warp" };
            (
                whose,
                "put `__syncthreads()` between the two, or use an atomic if they update one value",
            )
        };
        let (noun, other) = (noun(touch.manner), noun(other));
        let place = self.place(object, touch.address);
        let message = format!("{noun} of {place} is not ordered with the {other} by {whose}");
        Words::new(Kind::Race, message, fix).about(object, touch.address)
    }

    fn undefined(&self, origin: Origin, usage: Usage, used: Site) -> Words {
        let usage = match usage {
            Usage::Branch => "the value decides this branch",
            Usage::Address => "the value is part of this address",
            Usage::Stored => "the value goes into global memory here",
            Usage::Printed => "the value is printed here",
            Usage::Waiting => "the value is a mask or a vote here",
        };
        let used = self.sites.span(used);
        match origin {
            Origin::Read { object, address, .. } => {
                let place = address.map_or_else(|| self.name(object), |at| self.place(object, at));
                let help = match self.objects.extent(object).home {
                    Home::Shared => "shared memory starts undefined: set each element that is read",
                    Home::Local => "give it a value where it is declared",
                    _ => "a new buffer is undefined: fill it or clear it first",
                };
                let message = format!("read of {place}, which nothing has set");
                let words = Words::new(Kind::Uninitialized, message, help).note(used, usage);
                Words { target: address.map(|at| (object, at)), ..self.declared(words, object) }
            }
            Origin::Shuffle { lane, mask, .. } => {
                let why = match mask >> lane & 1 {
                    0 => format!("which the mask {mask:#010x} leaves out"),
                    _ => "which has returned or does not exist".into(),
                };
                let help = "such a value is undefined: keep every lane in the call with a neutral \
                    value, or ignore what comes from the others";
                let message = format!("this shuffle reads lane {lane}, {why}");
                Words::new(Kind::WarpMask, message, help).note(used, usage)
            }
            Origin::Spoiled => unreachable!("what follows from a finding is not one"),
        }
    }
}

/// Where a buffer was allocated and freed.
pub fn life_of(places: &[Option<Location>; 2]) -> impl Iterator<Item = Related> {
    let messages = ["the buffer is allocated here", "it is freed here"];
    places.iter().zip(messages).filter_map(|(place, message)| {
        Some(Related { message: message.into(), location: place.clone()? })
    })
}

fn wild(Touch { manner, address, .. }: Touch) -> Words {
    let (place, help) = match address {
        ..NEAR_NULL => ("through a null pointer".into(), "give the pointer a buffer, or test it"),
        _ => (
            format!("at {address:#x}, which is in no buffer of the device"),
            "a kernel cannot use the host's memory: pass a pointer to a buffer of the device",
        ),
    };
    Words::new(Kind::OutOfBounds, format!("{} {place}", noun(manner)), help)
}

fn noun(manner: Manner) -> &'static str {
    match manner {
        Manner::Poll | Manner::Glance | Manner::Read => "read",
        Manner::Atomic => "atomic update",
        Manner::VolatileWrite | Manner::Write => "write",
    }
}
