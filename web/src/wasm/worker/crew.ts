/** How helpers join a launch. One that comes late finds no seat, and nobody waits for it. */

import { Control, JOB_LENGTH, ring, type Job } from "../protocol.ts";
import type { Runner } from "./runner.ts";

/** Looks at a word before a worker goes to sleep on it, which costs tens of microseconds. */
const SPINS = 5000;

/** Runs a job on the leader and on up to `helpers` others, and waits for those that came. */
export function lead(runner: Runner, control: Int32Array, job: Job, helpers: number): void {
  if (helpers === 0) return runner.run(job, 0);
  control.set(job, Control.job);
  Atomics.store(control, Control.seats, helpers);
  ring(control, helpers);
  runner.run(job, 0);
  Atomics.store(control, Control.seats, 0);
  for (let busy; (busy = Atomics.load(control, Control.busy));) wait(control, Control.busy, busy);
}

/** Joins launches, until more than `mail` messages have been posted to this helper. */
export function help(runner: Runner, control: Int32Array, mail: number): void {
  for (;;) {
    const bell = Atomics.load(control, Control.bell);
    if (Atomics.load(control, Control.mail) !== mail) return;
    Atomics.add(control, Control.busy, 1);
    const seat = takeSeat(control);
    if (seat)
      runner.run(
        Array.from(new Uint32Array(control.buffer, 4 * Control.job, JOB_LENGTH)) as Job,
        seat,
      );
    if (Atomics.sub(control, Control.busy, 1) === 1) Atomics.notify(control, Control.busy);
    wait(control, Control.bell, bell);
  }
}

/** A number from 1 up that no other helper of this launch has, or 0. */
function takeSeat(control: Int32Array): number {
  for (;;) {
    const seat = Atomics.load(control, Control.seats);
    if (!seat || Atomics.compareExchange(control, Control.seats, seat, seat - 1) === seat)
      return seat;
  }
}

function wait(control: Int32Array, word: number, value: number): void {
  for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(control, word) !== value) return;
  Atomics.wait(control, word, value);
}
