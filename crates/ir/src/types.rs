//! The types of values and of memory accesses.

use cuda2wasm_format::{DataType, Scalar};
use strum::{Display, EnumString};

/// The type of a value. Integers have no sign, and narrower ones exist only in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum Type {
    Bool,
    I32,
    I64,
    F32,
    F64,
    Ptr,
}

impl Type {
    /// Whether it is `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is `I32` or `I64`.
    pub fn is_int(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    /// The bits in a [`Const`] of this type.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Ptr => 64,
        }
    }
}

/// What an access moves. Narrow loads extend to `I32` by their sign, and narrow stores truncate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum MemType {
    S8,
    U8,
    S16,
    U16,
    I32,
    I64,
    F32,
    F64,
    /// Eight bytes: the pointer's [`Conversion::PtrToInt`](crate::Conversion::PtrToInt).
    Ptr,
}

impl MemType {
    /// How a kernel's body gets a parameter of this type, unless it gets a pointer to its bytes.
    pub fn of_param(ty: &DataType) -> Option<Self> {
        Some(match ty {
            DataType::Scalar(Scalar::Bool | Scalar::U8) => Self::U8,
            DataType::Scalar(Scalar::Char | Scalar::I8) => Self::S8,
            DataType::Scalar(Scalar::I16) => Self::S16,
            DataType::Scalar(Scalar::U16) => Self::U16,
            DataType::Scalar(Scalar::I32 | Scalar::U32) => Self::I32,
            DataType::Scalar(Scalar::I64 | Scalar::U64) => Self::I64,
            DataType::Scalar(Scalar::F32) => Self::F32,
            DataType::Scalar(Scalar::F64) => Self::F64,
            DataType::Pointer { .. } => Self::Ptr,
            // `half` is a class.
            DataType::Scalar(Scalar::F16) => return None,
            DataType::Array { .. } | DataType::Struct(_) | DataType::Opaque(_) => return None,
        })
    }

    /// Bytes in memory.
    #[inline]
    pub fn size(self) -> u32 {
        match self {
            Self::S8 | Self::U8 => 1,
            Self::S16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::Ptr => 8,
        }
    }

    /// The type of the value loaded or stored.
    pub fn value_type(self) -> Type {
        match self {
            Self::S8 | Self::U8 | Self::S16 | Self::U16 | Self::I32 => Type::I32,
            Self::I64 => Type::I64,
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
            Self::Ptr => Type::Ptr,
        }
    }
}

/// The memory that an access is known to touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Space {
    /// Any of the others. Lowering emits this, and address-space inference refines it.
    Generic,
    /// Buffers and `__device__` variables.
    Global,
    /// The block's shared memory.
    Shared,
    /// The thread's own slots.
    Local,
    /// What no thread writes during a launch: `__constant__` variables, literals and arguments.
    Constant,
}

/// A value known at compile time. Bits above the type's width are zero. A `Ptr` is an address as
/// an integer, so null is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Const {
    ty: Type,
    bits: u64,
}

impl Const {
    /// Truncates `bits` to the type's width.
    #[inline]
    pub fn new(ty: Type, bits: u64) -> Self {
        Self { ty, bits: bits & (u64::MAX >> (64 - ty.bits())) }
    }

    /// Its type.
    #[inline]
    pub fn ty(self) -> Type {
        self.ty
    }

    /// Its bits, zero-extended.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Its bits, sign-extended.
    #[inline]
    pub fn signed(self) -> i64 {
        let unused = 64 - self.ty.bits();
        (self.bits << unused) as i64 >> unused
    }

    /// The exact value of an `F32` or `F64`.
    #[inline]
    pub fn float(self) -> f64 {
        match self.ty {
            Type::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    /// The `F32` or `F64` nearest to `value`.
    #[inline]
    pub fn from_float(ty: Type, value: f64) -> Self {
        if ty == Type::F32 { (value as f32).into() } else { value.into() }
    }
}

macro_rules! const_from {
    ($($rust:ty => $ty:ident, $bits:expr;)*) => {$(
        impl From<$rust> for Const {
            #[inline]
            fn from(value: $rust) -> Self {
                Self::new(Type::$ty, $bits(value) as u64)
            }
        }
    )*};
}

const_from! {
    bool => Bool, u8::from;
    i32 => I32, i64::from;
    i64 => I64, i64::from;
    f32 => F32, f32::to_bits;
    f64 => F64, f64::to_bits;
}
