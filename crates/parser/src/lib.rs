//! The front end: CUDA C++ to IR.

pub mod lower;
pub mod preprocess;
