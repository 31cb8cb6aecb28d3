//! One module for each command.

mod bench;
mod check;
mod devices;
mod run;
mod transpile;
mod validate;

pub(crate) use bench::bench;
pub(crate) use check::check;
pub(crate) use devices::devices;
pub(crate) use run::run;
pub(crate) use transpile::transpile;
pub(crate) use validate::validate;
