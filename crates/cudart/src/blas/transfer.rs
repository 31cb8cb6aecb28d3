//! Copies of vectors and matrices between the host and the device.

use super::types::{Result, cublasStatus_t};
use crate::c::{Address, ConstAddress, calls};
use crate::context::Context;
use crate::error::require;
use crate::runtime::stream::{self, cudaStream_t};

calls![
    cublasSetVector = vector::<true>,
    cublasGetVector = vector::<false>,
    cublasSetMatrix = matrix::<true>,
    cublasGetMatrix = matrix::<false>,
    cublasSetVectorAsync = vector_async::<true>,
    cublasGetVectorAsync = vector_async::<false>,
    cublasSetMatrixAsync = matrix_async::<true>,
    cublasGetMatrixAsync = matrix_async::<false>,
];

/// Each row is a call that waits and its twin that takes a stream, with their first parameters and
/// the rows and columns that these mean.
macro_rules! copies {
    ($($waits:ident $queues:ident ($($count:ident),*) => $shape:expr;)*) => {$(
        fn $waits<const TO_DEVICE: bool>(
            cx: &Context, $($count: i32,)* size: i32,
            from: ConstAddress, from_stride: i32, to: Address, to_stride: i32,
        ) -> Result<()> {
            let on = cudaStream_t::default();
            $queues::<TO_DEVICE>(cx, $($count,)* size, from, from_stride, to, to_stride, on)?;
            cx.synchronize().map_err(|_| cublasStatus_t::CUBLAS_STATUS_MAPPING_ERROR)
        }

        fn $queues<const TO_DEVICE: bool>(
            cx: &Context, $($count: i32,)* size: i32,
            from: ConstAddress, from_stride: i32, to: Address, to_stride: i32, on: cudaStream_t,
        ) -> Result<()> {
            enqueue::<TO_DEVICE>(cx, $shape, size, (from, from_stride), (to, to_stride), on)
        }
    )*};
}

copies! {
    vector vector_async (count) => [1, count];
    matrix matrix_async (rows, columns) => [rows, columns];
}

fn enqueue<const TO_DEVICE: bool>(
    cx: &Context,
    [rows, columns]: [i32; 2],
    size: i32,
    (from, from_stride): (ConstAddress, i32),
    (to, to_stride): (Address, i32),
    on: cudaStream_t,
) -> Result<()> {
    require(rows >= 0 && columns >= 0 && size > 0 && from_stride > 0 && to_stride > 0)?;
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    let [width, from_pitch, to_pitch] =
        [rows, from_stride, to_stride].map(|it| it as usize * size as usize);
    let (columns, (device, pitch)) =
        (columns as usize, if TO_DEVICE { (to.0, to_pitch) } else { (from.0, from_pitch) });
    let is_there =
        cx.memory.check(device, (columns - 1).saturating_mul(pitch).saturating_add(width)).is_ok();
    if !is_there || from.0 == 0 || to.0 == 0 {
        return Err(cublasStatus_t::CUBLAS_STATUS_MAPPING_ERROR);
    }
    let is_dense = width == from_pitch && width == to_pitch;
    let (width, columns) = if is_dense { (width * columns, 1) } else { (width, columns) };
    Ok(stream::enqueue(cx, on, move |cx| {
        let [to, from] = [to.0, from.0].map(|address| cx.memory.for_host(address));
        for column in 0..columns {
            // SAFETY: the device's side has been checked, and the program vouches for the host's.
            unsafe { cx.gpu.copy(to + column * to_pitch, from + column * from_pitch, width) };
        }
        Ok(())
    })?)
}
