/** Reductions along the lines of a tensor. */

import type { Library } from "./library.ts";
import { count, need, show, type FloatArray, type Shape, type Tensor } from "./tensor.ts";

/** A tensor as `outer * inner` lines of `length` elements, and the shape of one number for each. */
export interface Lines {
  outer: number;
  length: number;
  inner: number;
  rest: Shape;
}

export type Reduction = "sum" | "product" | "max" | "min" | "find_moments" | "merge_moments";

/** The numbers that the kernels keep of a line's moments. */
const MOMENTS = 4;

/** The lines along `axis`, which counts from the end if it is negative, or one line of everything. */
export function linesOf(shape: Shape, axis: number | undefined): Lines {
  if (axis === undefined) return { outer: 1, length: count(shape), inner: 1, rest: [] };
  const at = axis < 0 ? axis + shape.length : axis;
  const [before, length, after] = [shape.slice(0, at), shape[at], shape.slice(at + 1)];
  need(length !== undefined, `the shape ${show(shape)} has no axis ${axis}`);
  return { outer: count(before), length, inner: count(after), rest: [...before, ...after] };
}

/** Whether the lines are rows, and longer than one thread would take. */
export function suitsBlocks(library: Library<FloatArray>, { length, inner }: Lines): boolean {
  return inner === 1 && length > library.span("sum_by_thread");
}

/** A result for each line. */
export function reduce<T extends FloatArray>(
  library: Library<T>,
  reduction: Reduction,
  x: Tensor<T>,
  lines: Lines,
): Tensor<T> {
  const [{ outer, length, inner, rest }, byBlock] = [lines, suitsBlocks(library, lines)];
  const name = `${reduction}_by_${byBlock ? "block" : "thread"}`;
  const parts = Math.ceil(length / library.span(name)) || 1;
  const [results, ofMoments] = [outer * parts * inner, reduction.endsWith("moments")];
  const sizes = byBlock ? [length, parts] : [results, length, inner, parts];
  const shape = ofMoments ? [results, MOMENTS] : parts > 1 ? [results] : rest;
  const out = library.produce(name, shape, [results], (buffer) => [x.buffer, buffer, ...sizes]);
  if (parts === 1) return out;
  return consume(out, () =>
    reduce(library, ofMoments ? "merge_moments" : reduction, out, { ...lines, length: parts }),
  );
}

/** Runs a kernel that makes a number of each line's result, and divides it. Frees the results. */
export function finish<T extends FloatArray>(
  library: Library<T>,
  name: string,
  results: Tensor<T>,
  shape: Shape,
  divisor: number,
): Tensor<T> {
  const total = count(shape);
  return consume(results, () =>
    library.produce(name, shape, [total], (out) => [results.buffer, divisor, out, total]),
  );
}

/** Frees a tensor once `use` has queued its work. */
export function consume<R>(tensor: Tensor<FloatArray>, use: () => R): R {
  try {
    return use();
  } finally {
    tensor.dispose();
  }
}
