/** How many workers a launch gets, and how many blocks each claims at a time. */

/** Milliseconds of work that repay waking one more worker. */
const WORK_PER_WORKER = 0.03;
/** The most milliseconds in a chunk. A grid-stride loop needs this many to walk memory in long streams. */
const CHUNK_TIME = 0.4;
const MAX_CHUNK = 1 << 16;
/** The most blocks in a chunk of a kernel that has not been timed. */
const MAX_FIRST_CHUNK = 256;
/** A worker claims at most this fraction of its share of the blocks left, so that all end together. */
const TAPER_PER_WORKER = 3;
/** The milliseconds of running after which an engine has optimised a kernel. */
const WARM_UP = 250;
/** The milliseconds of a launch that is worth slicing. */
const LONG = 5;

export interface Plan {
  /**
   * Whether to run the blocks in several calls. An engine starts a function as slow code, and
   * moves to its optimised code only on a later call.
   */
  sliced: boolean;
  workers: number;
  chunk: number;
  taper: number;
}

/** What a kernel's threads have cost so far. */
export class Cost {
  /** In milliseconds of one worker. */
  #perThread: number | undefined;
  #total = 0;

  /** The milliseconds that a launch would take on one worker. */
  estimate(blocks: number, threads: number): number {
    return (this.#perThread ?? Infinity) * blocks * threads;
  }

  /** A lower cost is believed only slowly: a long launch on one core loses more than a short one on all. */
  record(busy: number, blocks: number, threads: number): void {
    this.#total += busy;
    this.#perThread = Math.max(busy / (blocks * threads), (this.#perThread ?? 0) * 0.75);
  }

  plan(blocks: number, threads: number, available: number): Plan {
    const work = this.estimate(blocks, threads);
    const workers = Math.max(1, Math.min(Math.floor(work / WORK_PER_WORKER), blocks, available));
    const sliced = this.#total < WARM_UP * workers && work > LONG;
    if (workers === 1) return { sliced, workers, chunk: MAX_CHUNK, taper: 0 };
    const chunk = work === Infinity ? MAX_FIRST_CHUNK : Math.floor((CHUNK_TIME * blocks) / work);
    return {
      sliced,
      workers,
      chunk: Math.max(1, Math.min(chunk, MAX_CHUNK)),
      taper: workers * TAPER_PER_WORKER,
    };
  }
}
