//! Capturing the work of streams as a graph.

use std::cell::RefCell;
use std::mem::{self, ManuallyDrop};
use std::sync::{Arc, Mutex};

use super::graph::{self, Step, cudaGraph_t, cudaGraphNode_t};
use super::stream::{self, LEGACY, PER_THREAD, cudaStream_t};
use crate::c::{In, Out, c_enum, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::lock;

calls![
    cudaStreamBeginCapture,
    __cuda2wasm_begin_capture_per_thread,
    cudaStreamEndCapture,
    cudaStreamIsCapturing,
    cudaStreamGetCaptureInfo[0, 0, 0, 0],
    cudaStreamGetCaptureInfo_v2 = cudaStreamGetCaptureInfo[0, 0, 0, 0],
    cudaStreamUpdateCaptureDependencies[0],
];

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

const ENDED: cudaStreamCaptureStatus = cudaStreamCaptureStatus::cudaStreamCaptureStatusNone;
const ACTIVE: cudaStreamCaptureStatus = cudaStreamCaptureStatus::cudaStreamCaptureStatusActive;
const INVALID: cudaStreamCaptureStatus =
    cudaStreamCaptureStatus::cudaStreamCaptureStatusInvalidated;

struct Capture {
    graph: cudaGraph_t,
    origin: cudaStream_t,
    mode: cudaStreamCaptureMode,
    status: Mutex<cudaStreamCaptureStatus>,
}

/// Where a stream or an event stands in a capture.
#[derive(Clone)]
pub(super) struct Position {
    capture: Arc<Capture>,
    /// The nodes that the next one follows. A program may be lent this list.
    after: Arc<[cudaGraphNode_t]>,
}

thread_local! {
    /// The capture that this thread last began. It has no destructor, so that calls still work
    /// while the process exits.
    static BEGUN: RefCell<ManuallyDrop<Option<Position>>> = RefCell::default();
}

impl Position {
    fn status(&self) -> cudaStreamCaptureStatus {
        *lock(&self.capture.status)
    }

    pub fn is_open(&self) -> bool {
        self.status() != ENDED
    }

    pub fn invalidate(&self) {
        *lock(&self.capture.status) = INVALID;
    }

    fn with(self, more: &[cudaGraphNode_t]) -> Self {
        let new = more.iter().filter(|node| !self.after.contains(node));
        Self { after: self.after.iter().chain(new).copied().collect(), ..self }
    }
}

/// Where a stream's work goes, if it is being captured.
pub(super) fn position(stream: cudaStream_t) -> Result<Option<Position>> {
    Ok(stream::with(stream, |one| one.capture.clone())?.filter(Position::is_open))
}

pub(super) fn append(stream: cudaStream_t, position: Position, step: Step) -> Result<()> {
    if position.status() == INVALID {
        return Err(cudaError::cudaErrorStreamCaptureInvalidated);
    }
    let node = position.capture.graph.add(step, &position.after)?;
    stream::set_capture(stream, Position { after: [node].into(), ..position })
}

/// Makes a stream's next work follow a captured event.
pub(super) fn join(stream: cudaStream_t, event: Position) -> Result<()> {
    let joined = match position(stream)? {
        Some(own) if Arc::ptr_eq(&own.capture, &event.capture) => own.with(&event.after),
        Some(_) => return Err(cudaError::cudaErrorStreamCaptureMerge),
        None if stream.0 <= LEGACY.0 => return Err(cudaError::cudaErrorStreamCaptureImplicit),
        None => event,
    };
    stream::set_capture(stream, joined)
}

/// A call that a capture forbids fails, and ruins the capture.
fn forbid_in(position: Option<Position>) -> Result<()> {
    let Some(position) = position else { return Ok(()) };
    position.invalidate();
    Err(cudaError::cudaErrorStreamCaptureUnsupported)
}

fn begun() -> Option<Position> {
    BEGUN.with_borrow(|begun| Option::clone(begun)).filter(Position::is_open)
}

/// For a call that waits for a stream.
pub(crate) fn forbid(stream: cudaStream_t) -> Result<()> {
    forbid_in(position(stream)?)
}

/// For a call that waits for every stream.
pub(super) fn forbid_on_thread() -> Result<()> {
    forbid_in(begun())
}

/// For a call that a graph would not repeat, which only a relaxed capture allows.
pub(super) fn forbid_if_strict() -> Result<()> {
    let relaxed = cudaStreamCaptureMode::cudaStreamCaptureModeRelaxed;
    forbid_in(begun().filter(|begun| begun.capture.mode != relaxed))
}

fn cudaStreamBeginCapture(
    _: &Context,
    origin: cudaStream_t,
    mode: cudaStreamCaptureMode,
) -> Result<()> {
    if origin.0 <= LEGACY.0 {
        return Err(cudaError::cudaErrorStreamCaptureUnsupported);
    } else if position(origin)?.is_some() {
        return Err(cudaError::cudaErrorIllegalState);
    }
    let capture = Capture { graph: graph::create(), origin, mode, status: ACTIVE.into() };
    let start = Position { capture: capture.into(), after: [].into() };
    BEGUN.with_borrow_mut(|begun| **begun = Some(start.clone()));
    stream::set_capture(origin, start)
}

/// What `cudaStreamBeginCapture` is under `--default-stream per-thread`.
fn __cuda2wasm_begin_capture_per_thread(
    cx: &Context,
    origin: cudaStream_t,
    mode: cudaStreamCaptureMode,
) -> Result<()> {
    cudaStreamBeginCapture(cx, or_per_thread(origin), mode)
}

fn or_per_thread(stream: cudaStream_t) -> cudaStream_t {
    if stream.0 == 0 { PER_THREAD } else { stream }
}

fn cudaStreamEndCapture(cx: &Context, stream: cudaStream_t, out: Out<cudaGraph_t>) -> Result<()> {
    let Position { capture, .. } = position(stream)?.ok_or(cudaError::cudaErrorIllegalState)?;
    if capture.origin != or_per_thread(stream) {
        return Err(cudaError::cudaErrorStreamCaptureUnmatched);
    }
    if mem::replace(&mut *lock(&capture.status), ENDED) == ACTIVE {
        return out.set(capture.graph);
    }
    out.offer(cudaGraph_t::default());
    graph::cudaGraphDestroy(cx, capture.graph)?;
    Err(cudaError::cudaErrorStreamCaptureInvalidated)
}

fn cudaStreamIsCapturing(
    _: &Context,
    stream: cudaStream_t,
    status: Out<cudaStreamCaptureStatus>,
) -> Result<()> {
    status.set(position(stream)?.map_or(ENDED, |position| position.status()))
}

fn cudaStreamGetCaptureInfo(
    cx: &Context,
    stream: cudaStream_t,
    status: Out<cudaStreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<cudaGraph_t>,
    nodes: Out<In<cudaGraphNode_t>>,
    count: Out<usize>,
) -> Result<()> {
    if let Some(Position { capture, after }) = position(stream)? {
        id.offer(capture.graph.0 as u64);
        graph.offer(capture.graph);
        nodes.offer(In::lent(&after));
        count.offer(after.len());
    }
    cudaStreamIsCapturing(cx, stream, status)
}

fn cudaStreamUpdateCaptureDependencies(
    _: &Context,
    stream: cudaStream_t,
    nodes: Out<cudaGraphNode_t>,
    count: usize,
    replaces: u32,
) -> Result<()> {
    require(replaces <= 1)?;
    let old = position(stream)?.ok_or(cudaError::cudaErrorIllegalState)?;
    let kept = if replaces == 1 { Position { after: [].into(), ..old } } else { old };
    stream::set_capture(stream, kept.with(&nodes.input().list(count)?))
}
