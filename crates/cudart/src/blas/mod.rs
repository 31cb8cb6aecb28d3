//! cuBLAS and cuBLASLt, for real numbers.

#![allow(clippy::too_many_arguments, reason = "cuBLAS's signatures")]

mod handle;
mod lt;
mod operands;
mod product;
mod transfer;
mod types;
mod vector;

use crate::c::Library;
use crate::kernels::Kernels;

const KERNELS: Kernels = Kernels("cublas.cu", include_str!("../../kernels/blas.cu"));

pub(crate) const LIBRARY: Library = Library {
    name: "cublas",
    calls: &[
        types::CALLS,
        handle::CALLS,
        transfer::CALLS,
        vector::CALLS,
        product::CALLS,
        lt::CALLS,
    ],
    types: &[types::define_others, lt::define_others],
    headers: &[
        ("cublas_v2.h cublas_api.h cublasLt.h", include_str!("../../include/cublas_v2.h")),
        ("cublasXt.h", include_str!("../../include/cublasXt.h")),
    ],
};
