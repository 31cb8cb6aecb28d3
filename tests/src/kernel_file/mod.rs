//! A CUDA file whose comments give its launches and their results.

mod directives;
mod expectation;
mod formula;
pub mod npm;
mod number;
mod run;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cuda2wasm_checker::Kind;
use cuda2wasm_cli::Invocation;
use cuda2wasm_compiler::{Options, Source, compile};
use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_runtime::Disk;
pub(crate) use directives::words;
pub use run::Way;

use self::expectation::Expectation;
use self::formula::Formula;

/// Turns a kernel that would hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// A test, read from its file.
pub struct KernelFile {
    path: String,
    text: Vec<u8>,
    script: Script,
}

/// What a file's directives say.
#[derive(Default)]
struct Script {
    launches: Vec<Launch>,
    /// Part of the message that compiling must fail with.
    error: Option<String>,
    /// The same for NVRTC, where it lacks something of nvcc's.
    nvrtc_error: Option<String>,
    /// The line that the error or a fault must name.
    marked_line: Option<u32>,
}

/// One launch and its results.
#[derive(Default)]
struct Launch {
    /// The line of its `launch:` directive.
    line: u32,
    /// What follows `cuda2wasm run FILE`.
    words: Vec<String>,
    /// The contents of input buffers, by name.
    given: Vec<(String, Formula)>,
    expectations: Vec<Expectation>,
    tolerance: f64,
    printed: String,
    fault: Option<Cause>,
    /// The kinds of fault that the checker finds in it, though it runs.
    findings: Vec<Kind>,
    needs_width_one: bool,
    /// Why WebGPU does not run it.
    refusal: Option<Reason>,
}

impl Launch {
    /// Calls `check` with the launch's time limit, or else [`PATIENCE`].
    ///
    /// On a busy machine, a limit that must pass may do so before the endless loop is reached. So
    /// such a launch gets longer ones before it fails.
    fn check_in_time(
        &self,
        limit: Option<Duration>,
        check: impl Fn(Duration) -> Result<()>,
    ) -> Result<()> {
        let limit = limit.unwrap_or(PATIENCE);
        let factors = if self.fault == Some(Cause::Stopped) { &[10, 100][..] } else { &[] };
        factors
            .iter()
            .fold(check(limit), |result, &factor| result.or_else(|_| check(limit * factor)))
    }
}

impl KernelFile {
    /// Reads a file and its directives.
    pub fn read(path: &Path) -> Result<Self> {
        let (text, path) = (fs::read(path)?, path.display().to_string());
        let script = directives::parse(&String::from_utf8_lossy(&text)).context(path.clone())?;
        Ok(Self { path, text, script })
    }

    /// Whether it expects an error from the compiler, which is the same for every [`Way`].
    pub fn is_invalid_cuda(&self) -> bool {
        self.script.error.is_some()
    }

    /// Part of the message that NVRTC rejects it with, though nvcc accepts it.
    pub fn nvrtc_error(&self) -> Option<&str> {
        self.script.nvrtc_error.as_deref()
    }

    /// Fails with the first thing that is not as the file says.
    pub fn check(&self, way: Way) -> Result<()> {
        match &self.script.error {
            Some(message) => self.check_error(message),
            None => run::check_launches(self, way),
        }
    }

    /// Its text, with its headers.
    pub fn source(&self) -> Source<'_> {
        Source::new(&self.path, &self.text).with_files(&Disk)
    }

    /// Each different way in which its launches compile it.
    pub fn compilations(&self) -> Result<Vec<Options>> {
        let mut all = Vec::new();
        for launch in &self.script.launches {
            let options = self.invocation(launch)?.options();
            if !all.contains(&options) {
                all.push(options);
            }
        }
        Ok(all)
    }

    fn invocation(&self, launch: &Launch) -> Result<Invocation> {
        Invocation::parse([&self.path].into_iter().chain(&launch.words))
    }

    fn check_error(&self, message: &str) -> Result<()> {
        let Err(report) = compile(self.source(), &Options::default()) else {
            bail!("{} compiles, and should fail with `{message}`", self.path);
        };
        let found = report.diagnostics().iter().any(|diagnostic| {
            let place = report.position(diagnostic);
            diagnostic.message.contains(message)
                && place.is_some_and(|place| self.is_marked(&place.file.name, place.line))
        });
        ensure!(found, "expected `{message}` on the marked line, and got:\n{report}");
        Ok(())
    }

    fn is_marked(&self, file: &str, line: u32) -> bool {
        file == self.path && self.script.marked_line == Some(line)
    }
}
