//! The address space that a thread sees. Every access of a kernel passes through [`View`].
//!
//! Device memory starts at the host's base. The other kinds each have a window of 4 GiB above
//! it, far enough apart that no 32-bit index leads from one into another. As on a GPU, a local
//! address means the memory of whichever thread uses it.

use cuda2wasm_format::Cause;
use cuda2wasm_ir::MemType;

use crate::ReadMemory;

/// Spare bytes at each end of shared and local memory: on a GPU, a near miss is not a fault.
pub const SLACK: u32 = 256;

/// A kind of memory, as the distance from the base to its window.
#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Window {
    Device = 0,
    Shared = 1 << 40,
    Local = 2 << 40,
    Arguments = 3 << 40,
}

const DEVICE: u64 = Window::Device as u64;
const SHARED: u64 = Window::Shared as u64;
const LOCAL: u64 = Window::Local as u64;
const ARGUMENTS: u64 = Window::Arguments as u64;

/// The memory that the threads of a block have in common.
pub struct Memory<'a> {
    pub base: u64,
    pub device: &'a mut [u8],
    pub shared: Vec<u8>,
    pub arguments: &'a [u8],
}

impl Memory<'_> {
    pub fn address(&self, window: Window, offset: u32) -> u64 {
        self.base.wrapping_add(window as u64 + u64::from(offset))
    }

    /// The window that `address` lies in, if any does, and the offset in it.
    fn split(&self, address: u64) -> (u64, usize) {
        let distance = address.wrapping_sub(self.base);
        (distance >> 32 << 32, distance as u32 as usize)
    }

    /// Adds a 32-bit offset, which wraps within device memory and is signed elsewhere.
    pub fn narrow_add(&self, address: u64, bytes: u32) -> u64 {
        match self.split(address) {
            (DEVICE, offset) => self.address(Window::Device, (offset as u32).wrapping_add(bytes)),
            _ => address.wrapping_add_signed((bytes as i32).into()),
        }
    }
}

/// All the memory of one thread.
pub struct View<'v, 'a> {
    pub common: &'v mut Memory<'a>,
    pub local: &'v mut [u8],
}

impl ReadMemory for View<'_, '_> {
    fn bytes_from(&self, address: u64) -> Option<&[u8]> {
        match self.common.split(address) {
            (DEVICE, offset) => self.common.device.get(offset..),
            (SHARED, offset) => self.common.shared.get(offset..),
            (LOCAL, offset) => self.local.get(offset..),
            (ARGUMENTS, offset) => self.common.arguments.get(offset..),
            _ => None,
        }
    }
}

impl View<'_, '_> {
    pub fn read(&self, address: u64, size: u32) -> Result<&[u8], Cause> {
        self.bytes_from(address).and_then(|bytes| bytes.get(..size as usize)).ok_or(Cause::Access)
    }

    pub fn write(&mut self, address: u64, size: u32) -> Result<&mut [u8], Cause> {
        let bytes = match self.common.split(address) {
            (DEVICE, offset) => self.common.device.get_mut(offset..),
            (SHARED, offset) => self.common.shared.get_mut(offset..),
            (LOCAL, offset) => self.local.get_mut(offset..),
            _ => None,
        };
        bytes.and_then(|bytes| bytes.get_mut(..size as usize)).ok_or(Cause::Access)
    }

    pub fn load(&self, address: u64, ty: MemType) -> Result<u64, Cause> {
        Ok(decode(self.read(address, ty.size())?, ty))
    }

    pub fn store(&mut self, address: u64, ty: MemType, bits: u64) -> Result<(), Cause> {
        let bytes = self.write(address, ty.size())?;
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        Ok(())
    }
}

/// The value of type `ty` that `bytes` start with.
pub fn decode(bytes: &[u8], ty: MemType) -> u64 {
    let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|index| bytes[at + index]));
    match ty {
        MemType::S8 => (bytes[0] as i8 as u32).into(),
        MemType::U8 => bytes[0].into(),
        MemType::S16 => (i16::from_le_bytes([bytes[0], bytes[1]]) as u32).into(),
        MemType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        MemType::I32 | MemType::F32 => word(0).into(),
        MemType::I64 | MemType::F64 | MemType::Ptr => u64::from(word(0)) | u64::from(word(4)) << 32,
    }
}
