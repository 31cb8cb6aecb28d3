/** Choosing and opening a device. */

import { Device } from "./device.ts";
import type { Backend, Driver } from "./driver.ts";
import { DeviceError } from "./errors.ts";
import { readModule, type ModuleSource } from "./module.ts";
import { printToConsole } from "./platform.ts";
import { openWasm, type WasmOptions } from "./wasm/driver.ts";
import { findAdapter, isSoftware, openAdapter, runsAll } from "./webgpu/adapter.ts";
import { openWebGpu } from "./webgpu/driver.ts";

export interface DeviceOptions extends WasmOptions {
  /** By default `auto`: WebGPU if there is a real GPU that runs the module, and otherwise wasm. */
  backend?: Backend | "auto" | undefined;
  /** The module whose every kernel `auto` must be able to run. */
  for?: ModuleSource | undefined;
  /** The page's own device, for the `webgpu` back end. It stays the page's to destroy. */
  gpuDevice?: GPUDevice | undefined;
  /** Takes what each launch printed, when it ends. By default that goes to the console. */
  print?: ((text: string) => void) | undefined;
  /** The most bytes in buffers and variables. */
  memoryLimit?: number | undefined;
}

/** Opens a device. In Node, an idle one does not keep the process alive. */
export async function createDevice(options: DeviceOptions = {}): Promise<Device> {
  const { memoryLimit = Infinity, print = printToConsole } = options;
  return new Device(await open(options), memoryLimit, print);
}

async function open(options: DeviceOptions): Promise<Driver> {
  const { backend = "auto", gpuDevice } = options;
  if (backend === "wasm") return openWasm(options);
  if (backend === "webgpu") {
    return openWebGpu(gpuDevice ?? (await openAdapter(await findAdapter())), !gpuDevice);
  }
  if (backend !== "auto") {
    const message = `there is no back end \`${backend}\`, only \`wasm\`, \`webgpu\` and \`auto\``;
    throw new DeviceError("unavailable", message);
  }
  const module = options.for === undefined ? undefined : await readModule(options.for);
  if (gpuDevice) {
    return runsAll(gpuDevice, module) ? openWebGpu(gpuDevice, false) : openWasm(options);
  }
  try {
    const adapter = await findAdapter();
    if (!isSoftware(adapter) && runsAll(adapter, module)) {
      return await openWebGpu(await openAdapter(adapter), true);
    }
  } catch (error) {
    if (!(error instanceof DeviceError) || error.code === "module") throw error;
  }
  return openWasm(options);
}
