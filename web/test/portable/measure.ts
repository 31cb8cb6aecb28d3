/** Checks or times one launch, for bench/kernel.ts. */

import { ARRAY_TYPES, createDevice, elementOf } from "cuda2wasm";
import type { DeviceBuffer, DeviceOptions, Launch, Value } from "cuda2wasm";
import type { Setting } from "../hosts/index.ts";

/** Files are named from `site` on. */
interface Job {
  site: string;
  module: string;
  kernel: string;
  shape: Launch;
  scalars: Record<string, Value>;
  buffers: Record<string, string>;
  options: DeviceOptions;
  timed: boolean;
}

export interface Measured {
  times: number[];
  /** In base 64. */
  buffers: Record<string, string>;
}

/** The milliseconds of each of several runs, which last for at least `milliseconds` together. */
export async function repeat(
  work: () => Promise<unknown>,
  milliseconds: number,
  atLeast: number,
): Promise<number[]> {
  const [times, deadline] = [[] as number[], performance.now() + milliseconds];
  while (times.length < atLeast || performance.now() < deadline) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times;
}

export default async function run({ options }: Setting, job: Job): Promise<Measured> {
  using device = await createDevice({ ...options, ...job.options });
  const kernel = (await device.load(job.site + job.module)).kernel(job.kernel);
  const buffers: Record<string, DeviceBuffer> = {};
  for (const { name, type } of kernel.params) {
    if (!("pointer" in type)) continue;
    const bytes = await (await fetch(job.site + job.buffers[name])).arrayBuffer();
    buffers[name] = device.upload(new ARRAY_TYPES[elementOf(type.pointer.pointee) ?? "u8"](bytes));
  }
  const values = kernel.params.map(({ name }) => buffers[name] ?? job.scalars[name]!);
  const launch = () => kernel.launch(job.shape, ...values);

  if (job.timed) {
    await repeat(launch, 300, 3);
    return { times: await repeat(launch, 250, 5), buffers: {} };
  }
  await launch();
  const entries = Object.entries(buffers).map(async ([name, buffer]) => [
    name,
    toBase64(await buffer.download()),
  ]);
  return { times: [], buffers: Object.fromEntries(await Promise.all(entries)) };
}

function toBase64({ buffer }: ArrayBufferView): string {
  const [bytes, step, parts] = [new Uint8Array(buffer), 3 << 12, [] as string[]];
  for (let at = 0; at < bytes.length; at += step) {
    parts.push(btoa(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + step))));
  }
  return parts.join("");
}
