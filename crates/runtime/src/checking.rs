//! What makes the reference device look for races and memory errors.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use cuda2wasm_checker::{Buffers, Checker, Contents, Progress, Report, Subject};
use cuda2wasm_format::abi;
use cuda2wasm_interp as interp;

use crate::cpu::Memory;
use crate::driver::Allocation;
use crate::{Device, Result, Statistics, lock};

/// Bytes after each buffer that belong to none, so that its end is not the start of another.
const GAP: u64 = abi::ALIGN as u64;
/// Bytes of freed buffers that are kept from reuse, so that a stale pointer still leads to one.
const QUARANTINE: u64 = 256 << 20;

type OnProgress = dyn Fn(&str, Progress) + Send + Sync;

/// How a device checks its launches. See [`Builder::check`](crate::Builder::check).
#[derive(Clone, Default)]
#[must_use]
pub struct Check {
    performance: bool,
    progress: Option<Arc<OnProgress>>,
}

impl Check {
    /// Also counts what each line would cost on a GPU.
    pub fn performance(self, performance: bool) -> Self {
        Self { performance, ..self }
    }

    /// Calls `progress` with the kernel's name as each block ends. It must not use the device.
    pub fn progress(self, progress: impl Fn(&str, Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Check").field("performance", &self.performance).finish_non_exhaustive()
    }
}

impl Device {
    /// Opens a device on which a launch with a race or a memory error fails.
    ///
    /// ```
    /// use cuda2wasm_runtime::{Device, Error, Launch};
    ///
    /// let device = Device::checker()?;
    /// let module = device.compile("__global__ void count(int* total) { *total += 1; }")?;
    /// let mut total = device.zeros::<i32>(1)?;
    /// let ended = module.kernel("count")?.launch(Launch::new(2, 1), (&mut total,));
    /// let Err(Error::Findings(report)) = ended else { panic!("the two blocks race") };
    /// assert_eq!(report.findings[0].to_string(), "kernel.cu:1: race with kernel.cu:1 (2 times)");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn checker() -> Result<Self> {
        Self::builder().check(Check::default()).build()
    }

    /// What its checks have found since the last call. It is empty on any other device.
    pub fn take_report(&self) -> Report {
        let take = |checking: &Checking| mem::take(&mut lock(&checking.state).report);
        self.driver.checking().map(take).unwrap_or_default()
    }

    /// Tells the checker of what the host does through raw pointers. It gives nothing on a device
    /// that does not check.
    pub fn with_checked_buffers<R>(&self, act: impl FnOnce(&mut Buffers) -> R) -> Option<R> {
        self.driver.checking().map(|checking| checking.buffers(act))
    }
}

/// One device's checker.
pub(crate) struct Checking {
    progress: Option<Arc<OnProgress>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    checker: Checker,
    report: Report,
    /// Of the buffers as the user sees them.
    counts: Statistics,
    /// Freed memory, oldest first, and its total size.
    quarantine: (VecDeque<Freed>, u64),
}

/// Memory that is held back, and its size.
type Freed = (Box<dyn Allocation>, u64);

impl Checking {
    pub fn new(Check { performance, progress }: Check) -> Arc<Self> {
        let checker = Checker::default().with_performance(performance);
        Arc::new(Self { progress, state: Mutex::new(State { checker, ..State::default() }) })
    }

    fn buffers<R>(&self, act: impl FnOnce(&mut Buffers) -> R) -> R {
        act(lock(&self.state).checker.buffers())
    }

    pub fn statistics(&self, memory: &Memory) -> Statistics {
        let Statistics { allocations, in_use, peak, .. } = lock(&self.state).counts;
        Statistics { allocations, in_use, peak, ..memory.statistics() }
    }

    pub fn allocate(
        self: &Arc<Self>,
        memory: &Arc<Memory>,
        size: u64,
    ) -> Result<Box<dyn Allocation>> {
        let counts = self.statistics(memory);
        let (mut state, allocate) =
            (lock(&self.state), || memory.allocate(size.saturating_add(GAP)));
        let whole = allocate().or_else(|_| {
            state.quarantine = Default::default();
            allocate().map_err(|_| counts.exhausted(size))
        })?;
        state.counts.add(size);
        state.checker.buffers().allocate(whole.address(), size, Contents::Unset);
        let bytes = whole.part(0..size as usize);
        let lease = Arc::new(Lease { checking: self.clone(), whole, size });
        Ok(Box::new(Watched { bytes, size, lease }))
    }

    /// Gives this launch's findings, and how it ended.
    pub fn run(
        &self,
        subject: &Subject,
        kernel: &str,
        launch: &interp::Launch,
        host: interp::Host,
    ) -> (Report, Result<(), interp::Fault>) {
        let mut state = lock(&self.state);
        let progress = &mut |progress| self.progress.iter().for_each(|show| show(kernel, progress));
        let (report, ending) = state.checker.run(subject, launch, host, progress);
        state.report.merge(report.clone());
        (report, ending)
    }
}

/// A buffer's life, which ends with its last handle.
struct Lease {
    checking: Arc<Checking>,
    whole: Box<dyn Allocation>,
    size: u64,
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = lock(&self.checking.state);
        state.checker.buffers().free(self.whole.address());
        state.counts.remove(self.size);
        let (freed, total) = &mut state.quarantine;
        while *total > QUARANTINE
            && let Some((_, size)) = freed.pop_front()
        {
            *total -= size;
        }
        freed.push_back((self.whole.share(), self.size + GAP));
        *total += self.size + GAP;
    }
}

/// Bytes whose changes the checker is told of.
struct Watched {
    bytes: Box<dyn Allocation>,
    size: u64,
    lease: Arc<Lease>,
}

impl Allocation for Watched {
    fn address(&self) -> u64 {
        self.bytes.address()
    }

    fn share(&self) -> Box<dyn Allocation> {
        Box::new(Self { bytes: self.bytes.share(), size: self.size, lease: self.lease.clone() })
    }

    fn part(&self, bytes: Range<usize>) -> Box<dyn Allocation> {
        let size = bytes.len() as u64;
        Box::new(Self { bytes: self.bytes.part(bytes), size, lease: self.lease.clone() })
    }

    fn read(&self, view: &mut dyn FnMut(&[u8])) -> Result<()> {
        self.bytes.read(view)
    }

    fn write(&mut self, view: &mut dyn FnMut(&mut [u8])) -> Result<()> {
        self.bytes.write(view)?;
        self.lease.checking.buffers(|buffers| buffers.write(self.address(), self.size));
        Ok(())
    }

    fn copy(&mut self, source: &dyn Allocation) -> Result<()> {
        self.bytes.copy(source)?;
        let (target, source) = (self.address(), source.address());
        self.lease.checking.buffers(|buffers| buffers.copy(target, source, self.size));
        Ok(())
    }
}
