//! Whole programs: `cuda2wasm cc`, `cuda2wasm run` without a launch, and `cuda2wasm exec`.

use std::ffi::OsString;
use std::iter;
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use cuda2wasm_cc::{self as cc, CommandLine, Goal};
use cuda2wasm_cudart::{Program, Settings};
use cuda2wasm_runtime::Backend;

use crate::args::{Cc, Exec, Run};
use crate::{Invocation, console};

/// Makefiles read the release from this line of nvcc's.
const RELEASE: &str = "Cuda compilation tools, release 12.9, V12.9.86";

pub(crate) fn cc(args: &Cc) -> Result<()> {
    let line = CommandLine::parse(&args.words)?;
    match line.goal {
        Goal::Help => return console::result(cc::HELP),
        Goal::Version => {
            let version = env!("CARGO_PKG_VERSION");
            return console::result(&format!("cuda2wasm cc {version}, standing in for\n{RELEASE}"));
        }
        _ => {}
    }
    let output = cc::build(&line, &console::report).map_err(explain)?.output;
    match line.run.filter(|_| line.goal == Goal::Program) {
        Some(words) => {
            let words: Vec<_> = words.into_iter().map(OsString::from).collect();
            start(&output, &output, &words, Settings::default())
        }
        None => Ok(()),
    }
}

pub(crate) fn run(args: &Run) -> Result<()> {
    let backend = args.backend.backend().unwrap_or_default();
    ensure!(
        matches!(backend, Backend::Wasm | Backend::Reference),
        "a whole program shares memory with its kernels, so it cannot run on {backend}: use wasm"
    );
    ensure!(args.saves.is_empty(), "--save needs a launch, as in `--grid 4 --block 256`");
    let (device, timeout) = (args.invocation.device().backend(backend), args.invocation.timeout);
    run_on(backend, &args.invocation, &args.arguments, Settings { device, timeout, observer: None })
}

/// Builds a file as a program unless the cache has it, and runs it. It returns only an error.
pub(crate) fn run_on(
    backend: Backend,
    invocation: &Invocation,
    words: &[OsString],
    on: Settings,
) -> Result<()> {
    // A check names the lines of host code too.
    let for_lines = on.observer.map(|_| "-g");
    let mut line = CommandLine::parse(["-x", "cu"].into_iter().chain(for_lines))?;
    line.inputs = vec![invocation.file.clone()];
    line.device = invocation.options();
    line.keep_source = backend != Backend::Wasm;
    let built = cc::build_cached(&line, &on.device.open_cache(), &console::report);
    let program = built.map_err(|error| match error {
        cc::Error::NoMain => anyhow!(
            "{} has no `main`, and a launch needs --grid and --block, as in `--grid 4 --block 256`",
            invocation.file.display()
        ),
        _ => explain(error),
    })?;
    let name = Path::new(".").join(invocation.file.with_extension(""));
    start(program, &name, words, on)
}

pub(crate) fn exec(args: &Exec) -> Result<()> {
    let (name, words) = match args.arguments.split_first() {
        Some((name, words)) => (Path::new(name), words),
        None => (&*args.program, &[][..]),
    };
    start(&args.program, name, words, Settings::default())
}

/// `program` is dropped once it is loaded, which removes a temporary one.
fn start(program: impl AsRef<Path>, name: &Path, words: &[OsString], on: Settings) -> Result<()> {
    // SAFETY: the user asked to run this program.
    let loaded = unsafe { Program::load(program.as_ref(), on) }?;
    drop(program);
    loaded.run(iter::once(name.into()).chain(words.iter().cloned()))
}

/// Lets the console show diagnostics as such.
fn explain(error: cc::Error) -> Error {
    match error {
        cc::Error::Device(report) => report.into(),
        _ => error.into(),
    }
}

pub(crate) fn is_unknown_flag(error: &Error) -> bool {
    matches!(error.downcast_ref(), Some(cc::Error::UnknownFlag(_)))
}
