/** Commands, gathered into few submissions, and the errors that WebGPU reports for them. */

import { DeviceError, lostError, messageOf } from "../errors.ts";
import { roundUp } from "../format/types.ts";

/** Room for the launch records of one submission. */
const RECORD_BYTES = 256 << 10;
/** Room for what the launches of one submission report. */
const RECEIPT_BYTES = 4096;
const MAX_IDLE_RECEIPTS = 8;

/** Commands that have not been submitted. */
interface Batch {
  encoder: GPUCommandEncoder;
  /** Kept open from one dispatch to the next. */
  pass?: GPUComputePassEncoder | undefined;
  /** Buffers to destroy once the commands are submitted. */
  spent: GPUBuffer[];
  /** It is mapped to tell that the commands have run, which on a lost device fails. */
  receipt: GPUBuffer;
  /** Bytes that commands copy to it. */
  noted: number;
  /** Gives those bytes. */
  ended: Promise<ArrayBuffer>;
  settle(ending: Promise<ArrayBuffer>): void;
}

export class Queue {
  readonly device: GPUDevice;
  /** Why nothing more can run. */
  failure: DeviceError | undefined;
  /** What the batch expects in `#recordBuffer`. */
  readonly #records = new Uint8Array(RECORD_BYTES);
  #recorded = 0;
  readonly #recordBuffer: GPUBuffer;
  #batch: Batch | undefined;
  /** What WebGPU has to say about the calls since the last submission. */
  #verdicts: Promise<GPUError | null>[] = [];
  readonly #idleReceipts: GPUBuffer[] = [];
  /** Those of the submissions that have not ended. */
  readonly #dueReceipts = new Set<GPUBuffer>();
  /** The first failure that nobody was told of. The next to wait is. */
  #untold: unknown;

  constructor(device: GPUDevice) {
    this.device = device;
    this.#recordBuffer = this.buffer(
      RECORD_BYTES,
      GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
    );
    void device.lost.then(({ message, reason }) => (this.failure ??= lostError(message || reason)));
  }

  check(): void {
    if (this.failure) throw this.failure;
  }

  /** Makes calls whose errors are ours, and not the page's. They fail the next submission. */
  guard<T>(act: () => T): T {
    const filters: GPUErrorFilter[] = ["validation", "internal", "out-of-memory"];
    for (const filter of filters) this.device.pushErrorScope(filter);
    try {
      return act();
    } finally {
      this.#verdicts.push(...filters.map(() => this.device.popErrorScope().catch(() => null)));
    }
  }

  buffer(size: number, usage: number): GPUBuffer {
    return this.guard(() => this.device.createBuffer({ size, usage }));
  }

  /** Where to add commands other than dispatches. */
  encoder(): GPUCommandEncoder {
    const batch = this.#open();
    batch.pass?.end();
    batch.pass = undefined;
    return batch.encoder;
  }

  /** Where to add dispatches. Given timestamps to write, it starts a pass that writes them. */
  pass(timestampWrites?: GPUComputePassTimestampWrites): GPUComputePassEncoder {
    if (timestampWrites) this.encoder();
    const batch = this.#open();
    return (batch.pass ??= batch.encoder.beginComputePass(timestampWrites && { timestampWrites }));
  }

  /** Stores a launch record for the next command. */
  record(bytes: Uint8Array): Required<GPUBufferBinding> {
    if (this.#recorded + bytes.length > RECORD_BYTES) this.flush();
    this.#open();
    const offset = this.#recorded;
    this.#records.set(bytes, offset);
    this.#recorded += roundUp(bytes.length, this.device.limits.minUniformBufferOffsetAlignment);
    return { buffer: this.#recordBuffer, offset, size: bytes.length };
  }

  /** Writes whole words at once, and so ahead of the commands that have not been submitted. */
  writeAhead(buffer: GPUBuffer, offset: number, words: ArrayBufferView): void {
    this.#open();
    this.guard(() => this.device.queue.writeBuffer(buffer, offset, words));
  }

  /** Destroys a buffer once no command waits to use it. */
  destroy(buffer: GPUBuffer): void {
    if (this.#batch) this.#batch.spent.push(buffer);
    else buffer.destroy();
  }

  /** A copy of whole words of a buffer, as they are after every command so far. */
  snapshot(source: GPUBuffer, offset = 0, size = source.size): GPUBuffer {
    const copy = this.#readable(size);
    this.encoder().copyBufferToBuffer(source, offset, copy, 0, size);
    return copy;
  }

  /** Looks at a snapshot whose submission has ended. */
  async read<T>(snapshot: GPUBuffer, view: (bytes: ArrayBuffer) => T): Promise<T> {
    try {
      await snapshot.mapAsync(GPUMapMode.READ);
    } catch (error) {
      // Nobody else can unmap it, so an abort means that the device is gone.
      if ((error as Error).name === "AbortError") this.failure ??= lostError(messageOf(error));
      throw this.failure ?? new DeviceError("device", `the device failed: ${messageOf(error)}`);
    }
    return view(snapshot.getMappedRange());
  }

  /** The first few bytes of a buffer, once every command so far has run. It needs no snapshot. */
  async note(source: GPUBuffer, size: number): Promise<ArrayBuffer> {
    if (this.#open().noted + size > RECEIPT_BYTES) this.flush();
    const batch = this.#open();
    const offset = (batch.noted += size) - size;
    this.encoder().copyBufferToBuffer(source, 0, batch.receipt, offset, size);
    return (await batch.ended).slice(offset, offset + size);
  }

  /** Settles when every command so far has run. */
  async ended(): Promise<void> {
    try {
      await this.#open().ended;
      if (this.#untold) throw this.#untold;
    } finally {
      this.#untold = undefined;
    }
  }

  flush(): void {
    const batch = this.#batch;
    if (!batch) return;
    this.guard(() => {
      batch.pass?.end();
      this.device.queue.writeBuffer(this.#recordBuffer, 0, this.#records, 0, this.#recorded);
      this.device.queue.submit([batch.encoder.finish()]);
    });
    for (const buffer of batch.spent) buffer.destroy();
    batch.settle(this.#wait(batch.receipt, this.#verdicts));
    [this.#batch, this.#recorded, this.#verdicts] = [undefined, 0, []];
  }

  /**
   * Runs a launch by itself, and gives it `milliseconds` from when earlier work has ended. WebGPU
   * cannot stop a dispatch, so passing that costs the device.
   */
  limit<T>(milliseconds: number, complaint: string, launch: () => Promise<T>): Promise<T> {
    this.flush();
    const [started, ended] = [this.device.queue.onSubmittedWorkDone(), launch()];
    this.flush();
    const watch = () => {
      const timer = setTimeout(() => this.end(lostError(complaint)), milliseconds);
      return ended.finally(() => clearTimeout(timer));
    };
    return Promise.race([started, ended]).then(watch);
  }

  /** Fails all that waits for the device, and all later calls. */
  end(failure: DeviceError): void {
    this.failure = failure;
    this.flush();
    for (const buffer of [this.#recordBuffer, ...this.#idleReceipts, ...this.#dueReceipts])
      buffer.destroy();
  }

  #readable(size: number): GPUBuffer {
    return this.buffer(size, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
  }

  #open(): Batch {
    this.check();
    if (this.#batch) return this.#batch;
    const encoder = this.device.createCommandEncoder();
    const receipt = this.#idleReceipts.pop() ?? this.#readable(RECEIPT_BYTES);
    encoder.clearBuffer(receipt);
    let settle!: Batch["settle"];
    const ended = new Promise<ArrayBuffer>((resolve) => (settle = resolve));
    ended.catch((error) => (this.#untold ??= error));
    queueMicrotask(() => this.flush());
    return (this.#batch = { encoder, spent: [], receipt, noted: 0, ended, settle });
  }

  async #wait(receipt: GPUBuffer, verdicts: Promise<GPUError | null>[]): Promise<ArrayBuffer> {
    this.#dueReceipts.add(receipt);
    const [errors, notes] = await Promise.all([
      Promise.all(verdicts),
      this.read(receipt, (bytes) => bytes.slice(0)),
    ]);
    this.#dueReceipts.delete(receipt);
    receipt.unmap();
    if (this.failure || this.#idleReceipts.length === MAX_IDLE_RECEIPTS) receipt.destroy();
    else this.#idleReceipts.push(receipt);
    this.check();
    // Later errors follow from the first.
    const error = errors.find(Boolean);
    if (!error) return notes;
    const code = error instanceof GPUOutOfMemoryError ? "out-of-memory" : "device";
    throw new DeviceError(code, `the device failed: ${error.message}`);
  }
}
