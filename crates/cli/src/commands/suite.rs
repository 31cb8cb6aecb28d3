//! `cuda2wasm bench --suite`

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cuda2wasm_harness::{Report, Settings};
use cuda2wasm_runtime::{Backend, Device, Error};

use super::devices::absence;
use crate::args::BackendName;
use crate::destination::Destination;
use crate::{console, flags, invocation};

/// Check and time every operator on every device, beside a parallel CPU baseline
#[derive(Debug, Parser)]
#[command(
    bin_name = "cuda2wasm bench",
    after_help = "\
Examples:
  cuda2wasm bench --suite --quick
  cuda2wasm bench --suite --filter matmul --filter /16M --backend wasm
  cuda2wasm bench --suite --json > results.json
  cuda2wasm bench --suite --from results.json --report results.html"
)]
pub(crate) struct Suite {
    /// Run the suite, and not a kernel of your own
    #[arg(long, required = true)]
    suite: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Also write a page with charts
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Show what an earlier run printed with --json, and measure nothing
    #[arg(long, value_name = "FILE.json", conflicts_with = "Measuring")]
    from: Option<PathBuf>,
    #[command(flatten)]
    measuring: Measuring,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Measuring")]
struct Measuring {
    /// Take two sizes of each operator, and time them briefly
    #[arg(long)]
    quick: bool,
    /// Keep the benchmarks with this in their GROUP/OPERATOR/SIZE; give several to keep more
    #[arg(long = "filter", value_name = "TEXT")]
    filters: Vec<String>,
    /// Print the benchmarks' names, and run none
    #[arg(long, conflicts_with_all = ["json", "report"])]
    list: bool,
    /// A back end to run on [default: each that is present, but the reference]
    #[arg(long = "backend", value_name = "BACKEND", value_enum)]
    backends: Vec<BackendName>,
    /// The CPU threads of the baseline and of wasm [default: one for each core]
    #[arg(long, value_name = "N", value_parser = invocation::threads, allow_negative_numbers = true)]
    threads: Option<usize>,
    /// Which of several GPUs to use
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    gpu: usize,
    /// Run each benchmark for this long before timing it [default: 0.03, or 0.005 if quick]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    warm_up: Option<Duration>,
    /// Time at least this many runs [default: 10, or 3]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    iterations: Option<usize>,
    /// Time it for at least this long [default: 0.15, or 0.02]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    min_time: Option<Duration>,
    /// Start no run after this long [default: 2, or 0.1; none with --iterations or --min-time]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    max_time: Option<Duration>,
}

impl Suite {
    /// The suite shares few flags with the rest of `bench`, and so has a parser of its own.
    pub fn parse_if_asked_for(words: &[OsString]) -> Option<Result<Self, clap::Error>> {
        let words = words.get(1..)?;
        let is_asked_for = words.first()? == "bench" && words.iter().any(|word| word == "--suite");
        is_asked_for.then(|| Self::try_parse_from(words))
    }
}

pub(crate) fn suite(args: &Suite) -> Result<()> {
    let input = args.from.as_deref().unwrap_or(Path::new(""));
    let page = args.report.as_ref().map(|path| Destination::new(path, input)).transpose()?;
    let report = match &args.from {
        Some(path) => open(path).with_context(|| format!("cannot read {}", path.display()))?,
        None => {
            let suite = cuda2wasm_harness::Suite::new(args.measuring.settings())?;
            if args.measuring.list {
                return console::result(&suite.names().collect::<Vec<_>>().join("\n"));
            }
            suite.run(&args.measuring.devices()?)
        }
    };
    console::result(&if args.json { report.to_json() } else { report.to_text() })?;
    if let Some(page) = page {
        page.stage(|file| Ok(file.write_all(report.to_html().as_bytes())?))?.commit()?;
    }
    let failures: Vec<_> = report.failures().collect();
    ensure!(failures.is_empty(), "these benchmarks failed:\n  {}", failures.join("\n  "));
    Ok(())
}

fn open(path: &Path) -> Result<Report> {
    Ok(Report::from_json(&fs::read_to_string(path)?)?)
}

impl Measuring {
    fn settings(&self) -> Settings {
        let mut settings = Settings::new(self.quick);
        settings.filters.clone_from(&self.filters);
        (settings.threads, settings.gpu) = (self.threads.unwrap_or_default(), self.gpu);
        settings.warm_up = self.warm_up.unwrap_or(settings.warm_up);
        let sampling = &mut settings.sampling;
        sampling.iterations = self.iterations.unwrap_or(sampling.iterations);
        sampling.least_time = self.min_time.unwrap_or(sampling.least_time);
        // A default must not cut short what was asked for.
        let has_least = self.iterations.is_some() || self.min_time.is_some();
        sampling.most_time = self.max_time.or(sampling.most_time.filter(|_| !has_least));
        settings
    }

    fn devices(&self) -> Result<Vec<Device>> {
        let mut settings = Device::builder().index(self.gpu);
        if let Some(threads) = self.threads {
            settings = settings.threads(threads);
        }
        let present = [BackendName::Wasm, BackendName::Webgpu, BackendName::Cuda];
        let mut devices: Vec<Device> = Vec::new();
        for name in if self.backends.is_empty() { &present[..] } else { &self.backends } {
            let backend = name.backend().unwrap_or_else(|| {
                settings.gpus().next().map_or(Backend::Wasm, |gpu| gpu.properties().backend)
            });
            if devices.iter().any(|device| device.properties().backend == backend) {
                continue;
            }
            match settings.clone().backend(backend).build() {
                Err(error @ Error::Unavailable { .. }) if self.backends.is_empty() => {
                    console::tell(&format!("{backend} is left out: {}\n", absence(error)));
                }
                device => devices.push(device?),
            }
        }
        Ok(devices)
    }
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = flags::non_negative(text).map_err(anyhow::Error::msg)?;
    Ok(Duration::try_from_secs_f64(seconds)?)
}
