//! `cargo xtask lint`, with the quickest checks first.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{cargo, files, node_modules_with, python_with, run};

/// A longer source file has more than one job.
const MAX_LINES: usize = 700;
/// NumPy is there for its types.
const PYTHON_TOOLS: [&str; 3] = ["mypy==2.5.0", "numpy==2.4.6", "ruff==0.17.8"];
const NODE_TOOLS: [&str; 4] =
    ["@types/node@20.19.0", "oxlint@1.100.0", "prettier@3.10.3", "typescript@7.1.2"];
/// Checks plain JavaScript for Node against the types that can be inferred.
const TYPE_CHECK: &str =
    "--noEmit --allowJs --checkJs --strict false --skipLibCheck --module nodenext --types node";

pub fn lint() -> Result<()> {
    run(cargo().args(["fmt", "--all", "--check"]))?;
    file_lengths()?;
    python()?;
    javascript()?;
    let workspace = ["--workspace", "--all-features", "--locked"];
    run(cargo().arg("clippy").args(workspace).args(["--all-targets", "--", "--deny", "warnings"]))?;
    run(cargo().arg("doc").args(workspace).arg("--no-deps").env("RUSTDOCFLAGS", "--deny warnings"))
}

fn file_lengths() -> Result<()> {
    for path in files(&["rs", "h", "py"])? {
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

fn javascript() -> Result<()> {
    let (scripts, modules) = (files(&["js", "mjs"])?, node_modules_with("node-lint", &NODE_TOOLS)?);
    let tool = |name| {
        let mut command = Command::new(modules.join(".bin").join(name));
        command.args(&scripts);
        command
    };
    run(tool("prettier").arg("--check"))?;
    run(tool("oxlint").arg("--deny-warnings"))?;
    run(tool("tsc").args(TYPE_CHECK.split(' ')).arg("--typeRoots").arg(modules.join("@types")))
}
