/** Questions about a manifest's types. */

import type { DataType, KernelInfo, Scalar } from "./manifest.ts";

const SCALARS: Record<Scalar, [size: number, name: string]> = {
  bool: [1, "bool"],
  char: [1, "char"],
  i8: [1, "signed char"],
  u8: [1, "unsigned char"],
  i16: [2, "short"],
  u16: [2, "unsigned short"],
  i32: [4, "int"],
  u32: [4, "unsigned"],
  i64: [8, "long long"],
  u64: [8, "unsigned long long"],
  f16: [2, "half"],
  f32: [4, "float"],
  f64: [8, "double"],
};

/** A type's size in bytes. One without a layout, such as `void`, counts as one byte. */
export function sizeOf(type: DataType): number {
  if ("scalar" in type) return SCALARS[type.scalar][0];
  if ("pointer" in type) return 8;
  if ("array" in type) return type.array.length * sizeOf(type.array.element);
  return "struct" in type ? type.struct.size : 1;
}

/** A type as C++ spells it, such as `const float*`. */
export function typeName(type: DataType, lengths = ""): string {
  if ("array" in type) return typeName(type.array.element, `${lengths}[${type.array.length}]`);
  if ("scalar" in type) return SCALARS[type.scalar][1] + lengths;
  if ("pointer" in type) {
    const { pointee, constant } = type.pointer;
    const name = typeName(pointee);
    const qualified = "pointer" in pointee ? `${name} const` : `const ${name}`;
    return `${constant ? qualified : name}*${lengths}`;
  }
  return ("struct" in type ? type.struct.name : type.opaque) + lengths;
}

/**
 * The scalar type that data for an array of this type must have: `f32` for `float`, `float[3]` and
 * `float4`. Any other type, and `char`, takes any data as bytes.
 */
export function elementOf(type: DataType): Scalar | undefined {
  if ("scalar" in type) return type.scalar === "char" ? undefined : type.scalar;
  if ("array" in type) return elementOf(type.array.element);
  const first = "struct" in type && type.struct.vector ? type.struct.fields[0] : undefined;
  return first && elementOf(first.type);
}

/** As in C++: `scale(float* x, int n)`. */
export function signatureOf({ name, params }: KernelInfo): string {
  // An overloaded kernel's name already ends in its parameters' types.
  if (name.endsWith(")")) return name;
  return `${name}(${params.map((param) => `${typeName(param.type)} ${param.name}`).join(", ")})`;
}

export function roundUp(size: number, multiple: number): number {
  return Math.ceil(size / multiple) * multiple;
}
