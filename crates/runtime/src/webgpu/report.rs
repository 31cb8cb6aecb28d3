//! What a launch leaves for the host: its fault, what it printed, and how long it took.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use std::{io, iter};

use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::{Shaders, report};

use super::adapter::Gpu;
use super::memory::split;
use super::pool::{Lease, Use};
use super::queue::Queue;
use crate::output::Transcript;
use crate::{Error, Fault, Output, Place, Result, printf};

const HEADER_BYTES: u64 = 4 * report::RECORDS as u64;
const PRINT_BYTES: u64 = 4 << 20;

/// An empty report.
pub(super) fn new_buffer(queue: &mut Queue, prints: bool) -> Result<Lease> {
    let buffer = queue.lease(Use::Storage, if prints { PRINT_BYTES } else { 2 * HEADER_BYTES })?;
    queue.commands().clear_buffer(&buffer, 0, Some(HEADER_BYTES));
    Ok(buffer)
}

/// What it takes to make sense of a report.
pub(super) struct Context {
    pub gpu: Arc<Gpu>,
    pub shaders: Arc<Shaders>,
    pub kernel: usize,
    pub shader: usize,
    pub name: String,
    pub timeout: Option<Duration>,
    pub output: Output,
}

/// One call of `printf`.
struct Print {
    block: [u32; 3],
    /// The format, then the arguments.
    values: Vec<u64>,
}

impl Context {
    /// Waits for a snapshot of a report, prints its text, and fails with its fault.
    pub fn deliver(&self, snapshot: &Lease) -> Result<()> {
        let words = self.gpu.with_queue(|queue| queue.read(snapshot, used_words))?;
        let mut transcript = Transcript::new(&self.output);
        let formatted = self.print(&words, &mut transcript);
        let written = transcript.finish();
        if let Some(index) = words[report::FAULT as usize].checked_sub(1) {
            let faults = &self.shaders.kernels[self.kernel].shaders[self.shader].faults;
            let fault =
                faults.get(index as usize).ok_or(Error::device("a shader's report is damaged"))?;
            let block = [0, 1, 2].map(|axis| words[report::FAULT_BLOCK as usize + axis]);
            let place = Place::of(fault.location, &self.shaders.files);
            return Err(self.fault(fault.cause.clone(), place, block));
        }
        formatted.and(written)?;
        match words[report::OVERFLOWED as usize] {
            0 => Ok(()),
            _ => Err(Error::Output(io::Error::other(format!(
                "some is missing, as WebGPU keeps {} MiB for a launch: the wasm back end has no limit",
                PRINT_BYTES >> 20
            )))),
        }
    }

    fn fault(&self, cause: Cause, place: Option<Place>, block: [u32; 3]) -> Error {
        let (kernel, timeout) = (self.name.clone(), self.timeout);
        Box::new(Fault {
            kernel,
            cause,
            place,
            block: block.into(),
            blocks: 1,
            thread: None,
            timeout,
        })
        .into()
    }

    fn print(&self, words: &[u32], transcript: &mut Transcript) -> Result<()> {
        let mut prints: Vec<_> = prints(words).collect();
        prints.sort_by_key(|&Print { block: [x, y, z], .. }| [z, y, x]);
        let (copies, failure) = (RefCell::new(HashMap::new()), RefCell::new(None));
        let load = |address| match split(address) {
            (report::NUMBER, offset) => bytemuck::cast_slice(words).get(offset as usize).copied(),
            (number, offset) => {
                let download = || self.download(number).map_err(|e| failure.replace(Some(e))).ok();
                let mut copies = copies.borrow_mut();
                copies
                    .entry(number)
                    .or_insert_with(download)
                    .as_ref()?
                    .get(offset as usize)
                    .copied()
            }
        };
        for Print { block, values } in prints {
            let text = printf::format(values[0], &values[1..], &load).map_err(|_| {
                failure.take().unwrap_or_else(|| self.fault(Cause::Access, None, block))
            })?;
            transcript.write(&text);
        }
        Ok(())
    }

    /// The bytes of an allocation, or none if there is no such allocation.
    fn download(&self, number: u32) -> Result<Vec<u8>> {
        self.gpu.with_queue(|queue| {
            let Some(buffer) = self.gpu.allocations().live.get(&number).cloned() else {
                return Ok(Vec::new());
            };
            let snapshot = queue.snapshot(&buffer)?;
            queue.read(&snapshot, <[u8]>::to_vec)
        })
    }
}

/// A report's header and records.
fn used_words(bytes: &[u8]) -> Vec<u32> {
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let used = words.clone().nth(report::USED as usize).unwrap_or(0);
    words.take(report::RECORDS as usize + used as usize).collect()
}

fn prints(words: &[u32]) -> impl Iterator<Item = Print> {
    let mut rest = &words[report::RECORDS as usize..];
    let records = iter::from_fn(move || {
        let length = *rest.first().filter(|&&length| length > 0)?;
        rest.split_off(..length as usize)
    });
    records.filter_map(|record| match *record {
        [_, report::PRINT, x, y, z, ref values @ ..] if values.len() >= 2 => {
            let pairs = values.as_chunks().0.iter();
            let values = pairs.map(|&[low, high]| u64::from(high) << 32 | u64::from(low)).collect();
            Some(Print { block: [x, y, z], values })
        }
        _ => None,
    })
}

/// Two timestamp queries, around a launch's dispatches.
pub(super) struct Stopwatch(wgpu::QuerySet);

impl Stopwatch {
    /// Gives none on a device without timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let queries =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let able = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        able.then(|| Self(gpu.device.create_query_set(&queries)))
    }

    /// What a dispatch writes, given whether it is the launch's first and its last.
    pub fn marks(&self, first: bool, last: bool) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        (first || last).then_some(wgpu::ComputePassTimestampWrites {
            query_set: &self.0,
            beginning_of_pass_write_index: first.then_some(0),
            end_of_pass_write_index: last.then_some(1),
        })
    }

    /// A snapshot of both timestamps.
    pub fn resolve(self, queue: &mut Queue) -> Result<Lease> {
        let ticks = queue.lease(Use::Timestamps, size_of::<[u64; 2]>() as u64)?;
        queue.commands().resolve_query_set(&self.0, 0..2, &ticks, 0);
        queue.snapshot(&ticks)
    }

    pub fn read(gpu: &Gpu, snapshot: &Lease) -> Result<Duration> {
        gpu.with_queue(|queue| {
            let [start, end]: [u64; 2] = queue.read(snapshot, bytemuck::pod_read_unaligned)?;
            let nanoseconds = end.saturating_sub(start) as f64 * queue.timestamp_period();
            Ok(Duration::from_nanos(nanoseconds as u64))
        })
    }
}
