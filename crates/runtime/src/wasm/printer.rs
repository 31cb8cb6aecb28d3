//! Puts what several workers print into block order.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::workspace::Workspace;
use crate::output::Transcript;
use crate::{Output, Result, lock};

/// Bytes held back for earlier blocks, past which a worker waits for those blocks.
const MAX_HELD: usize = 8 << 20;
/// What a block's entry costs beyond its text.
const ENTRY_BYTES: usize = 64;
/// How long a worker waits for one earlier block. That block may be waiting for a lock that the
/// worker holds, so the order is given up in the end.
const PATIENCE: Duration = Duration::from_secs(10);

/// In a frame, the block of a worker that is not in the kernel.
pub(super) const IDLE: u64 = u64::MAX;

/// The output of the launch that is running.
#[derive(Default)]
pub(super) struct Printer(Mutex<Option<Queue>>);

struct Queue {
    transcript: Transcript,
    workspace: Arc<Workspace>,
    workers: usize,
    held: BTreeMap<u64, Vec<u8>>,
    held_bytes: usize,
    /// Cleared when a worker's patience ends.
    in_order: bool,
}

impl Printer {
    pub fn begin(&self, output: &Output, workspace: &Arc<Workspace>, workers: usize) {
        (0..workers).for_each(|worker| workspace.set_block(worker, IDLE));
        *lock(&self.0) = Some(Queue {
            transcript: Transcript::new(output),
            workspace: workspace.clone(),
            workers,
            held: BTreeMap::new(),
            held_bytes: 0,
            in_order: true,
        });
    }

    /// Writes `text` once every block before `block` has ended.
    pub fn print(&self, worker: usize, block: u64, text: &[u8]) {
        let mut waiting_for = None;
        loop {
            let mut guard = lock(&self.0);
            let Some(queue) = &mut *guard else { return };
            let earliest = queue.earliest_block(worker).min(block);
            queue.release(earliest);
            if block == earliest {
                return queue.transcript.write(text);
            }
            if queue.held_bytes < MAX_HELD || queue.workspace.is_stopped() {
                return queue.hold(block, text);
            }
            waiting_for.take_if(|(awaited, _)| *awaited != earliest);
            let (_, since) = waiting_for.get_or_insert_with(|| (earliest, Instant::now()));
            queue.in_order &= since.elapsed() < PATIENCE;
            drop(guard);
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Writes what is left, whether or not the kernel reached its end.
    pub fn finish(&self) -> Result<()> {
        let Some(mut queue) = lock(&self.0).take() else { return Ok(()) };
        queue.release(IDLE);
        queue.transcript.finish()
    }
}

impl Queue {
    /// No other worker will print for an earlier block, since blocks are claimed in order.
    fn earliest_block(&self, except: usize) -> u64 {
        let others = (0..self.workers).filter(|&worker| self.in_order && worker != except);
        others.map(|worker| self.workspace.block(worker)).min().unwrap_or(IDLE)
    }

    fn hold(&mut self, block: u64, text: &[u8]) {
        self.held_bytes += text.len();
        let entry = self.held.entry(block).or_insert_with(|| {
            self.held_bytes += ENTRY_BYTES;
            Vec::new()
        });
        entry.extend_from_slice(text);
    }

    fn release(&mut self, last_block: u64) {
        while let Some(entry) = self.held.first_entry().filter(|entry| *entry.key() <= last_block) {
            let text = entry.remove();
            self.held_bytes -= text.len() + ENTRY_BYTES;
            self.transcript.write(&text);
        }
    }
}
