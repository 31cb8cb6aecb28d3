/** A file's text, or its bytes in UTF-8. */
export type Text = string | Uint8Array;

/** How to compile. Each flag means what it means to nvcc. */
export interface CompileOptions {
  /** The file's path, which messages show and relative `#include`s start from. By default `kernel.cu`. */
  name?: string | undefined;
  /** The files that it may include, by path, or a function that reads one if it exists. */
  headers?: Record<string, Text> | ((path: string) => Text | undefined) | undefined;
  /** The kernels to compile, such as `reduce<float, 256>`. By default all that need no template arguments. */
  kernels?: readonly string[] | undefined;
  /** `-I`: folders to search for headers. The last is always that of `headers`' own paths. */
  includeDirs?: readonly string[] | undefined;
  /** `-D`: each `NAME` or `NAME=VALUE`. */
  defines?: readonly string[] | undefined;
  /** `-arch`: the compute capability, by default 80. */
  arch?: number | undefined;
  /** `-std`: the C++ standard's year, by default 17. */
  std?: 3 | 11 | 14 | 17 | 20 | undefined;
  /** `--fmad`: whether a multiplication and an addition may be fused. By default true. */
  fmad?: boolean | undefined;
  /** `--use_fast_math`. */
  fastMath?: boolean | undefined;
  /** `--skip-header`: headers to treat as empty. */
  skipHeaders?: readonly string[] | undefined;
  /** Whether the module carries the shaders that WebGPU runs. By default true. */
  shaders?: boolean | undefined;
  /** `--explain`: whether to give `remarks`. */
  explain?: boolean | undefined;
}

export interface WgslOptions extends CompileOptions {
  /** `--general`: write the form of each kernel that fits every launch, and not the fast one. */
  general?: boolean | undefined;
}
