/** A launch as commands. */

import { launchError } from "../errors.ts";
import { detailsOf, type Binding } from "../format/shaders.ts";
import { roundUp } from "../format/types.ts";
import { count, type Triple } from "../launch.ts";
import { boundAddress, bytesFor } from "./choice.ts";
import { Heap } from "./heap.ts";
import { PADDING, numberOf, type Buffers } from "./memory.ts";
import type { Queue } from "./queue.ts";
import { Report, type Context } from "./report.ts";
import { Stopwatch } from "./stopwatch.ts";

/** Units of fuel for each millisecond of a time limit: 20 million turns of a loop a second. */
const FUEL_PER_MILLISECOND = 20_000 / 1024;
/** Scratch for more workgroups than fit in this would not keep a GPU any busier. */
const MAX_SCRATCH = 128 << 20;
/** Offsets in the launch record. */
const Field = { grid: 0, firstBlock: 16, fuel: 28, globals: 32, arguments: 48 } as const;

/** An open device. */
export interface Gpu {
  queue: Queue;
  buffers: Buffers;
  /** Whether `fma` rounds once. */
  fused: boolean;
  /** Whether it has subgroups whose lanes are not consecutive invocations. */
  scattered: boolean;
}

/** A shader, compiled for one shape of block. */
export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

/** Adds a launch's commands to the queue at once, and waits for them. */
export async function dispatch(
  gpu: Gpu,
  { pipeline, layout }: Pipeline,
  context: Context,
): Promise<number> {
  const [{ queue }, { shader, request }] = [gpu, context];
  const { entries, box, report, copyBack } = bind(gpu, context);
  const stopwatch = request.timed ? new Stopwatch(gpu) : undefined;
  for (const [first, size] of boxes(request.shape.grid, box)) {
    const record = {
      binding: shader.bindings[0].index,
      resource: queue.record(recordOf(context, first)),
    };
    const pass = queue.pass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, queue.device.createBindGroup({ layout, entries: [record, ...entries] }));
    pass.dispatchWorkgroups(...size);
  }
  const timing = stopwatch?.stop() ?? 0;
  copyBack?.();
  return (await Promise.all([timing, report?.deliver(context), queue.ended()]))[0];
}

interface Bound {
  /** The storage buffers. */
  entries: GPUBindGroupEntry[];
  /** The most blocks that one dispatch can run along each axis. */
  box: Triple;
  report?: Report;
  copyBack?(): void;
}

function bind({ queue, buffers }: Gpu, { name, shader, request }: Context): Bound {
  const [, ...storage] = shader.bindings;
  const checkSize = (what: string, size: number) => {
    const problem = `${what} would take ${size} bytes, and a WebGPU buffer holds ${buffers.largest}`;
    if (size > buffers.largest) throw launchError(name, `${problem}: run it on the wasm back end`);
  };
  const contents = storage.map(detailsOf).find((details) => details.heap)?.heap;
  const heap = contents && new Heap(contents, request, buffers.live);
  if (heap) checkSize("the buffers that it can reach, which must be joined,", heap.size);
  const scratchOf = (binding: Binding) => {
    const { scratch } = detailsOf(binding);
    return scratch ? bytesFor(scratch, request.shape) : 0;
  };
  const scratch = storage.reduce((sum, binding) => sum + scratchOf(binding), 0);
  if (scratch) checkSize("the shared and local memory of one block", scratch);

  let room = Math.max(1, Math.min(MAX_SCRATCH, buffers.largest) / scratch);
  const box = request.shape.grid.map((blocks) => {
    const size = Math.floor(
      Math.min(blocks, queue.device.limits.maxComputeWorkgroupsPerDimension, room),
    );
    room /= size;
    return size;
  }) as Triple;

  const bound: Bound = { entries: [], box };
  const resourceOf = (binding: Binding): GPUBufferBinding => {
    const [address, details] = [boundAddress(binding, request), detailsOf(binding)];
    if (address !== undefined) return { buffer: buffers.live.get(numberOf(address))! };
    if (details.report)
      return (bound.report = new Report(queue, buffers, details.report.prints)).binding;
    if (details.scratch) {
      const size = roundUp(scratchOf(binding) * count(box) || 1, PADDING);
      return { buffer: buffers.kept(`scratch ${binding.index}`, size), size };
    }
    if (details.heap) {
      const buffer = buffers.kept("heap", heap!.size);
      heap!.copyIn(queue.encoder(), buffer);
      if (binding.writable) bound.copyBack = () => heap!.copyBack(queue.encoder(), buffer);
      return { buffer, size: heap!.size };
    }
    const directory = heap!.directory();
    return { buffer: buffers.keptWith("directory", directory), size: directory.byteLength };
  };
  bound.entries = storage.map((binding) => ({
    binding: binding.index,
    resource: resourceOf(binding),
  }));
  return bound;
}

/** Cuts a grid into boxes, and gives each one's first block and size. */
function* boxes([width, height, depth]: Triple, [dx, dy, dz]: Triple): Generator<[Triple, Triple]> {
  for (let z = 0; z < depth; z += dz) {
    for (let y = 0; y < height; y += dy) {
      for (let x = 0; x < width; x += dx) {
        const size: Triple = [
          Math.min(dx, width - x),
          Math.min(dy, height - y),
          Math.min(dz, depth - z),
        ];
        yield [[x, y, z], size];
      }
    }
  }
}

function recordOf({ shader, request }: Context, firstBlock: Triple): Uint8Array {
  const least = detailsOf(shader.bindings[0]).launch?.size ?? 0;
  const bytes = new Uint8Array(
    roundUp(Math.max(Field.arguments + request.arguments.length, least), PADDING),
  );
  const words = new Uint32Array(bytes.buffer);
  words.set(request.shape.grid, Field.grid / 4);
  words.set(firstBlock, Field.firstBlock / 4);
  words[Field.fuel / 4] = Math.min(
    Math.ceil((request.timeout ?? 0) * FUEL_PER_MILLISECOND),
    2 ** 32 - 1,
  );
  words[Field.globals / 4 + 1] = numberOf(request.globals);
  bytes.set(request.arguments, Field.arguments);
  return bytes;
}
