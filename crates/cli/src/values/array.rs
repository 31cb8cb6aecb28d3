//! A buffer together with the dtype and shape that it came with.

use std::io::Write;
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result, bail};
use cuda2wasm_format::{DataType, Scalar};
use cuda2wasm_runtime::{Buffer, Device, Slice};

use crate::npy::{self, Header};

/// A buffer that the command line made, or a view of one or of a variable.
#[derive(Debug)]
pub struct Array<B = Buffer<u8>> {
    /// Its bytes.
    pub buffer: B,
    /// What the kernel takes it to be an array of.
    pub element: DataType,
    pub(super) header: Header,
}

impl Array {
    /// An array of unspecified bytes.
    pub(super) fn new(device: &Device, header: Header, element: &DataType) -> Result<Self> {
        let buffer =
            device.allocate(header.size().context("that is more than any memory holds")?)?;
        Ok(Self { buffer, element: innermost(element).clone(), header })
    }

    pub(super) fn load(device: &Device, path: &Path, element: &DataType) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let reader = npy::Reader::open(path).with_context(unreadable)?;
        check_dtype(&reader.header, element, &path.display().to_string())?;
        let mut array = Self::new(device, reader.header.clone(), element)?;
        array.buffer.write(|bytes| reader.read_into(bytes))?.with_context(unreadable)?;
        Ok(array)
    }

    pub(super) fn view(&self) -> Array<&Slice<u8>> {
        Array { buffer: &self.buffer, element: self.element.clone(), header: self.header.clone() }
    }

    /// What to warn of if NumPy's records are not the size of the kernel's struct.
    pub(crate) fn misfit(&self) -> Option<String> {
        let DataType::Struct(layout) = &self.element else { return None };
        let record = self.header.record_size().filter(|&size| size != layout.size as usize)?;
        Some(format!(
            "an array's records have {record} bytes, and `{}` has {}: \
             `np.dtype(..., align=True)` pads them as C++ does",
            layout.name, layout.size
        ))
    }
}

impl<B: Deref<Target = Slice<u8>>> Array<B> {
    /// The numbers that its bytes are: of the kernel's type if that consists of one kind, and
    /// otherwise of the array's own.
    pub fn scalar(&self) -> Scalar {
        let own = || self.header.scalar();
        self.element.element().or_else(own).unwrap_or(Scalar::U8)
    }

    /// What to show and compare it as: whole structs or pointers, or else its numbers.
    pub(crate) fn shown_element(&self) -> DataType {
        let whole = self.buffer.len().is_multiple_of(self.element.size() as usize);
        match &self.element {
            ty @ (DataType::Struct(_) | DataType::Pointer { .. }) if whole => ty.clone(),
            _ => DataType::Scalar(self.scalar()),
        }
    }

    /// Writes it as a `.npy` file.
    pub fn save(&self, writer: &mut dyn Write) -> Result<()> {
        Ok(self.buffer.read(|bytes| self.header.write(bytes, writer))??)
    }
}

/// Fails unless an array, which `whose` names, may stand for `element`s.
pub(super) fn check_dtype(header: &Header, element: &DataType, whose: &str) -> Result<()> {
    match element.element() {
        Some(wanted) if !header.scalar().is_some_and(|given| given.matches(wanted)) => {
            let (given, wanted) = (header.dtype_name(), npy::dtype_name(wanted));
            bail!(
                "{whose} has dtype {given}, and {wanted} is needed (in NumPy: `.astype('{wanted}')`)"
            )
        }
        _ => Ok(()),
    }
}

/// The type itself, or the elements of an array of any rank.
pub(super) fn innermost(ty: &DataType) -> &DataType {
    match ty {
        DataType::Array { element, .. } => innermost(element),
        _ => ty,
    }
}

/// The one scalar type that `ty` consists of, with no padding, if there is one.
pub(super) fn uniform(ty: &DataType) -> Option<Scalar> {
    match ty {
        DataType::Scalar(scalar) => Some(*scalar),
        DataType::Opaque(_) => Some(Scalar::U8),
        DataType::Pointer { .. } => None,
        DataType::Array { element, .. } => uniform(element),
        DataType::Struct(layout) => {
            let (scalar, mut end) = (uniform(&layout.fields.first()?.ty)?, 0);
            for field in &layout.fields {
                if field.offset != end || uniform(&field.ty) != Some(scalar) {
                    return None;
                }
                end += field.ty.size();
            }
            (end == layout.size).then_some(scalar)
        }
    }
}

/// How NumPy would hold an `outer`-shaped array of `ty`. A struct adds an axis, of numbers if they
/// are all alike and otherwise of bytes.
pub(super) fn header_for(ty: &DataType, outer: &[u64]) -> Header {
    match ty {
        DataType::Array { element, length } => {
            header_for(element, &[outer, &[u64::from(*length)]].concat())
        }
        DataType::Pointer { .. } => Header::new(Scalar::U64, outer.into()),
        _ => {
            let scalar = uniform(ty).unwrap_or(Scalar::U8);
            let inner =
                matches!(ty, DataType::Struct(_)).then(|| (ty.size() / scalar.size()).into());
            Header::new(scalar, outer.iter().copied().chain(inner).collect())
        }
    }
}
