/** One worker's instances, and its part of a launch. */

import { messageOf } from "../../errors.ts";
import { BadPointer, printf } from "../../format/printf.ts";
import { BASE, Control, MAX_PRINTED, PAGE, RECORD, STOP_WORD, TRAPPED } from "../protocol.ts";
import type { Job, Load, Message, Report, Trap } from "../protocol.ts";

export type Post = (message: Message, transfer?: ArrayBuffer[]) => void;
type Entry = (record: number, frame: number) => void;

/** The most arguments of one `printf` that are read. CUDA reads 32. */
const MAX_PRINT_ARGUMENTS = 1024;
/** What a call's entry costs beyond its text. */
const ENTRY_BYTES = 32;

export class Runner {
  bytes: Uint8Array;
  words: Int32Array;
  readonly #memory: WebAssembly.Memory;
  readonly #control: Int32Array;
  readonly #post: Post;
  readonly #modules = new Map<number, Entry[]>();
  #printed: Report["printed"] = [];
  #printedBytes = 0;

  constructor(memory: WebAssembly.Memory, control: Int32Array, post: Post) {
    this.#memory = memory;
    this.#control = control;
    this.#post = post;
    this.bytes = new Uint8Array(memory.buffer);
    this.words = new Int32Array(memory.buffer);
  }

  /** Sees to it that the memory has this many pages, which another thread may have added. */
  reach(pages: number): void {
    if (this.bytes.length >= pages * PAGE) return;
    const present = this.#memory.grow(0);
    try {
      if (present < pages) this.#memory.grow(pages - present);
    } finally {
      this.bytes = new Uint8Array(this.#memory.buffer);
      this.words = new Int32Array(this.#memory.buffer);
    }
  }

  /** Says what is wrong with the module, if anything. */
  load({ module, code, names = [] }: Load): string | undefined {
    if (!code) return void this.#modules.delete(module);
    const env = { memory: this.#memory, print: this.#print.bind(this), clock };
    try {
      const { exports } = new WebAssembly.Instance(code, { env });
      const missing = names.find((name) => typeof exports[name] !== "function");
      if (missing) return `\`${missing}\` is not exported`;
      this.#modules.set(
        module,
        names.map((name) => exports[name] as Entry),
      );
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Runs blocks until none is left, and posts a report if there is anything to say. */
  run([ticket, module, entry, frames, frameSize, pages, round]: Job, seat: number): void {
    const frame = frames + seat * frameSize;
    let trap: Trap | undefined;
    this.reach(pages);
    this.words.fill(0, frame / 4, frame / 4 + 3);
    try {
      // A helper that has yet to read its mail leaves the blocks to the others.
      this.#modules.get(module)?.[entry]!(RECORD, frame);
    } catch (error) {
      Atomics.store(this.words, STOP_WORD, TRAPPED);
      trap = trapOf(error as Error, new DataView(this.bytes.buffer, frame));
    }
    if (!trap && !this.#printedBytes) return;
    const [printed, overflowed] = [this.#printed, this.#printedBytes > MAX_PRINTED];
    this.#post({ ticket, round, printed, overflowed, ...(trap && { trap }) });
    Atomics.add(this.#control, Control.reports, 1);
    [this.#printed, this.#printedBytes] = [[], 0];
  }

  #print(_launch: number, format: number, values: number, count: number, block: bigint): void {
    if (this.#printedBytes > MAX_PRINTED) return;
    const { bytes } = this;
    const view = new DataView(bytes.buffer, values >>> 0);
    const length = Math.min(count >>> 0, MAX_PRINT_ARGUMENTS);
    const given = Array.from({ length }, (_, index) => view.getBigUint64(8 * index, true));
    const load = (address: bigint) =>
      address < BASE ? undefined : bytes.subarray(Number(address - BASE));
    const text = printf(BASE + BigInt(format >>> 0), given, load);
    this.#printed.push([Number(block), text]);
    this.#printedBytes += text.length + ENTRY_BYTES;
  }
}

/** Every worker's clock starts from the same moment. */
function clock(): bigint {
  return (
    BigInt(Math.round(performance.timeOrigin * 1e6)) + BigInt(Math.round(performance.now() * 1e6))
  );
}

function trapOf(error: Error, frame: DataView): Trap {
  let kind: Trap["kind"] = "stack_overflow";
  if (error instanceof BadPointer) kind = "access";
  if (error instanceof WebAssembly.RuntimeError)
    kind = /unreachable/i.test(error.message) ? "site" : "access";
  const calls = error.stack?.matchAll(/wasm-function\[\d+\]:(0x[\da-f]+)/g) ?? [];
  return {
    kind,
    offsets: Array.from(calls, (call) => Number(call[1])),
    block: Number(frame.getBigUint64(0, true)),
    blocks: frame.getUint32(8, true),
  };
}
