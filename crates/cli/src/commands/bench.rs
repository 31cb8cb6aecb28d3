//! `cuda2wasm bench`

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cuda2wasm_harness::{Sampling, Times, ratio, timed};
use cuda2wasm_runtime::{Backend, Output};
use serde::Serialize;

use crate::args::Bench;
use crate::input::Input;
use crate::{Bindings, Invocation, console};

const WARM_UP: Sampling = Sampling::lasting(Duration::from_millis(50));
const SAMPLING: Sampling = Sampling {
    iterations: 5,
    least_time: Duration::from_millis(300),
    most_time: Some(Duration::from_secs(3)),
};
/// For each figure besides the launch's own.
const BRIEF_SAMPLING: Sampling = Sampling::lasting(Duration::from_millis(20));

/// What one back end gave.
#[derive(Serialize)]
struct Outcome {
    backend: String,
    /// How many errors ended its measurement: 0 or 1.
    errors: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    measured: Option<Measurement>,
}

#[derive(Serialize)]
struct Measurement {
    #[serde(skip)]
    backend: Backend,
    kernel: String,
    device: String,
    threads: Option<usize>,
    /// Of whole launches, each waited for.
    #[serde(flatten)]
    times: Times,
    /// The median by the device's own clock.
    kernel_ms: f64,
    upload_ms: f64,
    download_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    percent_of_cuda: Option<f64>,
}

pub(crate) fn bench(args: &Bench) -> Result<()> {
    let input = Input::read(&args.invocation.file)?;
    let mut backends: Vec<_> = args.backends.iter().map(|name| name.backend()).collect();
    if args.target_percent.is_some() && !backends.contains(&Some(Backend::Cuda)) {
        backends.push(Some(Backend::Cuda));
    }
    let mut results: Vec<_> =
        backends.iter().map(|&backend| measure(&input, &args.invocation, backend)).collect();
    if results.iter().all(Result::is_err) {
        return results.swap_remove(0).map(drop);
    }
    let native = results.iter().flatten().find(|result| result.backend == Backend::Cuda);
    let native_ms = native.map(|native| native.kernel_ms);
    for result in results.iter_mut().flatten() {
        result.percent_of_cuda = native_ms.map(|native_ms| 100.0 * native_ms / result.kernel_ms);
    }

    let outcomes: Vec<_> = backends.into_iter().zip(results).map(Outcome::new).collect();
    console::result(&if args.json {
        serde_json::json!({ "results": outcomes }).to_string()
    } else {
        table(&outcomes)
    })?;
    outcomes.iter().try_for_each(|outcome| outcome.check(args.target_percent))
}

impl Outcome {
    fn new((asked, result): (Option<Backend>, Result<Measurement>)) -> Self {
        let backend = result.as_ref().map_or(asked.unwrap_or_default(), |result| result.backend);
        let error = result.as_ref().err().map(console::one_line);
        let errors = error.is_some().into();
        Self { backend: backend.to_string(), errors, error, measured: result.ok() }
    }

    fn check(&self, target: Option<f64>) -> Result<()> {
        let Self { backend, error, measured, .. } = self;
        let failure = || format!("{backend} failed: {}", error.as_deref().unwrap_or_default());
        let measured = measured.as_ref().with_context(failure)?;
        if let (Some(target), Some(percent)) = (target, measured.percent_of_cuda) {
            ensure!(
                percent >= target || measured.backend == Backend::Cuda,
                "{backend} runs at {percent:.1}% of native CUDA, and the target is {target}%"
            );
        }
        Ok(())
    }
}

fn measure(
    input: &Input,
    invocation: &Invocation,
    backend: Option<Backend>,
) -> Result<Measurement> {
    let settings = invocation.device().output(Output::to(io::sink()));
    let bindings = input.bind(backend, settings, invocation)?;
    let (kernel, launch, arguments) =
        (bindings.kernel(), invocation.launch()?, bindings.arguments());
    let properties = kernel.module().device().properties();

    let whole = || timed(|| kernel.launch(launch, &arguments[..]).map_err(|e| input.explain(e)));
    // The first launch may compile a pipeline, and so must not count toward the warm-up.
    let first = whole()?;
    if first < WARM_UP.least_time || properties.threads.is_none() {
        WARM_UP.take(whole)?;
    }
    let times = SAMPLING.take(whole)?;
    let kernel_ms = match properties.threads {
        Some(_) => times.median_ms,
        None => {
            let own = || kernel.time(launch, &arguments[..]).map_err(|error| input.explain(error));
            SAMPLING.take(own)?.median_ms
        }
    };
    let (backend, kernel) = (properties.backend, kernel.signature().name.clone());
    let [upload_ms, download_ms] = transfers(bindings)?;
    Ok(Measurement {
        backend,
        kernel,
        device: properties.description,
        threads: properties.threads,
        times,
        kernel_ms,
        upload_ms,
        download_ms,
        percent_of_cuda: None,
    })
}

/// The milliseconds to upload every buffer, and to download those that the kernel can write.
fn transfers(mut bindings: Bindings) -> Result<[f64; 2]> {
    let [mut upload_ms, mut download_ms] = [0.0; 2];
    for (buffer, writable) in bindings.buffers_mut() {
        let bytes = buffer.download()?;
        upload_ms += BRIEF_SAMPLING.take(|| timed(|| buffer.copy_from(&bytes)))?.median_ms;
        if writable {
            download_ms += BRIEF_SAMPLING.take(|| timed(|| buffer.download()))?.median_ms;
        }
    }
    Ok([upload_ms, download_ms])
}

/// The label of a row, and its cell given the first back end's measurement and a column's own.
type Row = (&'static str, fn(&Measurement, &Measurement) -> Option<String>);

const ROWS: [Row; 14] = [
    ("threads", |_, own| own.threads.map(|threads| threads.to_string())),
    ("samples", |_, own| Some(own.times.samples.to_string())),
    ("median", |_, own| duration(own.times.median_ms)),
    ("mean", |_, own| duration(own.times.mean_ms)),
    ("min", |_, own| duration(own.times.min_ms)),
    ("max", |_, own| duration(own.times.max_ms)),
    ("stddev", |_, own| duration(own.times.stddev_ms)),
    ("p95", |_, own| duration(own.times.p95_ms)),
    ("p99", |_, own| duration(own.times.p99_ms)),
    ("kernel", |_, own| duration(own.kernel_ms)),
    ("upload", |_, own| duration(own.upload_ms)),
    ("download", |_, own| duration(own.download_ms)),
    ("speed", |first, own| Some(ratio(first.times.median_ms / own.times.median_ms))),
    ("% of cuda", |_, own| own.percent_of_cuda.map(|percent| format!("{percent:.1}"))),
];

/// A column for each back end, of which at least one was measured.
fn table(outcomes: &[Outcome]) -> String {
    let first = outcomes.iter().find_map(|outcome| outcome.measured.as_ref()).expect("one was");
    let line = |label: &str, cell: &dyn Fn(&Outcome) -> Option<String>| {
        let cells: Vec<_> = outcomes.iter().map(cell).collect();
        let padded = cells.iter().map(|cell| format!("{:>11}", cell.as_deref().unwrap_or("-")));
        let text = format!("\n{label:<10}{}", padded.collect::<String>());
        if cells.iter().any(Option::is_some) { text } else { String::new() }
    };
    let mut table = first.kernel.clone() + &line("backend", &|it| Some(it.backend.clone()));
    for (label, cell) in ROWS {
        table += &line(label, &|it| cell(first, it.measured.as_ref()?));
    }
    table + &line("errors", &|it| Some(it.errors.to_string()))
}

fn duration(milliseconds: f64) -> Option<String> {
    Some(cuda2wasm_harness::duration(milliseconds))
}
