/** Which of a kernel's shaders fits a launch. */

import type { Request } from "../driver.ts";
import { detailsOf, type Binding, type Shader, type Size } from "../format/shaders.ts";
import { roundUp } from "../format/types.ts";
import { count, type Shape } from "../launch.ts";
import { hasFeatures } from "./adapter.ts";
import { PADDING, numberOf, offsetOf } from "./memory.ts";

/** The bytes of each workgroup in a launch of this shape. */
export function bytesFor(
  { fixed, per_thread, dynamic_shared }: Size,
  { block, shared }: Shape,
): number {
  return (
    fixed +
    per_thread * roundUp(count(block), 32) +
    (dynamic_shared ? roundUp(shared || 1, PADDING) : 0)
  );
}

/** Whether a device can run a shader in a launch of this shape. */
export function isWithinLimits(device: GPUDevice, shader: Shader, shape: Shape): boolean {
  const [{ limits }, [x, y, z], threads] = [device, shape.block, count(shape.block)];
  const blockFits =
    threads <= limits.maxComputeInvocationsPerWorkgroup &&
    x <= limits.maxComputeWorkgroupSizeX &&
    y <= limits.maxComputeWorkgroupSizeY &&
    z <= limits.maxComputeWorkgroupSizeZ;
  const inOneRow = shader.features.includes("subgroups");
  return (
    hasFeatures(device, shader) &&
    (shader.folded || blockFits) &&
    (!inOneRow || threads <= limits.maxComputeWorkgroupSizeX) &&
    bytesFor(shader.workgroup_memory, shape) <= limits.maxComputeWorkgroupStorageSize &&
    shader.bindings.length - 1 <= limits.maxStorageBuffersPerShaderStage
  );
}

/** Whether each allocation that a shader binds exists, and is bound as WebGPU allows. */
export function canBind(shader: Shader, request: Request, live: Map<number, GPUBuffer>): boolean {
  const writableByNumber = new Map<number, boolean>();
  return shader.bindings.every((binding) => {
    const address = boundAddress(binding, request);
    if (address === undefined) return true;
    const number = numberOf(address);
    const earlier = writableByNumber.get(number);
    writableByNumber.set(number, binding.writable);
    return (
      live.has(number) &&
      !(detailsOf(binding).argument?.at_start && offsetOf(address)) &&
      (earlier === undefined || (!earlier && !binding.writable))
    );
  });
}

/** An address in the allocation that a binding stands for, if it stands for one. */
export function boundAddress(binding: Binding, request: Request): bigint | undefined {
  const { argument } = detailsOf(binding);
  if (argument) return pointerAt(argument.offset, request);
  return binding.resource === "globals" ? request.globals : undefined;
}

/** The pointer at an offset in the arguments, or null past them. */
export function pointerAt(offset: number, { arguments: bytes }: Request): bigint {
  return offset + 8 > bytes.length ? 0n : new DataView(bytes.buffer).getBigUint64(offset, true);
}
