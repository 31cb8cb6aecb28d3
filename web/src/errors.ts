import type { Cause, Location } from "./format/manifest.ts";
import type { Triple } from "./launch.ts";

/** What kind of thing went wrong. The device stays usable after each of these but `lost`. */
export type ErrorCode =
  /** This browser or machine lacks the back end. */
  | "unavailable"
  /** The bytes are not a module that this version can load. */
  | "module"
  /** No kernel or variable has the name, or several have. */
  | "name"
  /** The grid, block or shared memory is past a limit. */
  | "launch"
  /** A value does not fit its parameter, variable or buffer. */
  | "arguments"
  /** The kernel does something that WebGPU cannot. */
  | "refused"
  /** The kernel stopped before its end. */
  | "fault"
  /** The kernel ran to its end, but printed more than is kept. */
  | "output"
  | "out-of-memory"
  /** The buffer, module or device was disposed of. */
  | "disposed"
  /** The device and its buffers are gone. */
  | "lost"
  /** WebGPU refused something. */
  | "device";

/** A place in the source. Lines and columns count from 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

/** Why a kernel stopped, and in which block. */
export interface Fault {
  kernel: string;
  /** `"stopped"` is a time-out. */
  cause: Cause;
  /** `blockIdx`. */
  block: Triple;
  /** How many blocks, from that one on along `x`, ran as one. It happened in one of them. */
  blocks: number;
}

/** Every error of the runtime. */
export class DeviceError extends Error {
  override name = "DeviceError";
  readonly code: ErrorCode;
  /** The source line of a fault or refusal. The message starts with it. */
  readonly place: Place | undefined;
  readonly fault: Fault | undefined;

  constructor(code: ErrorCode, message: string, place?: Place, fault?: Fault) {
    super(place ? `${place.file}:${place.line}:${place.column}: ${message}` : message);
    this.code = code;
    this.place = place;
    this.fault = fault;
  }
}

const CAUSES: Record<Extract<Cause, string>, string> = {
  access: "made an out-of-bounds or misaligned memory access",
  trap: "reached a trap",
  stack_overflow: "had a stack overflow",
  deadlock: "reached a deadlock",
  split_wait: "waits for a thread in another branch, which only the wasm back end can do",
  stopped: "overwrote its launch record and stopped",
};

export function faultError(fault: Fault, place?: Place, timeout?: number): DeviceError {
  const { kernel, cause, block, blocks } = fault;
  let what = typeof cause === "string" ? CAUSES[cause] : `failed the assertion \`${cause.assert}\``;
  if (cause === "stopped" && timeout) what = `timed out after ${timeout} ms`;
  const others = blocks > 1 ? ` or one of the next ${blocks - 1}` : "";
  const message = `kernel \`${kernel}\` ${what} in block (${block.join(", ")})${others}`;
  return new DeviceError("fault", message, place, fault);
}

export function launchError(kernel: string, problem: string): DeviceError {
  return new DeviceError("launch", `cannot launch \`${kernel}\`: ${problem}`);
}

export function disposedError(what: string): DeviceError {
  return new DeviceError("disposed", `the ${what} was disposed of`);
}

export function lostError(why: string): DeviceError {
  return new DeviceError("lost", `the device was lost: ${why}`);
}

export function placeOf({ file, line, column }: Location, files: string[]): Place | undefined {
  const name = files[file];
  return line > 0 && name !== undefined ? { file: name, line, column } : undefined;
}

export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error);
}
