//! cuBLAS's enums, and the types of number that it works on.

use std::ffi::CStr;

use half::f16;

use crate::c::{CType, Char, Header, In, Status, c_alias, c_enum, calls};
use crate::error::cudaError;

calls![
    cublasGetStatusName,
    cublasGetStatusString,
    cublasLtGetStatusName = cublasGetStatusName,
    cublasLtGetStatusString = cublasGetStatusString
];

pub(super) type Result<T, E = cublasStatus_t> = std::result::Result<T, E>;

macro_rules! statuses {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        c_enum!(cublasStatus_t { $($name = $code),* });

        const TEXTS: &[(cublasStatus_t, [&str; 2])] =
            &[$((cublasStatus_t::$name, [concat!(stringify!($name), "\0"), concat!($text, "\0")])),*];
    };
}

statuses! {
    CUBLAS_STATUS_SUCCESS = 0, "success";
    CUBLAS_STATUS_NOT_INITIALIZED = 1, "the handle has not been created";
    CUBLAS_STATUS_ALLOC_FAILED = 3, "there is not enough memory";
    CUBLAS_STATUS_INVALID_VALUE = 7, "an argument is not valid";
    CUBLAS_STATUS_ARCH_MISMATCH = 8, "the device lacks a feature";
    CUBLAS_STATUS_MAPPING_ERROR = 11, "the device's memory could not be reached";
    CUBLAS_STATUS_EXECUTION_FAILED = 13, "a kernel failed";
    CUBLAS_STATUS_INTERNAL_ERROR = 14, "the library failed";
    CUBLAS_STATUS_NOT_SUPPORTED = 15, "these arguments are not supported";
    CUBLAS_STATUS_LICENSE_ERROR = 16, "a licence is missing";
}

pub(super) const INVALID: cublasStatus_t = cublasStatus_t::CUBLAS_STATUS_INVALID_VALUE;
pub(super) const UNSUPPORTED: cublasStatus_t = cublasStatus_t::CUBLAS_STATUS_NOT_SUPPORTED;

impl Status for cublasStatus_t {
    const SUCCESS: Self = Self::CUBLAS_STATUS_SUCCESS;
}

impl From<cudaError> for cublasStatus_t {
    fn from(error: cudaError) -> Self {
        match error {
            cudaError::cudaErrorInvalidValue => INVALID,
            cudaError::cudaErrorMemoryAllocation => Self::CUBLAS_STATUS_ALLOC_FAILED,
            cudaError::cudaErrorInitializationError => Self::CUBLAS_STATUS_NOT_INITIALIZED,
            _ => Self::CUBLAS_STATUS_EXECUTION_FAILED,
        }
    }
}

fn text(status: cublasStatus_t, index: usize) -> In<Char> {
    let text = TEXTS.iter().find(|row| row.0 == status).map(|row| row.1[index].as_bytes());
    In::text(
        text.and_then(|text| CStr::from_bytes_with_nul(text).ok()).unwrap_or(c"unknown status"),
    )
}

fn cublasGetStatusName(status: cublasStatus_t) -> In<Char> {
    text(status, 0)
}

fn cublasGetStatusString(status: cublasStatus_t) -> In<Char> {
    text(status, 1)
}

c_enum!(cublasOperation_t { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1, CUBLAS_OP_C = 2, CUBLAS_OP_HERMITAN = 2 });
c_enum!(cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST = 0, CUBLAS_POINTER_MODE_DEVICE = 1 });
c_enum!(cublasAtomicsMode_t { CUBLAS_ATOMICS_NOT_ALLOWED = 0, CUBLAS_ATOMICS_ALLOWED = 1 });
c_enum!(cublasFillMode_t { CUBLAS_FILL_MODE_LOWER = 0, CUBLAS_FILL_MODE_UPPER = 1, CUBLAS_FILL_MODE_FULL = 2 });
c_enum!(cublasSideMode_t { CUBLAS_SIDE_LEFT = 0, CUBLAS_SIDE_RIGHT = 1 });
c_enum!(cublasDiagType_t { CUBLAS_DIAG_NON_UNIT = 0, CUBLAS_DIAG_UNIT = 1 });

c_enum!(cublasMath_t {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
});

c_enum!(cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
});

c_enum! { cublasGemmAlgo_t {
    CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
    CUBLAS_GEMM_ALGO0 = 0, CUBLAS_GEMM_ALGO1 = 1, CUBLAS_GEMM_ALGO2 = 2, CUBLAS_GEMM_ALGO3 = 3,
    CUBLAS_GEMM_ALGO4 = 4, CUBLAS_GEMM_ALGO5 = 5, CUBLAS_GEMM_ALGO6 = 6, CUBLAS_GEMM_ALGO7 = 7,
    CUBLAS_GEMM_ALGO8 = 8, CUBLAS_GEMM_ALGO9 = 9, CUBLAS_GEMM_ALGO10 = 10, CUBLAS_GEMM_ALGO11 = 11,
    CUBLAS_GEMM_ALGO12 = 12, CUBLAS_GEMM_ALGO13 = 13, CUBLAS_GEMM_ALGO14 = 14,
    CUBLAS_GEMM_ALGO15 = 15, CUBLAS_GEMM_ALGO16 = 16, CUBLAS_GEMM_ALGO17 = 17,
    CUBLAS_GEMM_ALGO18 = 18, CUBLAS_GEMM_ALGO19 = 19, CUBLAS_GEMM_ALGO20 = 20,
    CUBLAS_GEMM_ALGO21 = 21, CUBLAS_GEMM_ALGO22 = 22, CUBLAS_GEMM_ALGO23 = 23,
    CUBLAS_GEMM_ALGO0_TENSOR_OP = 100, CUBLAS_GEMM_ALGO1_TENSOR_OP = 101,
    CUBLAS_GEMM_ALGO2_TENSOR_OP = 102, CUBLAS_GEMM_ALGO3_TENSOR_OP = 103,
    CUBLAS_GEMM_ALGO4_TENSOR_OP = 104, CUBLAS_GEMM_ALGO5_TENSOR_OP = 105,
    CUBLAS_GEMM_ALGO6_TENSOR_OP = 106, CUBLAS_GEMM_ALGO7_TENSOR_OP = 107,
    CUBLAS_GEMM_ALGO8_TENSOR_OP = 108, CUBLAS_GEMM_ALGO9_TENSOR_OP = 109,
    CUBLAS_GEMM_ALGO10_TENSOR_OP = 110, CUBLAS_GEMM_ALGO11_TENSOR_OP = 111,
    CUBLAS_GEMM_ALGO12_TENSOR_OP = 112, CUBLAS_GEMM_ALGO13_TENSOR_OP = 113,
    CUBLAS_GEMM_ALGO14_TENSOR_OP = 114, CUBLAS_GEMM_ALGO15_TENSOR_OP = 115
}}

/// Headers that wrap all of BLAS mention these, though no call here takes them.
pub(super) fn define_others(header: &mut Header) {
    cublasFillMode_t::define(header);
    cublasSideMode_t::define(header);
    cublasDiagType_t::define(header);
}

impl cublasOperation_t {
    pub fn transposes(self) -> Result<bool> {
        match self {
            Self::CUBLAS_OP_N => Ok(false),
            Self::CUBLAS_OP_T | Self::CUBLAS_OP_C => Ok(true),
            _ => Err(INVALID),
        }
    }
}

impl cublasComputeType_t {
    /// The type of `alpha` and `beta`. The faster forms allow less precision, and need not have it.
    pub(super) fn number(self) -> Result<Number> {
        Ok(match self {
            Self::CUBLAS_COMPUTE_16F | Self::CUBLAS_COMPUTE_16F_PEDANTIC => Number::Half,
            Self::CUBLAS_COMPUTE_64F | Self::CUBLAS_COMPUTE_64F_PEDANTIC => Number::Double,
            Self::CUBLAS_COMPUTE_32I | Self::CUBLAS_COMPUTE_32I_PEDANTIC => Number::Int,
            _ if Self::ALL.iter().any(|(_, known)| *known == self) => Number::Float,
            _ => return Err(INVALID),
        })
    }
}

/// It is defined in `library_types.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct cudaDataType(pub i32);
c_alias!(cudaDataType);

/// A `cudaDataType` that the kernels have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Float = 0,
    Double = 1,
    Half = 2,
    Byte = 3,
    Int = 10,
    Bfloat = 14,
}

impl cudaDataType {
    pub fn number(self) -> Result<Number> {
        use Number::*;
        [Float, Double, Half, Byte, Int, Bfloat]
            .into_iter()
            .find(|&it| it as i32 == self.0)
            .ok_or(UNSUPPORTED)
    }
}

impl Number {
    /// Its name in CUDA.
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Double => "double",
            Self::Half => "__half",
            Self::Byte => "signed char",
            Self::Int => "int",
            Self::Bfloat => "__nv_bfloat16",
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Half | Self::Bfloat => 2,
            Self::Float | Self::Int => 4,
            Self::Double => 8,
        }
    }

    /// The value of the low bits of `bits`.
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Byte => (bits as i8).into(),
            Self::Int => (bits as i32).into(),
            Self::Bfloat => f32::from_bits((bits as u32) << 16).into(),
        }
    }
}

/// The type that the letter in a call's name stands for.
pub(super) trait Real: CType {
    const NUMBER: Number;
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct __half(u16);
c_alias!(__half);

impl Real for __half {
    const NUMBER: Number = Number::Half;
}

impl Real for f32 {
    const NUMBER: Number = Number::Float;
}

impl Real for f64 {
    const NUMBER: Number = Number::Double;
}
