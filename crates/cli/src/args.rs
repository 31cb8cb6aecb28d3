//! The commands and their help.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use cuda2wasm_runtime::Backend;

use crate::Invocation;
use crate::flags::{self, CompileFlags};

/// Compiles CUDA kernels to SIMD WebAssembly and WGSL, and runs them on every core or any GPU.
#[derive(Debug, Parser)]
#[command(
    name = "cuda2wasm",
    version,
    after_help = "\
Examples:
  cuda2wasm run hello.cu
  cuda2wasm run add.cu --grid 4 --block 256 a=range:1000 b=range:1000 c=zeros:1000 n=1000
  cuda2wasm check add.cu --grid 4 --block 256 a=range:1000 b=range:1000 c=zeros:1000 n=1000
  cuda2wasm transpile add.cu
  cuda2wasm bench add.wasm --grid 4 --block 256 a=a.npy b=b.npy c=zeros:1000 n=1000
  cuda2wasm validate
  cuda2wasm devices"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Compile a CUDA file to a standalone module
    #[command(after_help = "\
Examples:
  cuda2wasm transpile kernel.cu
  cuda2wasm transpile kernel.cu --target wgsl
  cuda2wasm transpile reduce.cu --kernel 'reduce<float, 256>' -o sum.wasm
  cuda2wasm transpile kernel.cu -I include -D TILE=16 -arch=sm_86 --explain")]
    Transpile(Transpile),
    /// Launch a kernel once, or with no launch, build and run a whole program
    #[command(after_help = format!("{VALUES}
Examples:
  cuda2wasm run program.cu -- its arguments
  cuda2wasm run add.cu --grid 4 --block 256 a=range:1000 b=@a c=zeros:1000 n=1000
  cuda2wasm run blur.wasm --grid 32,32 --block 16,16 in=in.npy out=zeros:262144 --save out=out.npy
  cuda2wasm run move.cu --grid 1 --block 3 'x=[1,2,3]' 'step={{\"dt\":0.5,\"count\":4}}'"))]
    Run(Run),
    /// Find races and memory errors in a launch or a whole program, with no GPU
    #[command(after_help = format!("{VALUES}
Examples:
  cuda2wasm check program.cu -- its arguments
  cuda2wasm check add.cu --grid 4 --block 256 a=range:1000 b=@a c=zeros:1000 n=1000
  cuda2wasm check transpose.cu --grid 2,2 --block 32,32 in=range:4096 out=zeros:4096 n=64 --perf"))]
    Check(Check),
    /// Time a kernel's launches, or with --suite every operator on every device
    #[command(after_help = format!("{VALUES}
Examples:
  cuda2wasm bench scale.cu --grid 4096 --block 256 x=random:1048576 n=1048576
  cuda2wasm bench scale.cu --grid 4 --block 256 x=x.npy n=1000 --backend wasm --backend webgpu
  cuda2wasm bench scale.wasm --grid 4 --block 256 x=x.npy n=1000 --threads 1 --json
  cuda2wasm bench --suite --quick
  cuda2wasm bench --suite --help"))]
    Bench(Bench),
    #[command(skip)]
    Suite(crate::commands::Suite),
    /// Check that every device gives the right answers
    #[command(mut_args(|arg| arg.required(false)), after_help = format!("{VALUES}
Without a file, it checks add, matrix multiply and a memory round trip.

Examples:
  cuda2wasm validate
  cuda2wasm validate add.cu --grid 4 --block 256 a=random:1000 b=random:1000 c=zeros:1000 n=1000
  cuda2wasm validate sum.cu --grid 64 --block 256 x=x.npy total=[0] --tolerance 1e-3 --json"))]
    Validate(Validate),
    /// List the devices that can run kernels
    #[command(after_help = "Examples:\n  cuda2wasm devices\n  cuda2wasm devices --json")]
    Devices(Devices),
    /// Build a whole program, with nvcc's flags
    #[command(disable_help_flag = true)]
    Cc(Cc),
    /// Load a program that `cc` built, as such a program asks for when it starts
    #[command(hide = true)]
    Exec(Exec),
}

const VALUES: &str = "\
Values:
  42  -1.5e3  0xff  inf  true   a number
  {\"x\":1,\"y\":2}  [1,2]          a struct, by field name or in order
  data.npy                      a buffer from a NumPy file
  zeros:N  range:N  random:N    a buffer of N of what the pointer points to
  [1,2,3]                       a buffer from a list
  @OTHER                        the same buffer as another parameter
  null                          a null pointer
";

#[derive(Debug, Args)]
pub(crate) struct Transpile {
    /// The CUDA file
    pub file: PathBuf,
    /// Where to write the module [default: FILE's name with .wasm or .wgsl, in the current folder]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// What to generate
    #[arg(long, value_enum, default_value_t)]
    pub target: Target,
    /// With `--target wgsl`, write the slower shaders that run every launch on any device
    #[arg(long)]
    pub general: bool,
    /// A kernel to compile, such as `scale` or 'reduce<float, 256>' [default: all]
    #[arg(long = "kernel", value_name = "NAME")]
    pub kernels: Vec<String>,
    /// Tell, by source line, how each kernel is vectorised and what WGSL must emulate
    #[arg(long)]
    pub explain: bool,
    #[command(flatten)]
    pub flags: CompileFlags,
}

#[derive(Debug, Args)]
pub(crate) struct Run {
    /// Where to run
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendName,
    /// Write a buffer or variable to a NumPy file afterwards
    #[arg(long = "save", value_name = "PARAM=OUT.npy")]
    pub saves: Vec<String>,
    #[command(flatten)]
    pub invocation: Invocation,
    /// The arguments of a program's `main`
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

#[derive(Debug, Args)]
pub(crate) struct Cc {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub words: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Exec {
    /// The program
    pub program: PathBuf,
    /// Its name, then its arguments
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
}

#[derive(Debug, Args)]
pub(crate) struct Check {
    /// Also count uncoalesced accesses, bank conflicts and divergent branches, by line
    #[arg(long)]
    pub perf: bool,
    /// Print the findings as JSON
    #[arg(long)]
    pub json: bool,
    /// Ignored, so that the flags of `run` can be kept
    #[arg(long, value_enum, hide = true)]
    backend: Option<BackendName>,
    /// Run the program in this process, and keep its findings in this file
    #[arg(long, hide = true)]
    pub log: Option<PathBuf>,
    #[command(flatten)]
    pub invocation: Invocation,
    /// The arguments of a program's `main`
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

#[derive(Debug, Args)]
pub(crate) struct Bench {
    /// Where to run; give several to compare them
    #[arg(long = "backend", value_name = "BACKEND", value_enum, default_value = "wasm")]
    pub backends: Vec<BackendName>,
    /// Also run on cuda, and fail if another back end has less than P percent of its speed
    #[arg(long, value_name = "P", value_parser = flags::non_negative, allow_negative_numbers = true)]
    pub target_percent: Option<f64>,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub invocation: Invocation,
}

#[derive(Debug, Args)]
pub(crate) struct Validate {
    /// A back end to check [default: all]
    #[arg(long = "backend", value_name = "BACKEND", value_enum)]
    pub backends: Vec<BackendName>,
    /// A float may be off by this much times 1 + abs(expected)
    #[arg(long, value_name = "T", default_value = "1e-5", value_parser = flags::non_negative)]
    #[arg(allow_negative_numbers = true)]
    pub tolerance: f64,
    /// Print the results as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub invocation: Option<Invocation>,
}

#[derive(Debug, Args)]
pub(crate) struct Devices {
    /// Print the list as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Target {
    /// A module that runs on the wasm and webgpu back ends
    #[default]
    Wasm,
    /// Plain WGSL, for your own WebGPU code
    Wgsl,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum BackendName {
    #[default]
    Wasm,
    Webgpu,
    Cuda,
    Reference,
    Auto,
}

impl BackendName {
    /// The back end that it names, unless it is `auto`.
    pub fn backend(self) -> Option<Backend> {
        match self {
            Self::Wasm => Some(Backend::Wasm),
            Self::Webgpu => Some(Backend::WebGpu),
            Self::Cuda => Some(Backend::Cuda),
            Self::Reference => Some(Backend::Reference),
            Self::Auto => None,
        }
    }
}
