/** The device's memory, as the calling thread sees it. */

import type { Allocation } from "../driver.ts";
import { roundUp } from "../format/types.ts";
import { outOfMemory } from "../memory.ts";
import { Pool } from "./pool.ts";
import { ALIGN, BASE, MARGIN, MAX_PAGES, PAGE, RECORD_END } from "./protocol.ts";
import type { Queue } from "./queue.ts";

/** Commands run in order, so a range can be handed out again while earlier ones still use it. */
export class Heap {
  pages = 1;
  readonly #pool = new Pool(RECORD_END);
  readonly #queue: Queue;
  /** The memory if it is shared. Otherwise the leader has it. */
  readonly #shared: WebAssembly.Memory | undefined;

  constructor(queue: Queue, shared: WebAssembly.Memory | undefined) {
    this.#queue = queue;
    this.#shared = shared;
  }

  /** The offset of `size` bytes with any contents. `size` is a multiple of the alignment. */
  take(size: number): number {
    this.#queue.check();
    const start = this.#pool.take(size);
    const needed = Math.ceil((this.#pool.top + MARGIN) / PAGE);
    const ample = Math.min(MAX_PAGES, Math.max(needed, this.pages + (this.pages >> 2)));
    if (
      needed <= this.pages ||
      (needed <= MAX_PAGES && (this.#grow(ample) || this.#grow(needed)))
    ) {
      return start;
    }
    this.give(start, size);
    throw outOfMemory(size, `the memory cannot grow that far past ${this.pages * PAGE}`);
  }

  give(start: number, size: number): void {
    this.#pool.give(start, size);
  }

  allocate(size: number, contents?: Uint8Array): Allocation {
    const rounded = roundUp(size || 1, ALIGN);
    const start = this.take(rounded);
    if (contents) this.write(start, contents);
    else if (!this.#view(start, size)?.fill(0))
      this.#queue.push({ command: { op: "zero", at: start, length: size } });
    return {
      address: BASE + BigInt(start),
      write: (offset, bytes) => this.write(start + offset, bytes),
      read: async (offset, length) =>
        this.#view(start + offset, length)?.slice().buffer ??
        ((await this.#queue.ask({ op: "read", at: start + offset, length })) as ArrayBuffer),
      free: () => this.give(start, rounded),
    };
  }

  #grow(pages: number): boolean {
    try {
      this.#shared?.grow(pages - this.pages);
    } catch {
      return false;
    }
    this.pages = pages;
    this.#queue.push({ command: { op: "grow", pages } });
    return true;
  }

  write(at: number, bytes: Uint8Array): void {
    const view = this.#view(at, bytes.length);
    if (view) view.set(bytes);
    else this.#queue.push({ command: { op: "write", at, bytes: new Uint8Array(bytes) } });
  }

  /** Part of the memory, if this thread can see it and no command has yet to use it. */
  #view(at: number, length: number): Uint8Array | undefined {
    this.#queue.check();
    return this.#shared && this.#queue.idle
      ? new Uint8Array(this.#shared.buffer, at, length)
      : undefined;
  }
}
