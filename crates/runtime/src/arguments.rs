//! A kernel's arguments: checked against its parameters, and laid out.

use std::any::type_name;
use std::ffi::c_void;
use std::fmt;

use cuda2wasm_format::{DataType, Param, Scalar, abi};
use smallvec::SmallVec;

use crate::driver::Allocation;
use crate::{Buffer, Device, Element, Part, PartMut, Slice};

/// One argument. Numbers, other [`Element`]s and references to buffers and their parts convert into it.
#[derive(Clone, Debug)]
pub struct Argument<'a> {
    bytes: SmallVec<[u8; 16]>,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Bytes,
    Value(Layout),
    Pointer { owner: Option<Owner<'a>>, element: Option<Layout> },
}

/// The buffer that a pointer came from.
#[derive(Clone, Copy)]
struct Owner<'a> {
    device: &'a Device,
    allocation: &'a dyn Allocation,
}

impl fmt::Debug for Owner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.device.fmt(f)
    }
}

/// What is known of a Rust type.
#[derive(Clone, Copy, Debug)]
struct Layout {
    name: &'static str,
    scalar: Option<Scalar>,
    size: usize,
}

impl Layout {
    fn of<T: Element>() -> Self {
        Self { name: type_name::<T>(), scalar: T::SCALAR, size: size_of::<T>() }
    }

    fn is_value_of(self, ty: &DataType) -> bool {
        match (ty, self.scalar) {
            // Rust has no `half`, so that its bits stand for it.
            (DataType::Scalar(Scalar::F16), Some(Scalar::U16)) => true,
            (DataType::Scalar(Scalar::Char), Some(Scalar::I8 | Scalar::U8)) => true,
            (DataType::Scalar(scalar), given) => given == Some(*scalar),
            (DataType::Pointer { .. }, _) => false,
            _ => self.is_element_of(ty),
        }
    }

    fn is_element_of(self, pointee: &DataType) -> bool {
        match (pointee.element(), self.scalar) {
            (None, _) => true,
            (Some(Scalar::F16), Some(Scalar::U16)) | (Some(Scalar::Bool), Some(Scalar::U8)) => true,
            (Some(wanted), Some(given)) => wanted.matches(given),
            (Some(_), None) => self.size == pointee.size() as usize,
        }
    }
}

impl<'a> Argument<'a> {
    /// The bytes of a parameter of any type. Only their number is checked.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self { bytes: SmallVec::from_slice(bytes), kind: Kind::Bytes }
    }

    /// A null pointer.
    pub fn null() -> Self {
        Self { kind: Kind::Pointer { owner: None, element: None }, ..Self::bytes(&[0; 8]) }
    }

    /// A pointer to a buffer, whatever the parameter points to.
    pub fn untyped<T: Element>(buffer: &'a Slice<T>) -> Self {
        Self::pointer(buffer, None)
    }

    fn pointer<T: Element>(buffer: &'a Slice<T>, element: Option<Layout>) -> Self {
        let owner = Some(Owner { device: buffer.device(), allocation: buffer.allocation() });
        let address = buffer.address().to_le_bytes();
        Self { kind: Kind::Pointer { owner, element }, ..Self::bytes(&address) }
    }

    /// Keeps alive the buffer that it points to, if it came from one.
    pub(crate) fn share(&self) -> Option<Box<dyn Allocation>> {
        match self.kind {
            Kind::Pointer { owner, .. } => Some(owner?.allocation.share()),
            _ => None,
        }
    }

    fn fits(&self, ty: &DataType, device: &Device) -> bool {
        match (self.kind, ty) {
            (Kind::Pointer { owner, element }, DataType::Pointer { pointee, .. }) => {
                owner.is_none_or(|owner| owner.device == device)
                    && element.is_none_or(|element| element.is_element_of(pointee))
            }
            (Kind::Pointer { .. }, _) => false,
            (Kind::Value(layout), _) if !layout.is_value_of(ty) => false,
            _ => self.bytes.len() == ty.size() as usize,
        }
    }

    /// The alignment that a parameter needs and this slice lacks, which is a fault on a GPU.
    fn missing_alignment(&self, ty: &DataType) -> Option<u32> {
        let (Kind::Pointer { owner: Some(owner), .. }, DataType::Pointer { pointee, .. }) =
            (self.kind, ty)
        else {
            return None;
        };
        let align = pointee.align().min(abi::ALIGN);
        (!owner.allocation.address().is_multiple_of(align.into())).then_some(align)
    }

    fn describe(&self, device: &Device) -> String {
        match self.kind {
            Kind::Bytes => format!("{} bytes", self.bytes.len()),
            Kind::Value(Layout { name, .. }) => format!("a value of `{name}`"),
            Kind::Pointer { owner: Some(owner), .. } if owner.device != device => {
                "a buffer of another device".into()
            }
            Kind::Pointer { element: Some(Layout { name, .. }), .. } => {
                format!("a buffer of `{name}`")
            }
            Kind::Pointer { .. } => "a pointer".into(),
        }
    }
}

impl<T: Element> From<T> for Argument<'_> {
    fn from(value: T) -> Self {
        Self { kind: Kind::Value(Layout::of::<T>()), ..Self::bytes(bytemuck::bytes_of(&value)) }
    }
}

impl From<bool> for Argument<'_> {
    fn from(value: bool) -> Self {
        let layout = Layout { name: "bool", scalar: Some(Scalar::Bool), size: 1 };
        Self { kind: Kind::Value(layout), ..Self::bytes(&[value.into()]) }
    }
}

/// What a typed launch takes for a `T*`: a reference to a buffer of `T` or to a part of one. For a
/// `void*` or a `char*`, `T` is [`c_void`], and any buffer will do.
///
/// An [`Argument`], such as [`Argument::null`], is taken too, and checked at the launch.
#[diagnostic::on_unimplemented(
    message = "this kernel takes a buffer of `{T}` here, and was given `{Self}`",
    label = "expected `&Buffer<{T}>`, `&mut Buffer<{T}>` or a slice of one"
)]
pub trait Pointer<'a, T>: Into<Argument<'a>> {}

#[diagnostic::do_not_recommend]
impl<'a, T> Pointer<'a, T> for Argument<'a> {}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<'a, T: Element> From<$pointer> for Argument<'a> {
            fn from(slice: $pointer) -> Self {
                Self::pointer::<T>(slice, Some(Layout::of::<T>()))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: Element> Pointer<'a, T> for $pointer {}
        #[diagnostic::do_not_recommend]
        impl<'a, T: Element> Pointer<'a, c_void> for $pointer {}
    )*};
}

pointers!(&'a Buffer<T>, &'a Slice<T>, &'a Part<'_, T>, &'a PartMut<'_, T>);
pointers!(&'a mut Buffer<T>, &'a mut Slice<T>, &'a mut PartMut<'_, T>);

/// All of a kernel's arguments: a tuple of what converts to [`Argument`], or a slice of them.
pub trait Arguments<'a> {
    /// Each argument, in order.
    fn into_list(self) -> impl AsRef<[Argument<'a>]>;
}

impl<'a> Arguments<'a> for &[Argument<'a>] {
    fn into_list(self) -> impl AsRef<[Argument<'a>]> {
        self
    }
}

macro_rules! tuples {
    () => {
        tuples!(@one);
    };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($name:ident)*) => {
        impl<'a, $($name: Into<Argument<'a>>),*> Arguments<'a> for ($($name,)*) {
            #[allow(non_snake_case)]
            fn into_list(self) -> impl AsRef<[Argument<'a>]> {
                let ($($name,)*) = self;
                [$($name.into()),*]
            }
        }
    };
}

tuples!(A B C D E F G H I J K L M N O P);

/// Arguments at their parameters' offsets. All but the longest lists stay off the heap.
pub(crate) type Packed = SmallVec<[u8; 256]>;

/// Lays out the arguments, or says what is wrong with them.
pub(crate) fn pack(
    params: &[Param],
    arguments: &[Argument],
    device: &Device,
) -> Result<Packed, String> {
    if params.len() != arguments.len() {
        return Err(format!("it takes {}, and {} were given", params.len(), arguments.len()));
    }
    let mut packed = Packed::new();
    for (Param { name, offset, ty }, argument) in params.iter().zip(arguments) {
        if !argument.fits(ty, device) {
            let (size, given) = (ty.size(), argument.describe(device));
            return Err(format!("`{name}` is `{ty}` ({size} bytes), and was given {given}"));
        }
        if let Some(align) = argument.missing_alignment(ty) {
            return Err(format!(
                "`{name}` is `{ty}`, and its slice must start at a multiple of {align} bytes"
            ));
        }
        packed.resize(*offset as usize, 0);
        packed.extend_from_slice(&argument.bytes);
    }
    Ok(packed)
}
