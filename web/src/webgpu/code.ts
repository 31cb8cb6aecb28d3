/** A module's shaders on a device: choosing one for a launch, and compiling it. */

import type { Program, Request } from "../driver.ts";
import { DeviceError, launchError, placeOf } from "../errors.ts";
import type { Manifest } from "../format/manifest.ts";
import type { Shader, Shaders } from "../format/shaders.ts";
import { MAX_TIMEOUT } from "../launch.ts";
import { hasFeatures } from "./adapter.ts";
import { canBind, isWithinLimits } from "./choice.ts";
import { dispatch, type Gpu, type Pipeline } from "./dispatch.ts";

/** A program that sweeps shapes of launch starts afresh at this many pipelines. */
const MAX_PIPELINES = 1024;
/** Milliseconds on top of a time limit, since a driver may compile at the first dispatch. */
const GRACE = 3000;
/** The same for a shader that can run out of fuel, which gives a line and keeps the device. */
const GRACE_WITH_FUEL = 30_000;

const REFUSALS: Record<string, string> = {
  recursion: "WebGPU cannot run a recursive function",
  waiting: "WebGPU cannot run a loop that waits for another thread or block",
  fence: "WebGPU has no fence between blocks",
  grid_sync: "WebGPU cannot synchronise a whole grid",
  heap: "WebGPU has no device heap for `malloc` and `new`",
  wide_atomics: "this WebGPU device has no 64-bit atomics",
  size: "this kernel is larger, or nests deeper, than a WGSL compiler accepts",
};

export class Code implements Program {
  readonly #gpu: Gpu;
  readonly #manifest: Manifest;
  readonly #shaders: Shaders;
  readonly #pipelines = new Map<string, Pipeline>();

  constructor(gpu: Gpu, manifest: Manifest, shaders: Shaders) {
    this.#gpu = gpu;
    this.#manifest = manifest;
    this.#shaders = shaders;
  }

  launch(request: Request): Promise<number> {
    const { kernel, shape, signal, timeout } = request;
    this.#gpu.queue.check();
    const [{ name }, index] = [this.#manifest.kernels[kernel]!, this.#choose(request)];
    const shader = this.#shaders.kernels[kernel]!.shaders[index]!;
    const key = `${kernel} ${index} ${shape.block} ${shape.shared}`;
    let pipeline = this.#pipelines.get(key);
    if (!pipeline) {
      if (this.#pipelines.size === MAX_PIPELINES) this.#pipelines.clear();
      this.#pipelines.set(
        key,
        (pipeline = this.#gpu.queue.guard(() => this.#compile(shader, request))),
      );
    }
    const run = () =>
      dispatch(this.#gpu, pipeline, { name, shader, files: this.#shaders.files, request });
    const grace = shader.faults.some(({ cause }) => cause === "stopped") ? GRACE_WITH_FUEL : GRACE;
    const ended = timeout
      ? this.#gpu.queue.limit(
          Math.min(timeout + grace, MAX_TIMEOUT),
          `kernel \`${name}\` timed out after ${timeout} ms`,
          run,
        )
      : run();
    return signal ? unlessAborted(ended, signal) : ended;
  }

  free(): void {
    this.#pipelines.clear();
  }

  /** The index of the first shader that fits. */
  #choose(request: Request): number {
    const { queue, buffers, scattered } = this.#gpu;
    const { shaders, refusal } = this.#shaders.kernels[request.kernel]!;
    const found = shaders.findIndex(
      (shader) =>
        !(scattered && shader.features.includes("subgroups")) &&
        isWithinLimits(queue.device, shader, request.shape) &&
        canBind(shader, request, buffers.live),
    );
    if (found >= 0) return found;
    const { name } = this.#manifest.kernels[request.kernel]!;
    if (!refusal || shaders.some((shader) => hasFeatures(queue.device, shader))) {
      throw launchError(
        name,
        "this device's limits are below WebGPU's defaults: run it on the wasm back end",
      );
    }
    const reason = REFUSALS[refusal.reason] ?? `WebGPU cannot run this kernel (${refusal.reason})`;
    const place = placeOf(refusal.location, this.#shaders.files);
    throw new DeviceError("refused", `${reason}: run \`${name}\` on the wasm back end`, place);
  }

  #compile(shader: Shader, { shape }: Request): Pipeline {
    const [{ device }, label] = [this.#gpu.queue, shader.entry_point];
    const entries = shader.bindings.map(
      ({ index, writable }, position): GPUBindGroupLayoutEntry => ({
        binding: index,
        visibility: GPUShaderStage.COMPUTE,
        buffer: { type: position === 0 ? "uniform" : writable ? "storage" : "read-only-storage" },
      }),
    );
    const layout = device.createBindGroupLayout({ label, entries });
    const enables = shader.features.map((feature) => `enable ${feature};\n`);
    const code = [...enables, ...shader.parts.map((part) => this.#shaders.parts[part])].join("");
    const [block_x, block_y, block_z] = shape.block;
    const constants = {
      block_x,
      block_y,
      block_z,
      dynamic_shared: shape.shared,
      fused: Number(this.#gpu.fused),
    };
    const pipeline = device.createComputePipeline({
      label,
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ label, code }), entryPoint: label, constants },
    });
    return { pipeline, layout };
  }
}

/** WebGPU cannot interrupt a dispatch, so a signal only ends the wait. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
