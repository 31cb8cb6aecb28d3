/** What the buttons do with a compiled project: run it, time it, or check it. */

import { createDevice, DeviceError, type Backend, type Device } from "cuda2wasm";
import type { Diagnostic, Transpiled } from "cuda2wasm/compiler";
import { byId, messageOf, tell } from "./dom.ts";
import { FILE } from "./editor.ts";
import type { Project } from "./project.ts";
import type { Results } from "./results.ts";
import { downloaded, Session, type Call, type Contents } from "./session.ts";
import { ToolWorker } from "./tools.ts";
import { BACKEND_NAMES, milliseconds, showTimes, type Timing } from "./views/times.ts";

/** One press of a button. */
export interface Job {
  project: Project;
  compiled: Transpiled;
  signal: AbortSignal;
}

const FIRST = { time: 0, frame: 0 };
/** A kernel's time is the median of this many launches, or of those that fit in the patience. */
const [SAMPLES, PATIENCE] = [15, 1500];
/** The most characters of `printf` output that are kept. */
const MAX_OUTPUT = 200_000;

export class Runner {
  readonly #results: Results;
  readonly #devices = new Map<Backend, Device>();
  readonly #timings = new Map<Backend, Timing>();
  readonly #checker = new ToolWorker();

  constructor(results: Results) {
    this.#results = results;
  }

  /** Drops what was measured and found for other source. */
  forget(): void {
    this.#timings.clear();
    showTimes(byId("comparison"), this.#timings);
    byId("findings").textContent = "";
  }

  /** Runs the kernels once, or frame after frame until it is stopped. */
  run(job: Job, backend: Backend): Promise<void> {
    const { project, signal } = job;
    byId("output").textContent = "";
    return this.#within(job, backend, async (session, device) => {
      const start = performance.now();
      for (let frame = 0; ; frame++) {
        const time = (performance.now() - start) / 1000;
        const kernels = await timed(session.calls({ time, frame }), signal, print);
        const [names, repeats] = [session.bufferNames, project.live];
        const contents = new Map<string, Contents>();
        for (const name of repeats ? [this.#results.choose(names)] : names) {
          const found = await session.read(name);
          if (found) contents.set(name, found);
        }
        signal.throwIfAborted();
        this.#results.show(names, contents);
        if (frame % 20 === 0 || !repeats) {
          const total = milliseconds([...kernels.values()].reduce((a, b) => a + b));
          const pace = repeats && frame ? `, ${Math.round(frame / time)} frames a second` : "";
          tell(byId("status"), `Ran in ${total} on ${device.description}${pace}`);
          this.#record(backend, { kernels, note: `${device.description}: the last run` });
        }
        if (!repeats) return;
        await new Promise(requestAnimationFrame);
      }
    });
  }

  /** Times each kernel on each back end, after a launch to warm up. */
  async compare(job: Job): Promise<void> {
    for (const backend of Object.keys(BACKEND_NAMES) as Backend[]) {
      tell(byId("status"), `Timing ${BACKEND_NAMES[backend]}…`);
      const timing = this.#within(job, backend, async (session, device) => {
        const sample = () => timed(session.calls(FIRST), job.signal, () => {});
        const [names, samples] = [[...(await sample()).keys()], [] as Map<string, number>[]];
        const end = performance.now() + PATIENCE;
        do samples.push(await sample());
        while (samples.length < SAMPLES && performance.now() < end);
        const median = (name: string) =>
          samples.map((it) => it.get(name)!).toSorted((a, b) => a - b)[samples.length >> 1]!;
        const kernels = new Map(names.map((name) => [name, median(name)]));
        return { kernels, note: `${device.description}: the median of ${samples.length} runs` };
      });
      const failed = (error: unknown) => ({
        kernels: new Map(),
        note: `${BACKEND_NAMES[backend]}: ${messageOf(error)}`,
      });
      const outcome = await timing.catch(failed);
      job.signal.throwIfAborted();
      this.#record(backend, outcome);
    }
    tell(byId("status"), "Timed both back ends.");
  }

  /** Checks each launch on the buffers that those before it leave, up to the first with a fault. */
  check(job: Job): Promise<Diagnostic[]> {
    const { project, signal } = job;
    return this.#within(job, "wasm", async (session) => {
      const [diagnostics, panel] = [[] as Diagnostic[], byId("findings")];
      let verdict = "No races or memory errors were found.";
      let failed = false;
      for (const { kernel, shape, values } of session.calls(FIRST)) {
        tell(byId("status"), `Checking ${kernel.name}…`);
        const variables = Object.fromEntries(session.variables(FIRST));
        const options = { ...shape, name: FILE, kernel: kernel.name, variables, performance: true };
        const request = [project.source, options, ...(await downloaded(values))] as const;
        const report = await this.#checker.call("check", [...request], signal);
        diagnostics.push(...report.diagnostics);
        failed = report.findings.length > 0 || report.error !== null;
        if (failed) {
          verdict = `The checker found faults in ${kernel.name}.`;
          break;
        }
        await kernel.launch({ ...shape, signal, print() {} }, ...values);
      }
      panel.textContent = [verdict, ...diagnostics.map(({ rendered }) => rendered)].join("\n\n");
      tell(byId("status"), verdict, failed);
      return diagnostics;
    });
  }

  async #within<T>(
    job: Job,
    backend: Backend,
    work: (session: Session, device: Device) => Promise<T>,
  ): Promise<T> {
    const known = this.#devices.get(backend);
    const device = known ?? (await createDevice({ backend }));
    this.#devices.set(backend, device);
    let session: Session;
    try {
      session = await Session.open(device, job.compiled, job.project);
    } catch (error) {
      if (!(known && error instanceof DeviceError && error.code === "lost")) throw error;
      // Stopping a kernel loses the device where a page is not isolated.
      device.dispose();
      this.#devices.delete(backend);
      return this.#within(job, backend, work);
    }
    return work(session, device).finally(() => session.dispose());
  }

  #record(backend: Backend, timing: Timing): void {
    this.#timings.set(backend, timing);
    showTimes(byId("comparison"), this.#timings);
  }
}

/** Makes the launches in order, and gives each kernel's milliseconds. */
async function timed(
  calls: Call[],
  signal: AbortSignal,
  printed: (text: string) => void,
): Promise<Map<string, number>> {
  const times = calls.map(async ({ kernel, shape, values }) => {
    const time = await kernel.time({ ...shape, signal, print: printed }, ...values);
    return [kernel.name, time] as const;
  });
  return new Map(await Promise.all(times));
}

function print(text: string): void {
  const panel = byId("output");
  const all = panel.textContent + text;
  panel.textContent = all.length > MAX_OUTPUT ? `…${all.slice(-MAX_OUTPUT)}` : all;
}
