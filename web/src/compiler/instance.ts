/** An instance of one of the programs in crates/wasm-api. */

import { messageOf } from "../errors.ts";
import { fetchBytes, type ByteSource } from "../platform.ts";
import { CompileError, failure, type Diagnostic } from "./diagnostics.ts";
import type { CompileOptions, Text } from "./options.ts";

/** The caller's side of one compilation. */
export interface Host {
  read(path: string): Uint8Array | undefined;
  write(output: Uint8Array): void;
}

/** One of a program's functions. The request and the answer are JSON. */
export type Entry = (text: Uint8Array, request: string, host: Host) => string;

export class Instance {
  readonly #initialize: (options: { module_or_path: Uint8Array }) => Promise<unknown>;
  readonly #reset: () => void;
  readonly #url: () => URL;
  #loading: Promise<unknown> | undefined;

  /** Takes the bindings' own two functions, and where the program lies by default. */
  constructor(
    initialize: (options: { module_or_path: Uint8Array }) => Promise<unknown>,
    reset: () => void,
    url: () => URL,
  ) {
    this.#initialize = initialize;
    this.#reset = reset;
    this.#url = url;
  }

  async load(source?: ByteSource): Promise<void> {
    this.#loading ??= fetchBytes(source ?? this.#url())
      .then((bytes) => this.#initialize({ module_or_path: bytes }))
      .catch((error) => {
        this.#loading = undefined;
        throw new Error(`cannot load the compiler: ${messageOf(error)}`, { cause: error });
      });
    await this.#loading;
  }

  /** Gives a function's answer, and the bytes that it wrote. */
  async call<Answer>(
    entry: Entry,
    source: Text,
    options: CompileOptions,
  ): Promise<[Answer, Uint8Array<ArrayBuffer>]> {
    if (typeof source !== "string" && !ArrayBuffer.isView(source)) {
      throw new TypeError("CUDA source is a string, or its bytes in a Uint8Array");
    }
    await this.load();
    const { headers = {}, name = "kernel.cu", includeDirs = [], ...rest } = options;
    const isTable = typeof headers !== "function";
    const request = JSON.stringify({
      ...rest,
      name,
      includeDirs: isTable ? [...includeDirs, ""] : includeDirs,
    });
    const find = isTable ? lookUp(headers) : headers;
    let output = new Uint8Array();
    const host = {
      read(path: string) {
        try {
          const text = find(path);
          return text === undefined ? text : encode(text);
        } catch (error) {
          throw messageOf(error);
        }
      },
      write: (bytes: Uint8Array) => (output = bytes.slice()),
    };

    let answer: Answer & { failure?: Diagnostic[] };
    try {
      answer = JSON.parse(entry(encode(source), request, host));
    } catch (error) {
      // Rust was left in mid-call.
      this.#reset();
      throw failure(explain(error));
    }
    if (answer.failure) throw new CompileError(answer.failure);
    return [answer, output];
  }
}

function explain(error: unknown): string {
  const message = messageOf(error);
  if (/call stack|too much recursion/i.test(message)) {
    return "the source nests too deeply for this JavaScript engine's stack: the native `cuda2wasm` has a larger one";
  }
  return `the compiler ran out of memory, or this is a bug in cuda2wasm: ${message}`;
}

function encode(text: Text): Uint8Array {
  return typeof text === "string" ? new TextEncoder().encode(text) : text;
}

function lookUp(headers: Record<string, Text>): (path: string) => Text | undefined {
  const byPath = new Map(Object.entries(headers).map(([path, text]) => [normalized(path), text]));
  return (path) => byPath.get(normalized(path));
}

/** Without `.` and `..` steps. */
function normalized(path: string): string {
  const steps: string[] = [];
  for (const step of path.split("/")) {
    if (step === ".." && steps.length && steps.at(-1) !== "..") steps.pop();
    else if (step && step !== ".") steps.push(step);
  }
  return steps.join("/");
}
