/** Finding an adapter, and opening it with all that shaders can use. */

import { DeviceError, messageOf } from "../errors.ts";
import type { Shader } from "../format/shaders.ts";
import type { StoredModule } from "../format/stored.ts";

const WARP_SIZE = 32;
const FEATURES: GPUFeatureName[] = ["subgroups", "timestamp-query"];
const LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupSizeZ",
  "maxComputeWorkgroupsPerDimension",
] as const;

function unavailable(why: string): DeviceError {
  return new DeviceError("unavailable", `the webgpu back end is unavailable: ${why}`);
}

export async function findAdapter(): Promise<GPUAdapter> {
  const gpu = globalThis.navigator?.gpu;
  if (!gpu)
    throw unavailable(
      "there is no `navigator.gpu`, which needs a secure page and a browser with WebGPU",
    );
  const adapter = await gpu
    .requestAdapter({ powerPreference: "high-performance" })
    .catch(() => null);
  if (!adapter) throw unavailable("the browser has no adapter");
  return adapter;
}

export async function openAdapter(adapter: GPUAdapter): Promise<GPUDevice> {
  try {
    return await adapter.requestDevice({
      requiredFeatures: FEATURES.filter((feature) => adapter.features.has(feature)),
      requiredLimits: Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]])),
    });
  } catch (error) {
    throw unavailable(messageOf(error));
  }
}

/** Early implementations of WebGPU have neither property. */
export function infoOf(gpu: GPUAdapter | GPUDevice): Partial<GPUAdapterInfo> {
  return ("info" in gpu ? gpu.info : gpu.adapterInfo) ?? {};
}

export function isSoftware(adapter: GPUAdapter): boolean {
  const { isFallbackAdapter, architecture, description } = infoOf(adapter);
  return (
    isFallbackAdapter || /swiftshader|llvmpipe|software/i.test(`${architecture} ${description}`)
  );
}

/** Browsers have no feature of a shader's but subgroups, which must be as wide as a warp. */
export function hasFeatures(gpu: GPUAdapter | GPUDevice, { features }: Shader): boolean {
  const hasWarps = () =>
    gpu.features.has("subgroups") && (infoOf(gpu).subgroupMinSize ?? 0) >= WARP_SIZE;
  return features.every((feature) => feature === "subgroups" && hasWarps());
}

/** Whether each of a module's kernels has a shader for this GPU. */
export function runsAll(gpu: GPUAdapter | GPUDevice, module: StoredModule | undefined): boolean {
  const runs = ({ shaders }: { shaders: Shader[] }) =>
    shaders.some((shader) => hasFeatures(gpu, shader));
  return !module || Boolean(module.shaders()?.kernels.every(runs));
}
