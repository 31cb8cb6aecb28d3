/** Runs the device's commands. */

import { count } from "../../launch.ts";
import { Control, JOB_LENGTH, RECORD, STOP_WORD, TRAPPED } from "../protocol.ts";
import type { Answer, Command, Launch, Load } from "../protocol.ts";
import { lead } from "./crew.ts";
import type { Post, Runner } from "./runner.ts";
import { Cost, type Plan } from "./schedule.ts";

/** The milliseconds for which an answer may wait, to go out together with later ones. */
const PATIENCE = 1;

/** The fields of the launch record, as indices of the memory's words. */
const Word = {
  chunk: (RECORD + 132) / 4,
  blocks: (RECORD + 136) / 4,
  base: (RECORD + 144) / 4,
  resume: (RECORD + 192) / 4,
  pending: (RECORD + 196) / 4,
  arguments: (RECORD + 256) / 4,
};

export class Leader {
  readonly #runner: Runner;
  readonly #control: Int32Array;
  readonly #post: Post;
  /** By module and kernel. */
  readonly #costs = new Map<number, Cost[]>();
  #answers: Answer[] = [];
  /** Milliseconds of launches since the first of those answers. */
  #waited = 0;

  constructor(runner: Runner, control: Int32Array, post: Post) {
    this.#runner = runner;
    this.#control = control;
    this.#post = post;
  }

  run(commands: Command[]): void {
    for (const command of commands) {
      const answer = this.#answer(command);
      this.#answers.push(answer);
    }
    this.#send();
  }

  #send(): void {
    const answers = this.#answers;
    const copies = answers.filter((answer) => answer instanceof ArrayBuffer);
    if (answers.length) this.#post(answers, copies);
    [this.#answers, this.#waited] = [[], 0];
  }

  #answer(command: Command): Answer {
    const runner = this.#runner;
    switch (command.op) {
      case "launch":
        return this.#launch(command);
      case "load":
        return this.#load(command);
      case "read":
        return runner.bytes.slice(command.at, command.at + command.length).buffer;
      case "write":
        runner.bytes.set(command.bytes, command.at);
        return 0;
      case "zero":
        runner.bytes.fill(0, command.at, command.at + command.length);
        return 0;
      case "grow":
        runner.reach(command.pages);
        return 0;
    }
  }

  #load(load: Load): Answer {
    const costs = load.names?.map(() => new Cost());
    if (costs) this.#costs.set(load.module, costs);
    else this.#costs.delete(load.module);
    return this.#runner.load(load) ?? 0;
  }

  #launch(launch: Launch): Answer {
    const { job, grid, block, shared, globals, resident } = launch;
    const [blocks, threads] = [count(grid), count(block)];
    const cost = this.#costs.get(job[1])![job[2]]!;
    if (this.#waited + cost.estimate(blocks, threads) > PATIENCE) this.#send();
    const plan = cost.plan(blocks, threads, launch.workers);

    const { bytes, words } = this.#runner;
    if (!launch.stoppable) words[STOP_WORD] = 0;
    words[Word.chunk] = plan.chunk;
    // The base, in two words, and the fields that follow it.
    words.set([0, 1, ...grid, ...block, shared, globals, plan.taper, resident, 0, 0], Word.base);
    bytes.set(launch.arguments, 4 * Word.arguments);

    const start = performance.now();
    for (let round = 0; ; round++) {
      job[JOB_LENGTH - 1] = round;
      this.#runGrid(launch, plan);
      if (!resident || !words[Word.pending] || words[STOP_WORD] === TRAPPED) break;
      words.set([words[Word.pending]!, 0], Word.resume);
    }
    const time = performance.now() - start;
    this.#waited += time;
    if (!words[STOP_WORD]) cost.record(time * plan.workers, blocks, threads);
    const reports = Atomics.exchange(this.#control, Control.reports, 0);
    return reports ? [time, reports] : time;
  }

  /** Runs each block once. Slices grow, so that there are few. */
  #runGrid({ job, grid, resident }: Launch, { sliced, workers }: Plan): void {
    const { bytes, words } = this.#runner;
    const [record, all] = [new DataView(bytes.buffer), BigInt(grid[0]) * BigInt(grid[1] * grid[2])];
    let [done, slice] = [0n, sliced && !resident ? BigInt(workers) : all];
    do {
      record.setBigUint64(RECORD, done, true);
      done = done + slice < all ? done + slice : all;
      slice += slice / 2n + 1n;
      record.setBigUint64(4 * Word.blocks, done, true);
      lead(this.#runner, this.#control, job, workers - 1);
    } while (done < all && words[STOP_WORD] !== TRAPPED);
  }
}
