//! Runs launches, one at a time.

use std::ops::Range;
use std::sync::atomic::{Ordering::SeqCst, fence};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cuda2wasm_format::{Cause, Manifest};

use super::code::{Code, Host};
use super::crew::Crew;
use super::printer::{IDLE, Printer};
use super::workspace::Workspace;
use crate::cpu::{Exclusive, Memory, Watchdog};
use crate::driver::Request;
use crate::{Builder, Error, Fault, Result, lock};

pub(super) struct Executor {
    host: Host,
    threads: usize,
    crew: Arc<Crew>,
    watchdog: Watchdog,
    /// Empty only after a larger one could not be had.
    workspace: Mutex<Option<Arc<Workspace>>>,
}

impl Executor {
    pub fn new(settings: &Builder) -> Result<Self> {
        let (memory, threads) = (Memory::new(settings)?, settings.workers());
        let workspace = Mutex::new(Some(Arc::new(Workspace::new(&memory, 0, threads)?)));
        let printer = Arc::new(Printer::default());
        let host = Host { memory, printer, epoch: Instant::now(), worker: 0 };
        let (crew, watchdog) =
            (Crew::new(settings.pool.clone(), threads - 1).into(), Watchdog::default());
        Ok(Self { host, threads, crew, watchdog, workspace })
    }

    pub fn memory(&self) -> &Arc<Memory> {
        &self.host.memory
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn crew(&self) -> &Crew {
        &self.crew
    }

    pub fn link(&self, module: &wasmtime::Module, manifest: Manifest) -> wasmtime::Result<Code> {
        Code::new(module, manifest, self.host.clone(), self.threads)
    }

    pub fn launch(&self, code: &Arc<Code>, request: &Request) -> Result<()> {
        let (shape, kernel) = (request.launch, request.kernel);
        let (blocks, threads) = (shape.grid.count(), shape.block.count() as u32);
        let exclusive = self.memory().exclusive()?;
        let plan =
            code.cost(kernel).plan(blocks, threads, self.threads, code.kernel(kernel).unordered);
        let frame_size = code.kernel(kernel).frame.size(threads, shape.shared);
        let workspace = self.workspace(&exclusive, frame_size)?;
        let cooperative = shape.cooperative && code.kernel(kernel).cooperative.is_some();
        let resident =
            cooperative.then(|| self.memory().record(frame_size * blocks)).transpose()?;
        workspace.prepare(request, self.memory().base(), plan, resident.as_ref());

        let alarm = shape.timeout.map(|timeout| {
            let workspace = workspace.clone();
            self.watchdog.arm(timeout, move || workspace.stop())
        });
        let _alarm = alarm.transpose()?;
        let most = (workspace.frames() as u64).min(blocks) as usize;
        let job = Job { code: code.clone(), kernel, cooperative, workspace, timed: blocks > 1 };
        let mut printed = Ok(());
        loop {
            self.host.printer.begin(request.output, &job.workspace, most);
            let Outcome { busy, failures } = self.run(&job, plan.workers.min(most), most);
            printed = printed.and(self.host.printer.finish());
            if let Some(error) = first_cause(code, request, failures) {
                return Err(error);
            } else if job.timed {
                code.cost(kernel).record(busy, blocks, threads);
            }
            if !cooperative || !job.workspace.next_round() {
                return printed;
            }
        }
    }

    fn workspace(&self, _: &Exclusive, frame_size: u64) -> Result<Arc<Workspace>> {
        let mut slot = lock(&self.workspace);
        slot.take_if(|workspace| !workspace.suits(frame_size, self.threads));
        if let Some(workspace) = &*slot {
            return Ok(workspace.clone());
        }
        let workspace = Workspace::new(self.memory(), frame_size, self.threads)?;
        Ok(slot.insert(Arc::new(workspace)).clone())
    }

    /// Starts `workers`, and up to `most` if that takes long.
    fn run(&self, job: &Job, workers: usize, most: usize) -> Outcome {
        if most == 1 {
            return job.work(0);
        }
        let total = Arc::new(Mutex::new(Outcome::default()));
        let (job, shared) = (job.clone(), total.clone());
        self.crew.run(workers, most, move |worker| {
            let Outcome { busy, failures } = job.work(worker);
            let mut total = lock(&shared);
            total.busy += busy;
            total.failures.extend(failures);
        });
        std::mem::take(&mut lock(&total))
    }
}

/// What every worker of a launch does.
#[derive(Clone)]
struct Job {
    code: Arc<Code>,
    kernel: usize,
    cooperative: bool,
    workspace: Arc<Workspace>,
    /// Reading the clock would be a good part of the smallest launches.
    timed: bool,
}

#[derive(Default)]
struct Outcome {
    /// The time that workers spent in the kernel, added up.
    busy: Duration,
    /// Each worker's error, after the blocks that it was running.
    failures: Vec<(Range<u64>, wasmtime::Error)>,
}

impl Job {
    fn work(&self, worker: usize) -> Outcome {
        let (workspace, start) = (&self.workspace, self.timed.then(Instant::now));
        // The printer must see this worker as busy before it claims a block.
        workspace.set_block(worker, 0);
        fence(SeqCst);
        // A thread starts on the same share in every launch, and then helps with the others.
        let own = rayon::current_thread_index().filter(|_| worker > 0).map_or(0, |index| index + 1);
        let failure = (own..own + workspace.shares()).find_map(|share| {
            let parameters = workspace.parameters(share % workspace.shares(), worker);
            self.code.call(self.kernel, self.cooperative, worker, parameters).err()
        });
        let failure = failure.map(|error| {
            workspace.stop();
            (workspace.blocks(worker), error)
        });
        workspace.set_block(worker, IDLE);
        let busy = start.map(|start| start.elapsed()).unwrap_or_default();
        Outcome { busy, failures: failure.into_iter().collect() }
    }
}

/// The fault in the earliest block, passing over workers that were only stopped by another's. A
/// time-out is that of a worker inside a block, and not of one that came late or was between two.
fn first_cause(
    code: &Code,
    request: &Request,
    failures: Vec<(Range<u64>, wasmtime::Error)>,
) -> Option<Error> {
    let between_blocks = code.place(code.kernel(request.kernel).location);
    let explained = failures.into_iter().map(|(blocks, error)| {
        let explanation = code.explain(request.kernel, &error);
        let stopped = match &explanation {
            Some((Cause::Stopped, place)) => Some(*place == between_blocks),
            _ => None,
        };
        ((stopped, blocks.start, blocks.end), explanation.ok_or(error))
    });
    let ((_, block, end), explanation) = explained.min_by_key(|&(rank, _)| rank)?;
    Some(match explanation {
        Ok((cause, place)) => Error::Fault(Box::new(Fault {
            kernel: code.kernel(request.kernel).name.clone(),
            cause,
            place,
            block: request.launch.grid.index(block),
            blocks: (end - block) as u32,
            thread: None,
            timeout: request.launch.timeout,
        })),
        Err(error) => Error::device(error),
    })
}
