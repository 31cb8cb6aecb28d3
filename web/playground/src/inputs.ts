/** What is typed for a parameter or variable, as data. It means what it does on the command line. */

import { ARRAY_TYPES, elementOf, pack, sizeOf } from "cuda2wasm";
import type { DataType, Scalar, TypedArray, Value } from "cuda2wasm";
import { toHalf } from "../../src/format/half.ts";

/** Which frame of a repeating run this is. */
export interface Moment {
  /** Seconds since the first. */
  time: number;
  frame: number;
}

const MAX_BYTES = 1 << 30;

/** What a new parameter starts with, to suit a launch of 1,024 threads. */
export function suggestion(type: DataType): string {
  if ("pointer" in type) {
    const { constant, pointee } = type.pointer;
    return constant && elementOf(pointee) ? "range:1024" : "zeros:1024";
  }
  if (!("scalar" in type)) return "array" in type ? "[]" : "{}";
  return sizeOf(type) < 2 || type.scalar.startsWith("f") ? "1" : "1024";
}

/** A value that is not a pointer. */
export function parseValue(text: string, moment: Moment): Value {
  if (text === "time" || text === "frame") return moment[text];
  if (/^-?\d{16,}$/.test(text)) return BigInt(text);
  if (text !== "" && !Number.isNaN(Number(text))) return Number(text);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("expected a number, `time`, `frame` or JSON");
  }
}

/** The first contents of the buffer `name`. */
export function parseBuffer(name: string, text: string, pointee: DataType): TypedArray {
  const element = elementOf(pointee);
  const type = ARRAY_TYPES[element ?? "u8"];
  if (text.startsWith("[")) {
    const list = parseValue(text, { time: 0, frame: 0 }) as unknown[];
    const [items, values] = element ? [{ scalar: element }, list.flat(8)] : [pointee, list];
    return new type(pack(items, values as Value[]).buffer);
  }
  const [, kind, count] = /^(zeros|range|random):(\d+)$/.exec(text) ?? [];
  if (!kind)
    throw new Error("expected `zeros:N`, `range:N`, `random:N`, a list, `@name` or `null`");
  const bytes = Number(count) * sizeOf(pointee);
  if (bytes > MAX_BYTES) throw new Error("a buffer here may have at most 1 GiB");
  const data = new type(new ArrayBuffer(bytes));
  if (kind === "zeros") return data;
  const [random, store] = [generator(name), storable(element)];
  const draw = element?.startsWith("f") ? random : () => Math.floor(random() * 100);
  for (let index = 0; index < data.length; index++)
    data[index] = store(kind === "range" ? index : draw());
  return data;
}

function storable(element: Scalar | undefined): (value: number) => number | bigint {
  if (element === "i64" || element === "u64") return BigInt;
  return element === "f16" ? toHalf : element === "bool" ? (value) => value & 1 : Number;
}

/** Numbers in [0, 1) that a `float` holds exactly, the same for the same name. */
function generator(name: string): () => number {
  let state = [...name].reduce((sum, letter) => Math.imul(sum, 31) + letter.codePointAt(0)!, 7) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (Math.imul(state, 0x2c1b3c6d) >>> 8) / 2 ** 24;
  };
}
