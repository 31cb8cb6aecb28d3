// Usage: node node.mjs check|time JOB.json. Runs a stored module on this thread.
// `check` launches once and saves each buffer as FILE.out. `time` prints each launch's milliseconds.

import { readFileSync, writeFileSync } from "node:fs";
import { Host } from "../../tests/node/host.mjs";

const [mode, jobFile] = process.argv.slice(2);
const { module, kernel, shape, scalars, buffers, relaxed } = JSON.parse(
  readFileSync(jobFile, "utf8"),
);

const wasm = readFileSync(module);
for (const { bytes, offsets } of relaxed ? new Host(wasm, 0).manifest.patches.relaxed_simd : []) {
  offsets.forEach((offset) => wasm.set(bytes, offset));
}
const host = new Host(wasm, 0);
const values = { ...scalars };
for (const [name, file] of Object.entries(buffers)) {
  const bytes = new Uint8Array(readFileSync(file));
  values[name] = { offset: host.upload(bytes).offset, size: bytes.length };
}

async function launch() {
  const start = performance.now();
  const { fault } = await host.launch(kernel, shape, values);
  if (fault) throw new Error(JSON.stringify(fault));
  return performance.now() - start;
}

async function repeat(milliseconds, atLeast) {
  const times = [];
  const deadline = performance.now() + milliseconds;
  while (times.length < atLeast || performance.now() < deadline) times.push(await launch());
  return times;
}

if (mode === "check") {
  await launch();
  for (const [name, file] of Object.entries(buffers)) {
    const { offset, size } = values[name];
    writeFileSync(`${file}.out`, new Uint8Array(host.memory.buffer, offset, size));
  }
} else {
  await repeat(300, 3); // Long enough for V8 to replace its first, unoptimised code.
  console.log((await repeat(250, 5)).join("\n"));
}
