//! `cuda2wasm check`

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod program;

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use cuda2wasm_checker::{Progress, Report};
use cuda2wasm_runtime::{Backend, Builder, Error, Output};
#[cfg(all(target_os = "linux", target_env = "gnu"))]
use program::check as check_program;

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
use super::program::refuse as check_program;
use crate::args::Check;
use crate::console;
use crate::input::Input;

/// When progress is first shown. The pauses then double, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(crate) fn check(args: &Check) -> Result<()> {
    let invocation = &args.invocation;
    if invocation.is_program() {
        return check_program(args);
    }
    ensure!(args.arguments.is_empty(), "what follows `--` is for a program, and not a launch");
    let (input, file) = (Input::read(&invocation.file)?, invocation.file.display());
    ensure!(input.source().is_some(), "{file} is already compiled, and `check` needs its source");
    let output = if args.json { Output::to(std::io::stderr()) } else { Output::stdout() };
    let bindings = input.bind(Some(Backend::Reference), device(args).output(output), invocation)?;
    let kernel = bindings.kernel();
    let ending = match kernel.launch(invocation.launch()?, &bindings.arguments()[..]) {
        Err(Error::Findings(_)) => Ok(()),
        Err(Error::Output(error)) => console::unless_closed(Err(error)).map_err(Into::into),
        ending => ending.map_err(|error| input.explain(error)),
    };
    let report = kernel.module().device().take_report();
    report.findings.iter().for_each(|finding| console::paragraph(&finding.diagnostic()));
    advise(&report);
    conclude(args, &report, ending)
}

fn device(args: &Check) -> Builder {
    let check = cuda2wasm_runtime::Check::default().performance(args.perf).progress(progress());
    args.invocation.device().check(check)
}

fn advise(report: &Report) {
    let slow = report.performance.iter().filter(|cost| cost.is_slow());
    slow.for_each(|cost| console::paragraph(&cost.advice()));
}

/// Prints the results, and fails if there are findings or the run ended early.
fn conclude(args: &Check, report: &Report, ending: Result<()>) -> Result<()> {
    if args.json {
        let mut json = report.to_json();
        json["error"] = ending.as_ref().err().map(console::one_line).into();
        console::result(&format!("{json:#}"))?;
    } else {
        report.performance.iter().try_for_each(|cost| console::result(&cost.to_string()))?;
    }
    if report.findings.is_empty() {
        return ending.map(|()| console::tell(&format!("{}\n", report.summary())));
    }
    ending.unwrap_or_else(|error| console::error(&error));
    bail!("{}", report.summary())
}

fn progress() -> impl Fn(&str, Progress) + Send + Sync {
    let last = Mutex::new(None);
    move |kernel, Progress { done, blocks }| {
        let Ok(mut last) = last.lock() else { return };
        let last = last.get_or_insert_with(|| (Instant::now(), FIRST_PAUSE));
        if last.0.elapsed() >= last.1 {
            *last = (Instant::now(), LONGEST_PAUSE.min(2 * last.1));
            console::tell(&format!("checking `{kernel}`: {done} of {blocks} blocks\n"));
        }
    }
}
