/** `npm run bench`: the package's sizes, and its speed in Node. */

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createDevice, type Device } from "cuda2wasm";
import { compile } from "cuda2wasm/compiler";
import { createOps } from "cuda2wasm/ops";
import { ROOT } from "../test/hosts/index.ts";
import { gzippedSize } from "../test/hosts/sizes.ts";
import { repeat } from "../test/portable/measure.ts";

const SIZE = 1024;

async function median(work: () => Promise<unknown>, milliseconds: number): Promise<number> {
  await repeat(work, milliseconds, 3);
  const times = (await repeat(work, milliseconds, 5)).toSorted((a, b) => a - b);
  return times[times.length >> 1]!;
}

async function sizes(): Promise<void> {
  for (const files of [
    ["index.js"],
    ["compiler.js", "compiler.wasm"],
    ["check.js", "checker.wasm"],
    ["ops.js", "ops/cpu-float.wasm"],
  ]) {
    console.log(`${files.join(" and ")}: ${gzippedSize(files)} bytes gzipped`);
  }
}

async function compiling(): Promise<void> {
  const folder = join(ROOT, "../benches/kernels/classic");
  const files = readdirSync(folder).filter((file) => file.endsWith(".cu"));
  for (const file of files) await compile(readFileSync(join(folder, file)));
  for (const file of files) {
    const source = readFileSync(join(folder, file));
    console.log(`compiling ${file}: ${(await median(() => compile(source), 100)).toFixed(1)} ms`);
  }
}

async function launches(): Promise<void> {
  using device = await createDevice({ backend: "wasm" });
  const module = await device.load(
    compile("__global__ void k(float* x, float a) { x[threadIdx.x] += a; }"),
  );
  const [kernel, x] = [module.kernel("k"), device.zeros(Float32Array, 32)];
  const launch = () => kernel.launch({ grid: 1, block: 32 }, x, 1);
  const queued = await median(() => Promise.all(Array.from({ length: 1000 }, launch)), 500);
  console.log(`each of 1,000 launches that are queued together: ${queued.toFixed(1)} µs`);
  console.log(
    `one launch that is waited for: ${((await median(launch, 300)) * 1000).toFixed(0)} µs`,
  );
}

/** Both take their factors from JavaScript's memory, and give the product back there. */
async function matmul(): Promise<void> {
  using device = await createDevice({ backend: "wasm" });
  const [a, b] = [7, 5].map((period) =>
    new Float32Array(SIZE * SIZE).map((_, index) => index % period),
  );
  const runners = {
    "cuda2wasm/ops": await ours(device, a!, b!),
    "onnxruntime-web": await theirs(device, a!, b!),
  };
  const [first, second] = [await runners["cuda2wasm/ops"](), await runners["onnxruntime-web"]?.()];
  if (second?.some((value, index) => value !== first[index]))
    throw new Error("the products differ");
  for (const [name, run] of [0, 1].flatMap(() => Object.entries(runners))) {
    const time = run
      ? `${(await median(run, 500)).toFixed(1)} ms`
      : "skipped: `npm install --no-save onnxruntime-web`";
    console.log(`${SIZE}³ matrix multiply by ${name} on ${device.threads} threads: ${time}`);
  }
}

async function ours(device: Device, a: Float32Array, b: Float32Array) {
  const ops = await createOps(device);
  return async () => {
    using left = ops.tensor([SIZE, SIZE], a);
    using right = ops.tensor([SIZE, SIZE], b);
    using product = ops.matmul(left, right);
    return await product.download();
  };
}

async function theirs({ threads }: Device, a: Float32Array, b: Float32Array) {
  const name = "onnxruntime-web";
  const ort = await import(name).catch(() => undefined);
  if (!ort) return undefined;
  ort.env.wasm.numThreads = threads;
  const session = await ort.InferenceSession.create(matmulModel());
  const tensor = (data: Float32Array) => new ort.Tensor("float32", data, [SIZE, SIZE]);
  return async (): Promise<Float32Array> =>
    (await session.run({ a: tensor(a), b: tensor(b) })).c.data;
}

/** An ONNX model of `c = a * b`, as the protocol buffer of onnx.proto. No field has over 127 bytes. */
function matmulModel(): Uint8Array {
  const number = (tag: number, value: number) => [tag << 3, value];
  const field = (tag: number, ...parts: number[][]) => [
    (tag << 3) | 2,
    parts.flat().length,
    ...parts.flat(),
  ];
  const text = (tag: number, value: string) => field(tag, [...Buffer.from(value)]);
  const floats = (tag: number, value: string) =>
    field(tag, text(1, value), field(2, field(1, number(1, 1))));
  const node = field(1, text(1, "a"), text(1, "b"), text(2, "c"), text(4, "MatMul"));
  const graph = field(
    7,
    node,
    text(2, "product"),
    floats(11, "a"),
    floats(11, "b"),
    floats(12, "c"),
  );
  return new Uint8Array([...number(1, 8), ...graph, ...field(8, number(2, 13))]);
}

const wanted = process.argv.slice(2);
for (const [name, study] of Object.entries({ sizes, compiling, launches, matmul })) {
  if (!wanted.length || wanted.includes(name)) await study();
}
