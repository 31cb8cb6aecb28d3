/** A module's WGSL shaders. crates/format/src/wgsl.rs describes each field, and the protocol. */

import type { Cause, Location } from "./manifest.ts";

export interface Shaders {
  kernels: { shaders: Shader[]; refusal: { reason: string; location: Location } | null }[];
  parts: string[];
  files: string[];
}

export interface Shader {
  parts: number[];
  entry_point: string;
  features: string[];
  folded: boolean;
  workgroup_memory: Size;
  /** The first is the launch record. */
  bindings: [Binding, ...Binding[]];
  faults: { location: Location; cause: Cause }[];
}

export interface Size {
  fixed: number;
  per_thread: number;
  dynamic_shared: boolean;
}

export interface Binding {
  index: number;
  resource: "globals" | "directory" | Detailed;
  writable: boolean;
}

/** A resource with settings, under the one key that it has. */
export interface Detailed {
  launch?: { size: number };
  argument?: { offset: number; at_start: boolean };
  heap?: { arguments: number[]; globals: boolean; everything: boolean };
  scratch?: Size;
  report?: { prints: boolean };
}

export function detailsOf({ resource }: Binding): Detailed {
  return typeof resource === "string" ? {} : resource;
}
