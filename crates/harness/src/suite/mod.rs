//! Runs every operator on every device, beside a CPU baseline.

mod baseline;
mod cases;
#[cfg(feature = "cuda")]
mod cublas;
mod memory;
mod runner;

use std::convert::Infallible;
use std::hint::black_box;
use std::time::Duration;

use cuda2wasm::ops::Ops;
use cuda2wasm::{Backend, Device};
use indicatif::{ProgressBar, ProgressStyle};

use crate::Sampling;
use crate::report::{self, BASELINE, Entry, Outcome, Report, Runner};
use baseline::{Array, Cpu};
use cases::Case;
use runner::Trial;

/// What to measure, and for how long.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Whether to take just two sizes of each operator.
    pub quick: bool,
    /// A case runs if its `group/operator/size` contains any of these, or if there are none.
    pub filters: Vec<String>,
    /// How long each runs before it is timed.
    pub warm_up: Duration,
    /// How long it is timed.
    pub sampling: Sampling,
    /// The baseline's threads, where 0 is one for each core.
    pub threads: usize,
    /// The GPU that cuBLAS runs on, if one of the devices is `cuda`.
    pub gpu: usize,
}

impl Settings {
    /// The defaults of a quick run, or of a full one.
    pub fn new(quick: bool) -> Self {
        let (iterations, times) = if quick { (3, [5, 20, 100]) } else { (10, [30, 150, 2000]) };
        let [warm_up, least_time, most_time] = times.map(Duration::from_millis);
        let sampling = Sampling { iterations, least_time, most_time: Some(most_time) };
        Self { quick, filters: Vec::new(), warm_up, sampling, threads: 0, gpu: 0 }
    }
}

/// Why the suite cannot start.
#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    /// A filter leaves nothing.
    #[error("no benchmark has `{0}` in its name, which is like `matrix/matmul/512x512x512`")]
    NoMatch(String),
    /// The system refused the baseline's threads.
    #[error("cannot start the baseline's threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// The cases that some settings choose.
pub struct Suite {
    settings: Settings,
    cases: Vec<Case>,
    cpu: Cpu,
}

impl Suite {
    /// Chooses the cases.
    pub fn new(settings: Settings) -> Result<Self, SuiteError> {
        let Settings { quick, filters, .. } = &settings;
        let mut cases = cases::all();
        cases.retain(|case| case.size.quick || !quick);
        let matches = |case: &Case, filter: &str| case.name().contains(filter);
        if let Some(idle) = filters.iter().find(|it| !cases.iter().any(|case| matches(case, it))) {
            return Err(SuiteError::NoMatch(idle.clone()));
        }
        cases.retain(|case| filters.is_empty() || filters.iter().any(|it| matches(case, it)));
        Ok(Self { cpu: Cpu::new(settings.threads)?, settings, cases })
    }

    /// The name of each case.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.cases.iter().map(Case::name)
    }

    /// Measures each case, with a progress bar if standard error is a terminal.
    pub fn run(&self, devices: &[Device]) -> Report {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {msg}");
        let progress =
            ProgressBar::new(self.cases.len() as u64).with_style(style.expect("it is valid"));
        let libraries: Vec<_> = devices.iter().map(Ops::new).collect();
        let mut entries = Vec::new();
        for case in &self.cases {
            progress.set_message(case.name());
            let mut outcomes = self.measure(case, &libraries);
            report::compare(&mut outcomes);
            entries.extend(outcomes.into_iter().map(|(runner, outcome)| Entry {
                group: case.group.into(),
                operator: case.operator.name.into(),
                size: case.size.label.clone(),
                runner,
                outcome,
            }));
            progress.inc(1);
        }
        progress.finish_and_clear();
        let description = "native Rust, with ndarray and rayon".into();
        let baseline =
            Runner { name: BASELINE.into(), description, threads: Some(self.cpu.threads()) };
        let runners = [baseline].into_iter().chain(devices.iter().map(Runner::of));
        Report::new(&self.settings, runners.collect(), entries)
    }

    /// What each runner gives, the baseline first.
    fn measure(&self, case: &Case, libraries: &[Ops]) -> Vec<(String, Outcome)> {
        let backends = libraries.iter().map(|ops| ops.device().properties().backend);
        let runners =
            [BASELINE.into()].into_iter().chain(backends.clone().map(|it| it.to_string()));
        if let Err(reason) = check_room(case) {
            return runners
                .map(|runner| (runner, Outcome::Skipped { reason: reason.clone() }))
                .collect();
        }
        let (inputs, mut expected) = (inputs(case), vec![0.0; case.size.outputs]);
        let mut run = || {
            (case.operator.baseline)(&self.cpu, &inputs, &case.size, black_box(&mut expected));
            Ok::<_, Infallible>(())
        };
        let Ok(times) = run().and_then(|()| runner::time(&self.settings, run));
        let baseline = Outcome::measured(times, case.size.flops, case.bytes());

        let trial = Trial { case, inputs: &inputs, expected: &expected, settings: &self.settings };
        let outcomes =
            [baseline].into_iter().chain(libraries.iter().map(|ops| trial.on_device(ops)));
        let has_cuda = backends.clone().any(|backend| backend == Backend::Cuda);
        runners.zip(outcomes).chain(has_cuda.then(|| native_library(&trial)).flatten()).collect()
    }
}

/// What NVIDIA's library for this operator gives, if there is one.
#[cfg(feature = "cuda")]
fn native_library(trial: &Trial) -> Option<(String, Outcome)> {
    let measure = || (report::CUBLAS.into(), cublas::matmul(trial, trial.settings.gpu));
    (trial.case.operator.name == "matmul").then(measure)
}

#[cfg(not(feature = "cuda"))]
fn native_library(_: &Trial) -> Option<(String, Outcome)> {
    None
}

fn check_room(case: &Case) -> Result<(), String> {
    // The host's arrays, a device's that are in the same memory, and a copy of the output.
    let needed = 2 * case.bytes() + 3 * (case.size.outputs * size_of::<f32>()) as u64;
    match memory::available() {
        Some(free) if free < needed => Err(format!(
            "it needs {} MiB of the host's memory, and {} are free",
            needed >> 20,
            free >> 20
        )),
        _ => Ok(()),
    }
}

fn inputs(case: &Case) -> Vec<Array> {
    let (mut random, [low, high]) = (fastrand::Rng::with_seed(1), case.operator.range);
    let array = |shape: &Vec<usize>| {
        Array::from_shape_simple_fn(&shape[..], || low + (high - low) * random.f32())
    };
    case.size.inputs.iter().map(array).collect()
}
