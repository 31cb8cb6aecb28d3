//! Typed arrays in device memory.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use cuda2wasm_format::{Scalar, abi};

use crate::driver::{Allocation, Running};
use crate::{Activity, Device, Error, Result};

/// A type that a buffer can hold and a kernel can take by value. For a `#[repr(C)]` struct, an
/// empty `impl` is enough.
pub trait Element: Pod + Send + Sync {
    /// The number that it consists of, if it is a number or an array of them.
    const SCALAR: Option<Scalar> = None;
}

macro_rules! elements {
    ($($rust:ty => $scalar:ident),*) => {$(
        impl Element for $rust {
            const SCALAR: Option<Scalar> = Some(Scalar::$scalar);
        }
    )*};
}

elements!(i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32);
elements!(i64 => I64, u64 => U64, f32 => F32, f64 => F64);
#[cfg(target_pointer_width = "64")]
elements!(isize => I64, usize => U64);

impl<T: Element, const N: usize> Element for [T; N]
where
    Self: Pod,
{
    const SCALAR: Option<Scalar> = T::SCALAR;
}

/// An array in a device's memory, which goes back to the pool when dropped.
pub struct Buffer<T> {
    pub(crate) device: Device,
    pub(crate) allocation: Box<dyn Allocation>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    pub(crate) fn new(device: &Device, len: usize) -> Result<Self> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= abi::ALIGN as usize) };
        let allocation =
            device.driver.allocate((len as u64).saturating_mul(size_of::<T>() as u64))?;
        Ok(Self::over(device, allocation, len))
    }

    pub(crate) fn over(device: &Device, allocation: Box<dyn Allocation>, len: usize) -> Self {
        Self { device: device.clone(), allocation, len, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// What a pointer to it holds, for a pointer inside a struct or another buffer.
    pub fn address(&self) -> u64 {
        self.allocation.address()
    }

    /// Looks at the elements. A CPU lends them in place, and meanwhile starts no kernel.
    pub fn read<R>(&self, view: impl FnOnce(&[T]) -> R) -> Result<R> {
        let (mut view, mut result) = (Some(view), None);
        self.allocation.read(&mut |bytes| {
            result = view.take().map(|view| view(bytemuck::cast_slice(bytes)));
        })?;
        Ok(result.expect(VIEWED))
    }

    /// Changes the elements. A CPU lends them in place, and meanwhile starts no kernel.
    pub fn write<R>(&mut self, view: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        let (mut view, mut result) = (Some(view), None);
        self.allocation.write(&mut |bytes| {
            result = view.take().map(|view| view(bytemuck::cast_slice_mut(bytes)));
        })?;
        Ok(result.expect(VIEWED))
    }

    /// A copy of the elements.
    pub fn download(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.len];
        let copy = || self.allocation.download(bytemuck::cast_slice_mut(&mut values));
        self.device.transfer(Activity::Download, self.size(), copy)?.wait()?;
        Ok(values)
    }

    /// Replaces every element.
    pub fn copy_from(&mut self, values: &[T]) -> Result<()> {
        self.check_len(values.len())?;
        self.start_upload(values)?.wait().map(drop)
    }

    /// Replaces every element from another buffer of the same device and length.
    pub fn copy_from_buffer(&mut self, source: &Self) -> Result<()> {
        self.device.check_owns(&source.device)?;
        self.check_len(source.len)?;
        self.start_copy(source)?.wait().map(drop)
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.start_fill(value)?.wait().map(drop)
    }

    /// A second handle, for a stream.
    pub(crate) fn share(&self) -> Self {
        Self { device: self.device.clone(), allocation: self.allocation.share(), ..*self }
    }

    pub(crate) fn check_len(&self, len: usize) -> Result<()> {
        let mismatch = Error::Size { from: len * size_of::<T>(), to: self.size() };
        if len == self.len { Ok(()) } else { Err(mismatch) }
    }

    pub(crate) fn start_upload(&mut self, values: &[T]) -> Result<Running> {
        let (size, bytes) = (self.size(), bytemuck::cast_slice(values));
        self.device.transfer(Activity::Upload, size, || self.allocation.upload(bytes))
    }

    pub(crate) fn start_copy(&mut self, source: &Self) -> Result<Running> {
        let copy = || self.allocation.copy(&*source.allocation);
        self.device.transfer(Activity::Copy, source.size(), copy)
    }

    pub(crate) fn start_fill(&mut self, value: T) -> Result<Running> {
        let (size, pattern) = (self.size(), bytemuck::bytes_of(&value));
        self.device.transfer(Activity::Fill, size, || self.allocation.fill(pattern))
    }

    fn size(&self) -> usize {
        self.len * size_of::<T>()
    }
}

const VIEWED: &str = "an allocation calls its view once";

impl<T: Element> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Buffer<{}>[{}]", std::any::type_name::<T>(), self.len)
    }
}
