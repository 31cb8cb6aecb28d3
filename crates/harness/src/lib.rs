//! Timing, the benchmark suite of the operators, and its reports.

mod report;
mod suite;
mod timing;

pub use report::{ReadError, Report};
pub use suite::{Settings, Suite, SuiteError};
pub use timing::{Sampling, Times, duration, ratio, timed};
