//! The flags of whatever reads CUDA, spelled as nvcc spells them.

use std::ffi::OsString;

use clap::{ArgAction, Args, ValueEnum};
use cuda2wasm_compiler::{Options, SourceOptions};
use cuda2wasm_runtime::without_parameters;

/// Long flags that nvcc also takes with one dash.
const ONE_DASH: [&str; 4] = ["-arch", "-std", "-fmad", "-use_fast_math"];

/// Gives nvcc's one-dash flags the second dash that clap needs. The words of `cc` and of a
/// program are not clap's to read.
pub(crate) fn respell(words: impl IntoIterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut ours = true;
    words.into_iter().enumerate().map(move |(index, word)| match word.to_str() {
        Some(text) if !ours || text == "--" || (index, text) == (1, "cc") => {
            ours = false;
            word
        }
        Some(text) if text.split('=').next().is_some_and(|flag| ONE_DASH.contains(&flag)) => {
            format!("-{text}").into()
        }
        _ => word,
    })
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Compiling")]
pub(crate) struct CompileFlags {
    /// Search this folder for headers
    #[arg(short = 'I', long = "include-path", value_name = "DIR")]
    include_dirs: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', long = "define-macro", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The GPU that __CUDA_ARCH__ stands for, also as -arch [default: sm_80]
    #[arg(long, alias = "gpu-architecture", value_name = "sm_NN", value_parser = SourceOptions::parse_arch)]
    arch: Option<u32>,
    /// The C++ standard, also as -std [default: c++17]
    #[arg(long, value_name = "c++NN", value_parser = SourceOptions::parse_std)]
    std: Option<u32>,
    /// Whether a multiplication and an addition may be fused [default: true]
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, hide_possible_values = true)]
    fmad: Option<bool>,
    /// Use the faster, less exact math functions
    #[arg(long = "use_fast_math")]
    fast_math: bool,
    /// Treat a header that cannot be found as empty
    #[arg(long = "skip-header", value_name = "NAME")]
    skipped_headers: Vec<String>,

    /// Run threads as SIMD lanes, or one at a time
    #[arg(long, value_enum, help_heading = DEBUGGING)]
    width: Option<Width>,
    /// Leave out an optimiser pass
    #[arg(long = "disable-pass", value_name = "PASS", help_heading = DEBUGGING)]
    disabled_passes: Vec<String>,
    /// Show the IR on stderr: `lowered`, `optimized`, or after the pass of this name
    #[arg(long = "dump-ir", value_name = "STAGE", help_heading = DEBUGGING)]
    dumps: Vec<String>,
}

/// The heading of the flags for people who work on the compiler.
pub(crate) const DEBUGGING: &str = "Debugging the compiler";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Width {
    Vector,
    One,
}

impl CompileFlags {
    pub fn options(&self, kernels: &[String]) -> Options {
        let defaults = Options::default();
        Options {
            source: SourceOptions {
                include_dirs: self.include_dirs.clone(),
                defines: self.defines.clone(),
                arch: self.arch.unwrap_or(defaults.source.arch),
                std: self.std.unwrap_or(defaults.source.std),
                fast_math: self.fast_math,
                skipped_headers: self.skipped_headers.clone(),
                ..defaults.source
            },
            kernels: kernels.iter().map(|name| without_parameters(name).into()).collect(),
            fmad: self.fmad.unwrap_or(defaults.fmad),
            force_scalar: self.width == Some(Width::One),
            shaders: true,
            disabled_passes: self.disabled_passes.clone(),
            dumps: self.dumps.clone(),
        }
    }
}

/// Parses the value of a flag that takes a tolerance or a percentage.
pub(crate) fn non_negative(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    number.ok_or("expected a number that is not negative")
}
