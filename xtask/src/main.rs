//! Repository chores: `cargo xtask --help` lists them.

mod fuzz_input;
mod gpu;
mod lint;
mod shell;
mod web;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::Parser;

use crate::shell::{cargo, run};

/// Repository chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test
    Test {
        /// Passed to `cargo test`, which leaves out the npm package's own tests
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Run a program where it finds the software GPU and the compilers that the tests use
    WithGpu {
        /// The program
        program: String,
        /// Its arguments
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Check formatting, lints, types and documentation
    Lint,
    /// Build the compiler as WebAssembly, as `npm run build` in web/ does first
    WebCompiler,
    /// Build the playground, and serve it on this machine
    Playground,
    /// Compare every way of running on random kernels
    #[command(disable_help_flag = true)]
    Fuzz {
        /// Such as `--count N` and `--seed S`; `--help` lists them
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Look for input that causes a panic or a hang, guided by coverage
    FuzzInput {
        /// `preprocessor`, `compiler`, `module`, `arguments` or `npy`
        target: String,
        /// Where each target keeps its corpus and its findings
        #[arg(long, default_value = "target/fuzz-input")]
        folder: PathBuf,
        /// libFuzzer's flags, such as `-max_total_time=600`, or else files to run once
        #[arg(last = true)]
        args: Vec<String>,
    },
    /// Measure the math functions' errors on many random arguments
    MathSweep {
        /// Arguments for each function
        #[arg(long, default_value_t = 2_000_000)]
        samples: u32,
        /// Only the functions whose test names contain this, such as "float exp("
        filter: Option<String>,
    },
    /// Measure a release build beside PoCL, Intel's OpenCL runtime and NVRTC
    #[command(disable_help_flag = true)]
    Bench {
        /// Passed to `benches/run`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
}

fn main() -> Result<()> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    match Task::parse() {
        Task::Test { args } => {
            let everything = ["--workspace", "--all-features", "--locked", "--no-fail-fast"];
            let variables = gpu::environment()?.into_iter().chain([web::prepare()?]);
            let rust = run(cargo()
                .arg("test")
                .args(everything)
                .args(&args)
                .envs(variables)
                .envs([gpu::QUICK_COMPILES]));
            if args.is_empty() { rust.and(web::test()) } else { rust }
        }
        Task::WithGpu { program, args } => {
            run(Command::new(program).args(args).envs(gpu::environment()?))
        }
        Task::Lint => lint::lint(),
        Task::WebCompiler => web::compiler(),
        Task::Playground => web::playground(),
        Task::Fuzz { args } => {
            let mut fuzzer = cargo();
            fuzzer.args(["run", "--release", "--package", "cuda2wasm-fuzz"]);
            if args.iter().any(|arg| arg == "--webgpu") {
                fuzzer.arg("--features=webgpu").envs(gpu::environment()?);
                // Most of the time would go to lavapipe's compiler, which these make quick.
                fuzzer.envs([
                    gpu::QUICK_COMPILES,
                    ("LP_NATIVE_VECTOR_WIDTH", "128"),
                    ("MESA_SHADER_CACHE_DISABLE", "true"),
                ]);
            }
            run(fuzzer.arg("--").args(args))
        }
        Task::FuzzInput { target, folder, args } => fuzz_input::fuzz(&target, &folder, &args),
        Task::MathSweep { samples, filter } => run(cargo()
            .args(["test", "--package", "cuda2wasm-math-tests", "--", "--quiet"])
            .args(filter)
            .env("MATH_SAMPLES", samples.to_string())),
        Task::Bench { args } => {
            let packages = ["--package=cuda2wasm-cli", "--package=cuda2wasm-benches"];
            run(cargo().args(["build", "--release", "--locked"]).args(packages))?;
            web::build()?;
            run(Command::new("benches/run").args(args).envs(gpu::environment()?))
        }
    }
}
