//! Streams. Work is done at once, in the order in which the host queues it, which is one of the
//! orders that CUDA allows. Only a stream that is being captured keeps it for later.

use std::cell::Cell;
use std::sync::Arc;

use super::capture::{self, Position};
use crate::c::{Address, Out, Status, c_alias, c_handle, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::registry::Registry;

calls![
    cudaStreamCreate,
    cudaStreamCreateWithFlags,
    cudaStreamCreateWithPriority,
    cudaStreamDestroy,
    cudaStreamSynchronize,
    cudaStreamQuery = cudaStreamSynchronize,
    cudaStreamGetFlags,
    cudaStreamGetPriority,
    cudaDeviceGetStreamPriorityRange,
    cudaStreamAddCallback,
    cudaLaunchHostFunc,
];

const GREATEST_PRIORITY: i32 = -5;

c_handle!(cudaStream_t = "CUstream_st");

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct cudaHostFn_t(Option<extern "C" fn(Address)>);
c_alias!(cudaHostFn_t = "typedef void (*cudaHostFn_t)(void*);");

#[derive(Clone, Copy)]
#[repr(transparent)]
struct cudaStreamCallback_t(Option<extern "C" fn(cudaStream_t, cudaError, Address)>);
c_alias!(
    cudaStreamCallback_t = "typedef void (*cudaStreamCallback_t)(cudaStream_t, cudaError, void*);",
    cudaStream_t,
    cudaError
);

impl cudaHostFn_t {
    pub(super) fn work(self, data: Address) -> Result<impl Work> {
        let function = self.0.ok_or(cudaError::cudaErrorInvalidValue)?;
        Ok(move |_: &Context| {
            function(data);
            Ok(())
        })
    }
}

/// What a stream or a graph does.
pub(crate) trait Work: Fn(&Context) -> Result<()> + Send + Sync + 'static {}

impl<F: Fn(&Context) -> Result<()> + Send + Sync + 'static> Work for F {}

#[derive(Clone, Default)]
pub(super) struct Stream {
    flags: u32,
    priority: i32,
    /// Its place in the capture that it last began or joined.
    pub capture: Option<Position>,
}

pub(super) const LEGACY: cudaStream_t = cudaStream_t(1);
pub(super) const PER_THREAD: cudaStream_t = cudaStream_t(2);

static STREAMS: Registry<Stream> = Registry::new();

thread_local! {
    /// The handle of this thread's own stream, once that has been captured.
    static OWN: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The default streams differ only in a capture, where a valid program uses the null one only if it
/// means its thread's.
pub(super) fn with<R>(stream: cudaStream_t, act: impl FnOnce(&mut Stream) -> R) -> Result<R> {
    match OWN.get() {
        _ if stream.0 > PER_THREAD.0 => STREAMS.with(stream.0, act),
        Some(own) if stream != LEGACY => STREAMS.with(own, act),
        _ => Ok(act(&mut Stream::default())),
    }
}

pub(super) fn set_capture(stream: cudaStream_t, position: Position) -> Result<()> {
    if stream == PER_THREAD && OWN.get().is_none() {
        OWN.set(Some(STREAMS.add(Stream::default())));
    }
    with(stream, |one| one.capture = Some(position))
}

pub(crate) fn check(stream: cudaStream_t) -> Result<()> {
    with(stream, |_| ())
}

/// Does `work` in a stream's order. After a kernel's fault, none is done.
pub(crate) fn enqueue(
    cx: &Context,
    stream: cudaStream_t,
    work: impl Fn(&Context) -> Result<()> + Send + Sync + 'static,
) -> Result<()> {
    match capture::position(stream)? {
        Some(position) => capture::append(stream, position, Arc::new(work)),
        None if cx.is_sound() => work(cx),
        None => Ok(()),
    }
}

fn cudaStreamCreate(cx: &Context, stream: Out<cudaStream_t>) -> Result<()> {
    cudaStreamCreateWithFlags(cx, stream, 0)
}

fn cudaStreamCreateWithFlags(cx: &Context, stream: Out<cudaStream_t>, flags: u32) -> Result<()> {
    cudaStreamCreateWithPriority(cx, stream, flags, 0)
}

fn cudaStreamCreateWithPriority(
    _: &Context,
    stream: Out<cudaStream_t>,
    flags: u32,
    priority: i32,
) -> Result<()> {
    require(!stream.is_null() && flags <= 1)?;
    let priority = priority.clamp(GREATEST_PRIORITY, 0);
    stream.set(cudaStream_t(STREAMS.add(Stream { flags, priority, ..Stream::default() })))
}

fn cudaStreamDestroy(_: &Context, stream: cudaStream_t) -> Result<()> {
    STREAMS.remove(stream.0).map(drop)
}

fn cudaStreamSynchronize(cx: &Context, stream: cudaStream_t) -> Result<()> {
    capture::forbid(stream)?;
    cx.synchronize()
}

fn cudaStreamGetFlags(_: &Context, stream: cudaStream_t, flags: Out<u32>) -> Result<()> {
    flags.set(with(stream, |one| one.flags)?)
}

fn cudaStreamGetPriority(_: &Context, stream: cudaStream_t, priority: Out<i32>) -> Result<()> {
    priority.set(with(stream, |one| one.priority)?)
}

fn cudaDeviceGetStreamPriorityRange(_: &Context, least: Out<i32>, most: Out<i32>) -> Result<()> {
    least.offer(0);
    most.offer(GREATEST_PRIORITY);
    Ok(())
}

/// Unlike other work, a callback also runs after a fault, and is told of it.
fn cudaStreamAddCallback(
    cx: &Context,
    stream: cudaStream_t,
    callback: cudaStreamCallback_t,
    data: Address,
    _flags: u32,
) -> Result<()> {
    let callback = callback.0.ok_or(cudaError::cudaErrorInvalidValue)?;
    capture::forbid(stream)?;
    callback(stream, cx.synchronize().err().unwrap_or(cudaError::SUCCESS), data);
    Ok(())
}

fn cudaLaunchHostFunc(
    cx: &Context,
    on: cudaStream_t,
    call: cudaHostFn_t,
    data: Address,
) -> Result<()> {
    enqueue(cx, on, call.work(data)?)
}
