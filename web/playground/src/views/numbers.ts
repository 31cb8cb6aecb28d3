/** A buffer as numbers to show. */

import { elementOf } from "cuda2wasm";
import { fromHalf } from "../../../src/format/half.ts";
import type { Contents } from "../session.ts";

export function reader({ data, pointee }: Contents): (index: number) => number {
  const convert = elementOf(pointee) === "f16" ? fromHalf : Number;
  return (index) => convert(Number(data[index]));
}

/** The least and the greatest finite number from `start` up to `end`. With none, they are crossed. */
export function extent(
  at: (index: number) => number,
  start: number,
  end: number,
): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let index = start; index < end; index++) {
    const value = at(index);
    if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  return [least, most];
}

export function rounded(value: number, digits: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)));
}
