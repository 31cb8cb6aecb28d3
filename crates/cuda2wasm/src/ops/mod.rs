//! Common operators on arrays of `f32` or `f64`, the same on every device.
//!
//! ```
//! use cuda2wasm::Device;
//! use cuda2wasm::ops::Ops;
//!
//! let ops = Ops::new(&Device::wasm()?);
//! let a = ops.tensor(&[2, 3], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
//! let product = ops.matmul(&a, &ops.transpose(&a)?)?;
//! assert_eq!(product.download()?, [14.0, 32.0, 32.0, 77.0]);
//! assert_eq!(ops.sum(&product, 0)?.download()?, [46.0, 109.0]);
//! assert_eq!(ops.max(&product, None)?.item()?, 77.0);
//! # Ok::<(), cuda2wasm::Error>(())
//! ```
//!
//! The operators are CUDA source, and each is compiled when it is first used. Shapes that do not
//! fit give [`Error::Shape`](crate::Error::Shape).

/// Returns [`Error::Shape`](crate::Error::Shape) with this message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Shape(format!($($message)+)));
        }
    };
}

mod elementwise;
mod image;
mod library;
mod matrix;
mod normalize;
mod reduce;
mod tensor;

use std::sync::Arc;

pub use image::Sliding;
use library::Library;
pub use library::{Includes, Tiling};
pub use matrix::{Gemm, Layout};
pub use normalize::BatchNorm;
pub use tensor::{Float, MAX_ELEMENTS, Tensor};

use crate::{Arguments, Device, Result};

/// The operators, on one device. Keep it, as it holds what has been compiled. A clone shares that.
#[derive(Clone, Debug)]
pub struct Ops(Arc<Library>);

impl Ops {
    /// The operators for `device`. Nothing is compiled yet.
    pub fn new(device: &Device) -> Self {
        Self(Arc::new(Library::new(device)))
    }

    /// The device that they run on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// A tensor with a copy of `values`, whose last axis is the fastest.
    pub fn tensor<T: Float>(&self, shape: &[usize], values: &[T]) -> Result<Tensor<T>> {
        Tensor::new(self.device().upload(values)?, shape)
    }

    /// A tensor of zeros.
    pub fn zeros<T: Float>(&self, shape: &[usize]) -> Result<Tensor<T>> {
        Tensor::new(self.device().zeros(tensor::count(shape)?)?, shape)
    }

    /// A tensor for a kernel to fill.
    fn allocate<T: Float>(&self, shape: &[usize]) -> Result<Tensor<T>> {
        Tensor::new(self.device().allocate(tensor::count(shape)?)?, shape)
    }

    /// Runs a kernel of the catalogue over `extents`, unless those are empty.
    fn launch<'a, T: Float>(
        &self,
        name: &'static str,
        extents: &[usize],
        arguments: impl Arguments<'a>,
    ) -> Result<()> {
        if extents.contains(&0) {
            return Ok(());
        }
        let launch = self.0.tiling::<T>(name).launch(extents);
        self.0.kernel::<T>(name)?.launch(launch, arguments)
    }
}

/// A size that has been held to [`MAX_ELEMENTS`], as the kernels take it.
fn int(size: usize) -> i32 {
    size.try_into().expect("sizes are checked before a launch")
}
