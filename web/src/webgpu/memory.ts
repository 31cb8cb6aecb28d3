/** Allocations: each is a buffer with a number, which is the high half of its addresses. */

import type { Allocation } from "../driver.ts";
import { roundUp } from "../format/types.ts";
import { outOfMemory } from "../memory.ts";
import type { Queue } from "./queue.ts";

/** The size of every buffer is a multiple of this, and not zero. */
export const PADDING = 16;
const MAX_ALLOCATION = 2 ** 31;

/** WebGPU copies whole words. This replaces some bytes of one: `edit` is a mask, and new bits. */
const EDIT_WORD = `
@group(0) @binding(0) var<storage, read_write> word: u32;
@group(0) @binding(1) var<uniform> edit: vec2u;
@compute @workgroup_size(1) fn main() { word = (word & ~edit.x) | edit.y; }`;

export function numberOf(address: bigint): number {
  return Number(address >> 32n);
}

export function offsetOf(address: bigint): number {
  return Number(BigInt.asUintN(32, address));
}

export class Buffers {
  /** By number. */
  readonly live = new Map<number, GPUBuffer>();
  /** The most bytes that a shader can bind. */
  readonly largest: number;
  reserved = 0;
  readonly #queue: Queue;
  readonly #freeNumbers: number[] = [];
  /** Buffers that launches use in turn, by purpose. */
  readonly #kept = new Map<string, GPUBuffer>();
  #editWord: GPUComputePipeline | undefined;

  constructor(queue: Queue) {
    const { maxStorageBufferBindingSize, maxBufferSize } = queue.device.limits;
    const largest = Math.min(maxStorageBufferBindingSize, maxBufferSize, MAX_ALLOCATION);
    this.largest = largest - (largest % PADDING);
    this.#queue = queue;
  }

  allocate(size: number, contents?: Uint8Array): Allocation {
    this.#queue.check();
    if (size > this.largest) {
      throw outOfMemory(size, `a buffer of this GPU holds ${this.largest}: use the wasm back end`);
    }
    const { VERTEX, INDEX, INDIRECT, UNIFORM } = GPUBufferUsage;
    const buffer = this.#create(size, VERTEX | INDEX | INDIRECT | UNIFORM);
    const number = this.#freeNumbers.pop() ?? this.live.size + 1;
    this.live.set(number, buffer);
    if (contents) this.#fill(buffer, contents);
    return {
      address: BigInt(number) << 32n,
      gpuBuffer: buffer,
      write: (offset, bytes) => this.#write(buffer, offset, bytes),
      read: (offset, length) => this.read(buffer, offset, length),
      free: () => {
        this.live.delete(number);
        this.#freeNumbers.push(number);
        this.#destroy(buffer);
      },
    };
  }

  /** At least `size` bytes with any contents, which the next launch may overwrite. */
  kept(purpose: string, size: number): GPUBuffer {
    let buffer = this.#kept.get(purpose);
    if (buffer && buffer.size >= size) return buffer;
    if (buffer) this.#destroy(buffer);
    this.#kept.set(purpose, (buffer = this.#create(size, GPUBufferUsage.QUERY_RESOLVE)));
    return buffer;
  }

  /** Like `kept`, with these words at its start. */
  keptWith(purpose: string, words: Uint32Array): GPUBuffer {
    const [buffer, source] = [this.kept(purpose, words.byteLength), this.#create(words.byteLength)];
    this.#queue.writeAhead(source, 0, words);
    this.#queue.encoder().copyBufferToBuffer(source, 0, buffer, 0, words.byteLength);
    this.#destroy(source);
    return buffer;
  }

  async read(buffer: GPUBuffer, offset = 0, length = buffer.size): Promise<ArrayBuffer> {
    const skipped = offset % 4;
    const snapshot = this.#queue.snapshot(buffer, offset - skipped, roundUp(skipped + length, 4));
    try {
      await this.#queue.ended();
      return await this.#queue.read(snapshot, (bytes) => bytes.slice(skipped, skipped + length));
    } finally {
      snapshot.destroy();
    }
  }

  destroyAll(): void {
    for (const buffer of [...this.live.values(), ...this.#kept.values()]) this.#destroy(buffer);
  }

  #create(size: number, usage = 0): GPUBuffer {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const buffer = this.#queue.buffer(
      roundUp(size || 1, PADDING),
      usage | STORAGE | COPY_SRC | COPY_DST,
    );
    this.reserved += buffer.size;
    return buffer;
  }

  #destroy(buffer: GPUBuffer): void {
    this.reserved -= buffer.size;
    this.#queue.destroy(buffer);
  }

  /** Writes to a new buffer, which no command uses yet. */
  #fill(buffer: GPUBuffer, bytes: Uint8Array): void {
    const [whole, last] = [bytes.length - (bytes.length % 4), new Uint8Array(4)];
    last.set(bytes.subarray(whole));
    this.#queue.writeAhead(buffer, 0, bytes.subarray(0, whole));
    if (whole < bytes.length) this.#queue.writeAhead(buffer, whole, last);
  }

  #write(buffer: GPUBuffer, offset: number, bytes: Uint8Array): void {
    const head = Math.min(roundUp(offset, 4) - offset, bytes.length);
    const tail = bytes.length - ((bytes.length - head) % 4);
    this.#queue.flush();
    if (head < tail) this.#queue.writeAhead(buffer, offset + head, bytes.subarray(head, tail));
    if (head) this.#writeWithinWord(buffer, offset, bytes.subarray(0, head));
    if (tail < bytes.length) this.#writeWithinWord(buffer, offset + tail, bytes.subarray(tail));
  }

  #writeWithinWord(buffer: GPUBuffer, offset: number, bytes: Uint8Array): void {
    const [queue, within, word] = [this.#queue, offset % 4, this.kept("word", 4)];
    const edit = new Uint8Array(8).fill(0xff, within, within + bytes.length);
    edit.set(bytes, 4 + within);
    this.#editWord ??= pipelineOf(queue, EDIT_WORD);
    const record = queue.record(edit);
    queue.encoder().copyBufferToBuffer(buffer, offset - within, word, 0, 4);
    runOnce(queue, this.#editWord, [{ buffer: word }, record]);
    queue.encoder().copyBufferToBuffer(word, 0, buffer, offset - within, 4);
  }
}

/** One of the runtime's own small shaders. */
export function pipelineOf(queue: Queue, code: string): GPUComputePipeline {
  const { device } = queue;
  return queue.guard(() =>
    device.createComputePipeline({
      layout: "auto",
      compute: { module: device.createShaderModule({ code }) },
    }),
  );
}

/** Runs such a shader as one workgroup. */
export function runOnce(
  queue: Queue,
  pipeline: GPUComputePipeline,
  buffers: GPUBufferBinding[],
): void {
  const entries = buffers.map((resource, binding) => ({ binding, resource }));
  const pass = queue.pass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(
    0,
    queue.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
  );
  pass.dispatchWorkgroups(1);
}
