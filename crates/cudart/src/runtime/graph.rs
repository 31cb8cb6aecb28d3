//! Graphs, captured from streams or built node by node. A launch does their nodes one at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::copy::{self, cudaMemcpy3DParms};
use super::launch::{Prepared, dim3};
use super::stream::{self, Work, cudaHostFn_t, cudaStream_t};
use super::transfer::{Place, Transfer, cudaMemcpyKind};
use crate::c::{Address, ConstAddress, In, Out, c_enum, c_handle, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::registry::{self, Registry};

calls![
    cudaGraphCreate,
    cudaGraphClone,
    cudaGraphDestroy,
    cudaGraphGetNodes,
    cudaGraphAddDependencies,
    cudaGraphAddEmptyNode,
    cudaGraphAddChildGraphNode,
    cudaGraphAddMemcpyNode1D,
    cudaGraphAddKernelNode = add_node::<cudaKernelNodeParams>,
    cudaGraphAddMemcpyNode = add_node::<cudaMemcpy3DParms>,
    cudaGraphAddMemsetNode = add_node::<cudaMemsetParams>,
    cudaGraphAddHostNode = add_node::<cudaHostNodeParams>,
    cudaGraphExecKernelNodeSetParams = set_node::<cudaKernelNodeParams>,
    cudaGraphExecMemcpyNodeSetParams = set_node::<cudaMemcpy3DParms>,
    cudaGraphExecMemsetNodeSetParams = set_node::<cudaMemsetParams>,
    cudaGraphExecHostNodeSetParams = set_node::<cudaHostNodeParams>,
    cudaGraphInstantiate[0],
    cudaGraphInstantiateWithFlags = cudaGraphInstantiate[0],
    cudaGraphExecUpdate,
    cudaGraphExecDestroy,
    cudaGraphUpload,
    cudaGraphLaunch,
];

c_handle!(cudaGraph_t = "CUgraph_st");
c_handle!(cudaGraphExec_t = "CUgraphExec_st");
c_handle!(cudaGraphNode_t = "CUgraphNode_st");

c_struct!(cudaKernelNodeParams {
    func: Address,
    gridDim: dim3,
    blockDim: dim3,
    sharedMemBytes: u32,
    kernelParams: Out<Address>,
    extra: Out<Address>,
});

c_struct!(cudaMemsetParams {
    dst: Address,
    pitch: usize,
    value: u32,
    elementSize: u32,
    width: usize,
    height: usize,
});

c_struct!(cudaHostNodeParams { r#fn: cudaHostFn_t, userData: Address });

c_enum!(cudaGraphExecUpdateResult {
    cudaGraphExecUpdateSuccess = 0,
    cudaGraphExecUpdateError = 1,
    cudaGraphExecUpdateErrorTopologyChanged = 2,
});

c_struct!(cudaGraphExecUpdateResultInfo {
    result: cudaGraphExecUpdateResult,
    errorNode: cudaGraphNode_t,
    errorFromNode: cudaGraphNode_t,
});

type Step = Arc<dyn Work>;

#[derive(Clone)]
struct Node {
    step: Step,
    after: Vec<usize>,
}

#[derive(Clone, Default)]
struct Graph {
    /// By handle, and so in the order in which they were added.
    nodes: BTreeMap<usize, Node>,
    capturing: bool,
}

/// Each node's handle and work, in an order that their dependencies allow.
type Schedule = Arc<Vec<(usize, Step)>>;

static GRAPHS: Registry<Graph> = Registry::new();
static SCHEDULES: Registry<Schedule> = Registry::new();

impl Graph {
    fn add(&mut self, step: Step, after: Vec<usize>) -> Result<cudaGraphNode_t> {
        require(after.iter().all(|node| self.nodes.contains_key(node)))?;
        let handle = registry::new_handle();
        self.nodes.insert(handle, Node { step, after });
        Ok(cudaGraphNode_t(handle))
    }

    /// Fails if there is a cycle.
    fn schedule(&self) -> Result<Schedule> {
        let (mut waits, mut followers) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (&handle, node) in &self.nodes {
            waits.insert(handle, node.after.len());
            node.after.iter().for_each(|&first| followers.entry(first).or_default().push(handle));
        }
        let mut ready: BTreeSet<_> =
            waits.iter().filter(|(_, n)| **n == 0).map(|(h, _)| *h).collect();
        let mut order = Vec::new();
        while let Some(handle) = ready.pop_first() {
            order.push((handle, self.nodes[&handle].step.clone()));
            for follower in followers.remove(&handle).unwrap_or_default() {
                let left = waits.entry(follower).and_modify(|left| *left -= 1).or_default();
                ready.extend((*left == 0).then_some(follower));
            }
        }
        require(order.len() == self.nodes.len()).map(|()| order.into())
    }
}

fn schedule(graph: cudaGraph_t) -> Result<Schedule> {
    GRAPHS.with(graph.0, |graph| graph.schedule())?
}

fn run(cx: &Context, schedule: &Schedule) -> Result<()> {
    schedule.iter().take_while(|_| cx.is_sound()).try_for_each(|(_, step)| step(cx))
}

pub(super) fn begin_capture() -> cudaGraph_t {
    cudaGraph_t(GRAPHS.add(Graph { capturing: true, ..Graph::default() }))
}

pub(super) fn end_capture(graph: cudaGraph_t) -> Result<()> {
    GRAPHS.with(graph.0, |graph| graph.capturing = false)
}

pub(super) fn is_capturing(graph: cudaGraph_t) -> bool {
    graph.0 != 0 && GRAPHS.with(graph.0, |graph| graph.capturing) == Ok(true)
}

/// Adds captured work after all that was captured before it.
pub(super) fn append(graph: cudaGraph_t, step: Step) -> Result<()> {
    let add =
        |graph: &mut Graph| graph.add(step, Vec::from_iter(graph.nodes.keys().last().copied()));
    GRAPHS.with(graph.0, add)?.map(drop)
}

/// What describes one kind of node.
trait Parameters: crate::c::CType {
    fn step(self, cx: &Context) -> Result<Step>;
}

impl Parameters for cudaKernelNodeParams {
    fn step(self, cx: &Context) -> Result<Step> {
        let shape = (self.gridDim, self.blockDim, self.sharedMemBytes as usize);
        let launch = Prepared::from_pointers(cx, self.func.0, shape, self.kernelParams)?;
        Ok(Arc::new(move |cx: &Context| launch.run(cx)))
    }
}

impl Parameters for cudaMemcpy3DParms {
    fn step(self, cx: &Context) -> Result<Step> {
        Ok(transfers(vec![self.transfer(cx)?]))
    }
}

impl Parameters for cudaMemsetParams {
    fn step(self, cx: &Context) -> Result<Step> {
        require(matches!(self.elementSize, 1 | 2 | 4))?;
        let (size, Self { dst, pitch, width, height, .. }) = (self.elementSize as usize, self);
        let bytes = &self.value.to_le_bytes()[..size];
        if bytes.iter().all(|&byte| byte == bytes[0]) {
            let to = if height > 1 { Place::rows(dst.0, pitch) } else { Place::line(dst.0) };
            let size = [width.saturating_mul(size), height, 1];
            return Ok(transfers(vec![Transfer::fill(cx, to, bytes[0].into(), size)?]));
        }
        // Each byte of the value goes to a box whose rows are one byte wide.
        let to = Place { address: dst.0, pitch: size, slice: pitch };
        let fill = |(at, &byte): (usize, &u8)| {
            Transfer::fill(cx, to.at([at, 0, 0]), byte.into(), [1, width, height])
        };
        Ok(transfers(bytes.iter().enumerate().map(fill).collect::<Result<_>>()?))
    }
}

impl Parameters for cudaHostNodeParams {
    fn step(self, _: &Context) -> Result<Step> {
        Ok(Arc::new(self.r#fn.work(self.userData)?))
    }
}

fn transfers(transfers: Vec<Transfer>) -> Step {
    Arc::new(move |cx: &Context| transfers.iter().try_for_each(|transfer| transfer.run(cx)))
}

fn add(
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
    step: Step,
) -> Result<()> {
    let after = after.list(count)?.iter().map(|node| node.0).collect();
    node.set(GRAPHS.with(graph.0, |graph| graph.add(step, after))??)
}

fn add_node<P: Parameters>(
    cx: &Context,
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
    parameters: In<P>,
) -> Result<()> {
    add(node, graph, after, count, parameters.get()?.step(cx)?)
}

fn set_node<P: Parameters>(
    cx: &Context,
    exec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    parameters: In<P>,
) -> Result<()> {
    let step = parameters.get()?.step(cx)?;
    SCHEDULES.with(exec.0, |schedule| {
        let found = Arc::make_mut(schedule).iter_mut().find(|(handle, _)| *handle == node.0);
        found.map(|(_, old)| *old = step).ok_or(cudaError::cudaErrorInvalidValue)
    })?
}

fn cudaGraphAddEmptyNode(
    _: &Context,
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
) -> Result<()> {
    add(node, graph, after, count, transfers(Vec::new()))
}

fn cudaGraphAddChildGraphNode(
    _: &Context,
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
    child: cudaGraph_t,
) -> Result<()> {
    let child = schedule(child)?;
    add(node, graph, after, count, Arc::new(move |cx: &Context| run(cx, &child)))
}

#[expect(clippy::too_many_arguments, reason = "CUDA's signature")]
fn cudaGraphAddMemcpyNode1D(
    cx: &Context,
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
    to: Address,
    from: ConstAddress,
    size: usize,
    kind: cudaMemcpyKind,
) -> Result<()> {
    add(node, graph, after, count, transfers(vec![copy::line(cx, to.0, from.0, size, kind)?]))
}

fn cudaGraphAddDependencies(
    _: &Context,
    graph: cudaGraph_t,
    firsts: In<cudaGraphNode_t>,
    seconds: In<cudaGraphNode_t>,
    count: usize,
) -> Result<()> {
    let mut pairs = firsts.list(count)?.into_iter().zip(seconds.list(count)?);
    GRAPHS.with(graph.0, |Graph { nodes, .. }| {
        pairs.try_for_each(|(first, second)| {
            require(nodes.contains_key(&first.0))?;
            let second = nodes.get_mut(&second.0).ok_or(cudaError::cudaErrorInvalidValue)?;
            second.after.push(first.0);
            Ok(())
        })
    })?
}

fn cudaGraphCreate(_: &Context, graph: Out<cudaGraph_t>, flags: u32) -> Result<()> {
    require(!graph.is_null() && flags == 0)?;
    graph.set(cudaGraph_t(GRAPHS.add(Graph::default())))
}

fn cudaGraphClone(_: &Context, clone: Out<cudaGraph_t>, graph: cudaGraph_t) -> Result<()> {
    require(!clone.is_null())?;
    clone.set(cudaGraph_t(GRAPHS.add(GRAPHS.get(graph.0)?)))
}

fn cudaGraphDestroy(_: &Context, graph: cudaGraph_t) -> Result<()> {
    GRAPHS.remove(graph.0).map(drop)
}

fn cudaGraphGetNodes(
    _: &Context,
    graph: cudaGraph_t,
    nodes: Out<cudaGraphNode_t>,
    count: Out<usize>,
) -> Result<()> {
    let handles: Vec<_> = GRAPHS.with(graph.0, |graph| graph.nodes.keys().copied().collect())?;
    if nodes.is_null() {
        return count.set(handles.len());
    }
    let room = count.input().get()?;
    for index in 0..room {
        nodes.set_at(index, cudaGraphNode_t(handles.get(index).copied().unwrap_or(0)))?;
    }
    count.set(room.min(handles.len()))
}

fn cudaGraphInstantiate(
    _: &Context,
    exec: Out<cudaGraphExec_t>,
    graph: cudaGraph_t,
    _flags: u64,
) -> Result<()> {
    require(!exec.is_null())?;
    exec.set(cudaGraphExec_t(SCHEDULES.add(schedule(graph)?)))
}

/// The nodes keep the handles by which the first graph knew them.
fn cudaGraphExecUpdate(
    _: &Context,
    exec: cudaGraphExec_t,
    graph: cudaGraph_t,
    outcome: Out<cudaGraphExecUpdateResultInfo>,
) -> Result<()> {
    let (old, new, none) = (SCHEDULES.get(exec.0)?, schedule(graph)?, cudaGraphNode_t(0));
    let report = |result| {
        outcome.set(cudaGraphExecUpdateResultInfo { result, errorNode: none, errorFromNode: none })
    };
    if old.len() != new.len() {
        report(cudaGraphExecUpdateResult::cudaGraphExecUpdateErrorTopologyChanged)?;
        return Err(cudaError::cudaErrorGraphExecUpdateFailure);
    }
    let updated = old.iter().zip(&*new).map(|((handle, _), (_, step))| (*handle, step.clone()));
    SCHEDULES.with(exec.0, |schedule| *schedule = Arc::new(updated.collect()))?;
    report(cudaGraphExecUpdateResult::cudaGraphExecUpdateSuccess)
}

fn cudaGraphExecDestroy(_: &Context, exec: cudaGraphExec_t) -> Result<()> {
    SCHEDULES.remove(exec.0).map(drop)
}

fn cudaGraphUpload(_: &Context, exec: cudaGraphExec_t, on: cudaStream_t) -> Result<()> {
    SCHEDULES.get(exec.0).and(stream::check(on))
}

fn cudaGraphLaunch(cx: &Context, exec: cudaGraphExec_t, on: cudaStream_t) -> Result<()> {
    let schedule = SCHEDULES.get(exec.0)?;
    stream::enqueue(cx, on, move |cx| run(cx, &schedule))
}
