//! `cargo xtask fuzz-input`: builds `crates/fuzz-input` with libFuzzer, and runs it.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::shell::{cargo, run};

const PACKAGE: &str = "cuda2wasm-fuzz-input";

/// Each target keeps its corpus and its findings in a folder of its own under `folder`.
pub fn fuzz(target: &str, folder: &Path, args: &[String]) -> Result<()> {
    run(cargo()
        .args(["build", "--package", PACKAGE])
        .env("RUSTC_WORKSPACE_WRAPPER", path::absolute("crates/fuzz-input/instrument")?)
        .env("LIBFUZZER", libfuzzer()?))?;
    let (program, folder) = (path::absolute("target/debug")?.join(PACKAGE), folder.join(target));
    fs::create_dir_all(&folder)?;
    run(Command::new(program).arg(target).args(args).current_dir(&folder))?;
    let findings = folder.join("findings");
    let is_clean = fs::read_dir(&findings).map_or(true, |mut files| files.next().is_none());
    ensure!(is_clean, "the inputs in {} show faults", findings.display());
    Ok(())
}

/// `$LIBFUZZER`, or else the library of Debian's or Ubuntu's package.
fn libfuzzer() -> Result<PathBuf> {
    let installed = || {
        let folders = fs::read_dir("/usr/lib").ok()?.flatten();
        folders.map(|it| it.path().join("lib/libFuzzer.a")).filter(|it| it.exists()).max()
    };
    (env::var_os("LIBFUZZER").map(PathBuf::from).or_else(installed)).context(
        "install a package such as libfuzzer-19-dev, or set LIBFUZZER to LLVM's libFuzzer.a",
    )
}
