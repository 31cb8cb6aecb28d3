/** Matrix multiply. */

import type { Library } from "./library.ts";
import {
  count,
  need,
  sameShape,
  show,
  type FloatArray,
  type Shape,
  type Tensor,
} from "./tensor.ts";

/** How `gemm` reads its operands, and what it does with their product. */
export interface GemmOptions {
  /** By default 1. If it is 0, `a` and `b` are not read. */
  alpha?: number;
  /** By default 0, and then `c` is not read. */
  beta?: number;
  /** Whether `a` holds `[..., k, m]`. */
  transposeA?: boolean;
  /** Whether `b` holds `[..., n, k]`. */
  transposeB?: boolean;
}

/** A tensor as a batch of matrices. */
export function matricesOf(name: string, shape: Shape, transposed = false) {
  need(shape.length >= 2, `\`${name}\` needs two axes or more, and was given ${show(shape)}`);
  const [batch, [lines, stride]] = [shape.slice(0, -2), shape.slice(-2) as [number, number]];
  const layout = {
    offset: 0,
    step: batch.length ? lines * stride : 0,
    stride,
    transposed: Number(transposed),
  };
  return { batch, rows: transposed ? stride : lines, columns: transposed ? lines : stride, layout };
}

/** `alpha * a * b + beta * c`, into `c` or else into a new tensor. */
export function multiply<T extends FloatArray>(
  library: Library<T>,
  [a, b, c]: [Tensor<T>, Tensor<T>, Tensor<T>?],
  { alpha = 1, beta = 0, transposeA, transposeB }: GemmOptions,
): Tensor<T> {
  const name = c ? "gemm" : "matmul";
  const [left, right] = [
    matricesOf(name, a.shape, transposeA),
    matricesOf(name, b.shape, transposeB),
  ];
  const batch = left.batch.length ? left.batch : right.batch;
  need(
    left.columns === right.rows && (!right.batch.length || sameShape(batch, right.batch)),
    `\`${name}\` needs [..., m, k] and [..., k, n], and was given ${show(a.shape)} and ${show(b.shape)}`,
  );
  const [m, n, k] = [left.rows, right.columns, left.columns];
  const out = c ?? library.zeros([...batch, m, n]);
  need(
    sameShape(out.shape, [...batch, m, n]),
    `\`gemm\` needs a \`c\` of ${show([...batch, m, n])}, and was given ${show(out.shape)}`,
  );
  need(
    out.buffer !== a.buffer && out.buffer !== b.buffer,
    "`gemm` cannot write to one of its factors",
  );
  const operands = [
    a.buffer,
    left.layout,
    b.buffer,
    right.layout,
    out.buffer,
    matricesOf(name, out.shape).layout,
  ];
  library.launch("gemm", [count(batch), m, n], out.buffer, [...operands, m, n, k, alpha, beta]);
  return out;
}
