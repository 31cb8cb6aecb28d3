//! Handles, and their settings. Only the stream and the pointer mode change what a call does.

use super::operands::Scalar;
use super::types::{
    Number, Result, cublasAtomicsMode_t, cublasMath_t, cublasPointerMode_t, cublasStatus_t,
};
use crate::c::{Address, Out, c_handle, calls};
use crate::context::Context;
use crate::error::require;
use crate::registry::Registry;
use crate::runtime::stream::{self, Work, cudaStream_t};

calls![
    cublasCreate,
    cublasCreate_v2 = cublasCreate,
    cublasDestroy,
    cublasDestroy_v2 = cublasDestroy,
    cublasGetVersion,
    cublasSetWorkspace,
    cublasSetStream,
    cublasGetStream,
    cublasSetPointerMode,
    cublasGetPointerMode,
    cublasSetMathMode,
    cublasGetMathMode,
    cublasSetAtomicsMode,
    cublasGetAtomicsMode,
];

pub(super) const VERSION: i32 = 120_900;

c_handle!(cublasHandle_t = "cublasContext");

/// Where a call's work is queued, and where its scalars are.
#[derive(Clone, Copy, Default)]
pub(super) struct Queue {
    pub stream: cudaStream_t,
    pub scalars_on_device: bool,
}

impl Queue {
    pub fn scalar(self, cx: &Context, address: usize, number: Number) -> Result<Scalar> {
        Ok(Scalar::new(cx, address, number, self.scalars_on_device)?)
    }

    pub fn enqueue(self, cx: &Context, work: impl Work) -> Result<()> {
        Ok(stream::enqueue(cx, self.stream, work)?)
    }
}

#[derive(Clone, Copy, Default)]
struct Handle {
    queue: Queue,
    math: i32,
    atomics: i32,
}

static HANDLES: Registry<Handle> = Registry::new();
const UNKNOWN: cublasStatus_t = cublasStatus_t::CUBLAS_STATUS_NOT_INITIALIZED;

impl cublasHandle_t {
    fn with<R>(self, act: impl FnOnce(&mut Handle) -> R) -> Result<R> {
        HANDLES.with(self.0, act).map_err(|_| UNKNOWN)
    }

    pub(super) fn queue(self) -> Result<Queue> {
        self.with(|handle| handle.queue)
    }
}

pub(super) fn create() -> cublasHandle_t {
    cublasHandle_t(HANDLES.add(Handle::default()))
}

fn cublasCreate(_: &Context, handle: Out<cublasHandle_t>) -> Result<()> {
    require(!handle.is_null())?;
    Ok(handle.set(create())?)
}

pub(super) fn cublasDestroy(_: &Context, handle: cublasHandle_t) -> Result<()> {
    HANDLES.remove(handle.0).map(drop).map_err(|_| UNKNOWN)
}

fn cublasGetVersion(_: &Context, _: cublasHandle_t, version: Out<i32>) -> Result<()> {
    Ok(version.set(VERSION)?)
}

/// No kernel here needs one.
fn cublasSetWorkspace(_: &Context, handle: cublasHandle_t, _: Address, _size: usize) -> Result<()> {
    handle.queue().map(drop)
}

fn cublasSetStream(_: &Context, handle: cublasHandle_t, stream: cudaStream_t) -> Result<()> {
    handle.with(|handle| handle.queue.stream = stream)
}

fn cublasGetStream(_: &Context, handle: cublasHandle_t, stream: Out<cudaStream_t>) -> Result<()> {
    Ok(stream.set(handle.queue()?.stream)?)
}

fn cublasSetPointerMode(
    _: &Context,
    handle: cublasHandle_t,
    mode: cublasPointerMode_t,
) -> Result<()> {
    require(matches!(mode.0, 0 | 1))?;
    handle.with(|handle| handle.queue.scalars_on_device = mode.0 == 1)
}

fn cublasGetPointerMode(
    _: &Context,
    handle: cublasHandle_t,
    mode: Out<cublasPointerMode_t>,
) -> Result<()> {
    Ok(mode.set(cublasPointerMode_t(handle.queue()?.scalars_on_device.into()))?)
}

fn cublasSetMathMode(_: &Context, handle: cublasHandle_t, mode: cublasMath_t) -> Result<()> {
    handle.with(|handle| handle.math = mode.0)
}

fn cublasGetMathMode(_: &Context, handle: cublasHandle_t, mode: Out<cublasMath_t>) -> Result<()> {
    Ok(mode.set(cublasMath_t(handle.with(|handle| handle.math)?))?)
}

fn cublasSetAtomicsMode(
    _: &Context,
    handle: cublasHandle_t,
    mode: cublasAtomicsMode_t,
) -> Result<()> {
    handle.with(|handle| handle.atomics = mode.0)
}

fn cublasGetAtomicsMode(
    _: &Context,
    handle: cublasHandle_t,
    mode: Out<cublasAtomicsMode_t>,
) -> Result<()> {
    Ok(mode.set(cublasAtomicsMode_t(handle.with(|handle| handle.atomics)?))?)
}
