//! The `cuda2wasm` program, as a library so that tests can launch kernels as a user would.
//!
//! ```
//! use cuda2wasm_cli::{Bindings, Invocation};
//! use cuda2wasm_runtime::Device;
//!
//! let invocation = Invocation::parse("k.cu --grid 1 --block 3 x=range:3".split(' '))?;
//! let module = Device::wasm()?.compile("__global__ void k(int* x) { x[threadIdx.x] *= 2; }")?;
//! let kernel = invocation.kernel(&module)?;
//! let bindings = Bindings::new(&kernel, &invocation.values)?;
//! kernel.launch(invocation.launch()?, &bindings.arguments()[..])?;
//! assert_eq!(bindings.array("x")?.buffer.download()?, [0, 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0]);
//! # Ok::<(), anyhow::Error>(())
//! ```

mod args;
mod commands;
mod console;
mod destination;
mod flags;
mod input;
mod invocation;
mod npy;
mod values;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;
pub use invocation::Invocation;
pub use values::{Array, Bindings};

use crate::args::{Cli, Command};

/// A fault in the user's code, data or launch.
const FAULT: u8 = 1;
/// An unknown command or flag.
const USAGE: u8 = 2;

fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Command, clap::Error> {
    let words: Vec<_> = flags::respell(words).collect();
    match commands::Suite::parse_if_asked_for(&words) {
        Some(suite) => suite.map(Command::Suite),
        None => Cli::try_parse_from(words).map(|cli| cli.command),
    }
}

/// Reads a command line as [`main`] does, and does not run it.
pub fn check_usage(words: impl IntoIterator<Item = OsString>) -> anyhow::Result<()> {
    Ok(parse(words).map(drop)?)
}

/// Runs a command line, whose first word is the program's name.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let command = match parse(words) {
        Ok(command) => command,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => 0,
                ErrorKind::ValueValidation => FAULT,
                _ => USAGE,
            });
        }
    };
    let done = match command {
        Command::Transpile(args) => commands::transpile(&args),
        Command::Run(args) if args.invocation.is_program() => commands::program::run(&args),
        Command::Run(args) => commands::run(&args),
        Command::Check(args) => commands::check(&args),
        Command::Bench(args) => commands::bench(&args),
        Command::Suite(args) => commands::suite(&args),
        Command::Validate(args) => commands::validate(&args),
        Command::Devices(args) => commands::devices(&args),
        Command::Cc(args) => commands::program::cc(&args),
        Command::Exec(args) => commands::program::exec(&args),
    };
    done.map_or_else(
        |error| {
            console::error(&error);
            ExitCode::from(if commands::program::is_unknown_flag(&error) { USAGE } else { FAULT })
        },
        |()| ExitCode::SUCCESS,
    )
}
