/** Between JavaScript's values and the bytes of a C++ type. */

import { DeviceBuffer, typeOf, type TypedArray, type TypedArrayType } from "./buffer.ts";
import { DeviceError } from "./errors.ts";
import { fromHalf, toHalf } from "./format/half.ts";
import type { DataType, Field, KernelInfo, Scalar } from "./format/manifest.ts";
import { elementOf, signatureOf, sizeOf, typeName } from "./format/types.ts";
import { bytesOf } from "./platform.ts";

/**
 * An argument, or the value of a variable. A pointer is a buffer or `null`. A struct is an object,
 * a list of its fields, or its bytes. An array is a list or a typed array.
 */
export type Value =
  | number
  | bigint
  | boolean
  | DeviceBuffer
  | null
  | TypedArray
  | readonly Value[]
  | { readonly [field: string]: Value | undefined };

/** The typed array that holds each scalar type. `half` is held as its bits. */
export const ARRAY_TYPES: Record<Scalar, TypedArrayType> = {
  bool: Uint8Array,
  char: Int8Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
};

/** For each scalar type, room to convert one value in. */
const cell = new Uint8Array(8);
const cells = Object.fromEntries(
  Object.entries(ARRAY_TYPES).map(([scalar, type]) => [scalar, new type(cell.buffer)]),
) as Record<Scalar, TypedArray>;

/** Whether a typed array may hold `element`s. Signedness does not count. */
function holds(type: TypedArrayType, element: Scalar | undefined): boolean {
  if (!element) return true;
  const wanted = ARRAY_TYPES[element];
  const isFloat = type.name.startsWith("Float");
  const sameKind = element === "f16" || isFloat === element.startsWith("f");
  return sameKind && type.BYTES_PER_ELEMENT === wanted.BYTES_PER_ELEMENT;
}

/** The address of what a pointer was given, if that can have one. */
type AddressOf = (target: DeviceBuffer | TypedArray) => bigint | false;

/** Each argument at its parameter's offset. */
export function packArguments(
  kernel: KernelInfo,
  values: Value[],
  addressOf: AddressOf,
): Uint8Array {
  const [{ name, params }, last] = [kernel, kernel.params.at(-1)];
  const packer = new Packer(
    last ? last.offset + sizeOf(last.type) : 0,
    `wrong arguments for \`${name}\``,
    addressOf,
  );
  if (values.length !== params.length) {
    throw packer.error(
      `${signatureOf(kernel)} takes ${params.length}, and ${values.length} were given`,
    );
  }
  params.forEach((param, index) =>
    packer.write(param.name, param.type, param.offset, values[index]),
  );
  return packer.bytes;
}

/** A variable's bytes, or for an array those of as many elements as are given. */
export function packVariable(
  { name, type }: Field,
  value: Value,
  addressOf: AddressOf,
): Uint8Array {
  const packer = new Packer(sizeOf(type), "cannot write a variable", addressOf);
  packer.write(name, type, 0, value);
  let given = ArrayBuffer.isView(value) ? value.byteLength : sizeOf(type);
  if ("array" in type && Array.isArray(value)) given = value.length * sizeOf(type.array.element);
  return packer.bytes.subarray(0, given);
}

/** Writes values over bytes that start as zero. */
class Packer {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly #addressOf: AddressOf;
  /** What an error starts with. */
  readonly #context: string;

  constructor(size: number, context: string, addressOf: AddressOf) {
    this.bytes = new Uint8Array(size);
    this.#context = context;
    this.#addressOf = addressOf;
  }

  /** `name` is the way to the value from a parameter or variable. */
  write(name: string, type: DataType, at: number, value: unknown): void {
    if (this.#tryWrite(name, type, at, value)) return;
    const problem = `\`${name}\` is \`${typeName(type)}\`, and was given ${describe(value)}`;
    throw this.error(problem);
  }

  error(problem: string): DeviceError {
    return new DeviceError("arguments", `${this.#context}: ${problem}`);
  }

  #tryWrite(name: string, type: DataType, at: number, value: unknown): boolean {
    if ("scalar" in type) return this.#scalar(type.scalar, at, value);
    if ("pointer" in type) {
      if (!(value instanceof DeviceBuffer) && !ArrayBuffer.isView(value)) return value === null;
      const target = value as DeviceBuffer | TypedArray;
      const fits = holds(
        "type" in target ? target.type : typeOf(target),
        elementOf(type.pointer.pointee),
      );
      return fits && this.#scalar("u64", at, this.#addressOf(target));
    }
    if (ArrayBuffer.isView(value)) {
      const [given, room] = [value.byteLength, sizeOf(type)];
      const isBytes = value instanceof Uint8Array && given === room;
      const whole = "array" in type ? given <= room : given === room;
      const fits = isBytes || (whole && holds(typeOf(value as TypedArray), elementOf(type)));
      if (fits) this.bytes.set(bytesOf(value), at);
      return fits;
    }
    if ("array" in type && Array.isArray(value) && value.length <= type.array.length) {
      const { element } = type.array;
      for (const [index, item] of value.entries()) {
        this.write(`${name}[${index}]`, element, at + index * sizeOf(element), item);
      }
      return true;
    }
    const isObject =
      typeof value === "object" && value !== null && !(value instanceof DeviceBuffer);
    return "struct" in type && isObject && this.#struct(name, type.struct.fields, at, value);
  }

  #scalar(scalar: Scalar, at: number, value: unknown): boolean {
    const typed = cells[scalar];
    const given = scalar === "bool" && typeof value === "boolean" ? Number(value) : value;
    if (typeof given !== "number" && typeof given !== "bigint") return false;
    if (scalar.startsWith("f")) {
      typed[0] = scalar === "f16" ? toHalf(Number(given)) : Number(given);
    } else {
      if (typeof given === "number" && !Number.isSafeInteger(given)) return false;
      const exact = typed.BYTES_PER_ELEMENT === 8 ? BigInt(given) : Number(given);
      typed[0] = exact;
      if (typed[0] !== exact || (scalar === "bool" && exact > 1)) return false;
    }
    for (let index = 0; index < typed.BYTES_PER_ELEMENT; index++)
      this.bytes[at + index] = cell[index]!;
    return true;
  }

  /** Only a member of a union may be left out. */
  #struct(name: string, fields: Field[], at: number, value: object): boolean {
    const given: Field[] = [];
    for (const [key, item] of Object.entries(value)) {
      if (item === undefined) continue;
      const field = Array.isArray(value)
        ? fields[Number(key)]
        : fields.findLast((it) => it.name === key);
      if (!field) throw this.error(`\`${name}\` has no field \`${key}\``);
      this.write(`${name}.${field.name}`, field.type, at + field.offset, item);
      given.push(field);
    }
    const startsIn = (a: Field, b: Field) =>
      a.offset >= b.offset && a.offset < b.offset + sizeOf(b.type);
    const isSet = (field: Field) =>
      !sizeOf(field.type) ||
      given.some((other) => startsIn(field, other) || startsIn(other, field));
    const missing = given.length < fields.length && fields.find((field) => !isSet(field));
    if (missing) throw this.error(`\`${name}.${missing.name}\` is missing`);
    return true;
  }
}

function describe(value: unknown): string {
  if (value instanceof DeviceBuffer) return `a buffer of ${value.type.name}`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (!("length" in value)) return "an object";
  const hint = ArrayBuffer.isView(value) ? ", which a pointer takes through `device.upload`" : "";
  return `${value.constructor.name}(${value.length})${hint}`;
}

/** Lays out values of one type one after another, as for a buffer of structs. */
export function pack(type: DataType, values: readonly Value[]): Uint8Array<ArrayBuffer> {
  const array = { array: { element: type, length: values.length } };
  const packer = new Packer(
    sizeOf(array),
    "cannot pack",
    (target) => "address" in target && target.address,
  );
  packer.write("values", array, 0, values);
  return packer.bytes;
}

/** The values of one type in some bytes. A pointer becomes its address, as a `bigint`. */
export function unpack(type: DataType, data: ArrayBufferView): Value[] {
  const [bytes, size] = [bytesOf(data), sizeOf(type)];
  const length = size && Math.floor(bytes.length / size);
  return Array.from({ length }, (_, index) => read(type, bytes, index * size));
}

export function read(type: DataType, bytes: Uint8Array, at: number): Value {
  if ("struct" in type) {
    const entry = (field: Field) => [field.name, read(field.type, bytes, at + field.offset)];
    return Object.fromEntries(type.struct.fields.map(entry));
  }
  const own = bytes.subarray(at, at + sizeOf(type));
  if ("array" in type) {
    const { element } = type.array;
    if (!("scalar" in element)) return unpack(element, own);
    return new ARRAY_TYPES[element.scalar](new Uint8Array(own).buffer);
  }
  const scalar = "scalar" in type ? type.scalar : "pointer" in type ? "u64" : "u8";
  cell.set(own);
  const value = cells[scalar][0]!;
  return scalar === "f16" ? fromHalf(Number(value)) : scalar === "bool" ? value !== 0 : value;
}
