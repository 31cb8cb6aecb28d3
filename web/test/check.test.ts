import assert from "node:assert/strict";
import { test } from "node:test";
import { DeviceError } from "cuda2wasm";
import { check } from "cuda2wasm/check";
import { CompileError } from "cuda2wasm/compiler";

const SOURCE = `__constant__ int shift;
template <bool SYNC> __global__ void reverse(int* out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    if (SYNC) __syncthreads();
    out[threadIdx.x + shift] = tile[63 - threadIdx.x];
}
__global__ void gather(const int* x, int* out) { out[threadIdx.x] = x[32 * threadIdx.x]; }
__global__ void insist(const int* x) { assert(*x == 1); }`;

const launch = (kernel: string) => ({ kernel, grid: 1, block: 64 });

test("a race is found with both of its lines, and a barrier mends it", async () => {
  const out = new Int32Array(64);
  const { findings, diagnostics } = await check(SOURCE, launch("reverse<false>"), out);
  const race = findings.find(({ kind }) => kind === "race");
  assert.deepEqual([race?.line, race?.related[0]?.line].toSorted(), [4, 6]);
  assert.ok(
    diagnostics.some(({ rendered }) => rendered.includes("tile[threadIdx.x] = threadIdx.x")),
  );
  assert.deepEqual((await check(SOURCE, launch("reverse<true>"), out)).diagnostics, []);
  assert.deepEqual(out, new Int32Array(64));
});

test("variables and the contents of buffers reach the kernel", async () => {
  const shifted = await check(
    SOURCE,
    { ...launch("reverse<true>"), variables: { shift: 1 } },
    new Int32Array(64),
  );
  assert.deepEqual(
    shifted.findings.map(({ kind, element }) => [kind, element?.index]),
    [["out-of-bounds", [64]]],
  );
  assert.equal((await check(SOURCE, launch("insist"), new Int32Array([1]))).error, null);
  assert.match((await check(SOURCE, launch("insist"), new Int32Array([2]))).error!, /\*x == 1/);
});

test("one array that is passed twice is one buffer, and costs come on request", async () => {
  const [x, options] = [
    new Int32Array(2048).map((_, index) => -index),
    { ...launch("gather"), performance: true },
  ];
  assert.deepEqual(
    (await check(SOURCE, options, x, x)).findings.map(({ kind }) => kind),
    ["race"],
  );
  const { findings, performance } = await check(SOURCE, options, x, new Int32Array(64));
  const read = performance.find(({ operation }) => operation === "global-read");
  assert.deepEqual([findings, read?.requests, read?.cost], [[], 2, 64]);
});

test("a kernel may use the heap, and synchronise its grid", async () => {
  const source = `#include <cooperative_groups.h>
    __global__ void swap(int** boxes) {
        boxes[blockIdx.x] = new int(blockIdx.x);
        cooperative_groups::this_grid().sync();
        assert(*boxes[1 - blockIdx.x] == 1 - blockIdx.x);
    }`;
  const { diagnostics } = await check(source, { grid: 2, block: 1 }, new BigUint64Array(2));
  assert.deepEqual(diagnostics, []);
});

test("a wrong file or launch is the usual error", async () => {
  await assert.rejects(check("__global__ void k() { oops; }", { grid: 1, block: 1 }), CompileError);
  await assert.rejects(
    check(SOURCE, { grid: 1, block: 1 }),
    /one of the file's kernels: `gather`, `insist`/,
  );
  await assert.rejects(check(SOURCE, launch("insist"), new Float32Array(1)), DeviceError);
});
