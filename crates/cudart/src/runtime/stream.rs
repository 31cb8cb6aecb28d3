//! Streams. Work is done at once, in the order in which the host queues it, which is one of the
//! orders that CUDA allows. Only a stream that is being captured keeps it for later.

use std::sync::Arc;

use super::graph::{self, cudaGraph_t};
use crate::c::{Address, Out, Status, c_alias, c_enum, c_handle, calls};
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
    cudaStreamBeginCapture,
    cudaStreamEndCapture,
    cudaStreamIsCapturing,
];

const GREATEST_PRIORITY: i32 = -5;

c_handle!(cudaStream_t = "CUstream_st");

c_enum!(cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal = 0,
    cudaStreamCaptureModeThreadLocal = 1,
    cudaStreamCaptureModeRelaxed = 2,
});

c_enum!(cudaStreamCaptureStatus {
    cudaStreamCaptureStatusNone = 0,
    cudaStreamCaptureStatusActive = 1,
    cudaStreamCaptureStatusInvalidated = 2,
});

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

#[derive(Clone, Copy, Default)]
struct Stream {
    flags: u32,
    priority: i32,
    /// The graph that it last began or joined the capture of.
    graph: cudaGraph_t,
    began_capture: bool,
}

static STREAMS: Registry<Stream> = Registry::new();

fn get(stream: cudaStream_t) -> Result<Stream> {
    const LAST_DEFAULT_STREAM: usize = 2;
    if stream.0 <= LAST_DEFAULT_STREAM { Ok(Stream::default()) } else { STREAMS.get(stream.0) }
}

pub(crate) fn check(stream: cudaStream_t) -> Result<()> {
    get(stream).map(drop)
}

/// The graph that a stream's work goes to, if it is being captured.
pub(crate) fn capture(stream: cudaStream_t) -> Result<Option<cudaGraph_t>> {
    Ok(Some(get(stream)?.graph).filter(|&graph| graph::is_capturing(graph)))
}

/// Makes a stream part of another's capture.
pub(super) fn join_capture(stream: cudaStream_t, graph: cudaGraph_t) -> Result<()> {
    match capture(stream)? {
        Some(current) if current == graph => Ok(()),
        Some(_) => Err(cudaError::cudaErrorStreamCaptureIsolation),
        None => STREAMS.with(stream.0, |one| (one.graph, one.began_capture) = (graph, false)),
    }
}

/// Does `work` in a stream's order. After a kernel's fault, none is done.
pub(crate) fn enqueue(
    cx: &Context,
    stream: cudaStream_t,
    work: impl Fn(&Context) -> Result<()> + Send + Sync + 'static,
) -> Result<()> {
    match capture(stream)? {
        Some(graph) => graph::append(graph, Arc::new(work)),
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
    match capture(stream)? {
        Some(_) => Err(cudaError::cudaErrorStreamCaptureUnsupported),
        None => cx.synchronize(),
    }
}

fn cudaStreamGetFlags(_: &Context, stream: cudaStream_t, flags: Out<u32>) -> Result<()> {
    flags.set(get(stream)?.flags)
}

fn cudaStreamGetPriority(_: &Context, stream: cudaStream_t, priority: Out<i32>) -> Result<()> {
    priority.set(get(stream)?.priority)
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
    if capture(stream)?.is_some() {
        return Err(cudaError::cudaErrorStreamCaptureUnsupported);
    }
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

fn cudaStreamBeginCapture(
    _: &Context,
    stream: cudaStream_t,
    _: cudaStreamCaptureMode,
) -> Result<()> {
    if capture(stream)?.is_some() {
        return Err(cudaError::cudaErrorIllegalState);
    }
    let begin = |one: &mut Stream| (one.graph, one.began_capture) = (graph::begin_capture(), true);
    STREAMS.with(stream.0, begin).map_err(|_| cudaError::cudaErrorStreamCaptureUnsupported)
}

fn cudaStreamEndCapture(_: &Context, stream: cudaStream_t, out: Out<cudaGraph_t>) -> Result<()> {
    let graph = capture(stream)?.ok_or(cudaError::cudaErrorIllegalState)?;
    if !get(stream)?.began_capture {
        return Err(cudaError::cudaErrorStreamCaptureUnmatched);
    }
    graph::end_capture(graph)?;
    out.set(graph)
}

fn cudaStreamIsCapturing(
    _: &Context,
    stream: cudaStream_t,
    status: Out<cudaStreamCaptureStatus>,
) -> Result<()> {
    status.set(cudaStreamCaptureStatus(capture(stream)?.is_some().into()))
}
