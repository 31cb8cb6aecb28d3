/** One buffer with copies of several allocations, for shaders that cannot bind each. */

import type { Request } from "../driver.ts";
import type { Detailed } from "../format/shaders.ts";
import { pointerAt } from "./choice.ts";
import { PADDING, numberOf } from "./memory.ts";

export class Heap {
  readonly size: number = PADDING;
  readonly #members: { number: number; offset: number; buffer: GPUBuffer }[] = [];

  constructor(
    contents: NonNullable<Detailed["heap"]>,
    request: Request,
    live: Map<number, GPUBuffer>,
  ) {
    const pointers = contents.arguments.map((offset) => pointerAt(offset, request));
    if (contents.globals) pointers.push(request.globals);
    for (const number of contents.everything ? live.keys() : new Set(pointers.map(numberOf))) {
      const buffer = live.get(number);
      if (!buffer) continue;
      this.#members.push({ number, offset: this.size, buffer });
      this.size += buffer.size;
    }
  }

  /** For each number, the offset and the size of its copy. */
  directory(): Uint32Array {
    const highest = this.#members.reduce((most, { number }) => Math.max(most, number), 0);
    const entries = new Uint32Array(2 * (highest + 1));
    for (const { number, offset, buffer } of this.#members)
      entries.set([offset, buffer.size], 2 * number);
    return entries;
  }

  copyIn(encoder: GPUCommandEncoder, heap: GPUBuffer): void {
    for (const { offset, buffer } of this.#members)
      encoder.copyBufferToBuffer(buffer, 0, heap, offset, buffer.size);
  }

  copyBack(encoder: GPUCommandEncoder, heap: GPUBuffer): void {
    for (const { offset, buffer } of this.#members)
      encoder.copyBufferToBuffer(heap, offset, buffer, 0, buffer.size);
  }
}
