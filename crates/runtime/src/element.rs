//! The Rust types that have a meaning on a device.

use bytemuck::Pod;
use cuda2wasm_format::Scalar;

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
