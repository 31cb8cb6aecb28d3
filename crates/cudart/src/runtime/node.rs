//! The kinds of node that a graph can be given.

use std::sync::Arc;

use super::copy::{self, cudaMemcpy3DParms};
use super::event::cudaEvent_t;
use super::graph::{self, Step, cudaGraph_t, cudaGraphExec_t, cudaGraphNode_t};
use super::launch::{Prepared, dim3};
use super::pool::{self, cudaMemAccessDesc, cudaMemPoolProps};
use super::stream::cudaHostFn_t;
use super::transfer::{Place, Transfer, cudaMemcpyKind};
use crate::c::{Address, CType, ConstAddress, In, Out, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, require};

calls![
    cudaGraphAddEmptyNode,
    cudaGraphAddMemcpyNode1D,
    cudaGraphAddKernelNode = add_node::<In<cudaKernelNodeParams>>,
    cudaGraphAddMemcpyNode = add_node::<In<cudaMemcpy3DParms>>,
    cudaGraphAddMemsetNode = add_node::<In<cudaMemsetParams>>,
    cudaGraphAddHostNode = add_node::<In<cudaHostNodeParams>>,
    cudaGraphAddChildGraphNode = add_node::<cudaGraph_t>,
    cudaGraphAddEventRecordNode = add_node::<cudaEvent_t>,
    cudaGraphAddEventWaitNode = add_node::<Awaited>,
    cudaGraphAddMemAllocNode = add_node::<Out<cudaMemAllocNodeParams>>,
    cudaGraphAddMemFreeNode = add_node::<Address>,
    cudaGraphKernelNodeSetParams = set_node::<In<cudaKernelNodeParams>>,
    cudaGraphMemcpyNodeSetParams = set_node::<In<cudaMemcpy3DParms>>,
    cudaGraphMemsetNodeSetParams = set_node::<In<cudaMemsetParams>>,
    cudaGraphHostNodeSetParams = set_node::<In<cudaHostNodeParams>>,
    cudaGraphExecKernelNodeSetParams = set_scheduled::<In<cudaKernelNodeParams>>,
    cudaGraphExecMemcpyNodeSetParams = set_scheduled::<In<cudaMemcpy3DParms>>,
    cudaGraphExecMemsetNodeSetParams = set_scheduled::<In<cudaMemsetParams>>,
    cudaGraphExecHostNodeSetParams = set_scheduled::<In<cudaHostNodeParams>>,
    cudaGraphExecChildGraphNodeSetParams = set_scheduled::<cudaGraph_t>,
];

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

c_struct!(cudaMemAllocNodeParams {
    poolProps: cudaMemPoolProps,
    accessDescs: In<cudaMemAccessDesc>,
    accessDescCount: usize,
    bytesize: usize,
    dptr: Address,
});

/// An event that a node waits for.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Awaited(cudaEvent_t);

impl CType for Awaited {
    fn spelling() -> String {
        cudaEvent_t::spelling()
    }
}

/// What describes one kind of node.
trait Parameters: CType {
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

impl<P: Parameters> Parameters for In<P> {
    fn step(self, cx: &Context) -> Result<Step> {
        self.get()?.step(cx)
    }
}

impl Parameters for cudaGraph_t {
    fn step(self, _: &Context) -> Result<Step> {
        let child = self.schedule()?;
        Ok(Arc::new(move |cx: &Context| graph::run(cx, &child)))
    }
}

impl Parameters for cudaEvent_t {
    fn step(self, _: &Context) -> Result<Step> {
        Ok(Arc::new(self.stamp()?))
    }
}

/// Whatever was recorded has happened.
impl Parameters for Awaited {
    fn step(self, _: &Context) -> Result<Step> {
        self.0.position().map(|_| transfers(Vec::new()))
    }
}

impl Parameters for Out<cudaMemAllocNodeParams> {
    fn step(self, cx: &Context) -> Result<Step> {
        let given = self.input().get()?;
        given.poolProps.check()?;
        let (address, work) = pool::allocating(cx, given.bytesize)?;
        self.set(cudaMemAllocNodeParams { dptr: Address(address), ..given })?;
        Ok(Arc::new(work))
    }
}

/// Memory to free.
impl Parameters for Address {
    fn step(self, cx: &Context) -> Result<Step> {
        require(cx.memory.find(self.0).is_some())?;
        Ok(Arc::new(pool::freeing(self.0)))
    }
}

fn transfers(transfers: Vec<Transfer>) -> Step {
    Arc::new(move |cx: &Context| transfers.iter().try_for_each(|transfer| transfer.run(cx)))
}

fn add_node<P: Parameters>(
    cx: &Context,
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
    parameters: P,
) -> Result<()> {
    node.set(graph.add(parameters.step(cx)?, &after.list(count)?)?)
}

fn set_node<P: Parameters>(cx: &Context, node: cudaGraphNode_t, parameters: P) -> Result<()> {
    node.replace(parameters.step(cx)?)
}

fn set_scheduled<P: Parameters>(
    cx: &Context,
    exec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    parameters: P,
) -> Result<()> {
    exec.replace(node, parameters.step(cx)?)
}

fn cudaGraphAddEmptyNode(
    _: &Context,
    node: Out<cudaGraphNode_t>,
    graph: cudaGraph_t,
    after: In<cudaGraphNode_t>,
    count: usize,
) -> Result<()> {
    node.set(graph.add(transfers(Vec::new()), &after.list(count)?)?)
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
    let step = transfers(vec![copy::line(cx, to.0, from.0, size, kind)?]);
    node.set(graph.add(step, &after.list(count)?)?)
}
