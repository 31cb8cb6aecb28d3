import type { Gpu } from "./dispatch.ts";

/** Times the commands that are added until it stops: by the GPU's clock, or else by the page's. */
export class Stopwatch {
  readonly #gpu: Gpu;
  readonly #queries: GPUQuerySet | undefined;
  /** When earlier commands had ended, and pipelines were compiled. */
  readonly #start: Promise<number> | undefined;

  constructor(gpu: Gpu) {
    const { queue } = (this.#gpu = gpu);
    if (queue.device.features.has("timestamp-query")) {
      // An empty queue has room for every launch record, so that one pass holds all dispatches.
      queue.flush();
      this.#queries = queue.device.createQuerySet({ type: "timestamp", count: 2 });
      queue.pass({ querySet: this.#queries, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 });
    } else {
      this.#start = queue.ended().then(() => performance.now());
      queue.flush();
    }
  }

  /** In milliseconds. */
  async stop(): Promise<number> {
    const [{ queue, buffers }, queries] = [this.#gpu, this.#queries];
    if (!queries) {
      const [start] = await Promise.all([this.#start!, queue.ended()]);
      return performance.now() - start;
    }
    const ticks = buffers.kept("timestamps", 16);
    queue.encoder().resolveQuerySet(queries, 0, 2, ticks, 0);
    const timestamps = buffers.read(ticks).finally(() => queries.destroy());
    const [start, end] = new BigUint64Array(await timestamps);
    return Math.max(Number(end! - start!), 0) / 1e6;
  }
}
