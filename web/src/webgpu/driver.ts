/** The device that runs a module's WGSL shaders, as crates/format/src/wgsl.rs says. */

import type { Driver } from "../driver.ts";
import { disposedError } from "../errors.ts";
import { moduleError } from "../format/stored.ts";
import { infoOf } from "./adapter.ts";
import { Code } from "./code.ts";
import { Buffers, pipelineOf, runOnce } from "./memory.ts";
import { Queue } from "./queue.ts";

/** Leaves its cell other than zero if `fma` rounds once. */
const FUSED_PROBE = `
@group(0) @binding(0) var<storage, read_write> cell: f32;
@compute @workgroup_size(1) fn main() { cell = fma(cell + 4097.0, cell + 4097.0, cell - 16785408.0); }`;

/** Leaves its cell other than zero unless each 32 invocations in turn are lanes in turn. */
const SUBGROUPS_PROBE = `enable subgroups;
@group(0) @binding(0) var<storage, read_write> cell: f32;
@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) id: u32, @builtin(subgroup_invocation_id) lane: u32) { if (subgroupShuffle(id, lane & ~31u) + lane % 32 != id || (lane - id) % 32 != 0) { cell = 1; } }`;

/** `owned` says whether the device is ours to destroy. */
export async function openWebGpu(device: GPUDevice, owned: boolean): Promise<Driver> {
  const queue = new Queue(device);
  const buffers = new Buffers(queue);
  const probe = async (code: string) => {
    const cell = buffers.kept("word", 4);
    queue.encoder().clearBuffer(cell);
    runOnce(queue, pipelineOf(queue, code), [{ buffer: cell }]);
    return new Uint32Array(await buffers.read(cell))[0] !== 0;
  };
  const gpu = {
    queue,
    buffers,
    fused: await probe(FUSED_PROBE),
    scattered: device.features.has("subgroups") && (await probe(SUBGROUPS_PROBE)),
  };

  const { vendor, architecture, description } = infoOf(device);
  return {
    backend: "webgpu",
    description: `WebGPU on ${description || [vendor, architecture].join(" ").trim() || "an unnamed adapter"}`,
    gpuDevice: device,
    reserved: () => buffers.reserved,
    allocate: (size, contents) => buffers.allocate(size, contents),
    async load(module) {
      const shaders = module.shaders();
      if (!shaders)
        throw moduleError("it was compiled without shaders, so it runs only on the wasm back end");
      return new Code(gpu, module.manifest, shaders);
    },
    flush: () => queue.flush(),
    synchronize: () => queue.ended(),
    dispose() {
      queue.end(disposedError("device"));
      buffers.destroyAll();
      if (owned) device.destroy();
    },
  };
}
