/** The compiler and the checker, off the page's thread. */

import { check } from "cuda2wasm/check";
import { CompileError, compileToWgsl, transpile, type Diagnostic } from "cuda2wasm/compiler";
import { messageOf } from "./dom.ts";

const TOOLS = { check, compileToWgsl, transpile };
export type Tools = typeof TOOLS;

/** What comes back for each message. */
export type Reply =
  { value: unknown } | { message: string; diagnostics?: Diagnostic[] | undefined };

addEventListener(
  "message",
  async ({ data: [name, values] }: MessageEvent<[keyof Tools, unknown[]]>) => {
    let reply: Reply;
    try {
      reply = { value: await Reflect.apply(TOOLS[name], undefined, values) };
    } catch (error) {
      const diagnostics = error instanceof CompileError ? error.diagnostics : undefined;
      reply = { message: messageOf(error), diagnostics };
    }
    postMessage(reply);
  },
);
