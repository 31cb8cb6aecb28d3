//! Events. One has happened as soon as it is recorded, as has all the work before it.

use std::time::Instant;

use super::graph::{self, cudaGraph_t};
use super::stream::{self, cudaStream_t};
use crate::c::{Out, c_handle, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::registry::Registry;

calls![
    cudaEventCreate,
    cudaEventCreateWithFlags,
    cudaEventDestroy,
    cudaEventRecord[0],
    cudaEventRecordWithFlags[0, 0],
    cudaEventSynchronize,
    cudaEventQuery = cudaEventSynchronize,
    cudaEventElapsedTime,
    cudaStreamWaitEvent[0],
];

const DISABLE_TIMING: u32 = 2;

c_handle!(cudaEvent_t = "CUevent_st");

#[derive(Clone, Copy)]
struct Event {
    timed: bool,
    time: Option<Instant>,
    /// The capture that it was last recorded in.
    graph: Option<cudaGraph_t>,
}

static EVENTS: Registry<Event> = Registry::new();

fn cudaEventCreate(cx: &Context, event: Out<cudaEvent_t>) -> Result<()> {
    cudaEventCreateWithFlags(cx, event, 0)
}

fn cudaEventCreateWithFlags(_: &Context, event: Out<cudaEvent_t>, flags: u32) -> Result<()> {
    require(!event.is_null() && flags < 8)?;
    let timed = flags & DISABLE_TIMING == 0;
    event.set(cudaEvent_t(EVENTS.add(Event { timed, time: None, graph: None })))
}

fn cudaEventDestroy(_: &Context, event: cudaEvent_t) -> Result<()> {
    EVENTS.remove(event.0).map(drop)
}

fn cudaEventRecord(cx: &Context, event: cudaEvent_t, on: cudaStream_t) -> Result<()> {
    cudaEventRecordWithFlags(cx, event, on, 0)
}

/// In a capture it only orders streams, unless a flag makes it a node of the graph.
fn cudaEventRecordWithFlags(
    cx: &Context,
    event: cudaEvent_t,
    on: cudaStream_t,
    flags: u32,
) -> Result<()> {
    let graph = stream::capture(on)?.filter(|_| flags == 0);
    EVENTS.with(event.0, |event| event.graph = graph)?;
    if graph.is_some() {
        return Ok(());
    }
    stream::enqueue(cx, on, move |_| EVENTS.with(event.0, |one| one.time = Some(Instant::now())))
}

fn cudaEventSynchronize(cx: &Context, event: cudaEvent_t) -> Result<()> {
    if EVENTS.get(event.0)?.graph.is_some_and(graph::is_capturing) {
        return Err(cudaError::cudaErrorCapturedEvent);
    }
    cx.synchronize()
}

fn cudaEventElapsedTime(
    _: &Context,
    milliseconds: Out<f32>,
    start: cudaEvent_t,
    end: cudaEvent_t,
) -> Result<()> {
    let time = |event: cudaEvent_t| {
        let Event { timed, time, .. } = EVENTS.get(event.0)?;
        time.filter(|_| timed).ok_or(cudaError::cudaErrorInvalidResourceHandle)
    };
    let (start, end) = (time(start)?, time(end)?);
    milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
}

fn cudaStreamWaitEvent(_: &Context, on: cudaStream_t, event: cudaEvent_t, _: u32) -> Result<()> {
    match EVENTS.get(event.0)?.graph.filter(|&graph| graph::is_capturing(graph)) {
        Some(graph) => stream::join_capture(on, graph),
        None => stream::check(on),
    }
}
