/** Runs one launch of a kernel file. tests/src/kernel_file/npm.rs sends it, and judges what it leaves. */

import { ARRAY_TYPES, DeviceError, createDevice, pack, unpack } from "cuda2wasm";
import type {
  DataType,
  Device,
  DeviceBuffer,
  Fault,
  Launch,
  Place,
  Scalar,
  Value,
} from "cuda2wasm";
import type { Setting } from "../hosts/index.ts";

/** Bytes are in hexadecimal, and their pointers are the addresses that `buffers` lists. */
export interface Job {
  kernel: string;
  launch: Launch;
  arguments: string[];
  buffers: { address: string; scalar: Scalar; bytes: string }[];
  /** Those that the launch sets. */
  variables: Record<string, string>;
  /** The variables to give back. */
  expected: string[];
}

export interface Outcome {
  printed: string;
  error?: { code: string; message: string; place: Place | undefined; fault: Fault | undefined };
  buffers: string[];
  variables: Record<string, string>;
}

/** Launches share a device, so one that follows a fault shows that it is still usable. */
let kept: Device | undefined;

export default async function run(
  { options }: Setting,
  [wasm, job]: [string, Job],
): Promise<Outcome> {
  const device = (kept ??= await createDevice(options));
  using module = await device.load(fromHex(wasm));
  const kernel = module.kernel(job.kernel);
  const variable = (name: string) =>
    module.manifest.globals.variables.find((it) => it.name === name)!.type;

  const buffers = new Map<bigint, DeviceBuffer>();
  for (const { address, scalar, bytes } of job.buffers) {
    const type = ARRAY_TYPES[scalar];
    buffers.set(BigInt(address), device.zeros(type, bytes.length / 2 / type.BYTES_PER_ELEMENT));
  }
  for (const { address, bytes } of job.buffers) {
    const [buffer, data] = [buffers.get(BigInt(address))!, fromHex(bytes)];
    const words = new BigUint64Array(data.buffer, 0, data.length >> 3);
    words.forEach((word, index) => (words[index] = buffers.get(word)?.address ?? word));
    buffer.write(new buffer.type(data.buffer));
  }
  const valueOf = (type: DataType, hex: string) =>
    link(type, unpack(type, fromHex(hex))[0]!, buffers);
  for (const [name, bytes] of Object.entries(job.variables))
    module.writeVariable(name, valueOf(variable(name), bytes));

  // Fuel is reckoned for a GPU, and SwiftShader would take minutes to use it up.
  if (device.gpuDevice && job.launch.timeout! < 1000) job.launch.timeout! /= 100;

  const outcome: Outcome = { printed: "", buffers: [], variables: {} };
  try {
    const values = kernel.params.map(({ type }, index) => valueOf(type, job.arguments[index]!));
    await kernel.launch({ ...job.launch, print: (text) => (outcome.printed += text) }, ...values);
  } catch (error) {
    if (!(error instanceof DeviceError)) throw error;
    outcome.error = {
      code: error.code,
      message: error.message,
      place: error.place,
      fault: error.fault,
    };
    if (error.code === "lost") {
      kept = undefined;
      return outcome;
    }
  }
  for (const buffer of buffers.values()) {
    outcome.buffers.push(toHex(await buffer.download()));
    buffer.dispose();
  }
  for (const name of job.expected) {
    outcome.variables[name] = toHex(pack(variable(name), [await module.readVariable(name)]));
  }
  return outcome;
}

/** The value with a buffer, or null, in place of each address. */
function link(type: DataType, value: Value, buffers: Map<bigint, DeviceBuffer>): Value {
  if ("pointer" in type) return buffers.get(value as bigint) ?? null;
  if ("array" in type && Array.isArray(value))
    return value.map((item) => link(type.array.element, item, buffers));
  if (!("struct" in type)) return value;
  const fields = value as Record<string, Value>;
  return Object.fromEntries(
    type.struct.fields.map((it) => [it.name, link(it.type, fields[it.name]!, buffers)]),
  );
}

function fromHex(hex: string): Uint8Array<ArrayBuffer> {
  const digit = (at: number) => (hex.charCodeAt(at) & 15) + (hex.charCodeAt(at) > 64 ? 9 : 0);
  return new Uint8Array(hex.length / 2).map(
    (_, index) => 16 * digit(2 * index) + digit(2 * index + 1),
  );
}

function toHex({ buffer }: ArrayBufferView): string {
  return Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
