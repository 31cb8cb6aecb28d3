//! Run CUDA kernels on any machine, with no toolkit.

/// What a [checking device](Device::checker) finds.
#[cfg(feature = "compiler")]
pub mod check {
    pub use cuda2wasm_checker::{
        Cost, Element, Finding, Kind, Location, Operation, Progress, Related, Report, Thread,
    };
}

pub use bytemuck;
#[cfg(feature = "compiler")]
pub use cuda2wasm_compiler::{Files, Messages, Options, Report, Source, SourceOptions};
pub use cuda2wasm_format::wgsl::Reason;
pub use cuda2wasm_format::{
    Cause, DataType, Field, Param, Path, ReadError, Scalar, Struct, Variable,
};
pub use cuda2wasm_runtime::{
    Activity, Argument, Arguments, Backend, Buffer, Builder, Device, Dim3, Download, Element,
    Error, Event, Fault, Kernel, Launch, Module, Optimization, Output, Part, PartMut, Place,
    Pointer, Profile, Properties, Refusal, Result, Signature, Slice, Statistics, Stream, Totals,
};
#[cfg(feature = "compiler")]
pub use cuda2wasm_runtime::{Check, Disk};
