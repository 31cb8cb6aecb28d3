/** Runs the device's commands. */

import { count } from "../../launch.ts";
import { BASE, Control, RECORD, STOP_WORD } from "../protocol.ts";
import type { Answer, Command, Launch } from "../protocol.ts";
import { lead } from "./crew.ts";
import type { Post, Runner } from "./runner.ts";
import { Cost } from "./schedule.ts";

/** The milliseconds for which an answer may wait, to go out together with later ones. */
const PATIENCE = 1;

/** Offsets in the launch record. */
const Field = { next: 0, chunk: 132, blocks: 136, base: 144, grid: 152, arguments: 256 } as const;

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
    if (answers.length) this.#post(answers, answers.filter((answer) => answer instanceof ArrayBuffer));
    [this.#answers, this.#waited] = [[], 0];
  }

  #answer(command: Command): Answer {
    const runner = this.#runner;
    switch (command.op) {
      case "launch":
        return this.#launch(command);
      case "load":
        if (command.names) this.#costs.set(command.module, command.names.map(() => new Cost()));
        else this.#costs.delete(command.module);
        return runner.load(command) ?? 0;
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

  #launch(launch: Launch): Answer {
    const { job, grid, block, shared, globals } = launch;
    const [blocks, threads] = [count(grid), count(block)];
    const cost = this.#costs.get(job[1])![job[2]]!;
    if (this.#waited + cost.estimate(blocks, threads) > PATIENCE) this.#send();
    const { workers, chunk, taper } = cost.plan(blocks, threads, launch.workers);

    const { bytes, words } = this.#runner;
    const record = new DataView(bytes.buffer, RECORD);
    record.setBigUint64(Field.next, 0n, true);
    record.setUint32(Field.chunk, chunk, true);
    record.setBigUint64(Field.blocks, BigInt(grid[0]) * BigInt(grid[1] * grid[2]), true);
    record.setBigUint64(Field.base, BASE, true);
    words.set([...grid, ...block, shared, globals, taper], (RECORD + Field.grid) / 4);
    bytes.set(launch.arguments, RECORD + Field.arguments);
    if (!launch.stoppable) words[STOP_WORD] = 0;

    const start = performance.now();
    lead(this.#runner, this.#control, job, workers - 1);
    const time = performance.now() - start;
    this.#waited += time;
    if (!words[STOP_WORD]) cost.record(time * workers, blocks, threads);
    const reports = Atomics.exchange(this.#control, Control.reports, 0);
    return reports ? [time, reports] : time;
  }
}
