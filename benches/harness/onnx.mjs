// Multiplies two square matrices with onnxruntime-web's WebAssembly back end.
// Usage: node onnx.mjs check|time FOLDER THREADS, where FOLDER has a.bin and b.bin, and gets c.bin.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const WARM_UP = 5;
const SAMPLES = 15;

const [mode, folder, threads] = process.argv.slice(2);
const ort = createRequire(`${process.env.YARDSTICK_HOME}/onnx/`)("onnxruntime-web");

// Protocol buffer fields. Every number and length here is below 128, and so takes one byte.
/** @type {(field: number, value: number) => number[]} */
const number = (field, value) => [field << 3, value];
/** @type {(field: number, ...parts: number[][]) => number[]} */
const message = (field, ...parts) => [(field << 3) | 2, parts.flat().length, ...parts.flat()];
/** @type {(field: number, value: string) => number[]} */
const text = (field, value) => message(field, [...Buffer.from(value)]);

/** An ONNX model of `c = MatMul(a, b)` on floats. The field numbers are those of onnx.proto. */
function model() {
  /** @type {(field: number, name: string) => number[]} */
  const floats = (field, name) =>
    message(field, text(1, name), message(2, message(1, number(1, 1))));
  const node = message(1, text(1, "a"), text(1, "b"), text(2, "c"), text(4, "MatMul"));
  const graph = message(7, node, text(2, "g"), floats(11, "a"), floats(11, "b"), floats(12, "c"));
  const [irVersion, operatorSet] = [number(1, 8), message(8, number(2, 13))];
  return Uint8Array.from([irVersion, operatorSet, graph].flat());
}

/** @param {string} name */
function matrix(name) {
  const values = new Float32Array(new Uint8Array(readFileSync(join(folder, `${name}.bin`))).buffer);
  const side = Math.sqrt(values.length);
  return new ort.Tensor(values, [side, side]);
}

ort.env.wasm.numThreads = Number(threads);
const session = await ort.InferenceSession.create(model());
const inputs = { a: matrix("a"), b: matrix("b") };
if (mode === "check") {
  writeFileSync(join(folder, "c.bin"), (await session.run(inputs)).c.data);
} else {
  for (let run = 0; run < WARM_UP + SAMPLES; run++) {
    const start = performance.now();
    await session.run(inputs);
    if (run >= WARM_UP) console.log(performance.now() - start);
  }
}
await session.release();
