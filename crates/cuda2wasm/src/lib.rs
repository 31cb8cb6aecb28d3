//! Run CUDA kernels on any machine, with no toolkit.
//!
//! A [`Device`] compiles source into a [`Module`], whose [`Kernel`]s are launched on [`Buffer`]s.
//!
//! ```
//! use cuda2wasm::{Device, Launch};
//!
//! let device = Device::wasm()?; // or webgpu(), cuda(0), auto()
//! let module = device.compile("__global__ void twice(int* x) { x[threadIdx.x] *= 2; }")?;
//! let mut x = device.upload(&[1, 2, 3])?;
//! module.kernel("twice")?.launch(Launch::new(1, 3), (&mut x,))?;
//! assert_eq!(x.download()?, [2, 4, 6]);
//! # Ok::<(), cuda2wasm::Error>(())
//! ```
//!
//! [`include_cuda!`] moves the compiling, and the check of the arguments, to build time. A
//! [`Stream`] queues work, and a [`Builder`] holds a device's settings. All are `Send` and `Sync`.
//!
//! The features `compiler`, `macros`, `webgpu` and `cuda` are on by default. With none of them,
//! the crate [loads](Device::load) stored modules and runs them on the CPU.
//!
//! Kernels run at full speed in a debug build. To compile them at full speed too, add this to your
//! `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 2
//! ```

#[doc(hidden)]
#[cfg(feature = "macros")]
pub mod embedded;

/// What a [checking device](Device::checker) finds.
#[cfg(feature = "compiler")]
pub mod check {
    pub use cuda2wasm_checker::{
        Cost, Element, Finding, Kind, Location, Operation, Progress, Related, Report, Thread,
    };
}

#[cfg(feature = "compiler")]
pub mod ops;

pub use bytemuck;
#[cfg(feature = "compiler")]
pub use cuda2wasm_compiler::{Files, Messages, Options, Report, Source, SourceOptions};
pub use cuda2wasm_format::wgsl::Reason;
pub use cuda2wasm_format::{
    Cause, DataType, Field, Param, Path, ReadError, Scalar, Struct, Variable,
};
/// Compiles a CUDA file at build time, and defines a struct with a typed method for each kernel.
///
/// The struct is named after the file. Each C++ struct that a kernel takes gets a `#[repr(C)]` type
/// beside it. Changing the file or one of its headers rebuilds the crate.
///
/// ```
/// use cuda2wasm::{Device, Launch};
///
/// // It has `__global__ void advance(Particle* particles, int n, Step step)`.
/// cuda2wasm::include_cuda!("examples/particles.cu");
///
/// let device = Device::wasm()?;
/// let mut cloud = device.zeros::<Particle>(100)?;
/// Particles::load(&device)?.advance(Launch::cover(100), &mut cloud, 100, Step::new(0, 1.0))?;
/// assert_eq!(cloud.download()?[99].velocity, [0.0, 0.0, -9.81]);
/// # Ok::<(), cuda2wasm::Error>(())
/// ```
///
/// An error in the CUDA fails the build, and so does an argument of the wrong type:
///
/// ```compile_fail,E0277
/// # use cuda2wasm::{Device, Launch};
/// # cuda2wasm::include_cuda!("examples/particles.cu");
/// # let device = Device::wasm()?;
/// let mut cloud = device.zeros::<f32>(100)?;
/// Particles::load(&device)?.advance(Launch::cover(100), &mut cloud, 100, Step::new(0, 1.0))?;
/// # Ok::<(), cuda2wasm::Error>(())
/// ```
///
/// Settings may follow the path: `name = Sums`, `kernels = ["sum<float, 256>"]`,
/// `include_dirs = ["include"]`, `defines = ["TILE=16"]`, `skipped_headers = ["config.h"]`,
/// `arch = 86`, `std = 20`, `fmad = false` and `fast_math = true`.
///
#[cfg(feature = "macros")]
pub use cuda2wasm_macros::include_cuda;
pub use cuda2wasm_runtime::{
    Activity, Argument, Arguments, Backend, Buffer, Builder, Device, Dim3, Download, Element,
    Error, Event, Fault, Kernel, Launch, Module, Optimization, Output, Part, PartMut, Place,
    Pointer, Profile, Properties, Refusal, Result, Signature, Slice, Statistics, Stream, Totals,
};
#[cfg(feature = "compiler")]
pub use cuda2wasm_runtime::{Check, Disk};

/// Runs the manual's examples. In these pages, a block with no language counts as Rust.
#[cfg(all(doctest, feature = "compiler", feature = "macros"))]
mod manual {
    #[doc = include_str!("../../../README.md")]
    struct Readme;
    #[doc = include_str!("../../../docs/rust.md")]
    struct Rust;
    #[doc = include_str!("../../../docs/operators.md")]
    struct Operators;
    #[doc = include_str!("../../../docs/checker.md")]
    struct Checker;
}
