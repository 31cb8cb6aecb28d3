//! Devices, buffers and launches.
//!
//! ```
//! use cuda2wasm_runtime::{Device, Launch};
//!
//! let device = Device::wasm()?;
//! let module = device.compile(
//!     "__global__ void saxpy(int n, float a, const float* x, float* y) {
//!          int i = blockIdx.x * blockDim.x + threadIdx.x;
//!          if (i < n) y[i] += a * x[i];
//!      }",
//! )?;
//! let x = device.upload(&[1.0f32, 2.0, 3.0])?;
//! let mut y = device.upload(&[10.0f32, 20.0, 30.0])?;
//! module.kernel("saxpy")?.launch(Launch::cover(3), (3, 2.0f32, &x, &mut y))?;
//! assert_eq!(y.download()?, [12.0, 24.0, 36.0]);
//! # Ok::<(), cuda2wasm_runtime::Error>(())
//! ```
//!
//! Everything here is `Send` and `Sync`. A device runs one launch at a time, and a [`Stream`] queues
//! work for it. The public types know a back end only through the traits in `driver`. The cargo
//! features `webgpu` and `cuda` add those back ends. Without `compiler`, which is on by default,
//! only stored modules run.

mod arguments;
mod buffer;
mod builder;
mod cache;
#[cfg(feature = "compiler")]
mod checking;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
mod driver;
mod element;
mod error;
#[cfg(feature = "compiler")]
mod files;
mod heap;
mod kernel;
mod launch;
mod module;
mod names;
mod output;
mod printf;
mod profile;
#[cfg(feature = "compiler")]
mod reference;
#[cfg(any(feature = "cuda", feature = "webgpu"))]
mod remote;
mod stream;
mod wasm;
#[cfg(feature = "webgpu")]
mod webgpu;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use arguments::{Argument, Arguments, Pointer};
pub use buffer::{Buffer, Part, PartMut, Slice};
pub use builder::{Builder, Optimization};
pub use cache::Cache;
#[cfg(feature = "compiler")]
pub use checking::Check;
#[cfg(feature = "cuda")]
pub use cuda::{check_nvrtc, compile_with_nvrtc};
pub use device::{Backend, Device, Properties, Statistics};
pub use element::Element;
pub use error::{Error, Fault, Place, Refusal, Result};
#[cfg(feature = "compiler")]
pub use files::Disk;
pub use kernel::{Kernel, Signature};
pub use launch::{Dim3, Launch};
pub use module::Module;
pub use names::{find_name, suggest, without_parameters};
pub use output::Output;
pub use profile::{Activity, Profile, Totals};
pub use stream::{Download, Event, Stream};
#[cfg(feature = "webgpu")]
pub use webgpu::validate_wgsl;

/// Locks a mutex whether or not a holder panicked. Only a caller's closure or writer can panic
/// under one of ours, and it leaves nothing half done.
fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
