//! The crate as its users see it.

#[cfg(feature = "macros")]
mod include_cuda;
#[cfg(feature = "compiler")]
mod ops;
