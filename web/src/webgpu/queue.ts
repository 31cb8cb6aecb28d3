/** Commands, gathered into few submissions, and the errors that WebGPU reports for them. */

import { DeviceError, lostError, messageOf } from "../errors.ts";
import { roundUp } from "../format/types.ts";

/** Room for the launch records of one submission. */
const RECORD_BYTES = 256 << 10;

/** Commands that have not been submitted. */
interface Batch {
  encoder: GPUCommandEncoder;
  /** Kept open from one dispatch to the next. */
  pass?: GPUComputePassEncoder | undefined;
  /** Buffers to destroy once the commands are submitted. */
  spent: GPUBuffer[];
  ended: Promise<void>;
  settle(ending: Promise<void>): void;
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
  /** Buffers whose mapping tells that a submission has ended, which on a lost device it fails to. */
  readonly #fences: GPUBuffer[] = [];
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
    const copy = this.buffer(size, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
    this.encoder().copyBufferToBuffer(source, offset, copy, 0, size);
    return copy;
  }

  /** Looks at a snapshot whose submission has ended. */
  async read<T>(snapshot: GPUBuffer, view: (bytes: ArrayBuffer) => T): Promise<T> {
    await this.#map(snapshot);
    return view(snapshot.getMappedRange());
  }

  /** Waits for a new snapshot, looks at it and destroys it. */
  async take<T>(snapshot: GPUBuffer, view: (bytes: ArrayBuffer) => T): Promise<T> {
    try {
      await this.ended();
      return await this.read(snapshot, view);
    } finally {
      snapshot.destroy();
    }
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
    const fence =
      this.#fences.pop() ?? this.buffer(4, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
    this.guard(() => {
      batch.pass?.end();
      batch.encoder.clearBuffer(fence);
      this.device.queue.writeBuffer(this.#recordBuffer, 0, this.#records, 0, this.#recorded);
      this.device.queue.submit([batch.encoder.finish()]);
    });
    for (const buffer of batch.spent) buffer.destroy();
    batch.settle(this.#wait(fence, this.#verdicts));
    [this.#batch, this.#recorded, this.#verdicts] = [undefined, 0, []];
  }

  end(failure: DeviceError): void {
    this.failure = failure;
    this.flush();
    for (const buffer of [this.#recordBuffer, ...this.#fences]) buffer.destroy();
  }

  #open(): Batch {
    this.check();
    if (this.#batch) return this.#batch;
    let settle!: Batch["settle"];
    const ended = new Promise<void>((resolve) => (settle = resolve));
    ended.catch((error) => (this.#untold ??= error));
    queueMicrotask(() => this.flush());
    return (this.#batch = {
      encoder: this.device.createCommandEncoder(),
      spent: [],
      ended,
      settle,
    });
  }

  async #wait(fence: GPUBuffer, verdicts: Promise<GPUError | null>[]): Promise<void> {
    const [errors] = await Promise.all([Promise.all(verdicts), this.#map(fence)]);
    fence.unmap();
    this.#fences.push(fence);
    this.check();
    // Later errors follow from the first.
    const error = errors.find(Boolean);
    if (error instanceof GPUOutOfMemoryError) {
      throw new DeviceError("out-of-memory", `out of device memory: ${error.message}`);
    }
    if (error) throw new DeviceError("device", `the device failed: ${error.message}`);
  }

  async #map(buffer: GPUBuffer): Promise<void> {
    try {
      await buffer.mapAsync(GPUMapMode.READ);
    } catch (error) {
      // Nobody else can unmap it, so an abort means that the device is gone.
      if ((error as Error).name === "AbortError") this.failure ??= lostError(messageOf(error));
      throw this.failure ?? new DeviceError("device", `the device failed: ${messageOf(error)}`);
    }
  }
}
