//! Tells a device that checks what the host does with its memory, and passes on what is found.
//!
//! Each function does nothing unless the program was loaded with an [`Observer`].

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};
use std::{fs, mem};

use cuda2wasm_checker::{Buffers, Contents, Finding, Report};
use cuda2wasm_runtime::{Device, Error};

use crate::callers::Callers;
use crate::lock;
use crate::memory::Space;

/// What an [`Observer`] is told.
#[derive(Debug)]
pub enum Event<'a> {
    /// What one launch or call has given.
    Found(Report),
    /// A kernel has faulted.
    Fault(&'a Error),
    /// The program is exiting.
    Exit,
}

/// Follows the check of a program, on whichever thread makes a call.
pub type Observer = fn(Event);

static CHECK: OnceLock<Check> = OnceLock::new();
static DEVICE: OnceLock<Device> = OnceLock::new();

struct Check {
    observer: Observer,
    callers: Callers,
    /// The addresses of the buffers that the program has to free.
    live: Mutex<BTreeSet<u64>>,
}

/// `program` is the file that has been loaded, and `inside` an address in it.
pub(crate) fn start(observer: Observer, program: fs::File, inside: usize) {
    extern "C" fn exit() {
        discard_all();
        CHECK.get().inspect(|check| (check.observer)(Event::Exit));
    }
    let callers = Callers::new(program, inside);
    CHECK.get_or_init(|| Check { observer, callers, live: Mutex::default() });
    // SAFETY: it has no preconditions. The program's own handlers come later, and so run first.
    unsafe { libc::atexit(exit) };
}

pub(crate) fn watch(device: &Device) {
    DEVICE.get_or_init(|| device.clone());
}

/// Calls `act`, and reports any findings that it gives.
fn with_buffers<F: IntoIterator<Item = Finding>>(act: impl FnOnce(&Check, &mut Buffers) -> F) {
    let Some((check, device)) = CHECK.get().zip(DEVICE.get()) else { return };
    let mut report = Report::default();
    let findings = device.with_checked_buffers(|buffers| act(check, buffers));
    findings.into_iter().flatten().for_each(|finding| _ = report.add(finding));
    if !report.findings.is_empty() {
        (check.observer)(Event::Found(report));
    }
}

impl Check {
    fn note_caller(&self, buffers: &mut Buffers, address: u64) {
        self.callers.innermost().into_iter().for_each(|place| buffers.set_place(address, place));
    }
}

pub(crate) fn allocated(address: usize, size: usize, space: Space) {
    with_buffers(|check, buffers| {
        let address = address as u64;
        if space != Space::Device {
            buffers.allocate(address, size as u64, Contents::Mapped);
        }
        if space != Space::Opaque {
            lock(&check.live).insert(address);
        }
        check.note_caller(buffers, address);
        None
    });
}

/// The program has asked to free `address`, and `is_done` tells whether that was valid.
pub(crate) fn freed(address: usize, is_done: bool) {
    with_buffers(|check, buffers| {
        if !is_done {
            return buffers.check_free(address as u64, check.callers.innermost());
        }
        lock(&check.live).remove(&(address as u64));
        check.note_caller(buffers, address as u64);
        None
    });
}

/// The device is about to lose all its memory, so what is left has leaked.
pub(crate) fn discard_all() {
    with_buffers(|check, buffers| buffers.leaks(mem::take(&mut *lock(&check.live))));
}

/// A call has been refused these bytes.
pub(crate) fn refused(address: usize, size: usize) {
    with_buffers(|check, buffers| {
        buffers.check_transfer(address as u64, size as u64, check.callers.innermost())
    });
}

/// The host has set some bytes, to those at `from` if it copied them.
pub(crate) fn written(to: usize, from: Option<usize>, size: usize) {
    with_buffers(|_, buffers| {
        match from {
            Some(from) => buffers.copy(to as u64, from as u64, size as u64),
            None => buffers.write(to as u64, size as u64),
        }
        None
    });
}

/// Gives how a launch ends for the program, which goes on after findings.
pub(crate) fn launched(ending: Result<(), Error>) -> Result<(), Error> {
    let Some((check, device)) = CHECK.get().zip(DEVICE.get()) else { return ending };
    (check.observer)(Event::Found(device.take_report()));
    match ending {
        Err(Error::Findings(_)) => Ok(()),
        _ => ending.inspect_err(|error| (check.observer)(Event::Fault(error))),
    }
}
