//! Pointers that a program passes. Only C can make an [`In`] or an [`Out`], and by making the call
//! it promises that each is null or valid.

use super::{CType, Header};
use crate::error::{Result, cudaError};

/// `void*`: a place in the host's memory or the device's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Address(pub usize);

/// `const void*`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct ConstAddress(pub usize);

/// `const T*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct In<T>(*const T);

/// `T*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

impl<T: CType> In<T> {
    /// A result that is valid for as long as the call's documentation says.
    pub fn lent(values: &[T]) -> Self {
        Self(values.as_ptr())
    }

    /// For a pointer that may be to the device.
    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    pub fn get(self) -> Result<T> {
        self.at(0)
    }

    /// An element of an array, whose length the call's other arguments give.
    pub fn at(self, index: usize) -> Result<T> {
        if self.0.is_null() {
            return Err(cudaError::cudaErrorInvalidValue);
        }
        // SAFETY: the program vouches for the pointer, and any bits are a `CType`'s value.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    /// The first elements of an array.
    pub fn list(self, count: usize) -> Result<Vec<T>> {
        (0..count).map(|index| self.at(index)).collect()
    }
}

impl In<super::Char> {
    pub fn text(text: &'static std::ffi::CStr) -> Self {
        Self(text.as_ptr().cast())
    }
}

impl<T: CType> Out<T> {
    pub fn set(self, value: T) -> Result<()> {
        self.set_at(0, value)
    }

    /// Sets an element of an array, whose length the call's other arguments give.
    pub fn set_at(self, index: usize, value: T) -> Result<()> {
        if self.is_null() {
            return Err(cudaError::cudaErrorInvalidValue);
        }
        // SAFETY: the program vouches for the pointer.
        unsafe { self.0.add(index).write_unaligned(value) };
        Ok(())
    }

    /// Sets a result that the program need not ask for.
    pub fn offer(self, value: T) {
        let _ = self.set(value);
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// For a pointer that CUDA declares without `const`, and reads.
    pub fn input(self) -> In<T> {
        In(self.0)
    }
}

impl Out<()> {
    /// For a `void*` whose type the call's other arguments give.
    pub fn cast<T>(self) -> Out<T> {
        Out(self.0.cast())
    }
}

impl From<Address> for usize {
    fn from(pointer: Address) -> Self {
        pointer.0
    }
}

impl From<ConstAddress> for usize {
    fn from(pointer: ConstAddress) -> Self {
        pointer.0
    }
}

impl<T: CType> From<In<T>> for usize {
    fn from(pointer: In<T>) -> Self {
        pointer.address()
    }
}

impl<T: CType> From<Out<T>> for usize {
    fn from(pointer: Out<T>) -> Self {
        pointer.input().address()
    }
}

impl CType for Address {
    fn spelling() -> String {
        "void*".into()
    }
}

impl CType for ConstAddress {
    fn spelling() -> String {
        "const void*".into()
    }
}

impl<T: CType> CType for In<T> {
    fn spelling() -> String {
        T::spelling() + " const*"
    }

    fn define(header: &mut Header) {
        T::define(header);
    }
}

impl<T: CType> CType for Out<T> {
    fn spelling() -> String {
        T::spelling() + "*"
    }

    fn define(header: &mut Header) {
        T::define(header);
    }
}
