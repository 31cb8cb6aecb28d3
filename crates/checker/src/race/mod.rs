//! Races, by happens-before: [`Order`] knows which accesses come before a thread's next, and
//! [`History`] which were made to each address.

mod clock;
mod history;
mod order;
mod record;
#[cfg(test)]
mod tests;

pub use history::History;
pub use order::{BlockOrder, Order, Scope};
pub use record::{Manner, Record};
