//! Events. One has happened as soon as it is recorded, as has all the work before it.

use std::time::Instant;

use super::capture::{self, Position};
use super::stream::{self, Work, cudaStream_t};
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
    cudaEventElapsedTime_v2 = cudaEventElapsedTime,
    cudaStreamWaitEvent[0],
];

const DISABLE_TIMING: u32 = 2;

c_handle!(cudaEvent_t = "CUevent_st");

#[derive(Clone)]
struct Event {
    timed: bool,
    time: Option<Instant>,
    /// Where it was last recorded, if that was in a capture.
    capture: Option<Position>,
}

static EVENTS: Registry<Event> = Registry::new();

impl cudaEvent_t {
    /// The work of recording it.
    pub(super) fn stamp(self) -> Result<impl Work> {
        EVENTS.get(self.0)?;
        Ok(move |_: &Context| EVENTS.with(self.0, |event| event.time = Some(Instant::now())))
    }

    /// Where it is in a capture that has not ended.
    pub(super) fn position(self) -> Result<Option<Position>> {
        Ok(EVENTS.get(self.0)?.capture.filter(Position::is_open))
    }
}

fn cudaEventCreate(cx: &Context, event: Out<cudaEvent_t>) -> Result<()> {
    cudaEventCreateWithFlags(cx, event, 0)
}

fn cudaEventCreateWithFlags(_: &Context, event: Out<cudaEvent_t>, flags: u32) -> Result<()> {
    require(!event.is_null() && flags < 8)?;
    let timed = flags & DISABLE_TIMING == 0;
    event.set(cudaEvent_t(EVENTS.add(Event { timed, time: None, capture: None })))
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
    let position = capture::position(on)?.filter(|_| flags == 0);
    let is_captured = position.is_some();
    EVENTS.with(event.0, |event| event.capture = position)?;
    if is_captured { Ok(()) } else { stream::enqueue(cx, on, event.stamp()?) }
}

fn cudaEventSynchronize(cx: &Context, event: cudaEvent_t) -> Result<()> {
    if let Some(position) = event.position()? {
        position.invalidate();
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
    match event.position()? {
        Some(position) => capture::join(on, position),
        None => stream::check(on),
    }
}
