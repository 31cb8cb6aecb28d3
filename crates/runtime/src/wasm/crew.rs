//! Runs one task on the calling thread and on as many helpers as arrive in time.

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

/// Helper threads, which start with the first launch that needs any.
pub(super) struct Crew {
    size: usize,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Crew {
    pub fn new(size: usize) -> Self {
        Self { size, pool: OnceLock::new() }
    }

    /// Calls `task(0)` here, and `task(1)` to `task(helpers)` on other threads. When this returns,
    /// each of those has ended or will never start. Unlike rayon's `scope`, it does not wait for a
    /// thread that is still waking when the work is done, and steals no other work while it waits.
    pub fn run<T: Fn(usize) + Send + Sync + 'static>(&self, helpers: usize, task: T) {
        let shift =
            Arc::new(Shift { task, helpers: AtomicUsize::new(0), caller: thread::current() });
        let _close = Close(&shift);
        if let Some(pool) = self.pool() {
            for worker in 1..=helpers {
                let shift = shift.clone();
                pool.spawn(move || shift.help(worker));
            }
        }
        (shift.task)(0);
    }

    /// None if the system has no threads to give, and the caller then does all the work.
    fn pool(&self) -> Option<&ThreadPool> {
        let builder = || ThreadPoolBuilder::new().thread_name(|n| format!("cuda2wasm-{}", n + 1));
        self.pool.get_or_init(|| builder().num_threads(self.size).build().ok()).as_ref()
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
