/** Workers, in a browser and in Node. */

import { messageOf } from "../errors.ts";
import { node } from "../platform.ts";
import type { Message } from "./protocol.ts";

/** The bundle of `worker/main.ts`. As text it needs nothing of a bundler, and works from a CDN. */
declare const WORKER_SOURCE: string;

export interface Thread {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  /** Says whether Node's process must stay alive for it. */
  hold(held: boolean): void;
  terminate(): void;
}

export interface Listener {
  receive(message: Message): void;
  fail(why: string): void;
}

let sourceUrl: string | undefined;

export function spawn({ receive, fail }: Listener, url: string | URL | undefined): Thread {
  if (node) {
    const threads = node.getBuiltinModule("node:worker_threads");
    // The process's own flags, such as `--import`, are not for our workers.
    const worker = new threads.Worker(WORKER_SOURCE, { eval: true, execArgv: [] });
    worker.on("message", receive).on("error", (error) => fail(messageOf(error)));
    return {
      post: (message, transfer) => worker.postMessage(message, transfer),
      hold: (held) => (held ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  }
  url ??= sourceUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  const worker = new Worker(url);
  worker.addEventListener("message", (event) => receive(event.data));
  worker.addEventListener("error", (event) => {
    event.preventDefault();
    fail(
      event.message ?? "its script cannot be loaded: if the page forbids `blob:`, give `workerUrl`",
    );
  });
  return {
    post: (message, transfer = []) => worker.postMessage(message, transfer),
    hold() {},
    terminate: () => worker.terminate(),
  };
}

export function cores(): number {
  return (
    node?.getBuiltinModule("node:os").availableParallelism() ?? (navigator.hardwareConcurrency || 1)
  );
}

/** A browser shares memory between threads only in a cross-origin isolated page. */
export function canShareMemory(): boolean {
  return typeof SharedArrayBuffer === "function" && globalThis.crossOriginIsolated !== false;
}
