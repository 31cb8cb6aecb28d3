//! `check` of a whole program.
//!
//! The program runs in a second `cuda2wasm`, which shows each finding as it comes up and keeps them
//! all in a file. So the first one can sum up however the program ends.

use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io};

use anyhow::{Context, Result, anyhow};
use cuda2wasm_checker::{Kind, Report};
use cuda2wasm_cudart::{Event, Settings};
use cuda2wasm_runtime::{Backend, Disk};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{advise, conclude, device};
use crate::args::Check;
use crate::commands::program::run_on;
use crate::console;

/// What the file holds.
#[derive(Default, Serialize, Deserialize)]
struct Log {
    report: Report,
    /// The first fault of a kernel.
    fault: Option<String>,
}

/// In the second process, the log and its file.
static LOG: Mutex<Option<(Log, PathBuf)>> = Mutex::new(None);

pub(super) fn check(args: &Check) -> Result<()> {
    let Some(path) = &args.log else { return supervise(args) };
    // SAFETY: it has no preconditions. It ends the program if the first process is killed.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
    *LOG.lock().unwrap_or_else(PoisonError::into_inner) = Some((Log::default(), path.clone()));
    let (device, timeout) = (device(args), args.invocation.timeout);
    let settings = Settings { device, timeout, observer: Some(observe) };
    run_on(Backend::Reference, &args.invocation, &args.arguments, settings)
}

fn supervise(args: &Check) -> Result<()> {
    let file = NamedTempFile::with_prefix("cuda2wasm-").context("cannot make a temporary file")?;
    let mut command = Command::new(env::current_exe()?);
    command.args(["check", "--log"]).arg(file.path()).args(env::args_os().skip(2));
    if args.json {
        command.stdout(io::stderr());
    }
    let status = command.status().context("cannot start the program")?;
    let log = serde_json::from_slice(&fs::read(file.path())?);
    drop(file);
    let Log { mut report, fault } = match (log, status.code()) {
        (Ok(log), _) => log,
        // It was not built, and the reason has been shown.
        (Err(_), Some(code)) => process::exit(code.max(1)),
        (Err(_), None) => Log::default(),
    };
    // A program that gives up need not tidy up.
    report.findings.retain(|finding| finding.kind != Kind::Leak || status.success());
    for leak in report.findings.iter().filter(|finding| finding.kind == Kind::Leak) {
        console::paragraph(&leak.clone().with_host_code(&Disk).diagnostic());
    }
    let ending = match fault {
        Some(fault) => Err(anyhow!(fault)),
        None if status.success() => Ok(()),
        None => Err(anyhow!("the program ended with {status}")),
    };
    conclude(args, &report, ending)
}

fn observe(event: Event) {
    let Some((log, path)) = &mut *LOG.lock().unwrap_or_else(PoisonError::into_inner) else {
        return;
    };
    let known = log.report.findings.len();
    match event {
        Event::Found(report) => {
            log.report.merge(report);
            let new = &log.report.findings[known..];
            if new.is_empty() {
                return;
            }
            for finding in new.iter().filter(|finding| finding.kind != Kind::Leak) {
                console::paragraph(&finding.clone().with_host_code(&Disk).diagnostic());
            }
        }
        Event::Fault(error) => _ = log.fault.get_or_insert_with(|| error.to_string()),
        Event::Exit => advise(&log.report),
    }
    let json = serde_json::to_vec(log).expect("a log is plain data");
    if let Err(error) = fs::write(&*path, json) {
        console::error(&anyhow!(error).context(format!("cannot write {}", path.display())));
    }
}
