//! Runs one task on the calling thread and on as many helpers as arrive in time.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::cpu::Watchdog;

/// How long the caller spins for helpers before it sleeps: about the longest chunk of blocks.
const SPIN: Duration = Duration::from_micros(200);
/// A task that was given few workers gets the rest after this long.
const OVERDUE: Duration = Duration::from_millis(1);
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
    alarm: Watchdog,
}

impl Crew {
    pub fn new(pool: Pool, size: usize) -> Self {
        Self { pool, size, own: OnceLock::new(), alarm: Watchdog::default() }
    }

    /// Runs work that uses rayon itself, as the engine's compiler does, in the caller's pool.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Pool::Given(pool) => pool.install(work),
            Pool::Own | Pool::Global => work(),
        }
    }

    /// Calls `task(0)` here and the rest of `0..workers` on other threads, and after a while the
    /// rest of `0..most`. When this returns, each of those has ended or will never start. Unlike
    /// rayon's `scope`, it does not wait for a thread that is still waking when the work is done,
    /// and steals no other work while it waits.
    pub fn run<T>(self: &Arc<Self>, workers: usize, most: usize, task: T)
    where
        T: Fn(usize) + Send + Sync + 'static,
    {
        let shift =
            Arc::new(Shift { task, helpers: AtomicUsize::new(0), caller: thread::current() });
        let _close = Close(&shift);
        self.call_in(&shift, 1..workers);
        // With no thread for the alarm, the others do all the work.
        let _alarm = (workers < most).then(|| {
            let (crew, shift) = (self.clone(), shift.clone());
            self.alarm.arm(OVERDUE, move || crew.call_in(&shift, workers..most))
        });
        (shift.task)(0);
    }

    fn call_in<T>(&self, shift: &Arc<Shift<T>>, helpers: Range<usize>)
    where
        T: Fn(usize) + Send + Sync + 'static,
    {
        for worker in helpers {
            let shift = shift.clone();
            self.spawn(move || shift.help(worker));
        }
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
