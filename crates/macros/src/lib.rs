//! The include_cuda! macro.
