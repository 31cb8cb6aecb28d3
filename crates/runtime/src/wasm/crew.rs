//! Runs one task on the calling thread and on as many helpers as arrive in time.

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How long the caller spins for helpers before it sleeps: about the longest chunk of blocks.
const SPIN: Duration = Duration::from_micros(200);
/// Set in [`Shift::helpers`] once the caller has run out of work.
const CLOSED: usize = 1 << (usize::BITS - 1);

/// Where helpers come from.
#[derive(Clone, Debug, Default)]
pub(crate) enum Pool {
    /// Threads of the device's own, which start with the first launch that needs any.
    #[default]
    Own,
    Global,
    Given(Arc<ThreadPool>),
}

impl Pool {
    /// How many threads it keeps busy.
    pub fn threads(&self) -> usize {
        match self {
            Self::Own => thread::available_parallelism().map_or(1, NonZero::get),
            Self::Global => rayon::current_num_threads(),
            Self::Given(pool) => pool.current_num_threads(),
        }
    }
}

/// A device's helper threads.
pub(super) struct Crew {
    pool: Pool,
    size: usize,
    own: OnceLock<Option<ThreadPool>>,
}

impl Crew {
    pub fn new(pool: Pool, size: usize) -> Self {
        Self { pool, size, own: OnceLock::new() }
    }

    /// Runs work that uses rayon itself, as the engine's compiler does, in the caller's pool.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Pool::Given(pool) => pool.install(work),
            Pool::Own | Pool::Global => work(),
        }
    }

    /// Calls `task(0)` here, and `task(1)` to `task(helpers)` on other threads. When this returns,
    /// each of those has ended or will never start. Unlike rayon's `scope`, it does not wait for a
    /// thread that is still waking when the work is done, and steals no other work while it waits.
    pub fn run<T: Fn(usize) + Send + Sync + 'static>(&self, helpers: usize, task: T) {
        let shift =
            Arc::new(Shift { task, helpers: AtomicUsize::new(0), caller: thread::current() });
        let _close = Close(&shift);
        for worker in 1..=helpers {
            let shift = shift.clone();
            self.spawn(move || shift.help(worker));
        }
        (shift.task)(0);
    }

    /// If the system has no threads to give, the job is dropped, and the caller does all the work.
    fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        match &self.pool {
            Pool::Given(pool) => pool.spawn(job),
            Pool::Global => rayon::spawn(job),
            Pool::Own => {
                let name = |index| format!("cuda2wasm-{}", index + 1);
                let start = || ThreadPoolBuilder::new().thread_name(name).num_threads(self.size);
                if let Some(pool) = self.own.get_or_init(|| start().build().ok()) {
                    pool.spawn(job);
                }
            }
        }
    }
}

struct Shift<T> {
    task: T,
    /// The number of helpers at work, and [`CLOSED`].
    helpers: AtomicUsize,
    caller: Thread,
}

impl<T: Fn(usize)> Shift<T> {
    fn help(&self, worker: usize) {
        let join = |helpers| (helpers & CLOSED == 0).then_some(helpers + 1);
        if self.helpers.fetch_update(AcqRel, Acquire, join).is_ok() {
            (self.task)(worker);
            if self.helpers.fetch_sub(1, AcqRel) == CLOSED + 1 {
                self.caller.unpark();
            }
        }
    }
}

/// Waits for the helpers, also when the caller's part of the task panics.
struct Close<'a, T>(&'a Shift<T>);

impl<T> Drop for Close<'_, T> {
    fn drop(&mut self) {
        self.0.helpers.fetch_or(CLOSED, AcqRel);
        let start = Instant::now();
        while self.0.helpers.load(Acquire) != CLOSED {
            if start.elapsed() < SPIN {
                std::hint::spin_loop();
            } else {
                thread::park();
            }
        }
    }
}
