//! What each line would cost on a GPU.

use std::fmt;
use std::sync::Arc;

use cuda2wasm_compiler::Report;
use cuda2wasm_ir::{Diagnostic, Severity, SourceMap, Span};
use serde::{Deserialize, Serialize};

use crate::Location;

/// A line is slow if it costs at least half as much again as it has to.
const SLOW: f64 = 1.5;

/// Something that a warp does.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Operation {
    #[strum(to_string = "global read")]
    GlobalRead,
    #[strum(to_string = "global write")]
    GlobalWrite,
    #[strum(to_string = "shared read")]
    SharedRead,
    #[strum(to_string = "shared write")]
    SharedWrite,
    #[strum(to_string = "branch")]
    Branch,
}

/// What one kind of operation on one line costs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cost {
    /// The line.
    #[serde(flatten)]
    pub location: Location,
    /// The kind of operation.
    pub operation: Operation,
    /// How many times a warp made it.
    pub requests: u64,
    /// In all: 32-byte sectors of global memory, passes over shared memory, or ways taken.
    pub cost: u64,
    /// What that would be with coalesced accesses, no bank conflict and no divergence.
    pub least: u64,
    #[serde(skip)]
    source: (Span, Arc<SourceMap>),
}

impl Cost {
    pub(crate) fn new(
        span: Span,
        sources: &Arc<SourceMap>,
        operation: Operation,
        [requests, cost, least]: [u64; 3],
    ) -> Option<Self> {
        let (location, source) = (Location::of(span, sources)?, (span, sources.clone()));
        Some(Self { location, operation, requests, cost, least, source })
    }

    /// Whether it costs at least half as much again as it has to.
    pub fn is_slow(&self) -> bool {
        self.cost as f64 >= SLOW * self.least as f64
    }

    fn counts(&self) -> String {
        let Self { requests, cost, least, .. } = *self;
        let [each, best] = [cost, least].map(|total| (total * 10 / requests) as f64 / 10.0);
        match self.operation {
            Operation::GlobalRead | Operation::GlobalWrite => {
                format!("{requests} requests, sectors for each: {each} (at best {best})")
            }
            Operation::SharedRead | Operation::SharedWrite => {
                format!("{requests} requests, passes for each: {each} (at best {best})")
            }
            Operation::Branch => format!("{} of {requests} diverge", cost - least),
        }
    }

    /// A warning that shows the line, and what would make it faster.
    pub fn advice(&self) -> Report {
        let (fault, help) = match self.operation {
            Operation::GlobalRead | Operation::GlobalWrite => (
                "uncoalesced",
                "let neighbouring threads (in `threadIdx.x`) access neighbouring addresses, \
                 through a tile in shared memory if need be",
            ),
            Operation::SharedRead | Operation::SharedWrite => (
                "bank conflicts in a",
                "let a warp's lanes access different banks: pad each row by one element, \
                 as in `tile[32][33]`, or use consecutive indices",
            ),
            Operation::Branch => ("divergent", "let the 32 threads of a warp take the same way"),
        };
        let message = format!("{fault} {}: {}", self.operation, self.counts());
        let warning = Diagnostic::new(Severity::Warning, self.source.0, message).with_help(help);
        Report::new(vec![warning], self.source.1.clone())
    }
}

/// One line, such as `k.cu:7: global write: 32 requests, sectors for each: 32 (at best 4)`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}: {}", self.location, self.operation, self.counts())
    }
}
