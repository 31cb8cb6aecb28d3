//! A buffer with a shape.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::{Buffer, Element, Result, Slice};

/// The most elements in a tensor, which leaves the kernels' 32-bit indexes some room.
pub const MAX_ELEMENTS: usize = 2_000_000_000;

mod sealed {
    pub trait Sealed {
        /// What CUDA calls it.
        const NAME: &str;
    }
}

/// `f32` or `f64`.
pub trait Float: Element + Into<f64> + PartialEq + fmt::Debug + sealed::Sealed {
    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;
}

macro_rules! floats {
    ($($rust:ty => $name:literal),*) => {$(
        impl sealed::Sealed for $rust {
            const NAME: &str = $name;
        }

        impl Float for $rust {
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}

floats!(f32 => "float", f64 => "double");

/// An array of any number of axes in a device's memory, with the last axis fastest.
///
/// It has the methods of [`Slice`], and a kernel of your own takes `&*tensor`.
pub struct Tensor<T> {
    buffer: Buffer<T>,
    shape: Vec<usize>,
}

impl<T: Float> Tensor<T> {
    /// Gives a buffer a shape, without copying.
    pub fn new(buffer: Buffer<T>, shape: &[usize]) -> Result<Self> {
        let (needed, given) = (count(shape)?, buffer.len());
        require!(
            needed == given,
            "the shape {shape:?} has {needed} elements, and {given} were given"
        );
        Ok(Self { buffer, shape: shape.to_vec() })
    }

    /// The length of each axis. A single number has none.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The same elements in another shape.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        Self::new(self.buffer, shape)
    }

    /// Its elements, without the shape.
    pub fn into_buffer(self) -> Buffer<T> {
        self.buffer
    }

    /// The element of a tensor that has just one.
    pub fn item(&self) -> Result<T> {
        require!(self.len() == 1, "`item` needs one element, and the shape is {:?}", self.shape);
        self.read(|elements| elements[0])
    }
}

impl<T> Deref for Tensor<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.buffer
    }
}

impl<T> DerefMut for Tensor<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.buffer
    }
}

impl<T: Float> fmt::Debug for Tensor<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Tensor<{}>{:?}", std::any::type_name::<T>(), self.shape)
    }
}

/// The elements of a shape. Its empty axes do not excuse the others from the limit, so that the
/// product of any of a tensor's axes is within it.
pub(super) fn count(shape: &[usize]) -> Result<usize> {
    let bound = shape.iter().fold(1usize, |product, &axis| product.saturating_mul(axis.max(1)));
    require!(
        bound <= MAX_ELEMENTS,
        "the shape {shape:?} is past the limit of {MAX_ELEMENTS} elements"
    );
    Ok(shape.iter().product())
}
