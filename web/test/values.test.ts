import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createDevice, pack, unpack, type DataType } from "cuda2wasm";
import { Pool } from "../src/wasm/pool.ts";
import { ROOT } from "./hosts/index.ts";

test("a half rounds to nearest, with ties to even", () => {
  const half: DataType = { scalar: "f16" };
  const bitsOf = (values: number[]) => [...new Uint16Array(pack(half, values).buffer)];
  // The expected bits are NumPy's.
  const known = [0.1, -2, 65504, 65519, 65520, 2 ** -24, 2 ** -25, -0, -Infinity];
  assert.deepEqual(bitsOf(known), [0x2e66, 0xc000, 0x7bff, 0x7bff, 0x7c00, 1, 0, 0x8000, 0xfc00]);

  const finite = Array.from({ length: 0x7c00 }, (_, bits) => bits);
  const values = unpack(half, new Uint16Array(finite)) as number[];
  assert.deepEqual(bitsOf(values), finite);
  const ties = values.slice(1).map((value, index) => (value + values[index]!) / 2);
  assert.deepEqual(
    bitsOf(ties),
    ties.map((_, below) => below + (below & 1)),
  );
});

test("a union takes any one of its members", () => {
  const fields = (["f32", "u32"] as const).map((scalar) => ({
    name: scalar,
    offset: 0,
    type: { scalar },
  }));
  const union = { struct: { name: "U", size: 4, align: 4, vector: false, fields } };
  assert.deepEqual(unpack(union, pack(union, [{ f32: 1 }])), [{ f32: 1, u32: 0x3f80_0000 }]);
  assert.throws(() => pack(union, [{}]), /`values\[0\].f32` is missing/);
});

test("the pool's ranges never overlap, and join again when they are given back", () => {
  const [pool, taken] = [new Pool(100), [] as [start: number, size: number][]];
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let step = 0; step < 5000; step++) {
    if (taken.length > below(100)) pool.give(...taken.splice(below(taken.length), 1)[0]!);
    const size = 1 + below(50);
    const start = pool.take(size);
    assert.ok(start >= 100 && start + size <= pool.top);
    assert.ok(taken.every(([other, length]) => other + length <= start || start + size <= other));
    taken.push([start, size]);
  }
  assert.ok(pool.top < 100 + 100 * 50);
  for (const range of taken) pool.give(...range);
  assert.equal(pool.top, 100);
});

test("a module that a release wrote in format 1 runs", async () => {
  using device = await createDevice({ threads: 2 });
  const module = await device.load(
    readFileSync(join(ROOT, "../crates/runtime/tests/stored/sum-v1.wasm")),
  );
  const [values, total] = [
    device.upload(new Float32Array(1000).map((_, i) => i)),
    device.zeros(Float32Array, 1),
  ];
  await module.kernel("sum").launch({ grid: 4, block: 256 }, values, total, 1000);
  assert.deepEqual([...(await total.download())], [499_500]);
});
