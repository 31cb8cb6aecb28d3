/**
 * What the device and its workers say to each other. The *leader* runs every command, in order.
 * With shared memory, *helpers* join it in launches that are worth their time.
 */

import type { Shape } from "../launch.ts";

export const PAGE = 1 << 16;
export const MAX_PAGES = 61_440;
/** Bytes left unallocated at each end of the memory. */
export const MARGIN = 4096;
export const ALIGN = 256;
/** A device address is this plus an offset in the memory. */
export const BASE = 1n << 32n;

/** Where the one launch record lies, and where its stop flag does, in words. */
export const RECORD = MARGIN;
export const STOP_WORD = (RECORD + 128) / 4;
/** What a worker that has trapped stores in the stop flag. The device stores 1. */
export const TRAPPED = 2;
/** The first offset past the record and the most arguments. */
export const RECORD_END = RECORD + 256 + 32_768;

/** The words that the workers of a shared memory meet at. */
export const Control = {
  /** Changes whenever a helper has something to look at. */
  bell: 0,
  /** Messages posted to each helper so far. */
  mail: 1,
  /** How many more helpers may join the launch. */
  seats: 2,
  /** Helpers that are in it, or looking for a seat. */
  busy: 3,
  /** Reports that the launch's workers have posted. */
  reports: 4,
  /** The launch's `Job`. */
  job: 5,
  length: 16,
} as const;

/** What each worker needs to take part in a launch. Worker `n` has frame `n`. */
export type Job = [
  ticket: number,
  module: number,
  entry: number,
  frames: number,
  frameSize: number,
  pages: number,
  round: number,
];
export const JOB_LENGTH = 7;

/** A worker's first message. Without a memory, it makes one of its own. */
export interface Start {
  role: "leader" | "helper";
  memory: WebAssembly.Memory | undefined;
  control: Int32Array;
}

/** Adds a module, with the exports that a job's `entry` indexes, or without `code` drops it. */
export interface Load {
  op: "load";
  module: number;
  code?: WebAssembly.Module;
  names?: string[];
}

export interface Launch extends Omit<Shape, "cooperative"> {
  op: "launch";
  job: Job;
  /** How many frames there are. */
  workers: number;
  globals: number;
  /** In a cooperative launch, the offset of a frame for each block. Otherwise 0. */
  resident: number;
  arguments: Uint8Array;
  /** Whether the stop flag is the device's to clear and to set. */
  stoppable: boolean;
}

export type Command =
  | Load
  | Launch
  | { op: "grow"; pages: number }
  | { op: "write"; at: number; bytes: Uint8Array<ArrayBuffer> }
  | { op: "zero" | "read"; at: number; length: number };

/**
 * The outcome of a command: what was read, a launch's milliseconds, those and the number of
 * reports to wait for, or why it failed.
 */
export type Answer = ArrayBuffer | number | [milliseconds: number, reports: number] | string;

/** What one worker has to say about a launch, if anything. Blocks are linear indices. */
export interface Report {
  ticket: number;
  /** Of a cooperative launch. */
  round: number;
  /** In ascending order of block. */
  printed: [block: number, bytes: string][];
  /** Whether text was dropped. */
  overflowed: boolean;
  trap?: Trap;
}

export interface Trap {
  /** `site` leaves the cause to the manifest. */
  kind: "site" | "access" | "stack_overflow";
  /** Offsets in the module, innermost call first. Not every engine tells them. */
  offsets: number[];
  block: number;
  /** 0 if it was stopped before its first block. */
  blocks: number;
}

/** The most bytes that a worker keeps of what one launch prints. */
export const MAX_PRINTED = 32 << 20;

/** A worker's first answers are none, and say that it is ready. */
export type Message = Answer[] | Report;

/** A memory of one page that can grow as far as the engine lets it. Phones reserve less. */
export function newMemory(shared: boolean, maximum = MAX_PAGES): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: 1, maximum, shared });
  } catch (error) {
    if (maximum < 1024) throw error;
    return newMemory(shared, maximum >> 1);
  }
}

/** Wakes the helpers. */
export function ring(control: Int32Array, helpers = Infinity): void {
  Atomics.add(control, Control.bell, 1);
  Atomics.notify(control, Control.bell, helpers);
}
