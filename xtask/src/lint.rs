//! `cargo xtask lint`, with the quickest checks first.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{cargo, files, python_with, run};
use crate::web;

/// A longer source file has more than one job.
const MAX_LINES: usize = 700;
/// NumPy is there for its types.
const PYTHON_TOOLS: [&str; 3] = ["mypy==2.5.0", "numpy==2.4.6", "ruff==0.17.8"];
/// Checks plain JavaScript for Node against the types that can be inferred.
const TYPE_CHECK: &str = "--noEmit --allowJs --checkJs --strict false --skipLibCheck \
    --module nodenext --types node --typeRoots web/node_modules/@types";

pub fn lint() -> Result<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    file_lengths()?;
    python()?;
    javascript()?;
    let workspace = ["--workspace", "--all-features", "--locked"];
    run(cargo().arg("clippy").args(workspace).args(["--all-targets", "--", "--deny", "warnings"]))?;
    let least = ["--package=cuda2wasm", "--no-default-features", "--locked"];
    run(cargo().arg("clippy").args(least).args(["--", "--deny", "warnings"]))?;
    run(cargo().arg("doc").args(workspace).arg("--no-deps").env("RUSTDOCFLAGS", "--deny warnings"))
}

fn file_lengths() -> Result<()> {
    for path in files(&["rs", "h", "py", "ts"])? {
        let lines = fs::read_to_string(&path)?.lines().count();
        ensure!(
            lines <= MAX_LINES,
            "{} has {lines} lines: split it below {MAX_LINES}",
            path.display()
        );
    }
    Ok(())
}

fn python() -> Result<()> {
    let (scripts, python) = (files(&["py"])?, python_with("python-lint", &PYTHON_TOOLS)?);
    for tool in [&["ruff", "format", "--check"][..], &["ruff", "check"], &["mypy"]] {
        run(Command::new(&python).arg("-m").args(tool).args(&scripts))?;
    }
    Ok(())
}

/// The tools are those that `web/package.json` names.
fn javascript() -> Result<()> {
    run(web::npm()?.args(["run", "typecheck"]))?;
    let (plain, all) = (files(&["js", "mjs"])?, files(&["js", "mjs", "ts"])?);
    let tool = |name| Command::new(Path::new("web/node_modules/.bin").join(name));
    run(tool("prettier").arg("--check").args(&all))?;
    run(tool("oxlint").arg("--deny-warnings").args(&all))?;
    run(tool("tsc").args(TYPE_CHECK.split(' ')).args(plain))
}
