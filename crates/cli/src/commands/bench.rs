//! `cuda2wasm bench`

use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;
use cuda2wasm_runtime::{Backend, Output};
use serde::Serialize;

use crate::args::Bench;
use crate::input::Input;
use crate::{Bindings, Invocation, console};

const WARM_UP: Duration = Duration::from_millis(50);
const SAMPLING: Duration = Duration::from_millis(300);
/// A slow kernel gets more time, up to [`MOST_SAMPLING`], to reach this many samples.
const LEAST_SAMPLES: usize = 5;
const MOST_SAMPLING: Duration = Duration::from_secs(3);

#[derive(Serialize)]
struct Measurement {
    backend: String,
    kernel: String,
    threads: usize,
    #[serde(flatten)]
    times: Times,
}

#[derive(Debug, PartialEq, Serialize)]
struct Times {
    samples: usize,
    median_ms: f64,
    mean_ms: f64,
    min_ms: f64,
    max_ms: f64,
    stddev_ms: f64,
    p95_ms: f64,
    p99_ms: f64,
}

pub(crate) fn bench(args: &Bench) -> Result<()> {
    let input = Input::read(&args.invocation.file)?;
    let backends = args.backends.iter().map(|name| name.resolve()).collect::<Result<Vec<_>>>()?;
    let results = backends.into_iter().map(|backend| measure(&input, &args.invocation, backend));
    let results = results.collect::<Result<Vec<_>>>()?;
    console::result(&if args.json {
        serde_json::json!({ "results": results }).to_string()
    } else {
        table(&results)
    })
}

fn measure(input: &Input, invocation: &Invocation, backend: Backend) -> Result<Measurement> {
    let device = invocation.device().backend(backend).output(Output::to(io::sink())).build()?;
    let kernel = input.kernel(&device, invocation)?;
    let bindings = Bindings::new(&kernel, &invocation.values)?;
    let (launch, arguments) = (invocation.launch()?, bindings.arguments());
    let sample_until = |enough: &dyn Fn(Duration, usize) -> bool| {
        let (start, mut samples) = (Instant::now(), Vec::new());
        loop {
            let before = Instant::now();
            kernel.launch(launch, &arguments[..]).map_err(|error| input.explain(error))?;
            let after = Instant::now();
            samples.push((after - before).as_nanos() as f64 / 1e6);
            if enough(after - start, samples.len()) {
                return anyhow::Ok(samples);
            }
        }
    };
    sample_until(&|time, _| time >= WARM_UP)?;
    let samples = sample_until(&|time, count| {
        time >= if count < LEAST_SAMPLES { MOST_SAMPLING } else { SAMPLING }
    })?;
    Ok(Measurement {
        backend: backend.to_string(),
        kernel: kernel.signature().name.clone(),
        threads: device.properties().threads,
        times: Times::of(samples),
    })
}

impl Times {
    /// Summarises at least one sample. Percentiles are interpolated, as NumPy's are.
    fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let count = samples.len() as f64;
        let percentile = |share: f64| {
            let rank = share * (count - 1.0);
            let (below, above) = (samples[rank as usize], samples[rank.ceil() as usize]);
            below + (above - below) * rank.fract()
        };
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / count;
        Self {
            samples: samples.len(),
            median_ms: percentile(0.5),
            mean_ms: mean,
            min_ms: percentile(0.0),
            max_ms: percentile(1.0),
            stddev_ms: variance.sqrt(),
            p95_ms: percentile(0.95),
            p99_ms: percentile(0.99),
        }
    }
}

fn table(results: &[Measurement]) -> String {
    let row = |backend: &str, cells: [String; 6]| {
        format!("\n{backend:<10}{}", cells.map(|cell| format!("{cell:>11}")).concat())
    };
    let headings = ["threads", "samples", "median", "min", "max", "speed"];
    let mut table = results[0].kernel.clone() + &row("backend", headings.map(String::from));
    for Measurement { backend, threads, times, .. } in results {
        let [median, min, max] = [times.median_ms, times.min_ms, times.max_ms].map(duration);
        let speed = match results[0].times.median_ms / times.median_ms {
            speed @ ..0.1 => format!("1/{:.0}x", speed.recip()),
            speed => format!("{speed:.2}x"),
        };
        table += &row(
            backend,
            [threads.to_string(), times.samples.to_string(), median, min, max, speed],
        );
    }
    table
}

fn duration(milliseconds: f64) -> String {
    format!("{:.2?}", Duration::from_secs_f64(milliseconds / 1e3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_match_numpy() {
        let times = Times::of(vec![9.0, 4.0, 2.0, 5.0, 4.0, 7.0, 4.0, 5.0]);
        let Times { median_ms, mean_ms, min_ms, max_ms, stddev_ms, p95_ms, .. } = times;
        assert_eq!([median_ms, mean_ms, min_ms, max_ms, stddev_ms], [4.5, 5.0, 2.0, 9.0, 2.0]);
        assert!((p95_ms - 8.3).abs() < 1e-12);
    }
}
