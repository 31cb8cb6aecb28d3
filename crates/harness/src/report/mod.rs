//! The suite's results as data, which is also their JSON.

mod chart;
mod html;
mod summary;
mod text;

use cuda2wasm::Device;
use serde::{Deserialize, Serialize};

use crate::{Settings, Times, duration, ratio};
use summary::Summary;

/// Goes up when a field changes its meaning or goes away. Older reports must still open.
const VERSION: u32 = 1;
pub(crate) const BASELINE: &str = "baseline";
pub(crate) const CUBLAS: &str = "cublas";

/// What a run of the suite found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    version: u32,
    /// The version of the program that measured it.
    cuda2wasm: String,
    method: Method,
    runners: Vec<Runner>,
    /// A case's runners are together, as are an operator's cases.
    results: Vec<Entry>,
    summary: Vec<Summary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Method {
    warm_up_s: f64,
    iterations: usize,
    min_time_s: f64,
    max_time_s: Option<f64>,
}

/// The baseline, or a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Runner {
    pub name: String,
    pub description: String,
    pub threads: Option<usize>,
}

/// One case on one runner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub group: String,
    pub operator: String,
    pub size: String,
    pub runner: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum Outcome {
    Measured(Figures),
    /// It does not fit.
    Skipped {
        reason: String,
    },
    /// It gave an error, or a wrong result.
    Failed {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figures {
    #[serde(flatten)]
    times: Times,
    gflop_per_s: Option<f64>,
    gb_per_s: f64,
    speedup: Option<f64>,
    percent_of_native: Option<f64>,
}

/// Why a stored report does not open.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// It is something else.
    #[error("it is not what `bench --suite --json` writes: {0}")]
    Invalid(#[from] serde_json::Error),
    /// A later cuda2wasm wrote it.
    #[error("it is in version {0} of the format, and this program reads up to {VERSION}")]
    Newer(u32),
}

impl Report {
    pub(crate) fn new(settings: &Settings, runners: Vec<Runner>, results: Vec<Entry>) -> Self {
        let method = Method {
            warm_up_s: settings.warm_up.as_secs_f64(),
            iterations: settings.sampling.iterations,
            min_time_s: settings.sampling.least_time.as_secs_f64(),
            max_time_s: settings.sampling.most_time.map(|time| time.as_secs_f64()),
        };
        let summary =
            runners.iter().filter_map(|runner| Summary::of(&runner.name, &results)).collect();
        Self {
            version: VERSION,
            cuda2wasm: env!("CARGO_PKG_VERSION").into(),
            method,
            runners,
            results,
            summary,
        }
    }

    /// Opens what [`to_json`](Self::to_json) wrote, in this version or an earlier one.
    pub fn from_json(text: &str) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str(text)? {
            Versioned { version } if version > VERSION => Err(ReadError::Newer(version)),
            _ => Ok(serde_json::from_str(text)?),
        }
    }

    /// As one line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report is plain data")
    }

    /// A line for each result that was wrong, or gave an error.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.results.iter().filter_map(
            |Entry { operator, size, runner, outcome, .. }| match outcome {
                Outcome::Failed { reason } => {
                    Some(format!("{operator}/{size} on {runner}: {reason}"))
                }
                _ => None,
            },
        )
    }

    /// The headings of the columns that [`Entry::cells`] fills, less the last if nothing has it.
    fn headings(&self) -> &'static [&'static str] {
        let all = &["time", "GFLOP/s", "GB/s", "speed-up", "% of native"];
        let has_native =
            self.results.iter().filter_map(Entry::figures).any(|it| it.percent_of_native.is_some());
        &all[..all.len() - usize::from(!has_native)]
    }
}

impl Runner {
    pub fn of(device: &Device) -> Self {
        let properties = device.properties();
        Self {
            name: properties.backend.to_string(),
            description: properties.description,
            threads: properties.threads,
        }
    }

    fn details(&self) -> String {
        match self.threads {
            Some(1) => format!("{}, on 1 thread", self.description),
            Some(threads) => format!("{}, on {threads} threads", self.description),
            None => self.description.clone(),
        }
    }
}

impl Entry {
    fn figures(&self) -> Option<&Figures> {
        match &self.outcome {
            Outcome::Measured(figures) => Some(figures),
            _ => None,
        }
    }

    /// Its figures for people, or why it has none.
    fn cells(&self) -> Result<[String; 5], String> {
        let figure = |value: Option<f64>| match value {
            Some(small @ ..1.0) => format!("{small:.3}"),
            Some(value) => format!("{value:.1}"),
            None => "-".into(),
        };
        match &self.outcome {
            Outcome::Measured(it) => Ok([
                duration(it.times.median_ms),
                figure(it.gflop_per_s),
                figure(Some(it.gb_per_s)),
                it.speedup.map_or("-".into(), ratio),
                figure(it.percent_of_native),
            ]),
            Outcome::Skipped { reason } => Err(format!("skipped: {reason}")),
            Outcome::Failed { reason } => Err(format!("FAILED: {reason}")),
        }
    }
}

impl Outcome {
    pub fn measured(times: Times, flops: u64, bytes: u64) -> Self {
        let rate = |count: u64| count as f64 / 1e6 / nonzero(times.median_ms);
        let (gflop_per_s, gb_per_s) = ((flops > 0).then(|| rate(flops)), rate(bytes));
        Self::Measured(Figures {
            times,
            gflop_per_s,
            gb_per_s,
            speedup: None,
            percent_of_native: None,
        })
    }
}

/// A coarse clock can show no time at all, and JSON has no infinity.
fn nonzero(milliseconds: f64) -> f64 {
    milliseconds.max(1e-6)
}

/// Sets one case's speeds against the baseline's, and against cuBLAS's or else the `cuda` device's.
pub(crate) fn compare(outcomes: &mut [(String, Outcome)]) {
    let time_of = |name: &str| {
        outcomes.iter().find_map(|(runner, outcome)| match outcome {
            Outcome::Measured(figures) if runner == name => Some(nonzero(figures.times.median_ms)),
            _ => None,
        })
    };
    let (baseline, native) = (time_of(BASELINE), time_of(CUBLAS).or(time_of("cuda")));
    for (runner, outcome) in outcomes {
        let Outcome::Measured(figures) = outcome else { continue };
        let own = nonzero(figures.times.median_ms);
        figures.speedup = baseline.filter(|_| runner != BASELINE).map(|baseline| baseline / own);
        figures.percent_of_native = native.map(|native| 100.0 * native / own);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Sampling;

    #[test]
    fn cublas_is_native_where_it_ran() {
        let ratios = |count| {
            let mut outcomes =
                [(BASELINE, 80), ("webgpu", 20), ("cuda", 10), (CUBLAS, 5)].map(|(name, ms)| {
                    let times = Sampling::lasting(Duration::ZERO)
                        .take(|| Ok::<_, ()>(Duration::from_millis(ms)));
                    (name.to_string(), Outcome::measured(times.unwrap(), 40_000_000, 10_000_000))
                });
            compare(&mut outcomes[..count]);
            let Outcome::Measured(it) = &outcomes[1].1 else { panic!() };
            (it.gflop_per_s, it.gb_per_s, it.speedup, it.percent_of_native)
        };
        assert_eq!(ratios(4), (Some(2.0), 0.5, Some(4.0), Some(25.0)));
        assert_eq!([ratios(3).3, ratios(2).3], [Some(50.0), None]);
    }
}
