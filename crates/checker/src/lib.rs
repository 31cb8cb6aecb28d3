//! Finds races and memory errors in CUDA kernels, with no GPU. It does no I/O.
//!
//! A [`Checker`] watches the interpreter run unoptimised IR. Its caller owns device memory, and
//! tells it which buffers exist.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//!
//! use cuda2wasm_checker::{Checker, Contents, Kind, Subject};
//! use cuda2wasm_compiler::{Options, Source, lower};
//! use cuda2wasm_interp::{Host, Launch};
//!
//! let source = Source::new("fill.cu", "__global__ void fill(int* out) { out[threadIdx.x] = 1; }");
//! let subject = Subject::new(&lower(source, &Options::default())?)?;
//! let (mut checker, base) = (Checker::default(), 1u64 << 32);
//! checker.buffers().allocate(base, 12, Contents::Unset);
//!
//! let (grid, block, arguments) = ([1; 3], [4, 1, 1], &base.to_le_bytes());
//! let (kernel, dynamic_shared, cooperative) = (0, 0, false);
//! let launch = Launch { kernel, grid, block, dynamic_shared, cooperative, arguments, globals: 256 };
//! let (memory, stop) = (&mut [0; 256], &AtomicBool::new(false));
//! let host = Host { memory, base, print: &mut |_| Ok(()), stop };
//! let (report, ending) = checker.run(&subject, &launch, host, &mut |_| {});
//! assert_eq!((report.findings[0].kind, ending), (Kind::OutOfBounds, Ok(())));
//! # Ok::<(), cuda2wasm_compiler::Report>(())
//! ```

mod access;
mod buffers;
mod explain;
mod host;
mod marks;
mod objects;
mod performance;
mod problems;
mod profiler;
mod race;
mod report;
mod roles;
mod sites;
mod spin;
mod subject;
mod waits;
mod watcher;

pub use buffers::{Buffers, Contents};
use cuda2wasm_format::Cause;
use cuda2wasm_interp::{Fault, Host, Launch};
pub use performance::{Cost, Operation};
pub use report::{Element, Finding, Kind, Location, Related, Report, Thread};
pub use subject::Subject;

use crate::watcher::Watcher;

/// Checks the launches on one device.
#[derive(Debug, Default)]
pub struct Checker {
    buffers: Buffers,
    counts_costs: bool,
}

/// How far a launch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The blocks that have ended.
    pub done: u64,
    /// The blocks in the grid.
    pub blocks: u64,
}

impl Checker {
    /// Also fills in [`Report::performance`], which takes about twice as long.
    #[must_use]
    pub fn with_performance(self, counts_costs: bool) -> Self {
        Self { counts_costs, ..self }
    }

    /// What it knows of device memory.
    pub fn buffers(&mut self) -> &mut Buffers {
        &mut self.buffers
    }

    /// Runs a launch, and gives what it found and how the launch ended. An access that is out of
    /// bounds or misaligned is left out, and the thread goes on.
    pub fn run(
        &mut self,
        subject: &Subject,
        launch: &Launch,
        host: Host,
        progress: &mut dyn FnMut(Progress),
    ) -> (Report, Result<(), Fault>) {
        let objects = objects::Objects::new(subject, launch, host.base, &mut self.buffers);
        let mut watcher = Watcher::new(subject, launch, objects, self.counts_costs, progress);
        let ending = subject.program().watch(launch, host, &mut watcher);
        let mut report = watcher.finish();
        if let Err(fault @ Fault { cause: Cause::Access, .. }) = &ending
            && report.findings.is_empty()
        {
            report.findings.push(explain::fault(subject, launch, fault));
        }
        (report, ending)
    }
}
