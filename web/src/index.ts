/** The runtime: it loads compiled modules and launches their kernels, on WebGPU or as wasm. */

/// <reference lib="esnext.disposable" preserve="true" />

export { DeviceBuffer, type TypedArray, type TypedArrayType } from "./buffer.ts";
export { createDevice, type DeviceOptions } from "./create.ts";
export { Device, type Statistics } from "./device.ts";
export { Resource } from "./disposable.ts";
export type { Backend } from "./driver.ts";
export { DeviceError, type ErrorCode, type Fault, type Place } from "./errors.ts";
export type {
  Cause,
  DataType,
  Field,
  KernelInfo,
  Manifest,
  Scalar,
  Variable,
} from "./format/manifest.ts";
export { readManifest } from "./format/stored.ts";
export { elementOf, signatureOf, sizeOf, typeName } from "./format/types.ts";
export { Kernel } from "./kernel.ts";
export type { Dim3, Launch } from "./launch.ts";
export { Module, type CompiledModule, type Kernels, type ModuleSource } from "./module.ts";
export { ARRAY_TYPES, pack, unpack, type Value } from "./values.ts";

/** @internal For `cuda2wasm/check`. */
export { shapeOf } from "./launch.ts";
/** @internal */
export { findName } from "./names.ts";
/** @internal */
export { packArguments, packVariable } from "./values.ts";
