//! The format of a compiled module: its manifest and its protocol with a host.
//!
//! The compiler writes what this crate describes and a runtime reads it, so a host needs nothing
//! else to run a module.

pub mod abi;
mod data_type;
mod manifest;
#[cfg(feature = "read")]
mod read;
pub mod wgsl;

pub use data_type::{DataType, Field, Param, Scalar, Struct};
pub use manifest::{
    Cause, Cooperative, Frame, Globals, Kernel, Location, Manifest, Patch, Patches, Path, Site,
    Variable,
};
#[cfg(feature = "read")]
pub use read::{Features, ReadError, StoredModule};
