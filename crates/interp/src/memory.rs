//! The address space that a thread sees. Every access of a kernel passes through [`View`].
//!
//! Device memory starts at the host's base. The other kinds each have a window of 4 GiB above
//! it, far enough apart that no 32-bit index leads from one into another. As on a GPU, a local
//! address means the memory of whichever thread uses it.

use cuda2wasm_format::Cause;
use cuda2wasm_ir::{AtomicOp, Const, MemType, Type, eval};
use smallvec::SmallVec;

use crate::ReadMemory;

/// Spare bytes at each end of shared and local memory: on a GPU, a near miss is not a fault.
pub const SLACK: u32 = 256;

/// A kind of memory, as the distance from the base to its window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Window {
    /// Buffers, and the module's variables.
    Device = 0,
    /// The block's shared memory.
    Shared = 1 << 40,
    /// The thread's slots.
    Local = 2 << 40,
    /// The kernel's arguments.
    Arguments = 3 << 40,
}

impl Window {
    /// The address of an offset in it.
    #[inline]
    pub fn address(self, base: u64, offset: u32) -> u64 {
        base.wrapping_add(self as u64 + u64::from(offset))
    }

    /// The window that `address` lies in, and the offset in it.
    #[inline]
    pub fn of(base: u64, address: u64) -> Option<(Self, u32)> {
        let distance = address.wrapping_sub(base);
        let mut all = [Self::Device, Self::Shared, Self::Local, Self::Arguments].into_iter();
        Some((all.find(|&window| window as u64 >> 32 == distance >> 32)?, distance as u32))
    }
}

/// The memory that the threads of a block have in common.
pub struct Memory<'a> {
    pub base: u64,
    pub device: &'a mut [u8],
    pub shared: Vec<u8>,
    pub arguments: &'a [u8],
}

impl Memory<'_> {
    /// Adds a 32-bit offset, which wraps within device memory and is signed elsewhere.
    #[inline]
    pub fn narrow_add(&self, address: u64, bytes: u32) -> u64 {
        match Window::of(self.base, address) {
            Some((Window::Device, offset)) => {
                Window::Device.address(self.base, offset.wrapping_add(bytes))
            }
            _ => address.wrapping_add_signed((bytes as i32).into()),
        }
    }
}

/// All the memory of one thread. An access outside it is a [`Cause::Access`].
pub struct View<'v, 'a> {
    pub(crate) common: &'v mut Memory<'a>,
    pub(crate) local: &'v mut [u8],
}

impl ReadMemory for View<'_, '_> {
    #[inline]
    fn bytes_from(&self, address: u64) -> Option<&[u8]> {
        let (window, offset) = Window::of(self.common.base, address)?;
        let bytes: &[u8] = match window {
            Window::Device => self.common.device,
            Window::Shared => &self.common.shared,
            Window::Local => self.local,
            Window::Arguments => self.common.arguments,
        };
        bytes.get(offset as usize..)
    }
}

impl View<'_, '_> {
    /// Some bytes.
    #[inline]
    pub fn read(&self, address: u64, size: u32) -> Result<&[u8], Cause> {
        match self.bytes_from(address).and_then(|bytes| bytes.get(..size as usize)) {
            Some(bytes) => Ok(bytes),
            None => Err(Cause::Access),
        }
    }

    #[inline]
    fn write(&mut self, address: u64, size: u32) -> Result<&mut [u8], Cause> {
        let bytes = match Window::of(self.common.base, address) {
            Some((Window::Device, offset)) => self.common.device.get_mut(offset as usize..),
            Some((Window::Shared, offset)) => self.common.shared.get_mut(offset as usize..),
            Some((Window::Local, offset)) => self.local.get_mut(offset as usize..),
            _ => None,
        };
        match bytes.and_then(|bytes| bytes.get_mut(..size as usize)) {
            Some(bytes) => Ok(bytes),
            None => Err(Cause::Access),
        }
    }

    /// The bits of a value.
    #[inline(always)]
    pub fn load(&self, address: u64, ty: MemType) -> Result<u64, Cause> {
        Ok(decode(self.read(address, ty.size())?, ty))
    }

    /// Sets a value.
    #[inline]
    pub fn store(&mut self, address: u64, ty: MemType, bits: u64) -> Result<(), Cause> {
        let all = bits.to_le_bytes();
        // A copy of a known length is one instruction.
        match self.write(address, ty.size())? {
            bytes @ [_, _, _, _] => bytes.copy_from_slice(&all[..4]),
            bytes => bytes.copy_from_slice(&all[..bytes.len()]),
        }
        Ok(())
    }

    /// Sets bytes to those at `source`, or else to zero.
    pub fn copy(&mut self, target: u64, source: Option<u64>, size: u32) -> Result<(), Cause> {
        match source {
            Some(source) => {
                let bytes = SmallVec::<[u8; 64]>::from_slice(self.read(source, size)?);
                self.write(target, size)?.copy_from_slice(&bytes);
            }
            None => self.write(target, size)?.fill(0),
        }
        Ok(())
    }

    /// Updates a value, and gives the old one.
    pub fn atomic(
        &mut self,
        address: u64,
        op: AtomicOp,
        ty: Type,
        operands: [u64; 2],
    ) -> Result<u64, Cause> {
        let width = if ty.bits() == 32 { MemType::I32 } else { MemType::I64 };
        if !address.is_multiple_of(width.size().into()) {
            return Err(Cause::Access);
        }
        let old = Const::new(ty, self.load(address, width)?);
        let new = eval::atomic(op, old, &operands.map(|bits| Const::new(ty, bits)));
        self.store(address, width, new.bits()).map(|()| old.bits())
    }
}

/// The value of type `ty` that `bytes` start with.
#[inline(always)]
pub fn decode(bytes: &[u8], ty: MemType) -> u64 {
    let word = |at: usize| u32::from_le_bytes(bytes[at..].as_chunks().0[0]);
    match ty {
        MemType::S8 => (bytes[0] as i8 as u32).into(),
        MemType::U8 => bytes[0].into(),
        MemType::S16 => (i16::from_le_bytes([bytes[0], bytes[1]]) as u32).into(),
        MemType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        MemType::I32 | MemType::F32 => word(0).into(),
        MemType::I64 | MemType::F64 | MemType::Ptr => u64::from(word(0)) | u64::from(word(4)) << 32,
    }
}
