/** Each operator against plain loops, in shapes that take each of the host's ways through it. */

import { assert } from "chai";
import { createDevice } from "cuda2wasm";
import { createOps, type FloatArray, type Ops, type Shape, type Tensor } from "cuda2wasm/ops";
import type { Setting } from "../hosts/index.ts";

/** A tensor, with its elements by index. Outside the shape there are none. */
interface Sample {
  tensor: Tensor<FloatArray>;
  at(...index: number[]): number;
}

interface Context {
  ops: Ops<FloatArray>;
  sample(...shape: number[]): Sample;
  /** Downloads a result, frees it, and compares each element with a formula of its index. */
  expect(
    result: Tensor<FloatArray>,
    shape: Shape,
    formula: (...index: number[]) => number,
  ): Promise<void>;
}

const range = <T>(length: number, item: (index: number) => T) =>
  Array.from({ length }, (_, index) => item(index));
const total = (values: number[]) => values.reduce((a, b) => a + b, 0);
const mean = (values: number[]) => total(values) / values.length;
const sizeOf = (shape: Shape) => shape.reduce((a, b) => a * b, 1);

function variance(values: number[], ddof = 0): number {
  const centre = mean(values);
  return total(values.map((value) => (value - centre) ** 2)) / (values.length - ddof);
}

const CASES: Record<string, (context: Context) => Promise<void>> = {
  async "arithmetic and activations"({ ops, sample, expect }) {
    const [a, b] = [sample(300), sample(300)];
    await expect(ops.add(a.tensor, b.tensor), [300], (i) => a.at(i) + b.at(i));
    await expect(ops.subtract(a.tensor, b.tensor), [300], (i) => a.at(i) - b.at(i));
    await expect(ops.multiply(a.tensor, b.tensor), [300], (i) => a.at(i) * b.at(i));
    await expect(ops.divide(a.tensor, b.tensor), [300], (i) => a.at(i) / b.at(i));
    await expect(ops.relu(a.tensor), [300], (i) => Math.max(a.at(i), 0));
    using one = ops.tensor([], [1]);
    await expect(ops.gelu(one), [], () => 0.8413447460685429);
    await expect(
      ops.geluTanh(one),
      [],
      () => (1 + Math.tanh(Math.sqrt(2 / Math.PI) * 1.044715)) / 2,
    );
  },

  async matrices({ ops, sample, expect }) {
    const [a, b, c] = [sample(2, 70, 33), sample(33, 65), sample(2, 33, 33)];
    await expect(ops.matmul(a.tensor, b.tensor), [2, 70, 65], (h, i, j) =>
      total(range(33, (k) => a.at(h, i, k) * b.at(k, j))),
    );
    await expect(
      ops.matmul(b.tensor, a.tensor, { transposeA: true, transposeB: true }),
      [2, 65, 70],
      (h, i, j) => total(range(33, (k) => b.at(k, i) * a.at(h, j, k))),
    );
    ops.gemm(a.tensor, a.tensor, c.tensor, { alpha: 2, beta: 3, transposeA: true });
    await expect(c.tensor, [2, 33, 33], (h, i, j) => {
      return 2 * total(range(70, (k) => a.at(h, k, i) * a.at(h, k, j))) + 3 * c.at(h, i, j);
    });
    await expect(ops.transpose(a.tensor), [2, 33, 70], (h, i, j) => a.at(h, j, i));
  },

  async reductions({ ops, sample, expect }) {
    const x = sample(3, 70, 5);
    const column = (i: number, j: number) => range(70, (k) => x.at(i, k, j));
    await expect(ops.sum(x.tensor, 1), [3, 5], (i, j) => total(column(i, j)));
    await expect(ops.max(x.tensor, -2), [3, 5], (i, j) => Math.max(...column(i, j)));
    await expect(ops.min(x.tensor, 1), [3, 5], (i, j) => Math.min(...column(i, j)));
    await expect(
      ops.product(x.tensor, 0),
      [70, 5],
      (i, j) => x.at(0, i, j) * x.at(1, i, j) * x.at(2, i, j),
    );
    await expect(ops.standardDeviation(x.tensor, 1, 1), [3, 5], (i, j) =>
      Math.sqrt(variance(column(i, j), 1)),
    );
    const long = sample(20_000);
    await expect(ops.mean(long.tensor), [], () => mean(range(20_000, long.at)));
    await expect(ops.variance(long.tensor), [], () => variance(range(20_000, long.at)));
    await expect(ops.sum(sample(0, 2).tensor, 0), [2], () => 0);
  },

  async "softmax and batch norm"({ ops, sample, expect }) {
    const x = sample(4, 100);
    const share = (value: number, line: number[]) => Math.exp(value) / total(line.map(Math.exp));
    await expect(ops.softmax(x.tensor), [4, 100], (i, j) =>
      share(
        x.at(i, j),
        range(100, (k) => x.at(i, k)),
      ),
    );
    await expect(ops.softmax(x.tensor, 0), [4, 100], (i, j) =>
      share(
        x.at(i, j),
        range(4, (k) => x.at(k, j)),
      ),
    );

    const [y, scale, bias] = [sample(2, 3, 7), sample(3), sample(3)];
    const found = ops.batchStatistics(y.tensor);
    const normal = ops.batchNorm(y.tensor, { ...found, scale: scale.tensor, bias: bias.tensor });
    for (const tensor of Object.values(found)) tensor.dispose();
    await expect(normal, [2, 3, 7], (n, c, i) => {
      const channel = range(14, (k) => y.at(k % 2, c, k >> 1));
      return (
        ((y.at(n, c, i) - mean(channel)) / Math.sqrt(variance(channel) + 1e-5)) * scale.at(c) +
        bias.at(c)
      );
    });
  },

  async images({ ops, sample, expect }) {
    const [x, w, bias] = [sample(2, 3, 9, 8), sample(5, 3, 3, 2), sample(5)];
    const convolved = (n: number, f: number, top: number, left: number) =>
      total(
        range(18, (k) => {
          const [c, i, j] = [Math.floor(k / 6), (k % 6) >> 1, k % 2];
          return (x.at(n, c, top + i, left + j) || 0) * w.at(f, c, i, j);
        }),
      );
    await expect(ops.conv2d(x.tensor, w.tensor), [2, 5, 7, 7], convolved);
    using first = ops.tensor([1, 3, 3, 2], (await w.tensor.download()).subarray(0, 18));
    await expect(ops.conv2d(x.tensor, first), [2, 1, 7, 7], convolved);
    const strided = ops.conv2d(x.tensor, w.tensor, {
      bias: bias.tensor,
      stride: [2, 1],
      padding: 1,
    });
    await expect(
      strided,
      [2, 5, 5, 9],
      (n, f, i, j) => bias.at(f) + convolved(n, f, 2 * i - 1, j - 1),
    );
    await expect(ops.maxPool2d(x.tensor, 2, { stride: 2 }), [2, 3, 4, 4], (n, c, i, j) =>
      Math.max(...range(4, (k) => x.at(n, c, 2 * i + (k >> 1), 2 * j + (k & 1)))),
    );
  },

  async "wrong shapes, and failures on the way to a result"({ ops, sample }) {
    const [a, b] = [sample(2, 3).tensor, sample(3, 2).tensor];
    assert.throws(() => ops.add(a, b), "needs equal shapes, and was given [2, 3] and [3, 2]");
    assert.throws(() => ops.matmul(a, a), "needs [..., m, k] and [..., k, n]");
    assert.throws(() => ops.sum(a, 2), "has no axis 2");
    assert.throws(() => ops.zeros([1.5]), "whole sizes");
    assert.throws(() => ops.tensor([2], [1]), "has 2 elements, and 1 were given");
    a.dispose();
    using first = ops.relu(a);
    using second = ops.relu(first);
    assert.equal(await second.download().catch((error) => error.code), "disposed");
  },
};

/** Software doubles take SwiftShader minutes to compile, so one case stands for them on WebGPU. */
export function casesOf({ options }: Setting): Record<string, [string, boolean]> {
  const names = Object.keys(CASES);
  const doubles = options.backend === "wasm" ? names : ["matrices"];
  const entry = (name: string, double: boolean) => [
    `${name} in ${double ? "double" : "float"}`,
    [name, double],
  ];
  return Object.fromEntries([
    ...names.map((name) => entry(name, false)),
    ...doubles.map((name) => entry(name, true)),
  ]);
}

export default async function run(setting: Setting, title: string): Promise<void> {
  const [name, double] = casesOf(setting)[title]!;
  using device = await createDevice(setting.options);
  const ops: Ops<FloatArray> = await createOps<FloatArray>(
    device,
    double ? Float64Array : Float32Array,
  );
  const samples: Tensor<FloatArray>[] = [];
  let seed = 1;
  await CASES[name]!({
    ops,
    sample(...shape) {
      const values = range(sizeOf(shape), () =>
        Math.fround((seed = (seed * 48271) % 2147483647) / 2 ** 30 - 1),
      );
      const step = (offset: number, at: number, axis: number) =>
        at >= 0 && at < shape[axis]! ? offset * shape[axis]! + at : NaN;
      samples.push(ops.tensor(shape, values));
      return { tensor: samples.at(-1)!, at: (...index) => values[index.reduce(step, 0)] ?? NaN };
    },
    async expect(result, shape, formula) {
      assert.deepEqual(result.shape, shape);
      const found = await result.download();
      result.dispose();
      found.forEach((value, offset) => {
        const index = shape.map(
          (size, axis) => Math.floor(offset / sizeOf(shape.slice(axis + 1))) % size,
        );
        const expected = formula(...index);
        assert.closeTo(
          value,
          expected,
          (double ? 1e-12 : 2e-5) * Math.max(1, Math.abs(expected)),
          `at ${index}`,
        );
      });
    },
  });
  for (const resource of [ops, ...samples]) resource.dispose();
  if (!name.startsWith("wrong")) assert.equal(device.statistics.allocations, 0);
}
