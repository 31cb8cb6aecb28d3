/** Calls the compiler or the checker in a worker, one call at a time. */

import type { Diagnostic } from "cuda2wasm/compiler";
import type { Reply, Tools } from "./tools-worker.ts";

export class ToolError extends Error {
  readonly diagnostics: Diagnostic[];

  constructor(message: string, diagnostics: Diagnostic[] = []) {
    super(message);
    this.diagnostics = diagnostics;
  }
}

export class ToolWorker {
  #worker: Worker | undefined;
  #last: Promise<unknown> = Promise.resolve();

  /** `signal` ends the worker, as nothing else can interrupt it. */
  call<N extends keyof Tools>(
    name: N,
    values: Parameters<Tools[N]>,
    signal?: AbortSignal,
  ): ReturnType<Tools[N]> {
    const result = this.#last.then(() => this.#send([name, values], signal));
    this.#last = result.catch(() => {});
    return result as ReturnType<Tools[N]>;
  }

  #send(request: unknown, signal: AbortSignal | undefined): Promise<unknown> {
    signal?.throwIfAborted();
    const worker = (this.#worker ??= new Worker(new URL("./tools-worker.ts", import.meta.url), {
      type: "module",
    }));
    const answered = new AbortController();
    const reply = new Promise((resolve, reject) => {
      const end = (reason: unknown) => {
        worker.terminate();
        this.#worker = undefined;
        reject(reason);
      };
      const receive = ({ data }: MessageEvent<Reply>) =>
        "value" in data
          ? resolve(data.value)
          : reject(new ToolError(data.message, data.diagnostics));
      const until = { signal: answered.signal };
      worker.addEventListener("message", receive, until);
      worker.addEventListener(
        "error",
        () => end(new ToolError("The compiler did not load.")),
        until,
      );
      signal?.addEventListener("abort", () => end(signal.reason), until);
      worker.postMessage(request, []);
    });
    return reply.finally(() => answered.abort());
  }
}
