/** What a launch leaves for the host: its fault, and what it printed. */

import type { Request } from "../driver.ts";
import { DeviceError, faultError, placeOf, type Place } from "../errors.ts";
import type { Cause } from "../format/manifest.ts";
import { BadPointer, decodeOutput, printf } from "../format/printf.ts";
import type { Shader } from "../format/shaders.ts";
import type { Triple } from "../launch.ts";
import { bytesOf } from "../platform.ts";
import { numberOf, offsetOf, type Buffers } from "./memory.ts";
import type { Queue } from "./queue.ts";

/** Indices of words in a report. */
const Word = { fault: 0, block: 1, used: 4, overflowed: 5, records: 8 } as const;
const PRINT_RECORD = 1;
/** The allocation number that stands for the report itself. */
const OWN_NUMBER = 2 ** 32 - 1;
const HEADER_BYTES = 4 * Word.records;
const PRINT_BYTES = 4 << 20;

/** What it takes to make sense of a report. */
export interface Context {
  name: string;
  shader: Shader;
  files: string[];
  request: Request;
}

export class Report {
  readonly binding: Required<GPUBufferBinding>;
  readonly #queue: Queue;
  readonly #buffers: Buffers;
  readonly #prints: boolean;
  /** The allocations that its strings are likely to lie in, by number. */
  readonly #snapshots = new Map<number, GPUBuffer>();

  /** Adds the command that empties it. */
  constructor(queue: Queue, buffers: Buffers, prints: boolean) {
    const size = prints ? PRINT_BYTES : 2 * HEADER_BYTES;
    this.binding = { buffer: buffers.kept("report", size), offset: 0, size };
    this.#queue = queue;
    this.#buffers = buffers;
    this.#prints = prints;
    queue.encoder().clearBuffer(this.binding.buffer, 0, HEADER_BYTES);
  }

  /** Follows the last dispatch. Once the launch has ended, it prints its text and fails with its fault. */
  async deliver(context: Context): Promise<void> {
    const [queue, { buffer }, { globals, pointers }] = [this.#queue, this.binding, context.request];
    if (!this.#prints)
      return this.#explain(new Uint32Array(await queue.note(buffer, HEADER_BYTES)), context);
    // Later launches may change or free these.
    const own = queue.snapshot(buffer);
    for (const number of new Set([globals, ...pointers].map(numberOf))) {
      this.#snapshots.set(number, queue.snapshot(this.#buffers.live.get(number)!));
    }
    try {
      await queue.ended();
      const all = await queue.read(own, (bytes) => new Uint32Array(bytes));
      await this.#explain(all.subarray(0, Word.records + all[Word.used]!), context);
    } finally {
      for (const snapshot of [own, ...this.#snapshots.values()]) snapshot.destroy();
    }
  }

  async #explain(words: Uint32Array, { name, shader, files, request }: Context): Promise<void> {
    const fail = (cause: Cause, block: Triple, place?: Place) =>
      faultError({ kernel: name, cause, block, blocks: 1 }, place, request.timeout);

    const copies = new Map([[OWN_NUMBER, bytesOf(words)]]);
    let [text, error] = ["", undefined as DeviceError | undefined];
    for (const { block, values } of printsIn(words)) {
      const line = await this.#format(values, copies);
      if (line === undefined) error ??= fail("access", block);
      else if (!error) text += line;
    }
    if (text) request.print(decodeOutput(text));

    const fault = shader.faults[words[Word.fault]! - 1];
    if (fault) throw fail(fault.cause, tripleAt(words, Word.block), placeOf(fault.location, files));
    if (error) throw error;
    if (words[Word.overflowed]) {
      const message = `some output is missing, as WebGPU keeps ${PRINT_BYTES >> 20} MiB for a launch`;
      throw new DeviceError("output", message);
    }
  }

  /** One call's text, or none for a bad pointer. An allocation is downloaded when it is first needed. */
  async #format(values: bigint[], copies: Map<number, Uint8Array>): Promise<string | undefined> {
    const load = (address: bigint) => copies.get(numberOf(address))?.subarray(offsetOf(address));
    try {
      return printf(values[0]!, values.slice(1), load);
    } catch (error) {
      if (!(error instanceof BadPointer)) throw error;
      const number = numberOf(error.address);
      const [snapshot, live] = [this.#snapshots.get(number), this.#buffers.live.get(number)];
      if (copies.has(number) || !(snapshot ?? live)) return undefined;
      const bytes = snapshot
        ? this.#queue.read(snapshot, (mapped) => mapped)
        : this.#buffers.read(live!);
      return this.#format(values, copies.set(number, new Uint8Array(await bytes)));
    }
  }
}

function tripleAt(words: Uint32Array, at: number): Triple {
  return [...words.subarray(at, at + 3)] as Triple;
}

/** Each call of `printf` in the order of the blocks, with its format and then its arguments. */
function printsIn(words: Uint32Array): { block: Triple; values: bigint[] }[] {
  const prints = [];
  for (let at: number = Word.records, length; (length = words[at]); at += length) {
    if (words[at + 1] !== PRINT_RECORD || length < 7 || at + length > words.length) continue;
    const values = [
      ...new BigUint64Array(words.slice(at + 5, at + length).buffer, 0, (length - 5) >> 1),
    ];
    prints.push({ block: tripleAt(words, at + 2), values });
  }
  return prints.toSorted(({ block: a }, { block: b }) => a[2] - b[2] || a[1] - b[1] || a[0] - b[0]);
}
