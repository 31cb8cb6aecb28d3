//! Checked C++ to IR.

pub mod flow;
