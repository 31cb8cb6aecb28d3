//! A launch as dispatches.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::{self, PADDING, Resource, Shader, Shaders, launch as record};

use super::adapter::Gpu;
use super::choice::{Live, bound_address, can_bind, has_features, is_within_limits};
use super::heap::Heap;
use super::memory::split;
use super::pipeline::Pipeline;
use super::pool::{Lease, Use};
use super::queue::Queue;
use super::report::{self, Context, Stopwatch};
use crate::driver::{Program, Request, Running};
use crate::{Error, Launch, Place, Refusal, Result, lock};

/// The turns of a loop that a thread gets for each second of a time limit.
const TURNS_PER_SECOND: f64 = 20e6;
/// What a launch gets on top of its time limit, since a driver may compile at the first dispatch.
const GRACE: Duration = Duration::from_secs(3);
/// The same for a shader that can run out of fuel, which gives a line and keeps the device.
const GRACE_WITH_FUEL: Duration = Duration::from_secs(30);
/// Scratch for more workgroups than fit in this would not keep a GPU any busier.
const MAX_SCRATCH: u64 = 128 << 20;
/// A program that sweeps shapes of launch starts afresh at this many pipelines.
const MAX_PIPELINES: usize = 1024;

/// The kernel, its shader, the block and the dynamic shared memory.
type PipelineKey = (usize, usize, [u32; 3], u32);

/// A module's shaders on a device.
pub(super) struct Code {
    gpu: Arc<Gpu>,
    shaders: Arc<Shaders>,
    names: Vec<String>,
    check_accesses: bool,
    pipelines: Mutex<HashMap<PipelineKey, Pipeline>>,
}

/// The storage buffers of a launch.
#[derive(Default)]
struct Bound {
    /// With their numbers in the group.
    buffers: Vec<(u32, Arc<Lease>)>,
    heap_to_copy_back: Option<Arc<Lease>>,
    report: Option<Arc<Lease>>,
}

impl Code {
    pub fn new(gpu: Arc<Gpu>, shaders: Shaders, names: Vec<String>, check_accesses: bool) -> Self {
        Self { gpu, shaders: Arc::new(shaders), names, check_accesses, pipelines: Mutex::default() }
    }

    /// The first of a kernel's shaders that is within the device's limits and passes `test`.
    fn choose(
        &self,
        kernel: usize,
        launch: &Launch,
        test: impl Fn(&Shader) -> bool,
    ) -> Result<(usize, &Shader)> {
        let wgsl::KernelShaders { shaders, refusal } = &self.shaders.kernels[kernel];
        let first = if self.check_accesses { shaders.len().saturating_sub(1) } else { 0 };
        let fits = |shader| is_within_limits(&self.gpu, shader, launch) && test(shader);
        let found = shaders.iter().enumerate().skip(first).find(|(_, shader)| fits(shader));
        found.ok_or_else(|| match refusal {
            Some(refusal) if !shaders.iter().any(|shader| has_features(&self.gpu, shader)) => {
                let place = Place::of(refusal.location, &self.shaders.files);
                let kernel = self.names[kernel].clone();
                Box::new(Refusal { kernel, reason: refusal.reason, place }).into()
            }
            _ => self.past_limit(kernel, "this device's limits are below WebGPU's defaults"),
        })
    }

    fn past_limit(&self, kernel: usize, problem: &str) -> Error {
        let problem = format!("{problem}: run it on the wasm back end");
        Error::Launch { kernel: self.names[kernel].clone(), problem }
    }

    fn check_size(&self, kernel: usize, what: &str, size: u64) -> Result<()> {
        let limit = self.gpu.largest_buffer();
        if size <= limit {
            return Ok(());
        }
        let problem = format!("{what} would take {size} bytes, and a WebGPU buffer holds {limit}");
        Err(self.past_limit(kernel, &problem))
    }

    fn pipeline(&self, queue: &mut Queue, request: &Request, index: usize) -> Result<Pipeline> {
        let (kernel, launch) = (request.kernel, request.launch);
        let key = (kernel, index, launch.block.into(), launch.shared);
        let mut pipelines = lock(&self.pipelines);
        if let Some(pipeline) = pipelines.get(&key) {
            return Ok(pipeline.clone());
        } else if pipelines.len() == MAX_PIPELINES {
            pipelines.clear();
        }
        let shader = &self.shaders.kernels[kernel].shaders[index];
        let pipeline =
            Pipeline::new(&self.gpu, queue, shader, &self.shaders.source(shader), launch)?;
        pipelines.insert(key, pipeline.clone());
        Ok(pipeline)
    }

    /// Adds a launch's commands to the queue.
    fn encode(&self, queue: &mut Queue, request: &Request) -> Result<Outcome> {
        let (kernel, launch) = (request.kernel, request.launch);
        // Holding this keeps what was chosen for from being freed before it is bound.
        let allocations = self.gpu.allocations();
        let live = &allocations.live;
        let (index, shader) = self.choose(kernel, launch, |it| can_bind(it, request, live))?;
        let pipeline = self.pipeline(queue, request, index)?;

        let resources = || shader.bindings.iter().map(|binding| &binding.resource);
        let heap = resources().find_map(|resource| match resource {
            Resource::Heap(contents) => Some(Heap::plan(contents, request, live)),
            _ => None,
        });
        let heap_size = heap.as_ref().map_or(0, |heap| heap.size);
        self.check_size(kernel, "the buffers that it can reach, which must be joined,", heap_size)?;
        let scratch = resources().map(|resource| scratch_per_block(resource, launch)).sum();
        self.check_size(kernel, "the shared and local memory of one block", scratch)?;
        let most_blocks = match scratch {
            0 => u64::MAX,
            _ => (MAX_SCRATCH.min(self.gpu.largest_buffer()) / scratch).max(1),
        };
        let per_axis = self.gpu.limits.max_compute_workgroups_per_dimension;
        let boxes = Boxes::new(launch.grid.into(), per_axis, most_blocks);
        let bound = bind(queue, shader, request, live, heap.as_ref(), boxes.blocks())?;

        let stopwatch = request.timed.then(|| Stopwatch::new(&self.gpu)).flatten();
        let mut each = boxes.iter().enumerate().peekable();
        while let Some((turn, (first_block, size))) = each.next() {
            let bytes = launch_record(shader, request, first_block);
            let (buffer, offset) = &queue.record(&bytes);
            let length = (bytes.len() as u64).try_into().ok();
            let uniform = wgpu::BufferBinding { buffer, offset: *offset, size: length };
            let storage = bound.buffers.iter().map(|(index, lease)| (*index, lease.binding()));
            let buffers = storage.chain([(shader.bindings[0].index, uniform)]);
            let marks =
                stopwatch.as_ref().and_then(|it| it.marks(turn == 0, each.peek().is_none()));
            pipeline.dispatch(&self.gpu, queue, buffers, size, marks)?;
        }
        queue.allow(launch.timeout.map(|timeout| {
            let has_fuel = shader.faults.iter().any(|fault| fault.cause == Cause::Stopped);
            let complaint = format!("kernel `{}` timed out after {timeout:?}", self.names[kernel]);
            (timeout.saturating_add(if has_fuel { GRACE_WITH_FUEL } else { GRACE }), complaint)
        }));
        if let (Some(heap), Some(buffer)) = (heap, bound.heap_to_copy_back) {
            heap.copy_back(queue, &buffer);
        }
        Ok(Outcome {
            shader: index,
            report: bound.report.map(|report| queue.snapshot(&report)).transpose()?,
            timestamps: stopwatch.map(|stopwatch| stopwatch.resolve(queue)).transpose()?,
        })
    }
}

/// Snapshots that a launch leaves to read.
struct Outcome {
    shader: usize,
    report: Option<Lease>,
    timestamps: Option<Lease>,
}

impl Program for Code {
    fn check(&self, kernel: usize, launch: &Launch) -> Result<()> {
        self.choose(kernel, launch, |_| true).map(drop)
    }

    fn launch(&self, request: &Request) -> Result<Running> {
        let outcome = self.gpu.with_queue(|queue| self.encode(queue, request))?;
        let context = Context {
            gpu: self.gpu.clone(),
            shaders: self.shaders.clone(),
            kernel: request.kernel,
            shader: outcome.shader,
            name: self.names[request.kernel].clone(),
            timeout: request.launch.timeout,
            output: request.output.clone(),
        };
        // The pipeline is compiled by now, so a time from here leaves that out.
        let start = Instant::now();
        Ok(Running::until(move || {
            match outcome.report {
                Some(report) => context.deliver(&report)?,
                None => context.gpu.with_queue(Queue::finish)?,
            }
            Ok(Some(match outcome.timestamps {
                Some(timestamps) => Stopwatch::read(&context.gpu, &timestamps)?,
                None => start.elapsed(),
            }))
        }))
    }
}

fn scratch_per_block(resource: &Resource, launch: &Launch) -> u64 {
    match resource {
        Resource::Scratch(size) => size.bytes(launch.block.count() as u32, launch.shared),
        _ => 0,
    }
}

/// Finds or makes each storage buffer, for dispatches of at most `blocks` workgroups.
fn bind(
    queue: &mut Queue,
    shader: &Shader,
    request: &Request,
    live: &Live,
    heap: Option<&Heap>,
    blocks: u64,
) -> Result<Bound> {
    let mut bound = Bound::default();
    for wgsl::Binding { index, resource, writable } in &shader.bindings[1..] {
        let buffer = match (resource, bound_address(resource, request), heap) {
            (_, Some(address), _) => live[&split(address).0].clone(),
            (Resource::Heap(_), _, Some(heap)) => {
                let buffer = Arc::new(heap.copy_in(queue)?);
                bound.heap_to_copy_back = writable.then(|| buffer.clone());
                buffer
            }
            (Resource::Directory, _, Some(heap)) => {
                queue.lease_with(bytemuck::cast_slice(&heap.directory()))?.into()
            }
            (Resource::Scratch(_), ..) => {
                let size = scratch_per_block(resource, request.launch) * blocks;
                queue.lease(Use::Storage, size.max(1).next_multiple_of(PADDING.into()))?.into()
            }
            (&Resource::Report { prints }, ..) => {
                bound.report.insert(report::new_buffer(queue, prints)?.into()).clone()
            }
            _ => return Err(Error::device("a shader's bindings contradict each other")),
        };
        bound.buffers.push((*index, buffer));
    }
    Ok(bound)
}

fn launch_record(shader: &Shader, request: &Request, first_block: [u32; 3]) -> Vec<u8> {
    let Resource::Launch { size } = shader.bindings[0].resource else {
        unreachable!("checked when the module was read")
    };
    let size = (record::ARGUMENTS as usize + request.arguments.len()).max(size as usize);
    let mut bytes = vec![0; size.next_multiple_of(PADDING as usize)];
    let grid: [u32; 3] = request.launch.grid.into();
    for (offset, field) in [
        (record::GRID_DIM, bytemuck::bytes_of(&grid)),
        (record::FIRST_BLOCK, bytemuck::bytes_of(&first_block)),
        (record::FUEL, &request.launch.timeout.map_or(0, fuel).to_le_bytes()),
        (record::GLOBALS, &request.globals.to_le_bytes()),
        (record::ARGUMENTS, request.arguments),
    ] {
        bytes[offset as usize..][..field.len()].copy_from_slice(field);
    }
    bytes
}

fn fuel(timeout: Duration) -> u32 {
    ((timeout.as_secs_f64() * TURNS_PER_SECOND / f64::from(record::TURNS_PER_FUEL)) as u32).max(1)
}

/// A grid, cut into boxes that one dispatch can run.
struct Boxes {
    grid: [u32; 3],
    largest: [u32; 3],
}

impl Boxes {
    fn new(grid: [u32; 3], per_axis: u32, mut most_blocks: u64) -> Self {
        let largest = grid.map(|size| {
            let size = u64::from(size.min(per_axis)).min(most_blocks);
            most_blocks /= size;
            size as u32
        });
        Self { grid, largest }
    }

    /// The most blocks in a box.
    fn blocks(&self) -> u64 {
        self.largest.iter().copied().map(u64::from).product()
    }

    /// Each box's first block and size.
    fn iter(&self) -> impl Iterator<Item = ([u32; 3], [u32; 3])> {
        let starts = |axis: usize| (0..self.grid[axis]).step_by(self.largest[axis] as usize);
        let rows = starts(2).flat_map(move |z| starts(1).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| starts(0).map(move |x| [x, y, z])).map(|first| {
            (first, [0, 1, 2].map(|axis| self.largest[axis].min(self.grid[axis] - first[axis])))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_cover_each_block_once_within_both_limits() {
        for (per_axis, most_blocks) in [(4, u64::MAX), (100, 1), (100, 20), (3, 7)] {
            let mut seen = [[[0; 7]; 5]; 3];
            for ([x, y, z], size) in Boxes::new([7, 5, 3], per_axis, most_blocks).iter() {
                let size = crate::Dim3::from(size);
                assert!(size.count() <= most_blocks && size.x.max(size.y).max(size.z) <= per_axis);
                for at in (0..size.count()).map(|linear| size.index(linear)) {
                    seen[(z + at.z) as usize][(y + at.y) as usize][(x + at.x) as usize] += 1;
                }
            }
            assert_eq!(seen, [[[1; 7]; 5]; 3]);
        }
    }
}
