//! One module for each command.

mod bench;
mod check;
mod devices;
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), path = "no_program.rs")]
pub(crate) mod program;
mod run;
mod suite;
mod transpile;
mod validate;

pub(crate) use bench::bench;
pub(crate) use check::check;
pub(crate) use devices::devices;
pub(crate) use run::run;
pub(crate) use suite::{Suite, suite};
pub(crate) use transpile::transpile;
pub(crate) use validate::validate;
