//! Checks generated kernels on every core, and writes out the ones that go wrong.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;
use std::{fs, thread};

use anyhow::Result;
use clap::Parser;
use cuda2wasm_compiler::on_large_stack;
use cuda2wasm_fuzz::{Effort, Fuzzer, Report};

/// Seeds that a thread takes at a time, and so kernels for one run of the host's compiler.
const BATCH: u64 = 100;

/// Compares every way of running on random kernels. A seed always gives the same kernel.
#[derive(Parser)]
#[command(bin_name = "cargo xtask fuzz")]
struct Arguments {
    /// How many kernels to check
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The first kernel's seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many kernels to check at once [default: one a core]
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    /// How many of the failing kernels to shrink
    #[arg(long, default_value_t = 5)]
    shrink: usize,
    /// The folder for shrunk kernels
    #[arg(long, default_value = "target/fuzz")]
    out: PathBuf,
    /// Check WebGPU in place of the other ways; needs the `webgpu` feature
    #[arg(long)]
    webgpu: bool,
    /// Only run `cuda2wasm check` on each kernel, which must find nothing
    #[arg(long, conflicts_with = "webgpu")]
    checker: bool,
    /// Turn off wasmtime's optimiser, and run only one kernel in eight in every way
    #[arg(long)]
    quick: bool,
    /// Print the kernel for --seed, and check nothing
    #[arg(long)]
    print: bool,
}

impl Arguments {
    fn effort(&self) -> Effort {
        if self.quick { Effort::Quick } else { Effort::Full }
    }
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    if arguments.print {
        print!("{}", cuda2wasm_fuzz::source(arguments.seed));
        return Ok(ExitCode::SUCCESS);
    }
    let start = Instant::now();
    let Report { kernels, vectorized, on_host, refused, mut findings } = check(&arguments)?;
    let (failed, seconds) = (findings.len(), start.elapsed().as_secs_f64());
    let ways = match arguments.webgpu {
        true => format!("{refused} were refused"),
        false if arguments.checker => "all ran on the checker".into(),
        false => format!("{vectorized} ran as lanes, {on_host} ran on the host"),
    };
    println!("{kernels} kernels in {seconds:.0} s: {failed} failed, {ways}");

    findings.sort_by_key(|finding| finding.seed);
    for finding in findings.into_iter().take(arguments.shrink) {
        let path = arguments.out.join(format!("{}.cu", finding.seed));
        fs::create_dir_all(&arguments.out)?;
        fs::write(&path, Fuzzer::new(arguments.effort())?.shrink(finding))?;
        println!("wrote {}", path.display());
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check(arguments: &Arguments) -> Result<Report> {
    let (done, total) = (AtomicU64::new(0), Mutex::new(Report::default()));
    let work = || -> Result<()> {
        let mut fuzzer = Fuzzer::new(arguments.effort())?;
        loop {
            let first = done.fetch_add(BATCH, Relaxed);
            if first >= arguments.count {
                return Ok(());
            }
            let seeds = [first, arguments.count.min(first + BATCH)]
                .map(|i| arguments.seed.saturating_add(i));
            let seeds = seeds[0]..seeds[1];
            let report = match arguments.webgpu {
                true => fuzzer.check_webgpu(seeds),
                false if arguments.checker => fuzzer.check_findings(seeds),
                false => fuzzer.check(seeds)?,
            };
            report.findings.iter().for_each(|finding| println!("{}", finding.summary()));
            total.lock().expect("no holder panics").add(report);
        }
    };
    let threads = arguments.threads.map_or_else(thread::available_parallelism, Ok)?;
    thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads.get()).map(|_| scope.spawn(|| on_large_stack(|| Ok(work()))?)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    Ok(total.into_inner()?)
}
