/** A module's kernels as TypeScript types. */

import { ARRAY_TYPES, elementOf, signatureOf } from "cuda2wasm";
import type { DataType, Field, Manifest, Scalar } from "cuda2wasm";

export const DECLARATIONS_HEADER = "// Written by cuda2wasm/vite. Changes are overwritten.";

/** The text of `NAME.cu.d.ts`. */
export function declarations({ kernels }: Manifest): string {
  const entries = kernels.map((kernel) => {
    const params = kernel.params.map(({ name, type }) => `${label(name)}: ${typeOf(type)}`);
    const comment = signatureOf(kernel).replaceAll("*/", "* /");
    return `  /** \`${comment}\` */\n  ${JSON.stringify(kernel.name)}: [${params.join(", ")}];\n`;
  });
  return `${DECLARATIONS_HEADER}
import type * as cuda from "cuda2wasm";

declare const kernels: cuda.CompiledModule<{
${entries.join("")}}>;
export default kernels;
`;
}

/** A tuple's label may be any word, but C++ names a parameter pack's members with brackets. */
function label(name: string): string {
  return name.replace(/[^\p{ID_Continue}$]/gu, "_");
}

function typeOf(type: DataType): string {
  if ("scalar" in type) {
    if (type.scalar === "bool") return "boolean";
    return /^[iu]64/.test(type.scalar) ? "number | bigint" : "number";
  }
  if ("pointer" in type) {
    const element = elementOf(type.pointer.pointee);
    return `cuda.DeviceBuffer${element ? `<${arraysOf(element)}>` : ""} | null`;
  }
  if ("array" in type) {
    const element = elementOf(type);
    return `readonly (${typeOf(type.array.element)})[] | ${element ? arraysOf(element) : "cuda.TypedArray"}`;
  }
  if ("opaque" in type) return "never";
  const { fields, vector } = type.struct;
  const mayBeUnion = fields.some(
    (field, index) => index > 0 && field.offset <= fields[index - 1]!.offset,
  );
  const member = (field: Field) =>
    `${JSON.stringify(field.name)}${mayBeUnion ? "?" : ""}: ${typeOf(field.type)}`;
  const list = vector
    ? ` | readonly [${fields.map((field) => typeOf(field.type)).join(", ")}]`
    : "";
  return `{ ${fields.map(member).join("; ")} }${list} | Uint8Array`;
}

/** The typed arrays that hold a scalar type, whatever their signedness. */
function arraysOf(scalar: Scalar): string {
  const alike = /^[iu]/.test(scalar)
    ? ([`i${scalar.slice(1)}`, `u${scalar.slice(1)}`] as Scalar[])
    : [scalar];
  const names = alike.map((each) => ARRAY_TYPES[each].name);
  return [...names, ...(alike.includes("u8") ? ["Uint8ClampedArray"] : [])].join(" | ");
}
