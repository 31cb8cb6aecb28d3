// Usage: node check.mjs MODULE.wasm THREADS. The module comes from kernels.cu.

import { deepEqual, equal } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Host } from "./host.mjs";

const threads = Number(process.argv[3]);
const host = new Host(readFileSync(process.argv[2]), threads);
const source = readFileSync(new URL("kernels.cu", import.meta.url), "utf8").split("\n");
const marked = (comment) => ({
  file: "kernels.cu",
  line: source.findIndex((line) => line.endsWith(`// ${comment}`)) + 1,
});
const range = (length) => Array.from({ length }, (_, i) => i);
const zeros = (length) => host.upload(new Int32Array(length));
const one = { grid: [1], block: [1] };

// Faults come first, to show that instances outlive them.
const failed = await host.launch("store", { grid: [9], block: [1] }, { out: zeros(9) });
deepEqual(failed.fault, { cause: { assert: "blockIdx.x != 5" }, ...marked("fails"), block: 5 });
const wild = await host.launch("store", one, { out: null });
deepEqual(wild.fault, { cause: "access", ...marked("stores"), block: 0 });
const out = zeros(1);
const deep = await host.launch("recurse", one, { n: 1e8, out });
deepEqual(deep.fault, { cause: "stack_overflow", ...marked("recurses"), block: 0 });
if (threads > 0) {
  const endless = await host.launch(
    "wait_for",
    { grid: [8], block: [32], timeout: 20 },
    { flag: zeros(1) },
  );
  equal(endless.fault.cause, "stopped");
}

await host.launch("recurse", one, { n: 2001, out });
deepEqual(out.read(), [range(2001).reduce((all, i) => all ^ 1 ^ (i + 1), 0)]);

const [x, y] = [Float32Array.from(range(1000)), new Float32Array(1001)].map((array) =>
  host.upload(array),
);
host.setVariable("factor", 2);
await host.launch(
  "apply",
  { grid: [7, 3], block: [50] },
  { n: 1000, line: { slope: 3, intercept: 0.5 }, x, y },
);
deepEqual(y.read(), [...range(1000).map((i) => 6 * i + 1), 0]);

const [values, total] = [host.upload(Int32Array.from(range(200 * 256))), zeros(1)];
await host.launch("sum", { grid: [200], block: [256], shared: 1024 }, { values, total });
deepEqual(total.read(), [(51200 * 51199) / 2]);

const count = zeros(1);
await host.launch("count_under_lock", { grid: [6], block: [40] }, { lock: zeros(1), count });
deepEqual(count.read(), [240]);

const { printed } = await host.launch("greet", { grid: [3], block: [1] }, {});
equal(printed, "0 is even, 0\n-1 is odd, 0.5\n-2 is even, 1\n");

await host.close();
