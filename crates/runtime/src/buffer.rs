//! Typed arrays in device memory, and parts of them.

use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};
use std::{fmt, ptr, slice};

use cuda2wasm_format::abi;

use crate::driver::{Allocation, Running};
use crate::{Activity, Device, Element, Error, Result};

/// An array in a device's memory, which goes back to the pool when dropped. Its methods are those
/// of [`Slice`].
pub struct Buffer<T>(Handle<T>);

/// Consecutive elements in a device's memory. It is to a [`Buffer`] what `[T]` is to a `Vec`, so a
/// function that takes `&Slice<T>` takes a whole buffer or any part of one.
///
/// ```
/// # let device = cuda2wasm_runtime::Device::wasm()?;
/// let mut buffer = device.upload(&[1, 2, 3, 4])?;
/// buffer.slice_mut(2..)?.fill(0)?;
/// assert_eq!(buffer.slice(1..3)?.download()?, [2, 0]);
/// # Ok::<(), cuda2wasm_runtime::Error>(())
/// ```
// It has one handle. Being unsized keeps `mem::swap` from taking that out of its borrow.
#[repr(transparent)]
pub struct Slice<T>([Handle<T>]);

/// A borrowed part of a buffer, from [`Slice::slice`].
pub struct Part<'a, T>(Handle<T>, PhantomData<&'a Slice<T>>);

/// A mutably borrowed part of a buffer, from [`Slice::slice_mut`].
pub struct PartMut<'a, T>(Handle<T>, PhantomData<&'a mut Slice<T>>);

struct Handle<T> {
    device: Device,
    allocation: Box<dyn Allocation>,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Handle<T> {
    fn as_slice(&self) -> &Slice<T> {
        // SAFETY: `Slice` is transparent.
        unsafe { &*(ptr::from_ref(slice::from_ref(self)) as *const Slice<T>) }
    }

    fn as_slice_mut(&mut self) -> &mut Slice<T> {
        // SAFETY: `Slice` is transparent.
        unsafe { &mut *(ptr::from_mut(slice::from_mut(self)) as *mut Slice<T>) }
    }
}

impl<T: Element> Buffer<T> {
    pub(crate) fn new(device: &Device, len: usize) -> Result<Self> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= abi::ALIGN as usize) };
        let allocation =
            device.driver.allocate((len as u64).saturating_mul(size_of::<T>() as u64))?;
        Ok(Self::over(device, allocation, len))
    }

    pub(crate) fn over(device: &Device, allocation: Box<dyn Allocation>, len: usize) -> Self {
        Self(Handle { device: device.clone(), allocation, len, element: PhantomData })
    }
}

impl<T: Element> Slice<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0[0].len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device whose memory it is in.
    pub fn device(&self) -> &Device {
        &self.0[0].device
    }

    /// What a pointer to it holds, for a pointer inside a struct or another buffer.
    pub fn address(&self) -> u64 {
        self.allocation().address()
    }

    /// The elements in `range`, without copying.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Part<'_, T>> {
        Ok(Part(self.part(range)?, PhantomData))
    }

    /// Like [`slice`](Self::slice), for changing them.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<PartMut<'_, T>> {
        Ok(PartMut(self.part(range)?, PhantomData))
    }

    /// Looks at the elements. A CPU lends them in place, and meanwhile starts no kernel.
    pub fn read<R>(&self, view: impl FnOnce(&[T]) -> R) -> Result<R> {
        let (mut view, mut result) = (Some(view), None);
        self.allocation().read(&mut |bytes| {
            result = view.take().map(|view| view(bytemuck::cast_slice(bytes)));
        })?;
        Ok(result.expect(VIEWED))
    }

    /// Changes the elements. A CPU lends them in place, and meanwhile starts no kernel.
    pub fn write<R>(&mut self, view: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        let (mut view, mut result) = (Some(view), None);
        self.0[0].allocation.write(&mut |bytes| {
            result = view.take().map(|view| view(bytemuck::cast_slice_mut(bytes)));
        })?;
        Ok(result.expect(VIEWED))
    }

    /// A copy of the elements.
    pub fn download(&self) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(self.len());
        self.copy_to(&mut values)?;
        Ok(values)
    }

    /// Copies the elements to `values`, which has the same length.
    pub fn copy_to(&self, values: &mut [T]) -> Result<()> {
        check_size(self.size(), size_of_val(values))?;
        let copy = || self.allocation().download(bytemuck::cast_slice_mut(values));
        self.device().transfer(Activity::Download, self.size(), copy)?.wait().map(drop)
    }

    /// Replaces every element.
    pub fn copy_from(&mut self, values: &[T]) -> Result<()> {
        self.check_len(values.len())?;
        self.start_upload(values)?.wait().map(drop)
    }

    /// Replaces every element from another buffer of the same device and length.
    pub fn copy_from_buffer(&mut self, source: &Self) -> Result<()> {
        self.device().check_owns(source.device())?;
        self.check_len(source.len())?;
        self.start_copy(source)?.wait().map(drop)
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.start_fill(value)?.wait().map(drop)
    }

    pub(crate) fn allocation(&self) -> &dyn Allocation {
        &*self.0[0].allocation
    }

    /// A second handle, for a stream.
    pub(crate) fn share(&self) -> Buffer<T> {
        Buffer::over(self.device(), self.allocation().share(), self.len())
    }

    pub(crate) fn check_len(&self, len: usize) -> Result<()> {
        check_size(len * size_of::<T>(), self.size())
    }

    pub(crate) fn start_upload(&mut self, values: &[T]) -> Result<Running> {
        self.start(Activity::Upload, |to| to.upload(bytemuck::cast_slice(values)))
    }

    pub(crate) fn start_copy(&mut self, source: &Self) -> Result<Running> {
        self.start(Activity::Copy, |to| to.copy(source.allocation()))
    }

    pub(crate) fn start_fill(&mut self, value: T) -> Result<Running> {
        self.start(Activity::Fill, |to| to.fill(bytemuck::bytes_of(&value)))
    }

    fn start(
        &mut self,
        activity: Activity,
        change: impl FnOnce(&mut dyn Allocation) -> Result<()>,
    ) -> Result<Running> {
        let (size, Handle { device, allocation, .. }) = (self.size(), &mut self.0[0]);
        device.transfer(activity, size, || change(&mut **allocation))
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Handle<T>> {
        let len = self.len();
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(Error::Range { start, end, len });
        }
        let allocation = self.allocation().part(start * size_of::<T>()..end * size_of::<T>());
        Ok(Buffer::over(self.device(), allocation, end - start).0)
    }

    fn size(&self) -> usize {
        self.len() * size_of::<T>()
    }
}

const VIEWED: &str = "an allocation calls its view once";

fn check_size(from: usize, to: usize) -> Result<()> {
    if from == to { Ok(()) } else { Err(Error::Size { from, to }) }
}

macro_rules! slices {
    (shared: $($shared:ty),*; mutable: $($mutable:ty),*) => {
        $(impl<T> Deref for $shared {
            type Target = Slice<T>;

            fn deref(&self) -> &Slice<T> {
                self.0.as_slice()
            }
        }

        impl<T: Element> fmt::Debug for $shared {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                (**self).fmt(f)
            }
        })*

        $(impl<T> DerefMut for $mutable {
            fn deref_mut(&mut self) -> &mut Slice<T> {
                self.0.as_slice_mut()
            }
        })*
    };
}

slices!(shared: Buffer<T>, Part<'_, T>, PartMut<'_, T>; mutable: Buffer<T>, PartMut<'_, T>);

impl<T: Element> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Buffer<{}>[{}]", std::any::type_name::<T>(), self.len())
    }
}
