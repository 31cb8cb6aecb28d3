//! Matrix multiply by NVIDIA's own library.

use std::error::Error;

use cudarc::cublas::sys::{self, cublasOperation_t::CUBLAS_OP_N};
use cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use cudarc::driver::{CudaContext, CudaSlice};

use super::baseline::flat;
use super::runner::Trial;
use crate::report::Outcome;

/// The product of a trial's square matrices, on a GPU that the `cuda` device has opened.
pub(super) fn matmul(trial: &Trial, gpu: usize) -> Outcome {
    // SAFETY: this loads NVIDIA's library, which every other call would, and with a panic.
    if !unsafe { sys::is_culib_present() } {
        return Outcome::Skipped { reason: "NVIDIA's cuBLAS library was not found".into() };
    }
    measure(trial, gpu).unwrap_or_else(|error| Outcome::Failed { reason: error.to_string() })
}

fn measure(trial: &Trial, gpu: usize) -> Result<Outcome, Box<dyn Error>> {
    let stream = CudaContext::new(gpu)?.default_stream();
    let blas = CudaBlas::new(stream.clone())?;
    let (a, b) =
        (stream.clone_htod(flat(&trial.inputs[0]))?, stream.clone_htod(flat(&trial.inputs[1]))?);
    let n = i32::try_from(trial.inputs[0].shape()[0])?;
    let (transa, transb) = (CUBLAS_OP_N, CUBLAS_OP_N);
    let config =
        GemmConfig { transa, transb, m: n, n, k: n, alpha: 1.0, lda: n, ldb: n, beta: 0.0, ldc: n };
    let run = |c: &mut CudaSlice<f32>| -> Result<(), Box<dyn Error>> {
        // SAFETY: each matrix is n by n. cuBLAS stores by columns, so it is asked for bᵀ * aᵀ.
        unsafe { blas.gemm(config, &b, &a, c) }?;
        Ok(stream.synchronize()?)
    };
    let mut c = stream.alloc_zeros(trial.expected.len())?;
    trial.measure(&mut c, run, |c, ()| Ok(trial.check(&stream.clone_dtoh(c)?)))
}
