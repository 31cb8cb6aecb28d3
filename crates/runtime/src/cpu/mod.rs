//! What the devices that run on the host's own cores have in common.

mod memory;
mod pool;
mod watchdog;

pub(crate) use memory::{Exclusive, Memory, Record, is_viewing};
pub(crate) use watchdog::Watchdog;
