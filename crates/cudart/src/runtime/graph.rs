//! Graphs, captured from streams or built node by node. A launch does their nodes one at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::sync::Arc;

use super::stream::{self, Work, cudaStream_t};
use crate::c::{In, Out, c_enum, c_handle, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::registry::{self, Registry};

calls![
    cudaGraphCreate,
    cudaGraphClone,
    cudaGraphDestroy,
    cudaGraphGetNodes = get_nodes::<false>,
    cudaGraphGetRootNodes = get_nodes::<true>,
    cudaGraphGetEdges,
    cudaGraphAddDependencies,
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

c_enum!(cudaGraphExecUpdateResult {
    cudaGraphExecUpdateSuccess = 0,
    cudaGraphExecUpdateError = 1,
    cudaGraphExecUpdateErrorTopologyChanged = 2,
    cudaGraphExecUpdateErrorNodeTypeChanged = 3,
    cudaGraphExecUpdateErrorFunctionChanged = 4,
    cudaGraphExecUpdateErrorParametersChanged = 5,
    cudaGraphExecUpdateErrorNotSupported = 6,
});

c_struct!(cudaGraphExecUpdateResultInfo {
    result: cudaGraphExecUpdateResult,
    errorNode: cudaGraphNode_t,
    errorFromNode: cudaGraphNode_t,
});

pub(super) type Step = Arc<dyn Work>;

#[derive(Clone)]
struct Node {
    step: Step,
    after: Vec<usize>,
}

#[derive(Clone, Default)]
struct Graph {
    /// By handle, and so in the order in which they were added.
    nodes: BTreeMap<usize, Node>,
}

/// Each node's handle and work, in an order that their dependencies allow.
pub(super) type Schedule = Arc<Vec<(usize, Step)>>;

static GRAPHS: Registry<Graph> = Registry::new();
static SCHEDULES: Registry<Schedule> = Registry::new();

impl Graph {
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

impl cudaGraph_t {
    pub(super) fn add(self, step: Step, after: &[cudaGraphNode_t]) -> Result<cudaGraphNode_t> {
        GRAPHS.with(self.0, |Graph { nodes }| {
            require(after.iter().all(|node| nodes.contains_key(&node.0)))?;
            let (handle, after) = (registry::new_handle(), after.iter().map(|it| it.0).collect());
            nodes.insert(handle, Node { step, after });
            Ok(cudaGraphNode_t(handle))
        })?
    }

    pub(super) fn schedule(self) -> Result<Schedule> {
        GRAPHS.with(self.0, |graph| graph.schedule())?
    }
}

impl cudaGraphNode_t {
    /// Changes it in the graph that it was added to. Clones, which are newer, keep the old work.
    pub(super) fn replace(self, step: Step) -> Result<()> {
        let graph = GRAPHS.find(|graph| graph.nodes.contains_key(&self.0));
        GRAPHS.with(graph.ok_or(cudaError::cudaErrorInvalidValue)?, |graph| {
            graph.nodes.entry(self.0).and_modify(|node| node.step = step);
        })
    }
}

impl cudaGraphExec_t {
    pub(super) fn replace(self, node: cudaGraphNode_t, step: Step) -> Result<()> {
        SCHEDULES.with(self.0, |schedule| {
            let found = Arc::make_mut(schedule).iter_mut().find(|(handle, _)| *handle == node.0);
            found.map(|(_, old)| *old = step).ok_or(cudaError::cudaErrorInvalidValue)
        })?
    }
}

pub(super) fn create() -> cudaGraph_t {
    cudaGraph_t(GRAPHS.add(Graph::default()))
}

pub(super) fn run(cx: &Context, schedule: &Schedule) -> Result<()> {
    schedule.iter().take_while(|_| cx.is_sound()).try_for_each(|(_, step)| step(cx))
}

fn cudaGraphAddDependencies(
    _: &Context,
    graph: cudaGraph_t,
    firsts: In<cudaGraphNode_t>,
    seconds: In<cudaGraphNode_t>,
    count: usize,
) -> Result<()> {
    let mut pairs = firsts.list(count)?.into_iter().zip(seconds.list(count)?);
    GRAPHS.with(graph.0, |Graph { nodes }| {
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
    graph.set(create())
}

fn cudaGraphClone(_: &Context, clone: Out<cudaGraph_t>, graph: cudaGraph_t) -> Result<()> {
    require(!clone.is_null())?;
    clone.set(cudaGraph_t(GRAPHS.add(GRAPHS.get(graph.0)?)))
}

pub(super) fn cudaGraphDestroy(_: &Context, graph: cudaGraph_t) -> Result<()> {
    GRAPHS.remove(graph.0).map(drop)
}

/// Fills as much of `out` as `count` has room for, and gives the number of `handles` that fit. With
/// no `out`, all do.
fn list(handles: &[usize], out: Out<cudaGraphNode_t>, count: Out<usize>) -> Result<usize> {
    if out.is_null() {
        return Ok(handles.len());
    }
    let room = count.input().get()?;
    for index in 0..room {
        out.set_at(index, cudaGraphNode_t(handles.get(index).copied().unwrap_or(0)))?;
    }
    Ok(room.min(handles.len()))
}

fn get_nodes<const ONLY_ROOTS: bool>(
    _: &Context,
    graph: cudaGraph_t,
    out: Out<cudaGraphNode_t>,
    count: Out<usize>,
) -> Result<()> {
    let nodes = GRAPHS.get(graph.0)?.nodes.into_iter();
    let wanted = nodes.filter(|(_, node)| !ONLY_ROOTS || node.after.is_empty());
    count.set(list(&Vec::from_iter(wanted.map(|(handle, _)| handle)), out, count)?)
}

fn cudaGraphGetEdges(
    _: &Context,
    graph: cudaGraph_t,
    from: Out<cudaGraphNode_t>,
    to: Out<cudaGraphNode_t>,
    count: Out<usize>,
) -> Result<()> {
    let nodes = GRAPHS.get(graph.0)?.nodes.into_iter();
    let edges = nodes.flat_map(|(handle, node)| node.after.into_iter().zip(iter::repeat(handle)));
    let (firsts, seconds): (Vec<_>, Vec<_>) = edges.unzip();
    list(&firsts, from, count)?;
    count.set(list(&seconds, to, count)?)
}

fn cudaGraphInstantiate(
    _: &Context,
    exec: Out<cudaGraphExec_t>,
    graph: cudaGraph_t,
    _flags: u64,
) -> Result<()> {
    require(!exec.is_null())?;
    exec.set(cudaGraphExec_t(SCHEDULES.add(graph.schedule()?)))
}

/// The nodes keep the handles by which the first graph knew them.
fn cudaGraphExecUpdate(
    _: &Context,
    exec: cudaGraphExec_t,
    graph: cudaGraph_t,
    outcome: Out<cudaGraphExecUpdateResultInfo>,
) -> Result<()> {
    let (old, new, none) = (SCHEDULES.get(exec.0)?, graph.schedule()?, cudaGraphNode_t(0));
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
