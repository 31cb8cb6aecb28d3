//! C++ types as a host sees them: enough to check an argument and lay it out.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An arithmetic type. An enum appears as its underlying type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    /// Plain `char`, which is signed and often stands for raw bytes.
    Char,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// Size and alignment in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether it is `F16`, `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is an integer type with negative values.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether the two are the same type but for signedness.
    pub fn matches(self, other: Self) -> bool {
        let kind = |scalar: Self| (scalar.size(), scalar.is_float(), scalar == Self::Bool);
        kind(self) == kind(other)
    }
}

/// Its C++ name.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::I8 => "signed char",
            Self::U8 => "unsigned char",
            Self::I16 => "short",
            Self::U16 => "unsigned short",
            Self::I32 => "int",
            Self::U32 => "unsigned",
            Self::I64 => "long long",
            Self::U64 => "unsigned long long",
            Self::F16 => "half",
            Self::F32 => "float",
            Self::F64 => "double",
        })
    }
}

/// The layout of a value, as nvcc lays it out on 64-bit Linux.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataType {
    /// A number.
    Scalar(Scalar),
    /// Eight bytes that hold a device address.
    Pointer {
        /// What it points to. Behind a pointer that is itself a field, a struct is `Opaque`.
        pointee: Box<DataType>,
        /// Whether the pointee is `const`.
        constant: bool,
    },
    /// Consecutive elements.
    Array {
        /// The type of each.
        element: Box<DataType>,
        /// How many there are.
        length: u32,
    },
    /// A class, union or built-in vector.
    Struct(Struct),
    /// A pointee with no layout, such as `void`, under its C++ name.
    Opaque(String),
}

/// The layout of a class, a union or a built-in vector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Struct {
    /// Its C++ name.
    pub name: String,
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
    /// Whether it is one of CUDA's vector types, such as `float4`.
    pub vector: bool,
    /// Its data members, those of its bases first.
    pub fields: Vec<Field>,
}

/// A data member.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Bytes from the start of the struct.
    pub offset: u32,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
}

/// A kernel parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Param {
    /// Its name, or `argN` for the unnamed parameter at index N.
    pub name: String,
    /// Bytes from the start of the arguments, which are laid out like a struct's fields.
    pub offset: u32,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
}

impl DataType {
    /// Size in bytes. An opaque type counts as one byte.
    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Pointer { .. } => 8,
            Self::Array { element, length } => element.size().saturating_mul(*length),
            Self::Struct(layout) => layout.size,
            Self::Opaque(_) => 1,
        }
    }

    /// Alignment in bytes.
    pub fn align(&self) -> u32 {
        match self {
            Self::Array { element, .. } => element.align(),
            Self::Struct(layout) => layout.align,
            _ => self.size(),
        }
    }

    /// The scalar type that data for an array of this type must have: `F32` for `float`,
    /// `float[3]` and `float4`. Any other type, and `char`, takes any data as bytes.
    pub fn element(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(Scalar::Char) | Self::Pointer { .. } | Self::Opaque(_) => None,
            Self::Scalar(scalar) => Some(*scalar),
            Self::Array { element, .. } => element.element(),
            Self::Struct(layout) => layout.fields.first().filter(|_| layout.vector)?.ty.element(),
        }
    }
}

/// Its C++ name, such as `const float*`.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => write!(f, "{scalar}"),
            Self::Pointer { pointee, constant } => match (&**pointee, constant) {
                (Self::Pointer { .. }, true) => write!(f, "{pointee} const*"),
                (_, true) => write!(f, "const {pointee}*"),
                (_, false) => write!(f, "{pointee}*"),
            },
            Self::Array { .. } => {
                let (mut innermost, mut lengths) = (self, String::new());
                while let Self::Array { element, length } = innermost {
                    lengths += &format!("[{length}]");
                    innermost = element;
                }
                write!(f, "{innermost}{lengths}")
            }
            Self::Struct(Struct { name, .. }) | Self::Opaque(name) => f.write_str(name),
        }
    }
}
