//! Runs a stored module from plain JavaScript, in Node with no flags.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use cuda2wasm_compiler::{Options, Source, compile};
use libtest_mimic::{Arguments, Trial};

const WORKER_THREADS: [(&str, u32); 2] = [("unshared", 0), ("shared", 3)];

fn main() -> ExitCode {
    let has_node = Command::new("node").arg("--version").output().is_ok();
    let mut trials = Vec::new();
    for (path, force_scalar) in [("vector", false), ("scalar", true)] {
        for (memory, threads) in WORKER_THREADS {
            let run = move || check(force_scalar, threads).map_err(|e| format!("{e:#}").into());
            trials.push(Trial::test(format!("{memory}::{path}"), run).with_ignored_flag(!has_node));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(force_scalar: bool, threads: u32) -> Result<()> {
    let source = Source::new("kernels.cu", include_str!("kernels.cu"));
    let compiled = compile(source, &Options { force_scalar, ..Options::default() })?;
    let module = tempfile::NamedTempFile::new()?;
    fs::write(&module, compiled.wasm)?;
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("node/check.mjs");
    let node =
        Command::new("node").args([&script, module.path()]).arg(threads.to_string()).output()?;
    ensure!(node.status.success(), "{}", String::from_utf8_lossy(&node.stderr));
    Ok(())
}
