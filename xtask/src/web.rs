//! The npm package in `web/`: what building and testing it need beyond npm.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, iter};

use anyhow::{Result, ensure};

use crate::shell::{cargo, conda_with, exists, run};

const TARGET: &str = "wasm32-unknown-unknown";
/// For a machine whose own toolchain cannot get the target.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

/// Builds the compiler and the checker as WebAssembly, into `web/build/bindings`.
pub fn compiler() -> Result<()> {
    let build = ["build", "--locked", "--package=cuda2wasm-wasm-api", "--profile=web"];
    run(wasm_cargo()?.args(build).args(["--target-dir=target/wasm", "--target", TARGET]))?;
    let modules =
        ["checker", "compiler"].map(|name| format!("target/wasm/{TARGET}/web/{name}.wasm"));
    let bindgen = ["run", "--quiet", "--locked", "--package=xtask-bindgen", "--"];
    run(cargo().args(bindgen).arg("web/build/bindings").args(modules))
}

/// A cargo that has the target: this one if it can get it, and otherwise conda-forge's.
fn wasm_cargo() -> Result<Command> {
    let mut rustc = Command::new("rustc");
    let library = rustc.args(["--print", "target-libdir", "--target", TARGET]).output()?.stdout;
    if Path::new(String::from_utf8(library)?.trim_end()).exists()
        || run(Command::new("rustup").args(["target", "add", TARGET])).is_ok()
    {
        return Ok(cargo());
    }
    ensure!(exists("micromamba"), "Rust's target {TARGET} is missing, and rustup cannot add it");
    let programs = conda_with("rust-wasm32", &CONDA_RUST)?.join("bin");
    let inherited = env::var_os("PATH").unwrap_or_default();
    let mut cargo = Command::new(programs.join("cargo"));
    cargo.env("PATH", env::join_paths(iter::once(programs).chain(env::split_paths(&inherited)))?);
    Ok(cargo)
}

/// `npm`, in `web/`, once the locked packages are installed there.
pub fn npm() -> Result<Command> {
    let npm = || {
        let mut npm = Command::new("npm");
        npm.current_dir("web");
        npm
    };
    let (stamp, wanted) = ("web/node_modules/.installed.json", fs::read("web/package-lock.json")?);
    if fs::read(stamp).ok().as_ref() != Some(&wanted) {
        run(npm().args(["ci", "--no-audit", "--no-fund"]))?;
        fs::write(stamp, wanted)?;
    }
    Ok(npm())
}

/// Builds the playground, and serves it until interrupted.
pub fn playground() -> Result<()> {
    run(npm()?.args(["run", "build"]))?;
    run(npm()?.args(["run", "playground"]))
}

/// Builds the package, with its tests and benchmarks.
pub fn build() -> Result<()> {
    run(npm()?.args(["run", "build"]))?;
    run(npm()?.args(["run", "build:tests"]))
}

/// Readies the package for tests, and gives the variable through which Rust's find it.
pub fn prepare() -> Result<(&'static str, OsString)> {
    install_chromium()?;
    build()?;
    run(npm()?.args(["run", "build:playground"]))?;
    Ok(("CUDA2WASM_NPM", fs::canonicalize("web")?.into()))
}

/// Runs the package's own tests.
pub fn test() -> Result<()> {
    run(npm()?.arg("test"))
}

/// Only root's machine is ours to install on, as in CI. Elsewhere the tests say what they skip.
fn install_chromium() -> Result<()> {
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    if env::var_os("CHROMIUM").is_some() || exists("chromium") || !is_root || !exists("apt-get") {
        return Ok(());
    }
    run(Command::new("apt-get").args(["update", "-qq"]))?;
    run(Command::new("apt-get")
        .args(["install", "-qq", "--yes", "--no-install-recommends", "chromium"])
        .env("DEBIAN_FRONTEND", "noninteractive")
        .stdout(Stdio::null()))
}
