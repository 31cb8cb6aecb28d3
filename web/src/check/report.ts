/** What the checker found. docs/checker.md describes each kind. */

import type { Place } from "cuda2wasm";
import type { Diagnostic } from "../compiler/diagnostics.ts";

export interface CheckReport {
  version: number;
  findings: Finding[];
  /** With `performance`, what each line would cost on a GPU. */
  performance: Cost[];
  /** Why the run ended early, such as a failed `assert`. */
  error: string | null;
  /** The findings, the lines that are slow and the error, to show beside the source. */
  diagnostics: Diagnostic[];
}

/** A fault, with its repeats on the same line. */
export interface Finding extends Partial<Place> {
  kind:
    | "out-of-bounds"
    | "misaligned"
    | "use-after-free"
    | "uninitialized"
    | "race"
    | "barrier"
    | "warp-mask"
    | "leak";
  message: string;
  help: string;
  count: number;
  kernel?: string;
  /** Where it happened first. */
  block?: [number, number, number];
  thread?: [number, number, number];
  /** What was accessed, with a number for each dimension. */
  element?: { name: string; index: number[]; size: number[] };
  /** The first is a race's other access, or where an unset value matters. */
  related: (Place & { message: string })[];
}

/** One kind of operation on one line: how many times a warp made it, at what cost, and the least possible. */
export interface Cost extends Place {
  operation: `${"global" | "shared"}-${"read" | "write"}` | "branch";
  requests: number;
  cost: number;
  least: number;
}
