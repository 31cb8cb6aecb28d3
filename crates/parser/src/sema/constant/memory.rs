//! The memory of a constant expression.
//!
//! A pointer is an ordinary 64-bit constant, so that the IR's own arithmetic serves: its high
//! half numbers an allocation, and its low half is an offset.

use cuda2wasm_ir::{Const, MemType, Span};
use rustc_hash::FxHashMap;

use super::{Image, Pointer};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::sema::context::Cx;
use crate::sema::entity::Storage;
use crate::sema::subobjects::Subobject;
use crate::sema::tree::Object;
use crate::sema::types::{Kind, Length, Type};
use crate::sema::{class, layout, virtuals};

/// Marks the addresses of objects that the evaluation did not make.
const OUTSIDE: u64 = 1 << 62;
/// Marks the addresses of objects that it did.
const INSIDE: u64 = 1 << 61;

#[derive(Default)]
pub struct Memory<'a> {
    /// The variables and temporaries of the calls in progress.
    inside: Vec<Allocation>,
    /// Each gets its bytes when it is first read.
    outside: Vec<(Object<'a>, Option<Allocation>)>,
    addresses: FxHashMap<Object<'a>, u64>,
    bytes_written: u64,
}

struct Allocation {
    size: usize,
    /// Its first bytes. The rest are zero.
    bytes: Vec<u8>,
}

fn split(address: u64) -> (usize, usize) {
    (((address & !(OUTSIDE | INSIDE)) >> 32) as usize, address as u32 as usize)
}

/// The scalar of type `ty` at `offset` in an object that starts with `bytes`.
pub fn decode(bytes: &[u8], offset: usize, ty: Type) -> Const {
    let (stored, value) = ty.memory_type().zip(ty.value_type()).expect("a scalar type");
    let byte = |index| u64::from(bytes.get(offset + index).copied().unwrap_or(0)) << (8 * index);
    let bits: u64 = (0..stored.size() as usize).map(byte).sum();
    Const::new(
        value,
        match stored {
            MemType::S8 => bits as i8 as u64,
            MemType::S16 => bits as i16 as u64,
            _ => bits,
        },
    )
}

impl<'a> Memory<'a> {
    pub fn allocate(&mut self, size: u32) -> u64 {
        self.inside.push(Allocation { size: size as usize, bytes: Vec::new() });
        INSIDE | (self.inside.len() as u64 - 1) << 32
    }

    /// Tells `release` which allocations to keep.
    pub fn mark(&self) -> usize {
        self.inside.len()
    }

    pub fn release(&mut self, mark: usize) {
        self.bytes_written -=
            self.inside.drain(mark..).map(|one| one.bytes.len() as u64).sum::<u64>();
    }

    pub fn address_of(&mut self, object: Object<'a>) -> u64 {
        *self.addresses.entry(object).or_insert_with(|| {
            self.outside.push((object, None));
            OUTSIDE | (self.outside.len() as u64 - 1) << 32
        })
    }

    /// The outside object that `address` is in, and how far in.
    pub fn origin(&self, address: u64) -> Option<(Object<'a>, i64)> {
        let (index, offset) = split(address);
        self.outside
            .get(index)
            .filter(|_| address & OUTSIDE != 0)
            .map(|&(object, _)| (object, offset as i64))
    }

    /// Whether `address` has no meaning as a number.
    pub fn is_symbolic(address: u64) -> bool {
        address >> 61 == 1 || address >> 61 == 2
    }

    /// The bytes that are there so far of `size` bytes at `address`.
    pub fn read(&mut self, address: u64, size: u32, span: Span) -> Result<&[u8]> {
        let (index, offset) = split(address);
        let allocation = match self.origin(address) {
            Some((object, _)) => {
                if self.outside[index].1.is_none() {
                    self.outside[index].1 = Some(self.load(object, span)?);
                }
                self.outside[index].1.as_ref()
            }
            None => self.inside.get(index).filter(|_| address & INSIDE != 0),
        };
        let end = offset + size as usize;
        let bytes = &allocation
            .filter(|one| end <= one.size)
            .ok_or_else(|| outside_any_object(span))?
            .bytes;
        Ok(&bytes[offset.min(bytes.len())..end.min(bytes.len())])
    }

    fn load(&mut self, object: Object<'a>, span: Span) -> Result<Allocation> {
        let variable = match object {
            Object::Variable(variable) => variable,
            Object::String(text) => {
                return Ok(Allocation { size: text.len(), bytes: text.to_vec() });
            }
            Object::Function(_) => return Err(outside_any_object(span)),
        };
        let Some(image) = super::of_variable(variable)? else {
            let message = format!("`{}` is not known at compile time", variable.name);
            return Err(Error::new(span, message).note(variable.span, "it is declared here"));
        };
        let mut bytes = image.bytes.to_vec();
        for &Pointer { offset, target, addend } in image.pointers {
            let (start, address) =
                (offset as usize, self.address_of(target).wrapping_add_signed(addend));
            bytes.resize(bytes.len().max(start + 8), 0);
            bytes[start..start + 8].copy_from_slice(&address.to_le_bytes());
        }
        Ok(Allocation { size: layout::of(variable.ty, span)?.size as usize, bytes })
    }

    /// Writes `data`, then zeros up to `size` bytes.
    pub fn write(&mut self, address: u64, size: u32, data: &[u8], span: Span) -> Result<()> {
        if self.origin(address).is_some() {
            bail!(span, "a constant expression cannot change anything outside it");
        }
        let (index, offset) = split(address);
        let (data_end, end) = (offset + data.len(), offset + size as usize);
        let allocation =
            self.inside.get_mut(index).filter(|one| address & INSIDE != 0 && end <= one.size);
        let bytes = &mut allocation.ok_or_else(|| outside_any_object(span))?.bytes;
        if !data.is_empty() {
            self.bytes_written += data_end.saturating_sub(bytes.len()) as u64;
            limits::CONSTEXPR_BYTES.check(self.bytes_written, span)?;
            bytes.resize(bytes.len().max(data_end), 0);
            bytes[offset..data_end].copy_from_slice(data);
        }
        let zeros = data_end.min(bytes.len())..end.min(bytes.len());
        bytes[zeros].fill(0);
        Ok(())
    }

    /// The object of type `ty` at the start of an allocation, which is left empty.
    pub fn take_image(
        &mut self,
        cx: Cx<'a>,
        address: u64,
        ty: Type<'a>,
        span: Span,
    ) -> Result<Image<'a>> {
        let mut bytes = std::mem::take(&mut self.inside[split(address).0].bytes);
        let (mut offsets, mut pointers) = (Vec::new(), Vec::new());
        pointer_offsets(ty, 0, bytes.len() as u32, &mut offsets)?;
        for offset in offsets {
            let address = decode(&bytes, offset as usize, Type::SIZE).bits();
            if !Self::is_symbolic(address) {
                continue;
            }
            let is_fixed = |(object, _): &(Object, i64)| match object {
                Object::Variable(variable) => {
                    matches!(variable.storage, Storage::Device | Storage::Constant | Storage::Host)
                }
                _ => true,
            };
            let Some((target, addend)) = self.origin(address).filter(is_fixed) else {
                bail!(span, "this holds an address that is not known at compile time");
            };
            bytes[offset as usize..][..8].fill(0);
            pointers.push(Pointer { offset, target, addend });
        }
        Ok(Image { bytes: cx.slice(&bytes), pointers: cx.slice(&pointers) })
    }
}

fn outside_any_object(span: Span) -> Error {
    Error::new(span, "a constant expression reaches outside any object here")
}

/// Adds the offsets below `end` at which an object of type `ty` at `start` may hold pointers.
fn pointer_offsets(ty: Type, start: u32, end: u32, offsets: &mut Vec<u32>) -> Result<()> {
    match ty.kind {
        _ if start >= end => {}
        _ if ty.memory_type() == Some(MemType::Ptr) => offsets.push(start),
        Kind::Array(&element, Length::Known(length))
            if ty.innermost().0.representation().is_none() =>
        {
            let size = layout::of(element, Span::default())?.size.max(1);
            for at in (start..end).step_by(size as usize).take(length as usize) {
                pointer_offsets(element, at, end, offsets)?;
            }
        }
        Kind::Class(class) => {
            layout::of(ty, Span::default())?;
            let mut tables = Vec::new();
            for part in Subobject::whole(class).all()? {
                let start = start + part.offset_in(class)?;
                if start < end && virtuals::is_dynamic(part.class)? && !tables.contains(&start) {
                    tables.push(start);
                }
                for field in class::fields(part.class)? {
                    pointer_offsets(field.ty, start + field.position.get().offset, end, offsets)?;
                }
            }
            offsets.extend(tables);
        }
        _ => {}
    }
    Ok(())
}
