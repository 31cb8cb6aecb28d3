//! Objects that a program knows by a handle.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Result, cudaError};
use crate::lock;

/// No handle is given twice, so a stale one is an error. CUDA gives small numbers meanings.
pub(crate) fn new_handle() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0x100);
    NEXT.fetch_add(1, Relaxed)
}

pub(crate) struct Registry<T>(Mutex<BTreeMap<usize, T>>);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn add(&self, object: T) -> usize {
        let handle = new_handle();
        self.put(handle, object);
        handle
    }

    /// For a handle that is the address of something of the program's.
    pub fn put(&self, handle: usize, object: T) {
        lock(&self.0).insert(handle, object);
    }

    /// The handle of the oldest object that passes `test`.
    pub fn find(&self, test: impl Fn(&T) -> bool) -> Option<usize> {
        lock(&self.0).iter().find(|(_, object)| test(object)).map(|(&handle, _)| handle)
    }

    /// The registry is locked while `act` runs.
    pub fn with<R>(&self, handle: usize, act: impl FnOnce(&mut T) -> R) -> Result<R> {
        lock(&self.0).get_mut(&handle).map(act).ok_or(cudaError::cudaErrorInvalidResourceHandle)
    }

    pub fn get(&self, handle: usize) -> Result<T>
    where
        T: Clone,
    {
        self.with(handle, |object| object.clone())
    }

    pub fn remove(&self, handle: usize) -> Result<T> {
        lock(&self.0).remove(&handle).ok_or(cudaError::cudaErrorInvalidResourceHandle)
    }
}
