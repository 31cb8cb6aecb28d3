//! Commands, gathered into few submissions, and the errors that wgpu reports for them.

use std::mem;
use std::ops::Range;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::pool::{Lease, Pool, Use};
use crate::{Error, Result, lock};

/// Room for the launch records of one submission.
const RECORD_BYTES: u64 = 128 << 10;
/// A submission goes out once this many bytes wait for it to be used again.
const MAX_RETURNED: u64 = 64 << 20;
/// wgpu keeps a copy of what is written until the device has it. This many bytes are waited for.
const MAX_STAGED: usize = 64 << 20;

#[derive(Default)]
struct Trouble {
    /// The first since the last check. Later ones follow from it.
    error: Option<wgpu::Error>,
    lost: Option<String>,
}

/// How long the launches since the last wait may take.
#[derive(Default)]
enum Patience {
    #[default]
    NoLaunch,
    /// With what to say if they take longer.
    Limited(Duration, String),
    Endless,
}

pub(super) struct Queue {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pool: Pool,
    /// Commands that have not been submitted.
    commands: Option<CommandEncoder>,
    /// What those commands expect in `record_buffer`.
    records: Vec<u8>,
    record_buffer: Buffer,
    record_alignment: usize,
    /// Bytes written since the last wait.
    staged: usize,
    patience: Patience,
    trouble: Arc<Mutex<Trouble>>,
}

impl Queue {
    pub fn new(device: &wgpu::Device, queue: wgpu::Queue) -> Self {
        let trouble = Arc::new(Mutex::new(Trouble::default()));
        let (on_error, on_loss) = (trouble.clone(), trouble.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            lock(&on_error).error.get_or_insert(error);
        }));
        device.set_device_lost_callback(move |reason, message| {
            let message = if message.is_empty() { format!("{reason:?}") } else { message };
            lock(&on_loss).lost = Some(message);
        });
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        Self {
            device: device.clone(),
            queue,
            pool: Pool::default(),
            commands: None,
            records: Vec::new(),
            record_buffer: new_buffer(device, RECORD_BYTES, usage),
            record_alignment: device.limits().min_uniform_buffer_offset_alignment as usize,
            staged: 0,
            patience: Patience::NoLaunch,
            trouble,
        }
    }

    /// Fails if the device is lost, or if wgpu has reported an error since the last call.
    pub fn check(&mut self) -> Result<()> {
        let error = lock(&self.trouble).error.take();
        if error.is_some() {
            // An error may be the first sign of a loss, which only polling reports.
            let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        }
        match (lock(&self.trouble).lost.clone(), error) {
            (Some(reason), _) => Err(Error::Lost(reason)),
            (None, Some(error)) => Err(Error::device(error)),
            (None, None) => Ok(()),
        }
    }

    pub fn reserved(&self) -> u64 {
        self.pool.reserved
    }

    /// A buffer that no waiting command uses, or none if the device has no room.
    pub fn try_lease(&mut self, purpose: Use, len: u64) -> Result<Option<Lease>> {
        if self.commands.is_none() {
            self.pool.reclaim();
        }
        let size = Pool::rounded(len).min(self.device.limits().max_buffer_size).max(len);
        if let Some(lease) = self.pool.reuse(purpose, size, len) {
            return Ok(Some(lease));
        }
        let mut buffer = self.try_new(purpose, size)?;
        if buffer.is_none() {
            self.finish()?;
            self.pool.trim(0);
            buffer = self.try_new(purpose, size)?;
        }
        Ok(buffer.map(|buffer| self.pool.adopt(buffer, len)))
    }

    /// Like [`try_lease`](Self::try_lease), for the runtime's own needs.
    pub fn lease(&mut self, purpose: Use, len: u64) -> Result<Lease> {
        let lease = self.try_lease(purpose, len)?;
        let reserved = self.reserved();
        lease.ok_or(Error::OutOfMemory { requested: len, in_use: reserved, limit: reserved })
    }

    fn try_new(&mut self, purpose: Use, size: u64) -> Result<Option<Buffer>> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = new_buffer(&self.device, size, purpose.usages());
        let exhausted = pollster::block_on(scope.pop()).is_some();
        self.check()?;
        Ok((!exhausted).then_some(buffer))
    }

    /// A storage buffer that holds `bytes`, whose length is a multiple of 4.
    pub fn lease_with(&mut self, bytes: &[u8]) -> Result<Lease> {
        let lease = self.lease(Use::Storage, bytes.len() as u64)?;
        self.queue.write_buffer(&lease, 0, bytes);
        Ok(lease)
    }

    /// Writes from a word of a buffer on, after every command so far. Zeros complete the last word.
    pub fn write(&mut self, buffer: &Buffer, start: u64, bytes: &[u8]) -> Result<()> {
        self.submit();
        let (words, rest) = bytes.split_at(bytes.len() & !3);
        for (piece, at) in words.chunks(MAX_STAGED).zip((start..).step_by(MAX_STAGED)) {
            if self.staged + piece.len() > MAX_STAGED {
                self.finish()?;
            }
            self.staged += piece.len();
            self.queue.write_buffer(buffer, at, piece);
        }
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            self.queue.write_buffer(buffer, start + words.len() as u64, &last);
        }
        Ok(())
    }

    /// Stores a launch record for the next command, and gives its buffer and offset.
    pub fn record(&mut self, bytes: &[u8]) -> (Buffer, u64) {
        let full = (self.records.len() + bytes.len()) as u64 > RECORD_BYTES;
        if full || self.pool.returned() > MAX_RETURNED {
            self.submit();
        }
        let offset = self.records.len();
        self.records.extend_from_slice(bytes);
        self.records.resize(self.records.len().next_multiple_of(self.record_alignment), 0);
        (self.record_buffer.clone(), offset as u64)
    }

    /// Where to add commands.
    pub fn commands(&mut self) -> &mut CommandEncoder {
        self.commands.get_or_insert_with(|| self.device.create_command_encoder(&Default::default()))
    }

    fn submit(&mut self) {
        if !self.records.is_empty() {
            self.queue.write_buffer(&self.record_buffer, 0, &self.records);
            self.records.clear();
        }
        if let Some(commands) = self.commands.take() {
            self.queue.submit([commands.finish()]);
        }
        self.pool.reclaim();
    }

    /// Submits everything, and waits for it.
    pub fn finish(&mut self) -> Result<()> {
        // Writes go out only with a submission.
        self.commands();
        self.submit();
        self.wait()
    }

    fn wait(&mut self) -> Result<()> {
        self.staged = 0;
        let (timeout, complaint) = match mem::take(&mut self.patience) {
            Patience::Limited(timeout, complaint) => (Some(timeout), complaint),
            _ => (None, String::new()),
        };
        match self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout }) {
            Err(wgpu::PollError::Timeout) => {
                // Dropping the queue would wait for a dispatch that may never end.
                mem::forget(self.queue.clone());
                lock(&self.trouble).lost = Some(complaint);
            }
            polled => _ = polled.map_err(Error::device)?,
        }
        self.check()
    }

    /// Gives a launch its time. WebGPU cannot stop one, so passing a limit costs the device.
    pub fn allow(&mut self, limit: Option<(Duration, String)>) {
        self.patience = match (mem::take(&mut self.patience), limit) {
            (Patience::NoLaunch, Some((time, complaint))) => Patience::Limited(time, complaint),
            (Patience::Limited(earlier, _), Some((time, complaint))) => Patience::Limited(
                earlier.saturating_add(time),
                complaint + ", or one before it did",
            ),
            _ => Patience::Endless,
        };
    }

    /// A copy of a buffer as it is after every command so far, to [`read`](Self::read) later.
    pub fn snapshot(&mut self, source: &Lease) -> Result<Lease> {
        self.snapshot_of(source, 0..source.len)
    }

    /// Like [`snapshot`](Self::snapshot), of some words.
    pub fn snapshot_of(&mut self, source: &Lease, words: Range<u64>) -> Result<Lease> {
        let copy = self.lease(Use::Readback, words.end - words.start)?;
        self.commands().copy_buffer_to_buffer(source, words.start, &copy, 0, copy.len);
        Ok(copy)
    }

    /// Waits for a snapshot, and looks at it.
    pub fn read<R>(&mut self, snapshot: &Lease, view: impl FnOnce(&[u8]) -> R) -> Result<R> {
        self.submit();
        let (sender, mapped) = mpsc::channel();
        snapshot.map_async(wgpu::MapMode::Read, ..snapshot.len, move |result| {
            let _ = sender.send(result);
        });
        self.wait()?;
        mapped.try_recv().map_err(Error::device)?.map_err(Error::device)?;
        let result = snapshot.get_mapped_range(..snapshot.len).map(|bytes| view(&bytes));
        snapshot.unmap();
        result.map_err(Error::device)
    }

    /// Nanoseconds in one tick of a timestamp.
    pub fn timestamp_period(&self) -> f64 {
        self.queue.get_timestamp_period().into()
    }
}

fn new_buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> Buffer {
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    device.create_buffer(&descriptor)
}
