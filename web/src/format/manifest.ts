/** What a module says about itself. docs/module-format.md describes each field. */

export interface Manifest {
  version: number;
  kernels: KernelInfo[];
  globals: { size: number; variables: Variable[]; relocations: number[]; heap?: number };
  files: string[];
  sites: Site[];
  patches: { shared_memory: Patch[]; relaxed_simd: Patch[] };
}

export interface KernelInfo {
  /** Its qualified C++ name, with template arguments. */
  name: string;
  params: Field[];
  /** The most threads in a block. */
  max_threads: number;
  /** Bytes of `__shared__` variables. */
  static_shared: number;
  frame: { fixed: number; per_thread: number };
  /** Whether its threads run as SIMD lanes, or one at a time. */
  path: "vector" | "scalar";
  location: Location;
  /** Whether it may call `malloc`. */
  heap?: boolean;
  /** Whether it can be launched with every block resident, or must be. */
  cooperative?: "optional" | "required";
}

/** A parameter, or a member of a struct. */
export interface Field {
  name: string;
  offset: number;
  type: DataType;
}

/** A `__device__` or `__constant__` variable. */
export interface Variable extends Field {
  constant: boolean;
}

export type Scalar = "bool" | "char" | `${"i" | "u"}${8 | 16 | 32 | 64}` | `f${16 | 32 | 64}`;

/** The layout of a value, as nvcc lays it out on 64-bit Linux. */
export type DataType =
  | { scalar: Scalar }
  | { pointer: { pointee: DataType; constant: boolean } }
  | { array: { element: DataType; length: number } }
  | { struct: { name: string; size: number; align: number; vector: boolean; fields: Field[] } }
  | { opaque: string };

export interface Location {
  file: number;
  line: number;
  column: number;
}

export interface Site {
  offset: number;
  location: Location;
  cause: Cause;
}

/** Why a kernel stopped. */
export type Cause =
  "access" | { assert: string } | "trap" | "stack_overflow" | "deadlock" | "split_wait" | "stopped";

export interface Patch {
  bytes: number[];
  offsets: number[];
}
