/** Commands on their way to the leader, and their answers on the way back. */

import { DeviceError, lostError } from "../errors.ts";
import { Control, STOP_WORD, ring } from "./protocol.ts";
import type { Answer, Command, Load, Message, Report, Start } from "./protocol.ts";
import { spawn, type Thread } from "./threads.ts";

/** The most commands in a message, so that the leader starts while more are being queued. */
const BATCH = 128;
const CANNOT_STOP =
  "a running kernel can be stopped only by ending its worker, as the page is not cross-origin isolated";

/** A command, and who waits for it. */
export interface Entry {
  command: Command;
  resolve?(answer: Answer, reports: Report[]): void;
  reject?(error: unknown): void;
  /** These two make it run alone, so that the stop flag can only mean this launch. */
  signal?: AbortSignal | undefined;
  timeout?: number | undefined;
}

export class Queue {
  /** Why nothing more can run. */
  failure: DeviceError | undefined;
  readonly #control: Int32Array;
  /** The start of the memory, if it is shared. */
  readonly #words: Int32Array | undefined;
  readonly #threads: Thread[] = [];
  readonly #waiting = new Line<Entry>();
  readonly #sent = new Line<Entry>();
  /** Those of the first that were sent. */
  readonly #answers = new Line<Answer>();
  /** By ticket. */
  readonly #reports = new Map<number, Report[]>();
  /** What stops each launch that can be stopped, and what to call once it has left the queue. */
  readonly #watches = new Map<Entry, { timer?: ReturnType<typeof setTimeout>; abort(): void }>();
  /** The launch that runs alone. */
  #alone: Entry | undefined;
  #scheduled = false;

  constructor(memory: WebAssembly.Memory | undefined) {
    this.#control = new Int32Array(
      new (memory ? SharedArrayBuffer : ArrayBuffer)(4 * Control.length),
    );
    this.#words = memory && new Int32Array(memory.buffer);
  }

  async start(
    memory: WebAssembly.Memory | undefined,
    threads: number,
    url?: string | URL,
  ): Promise<void> {
    const start = (role: Start["role"]) =>
      new Promise<void>((ready, failed) => {
        const receive = (message: Message) => {
          ready();
          this.#receive(message);
        };
        const fail = (why: string) => {
          failed(new Error(why));
          this.end(lostError(`a worker failed: ${why}`));
        };
        const thread = spawn({ receive, fail }, url);
        this.#threads.push(thread);
        thread.post({ role, memory, control: this.#control } satisfies Start);
      });
    await Promise.all(
      Array.from({ length: threads }, (_, index) => start(index ? "helper" : "leader")),
    );
    for (const thread of this.#threads) thread.hold(false);
  }

  /** Whether every command has been answered. */
  get idle(): boolean {
    return !this.#waiting.length && !this.#sent.length;
  }

  check(): void {
    if (this.failure) throw this.failure;
  }

  push(entry: Entry): void {
    this.check();
    if (this.idle) this.#threads[0]!.hold(true);
    this.#waiting.push(entry);
    if (entry.signal || entry.timeout) this.#watch(entry);
    if (this.#waiting.length % BATCH === 0) this.flush();
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.flush();
    });
  }

  ask(command: Command): Promise<Answer> {
    return new Promise((resolve, reject) => this.push({ command, resolve, reject }));
  }

  /** Gives the helpers a message, which they read before they next join a launch. */
  mail(load: Load): void {
    for (const helper of this.#threads.slice(1)) helper.post(load);
    Atomics.add(this.#control, Control.mail, 1);
    ring(this.#control);
  }

  flush(): void {
    const commands: Command[] = [];
    for (let entry; !this.#alone && (entry = this.#waiting.first);) {
      const watch = this.#watches.get(entry);
      if (watch) {
        if (this.#sent.length) break;
        this.#alone = entry;
        this.#setStop(0);
        const late = () => this.#stop(`the launch timed out after ${entry.timeout} ms`);
        if (entry.timeout) watch.timer = setTimeout(late, entry.timeout);
      }
      this.#sent.push(this.#waiting.shift());
      commands.push(entry.command);
    }
    const transfer = commands.flatMap((command) =>
      command.op === "write" ? command.bytes.buffer : [],
    );
    if (commands.length) this.#threads[0]!.post(commands, transfer);
  }

  /** Ends the workers, and fails whatever has not been answered. */
  end(failure: DeviceError): void {
    if (this.failure) return;
    this.failure = failure;
    this.#setStop(1);
    // Helpers wake to wait for mail, where they end at once.
    Atomics.add(this.#control, Control.mail, 1);
    ring(this.#control);
    for (const thread of this.#threads) thread.terminate();
    for (const line of [this.#sent, this.#waiting]) {
      while (line.length) this.#leave(line.shift()).reject?.(failure);
    }
  }

  #watch(entry: Entry): void {
    const abort = () => {
      if (entry === this.#alone) return this.#stop("the launch was aborted");
      this.#leave(entry).reject?.(entry.signal?.reason);
      // Its place in the line is cheaper to keep than to close.
      entry.command = { op: "zero", at: 0, length: 0 };
      delete entry.resolve;
    };
    entry.signal?.addEventListener("abort", abort);
    this.#watches.set(entry, { abort });
  }

  #leave(entry: Entry): Entry {
    const watch = this.#watches.get(entry);
    if (!watch) return entry;
    this.#watches.delete(entry);
    clearTimeout(watch.timer);
    entry.signal?.removeEventListener("abort", watch.abort);
    if (entry === this.#alone) this.#alone = undefined;
    return entry;
  }

  #stop(why: string): void {
    if (this.#words) this.#setStop(1);
    else this.end(lostError(`${why}, and ${CANNOT_STOP}`));
  }

  #setStop(value: number): void {
    if (this.#words) Atomics.store(this.#words, STOP_WORD, value);
  }

  #receive(message: Message): void {
    if (this.failure || (Array.isArray(message) && !message.length)) return;
    if (Array.isArray(message)) for (const answer of message) this.#answers.push(answer);
    else if (this.#reports.has(message.ticket)) this.#reports.get(message.ticket)!.push(message);
    else this.#reports.set(message.ticket, [message]);

    while (this.#answers.length && !this.failure) {
      const [answer, { command }] = [this.#answers.first!, this.#sent.first!];
      let reports: Report[] = [];
      if (Array.isArray(answer) && command.op === "launch") {
        reports = this.#reports.get(command.job[0]) ?? [];
        if (reports.length < answer[1]) break;
        this.#reports.delete(command.job[0]);
      }
      this.#answers.shift();
      this.#leave(this.#sent.shift()).resolve?.(answer, reports);
    }
    this.flush();
    if (this.idle) this.#threads[0]!.hold(false);
  }
}

/** First in, first out. An array's own `shift` moves every item of a long one. */
class Line<T> {
  #front: T[] = [];
  #back: T[] = [];

  get length(): number {
    return this.#front.length + this.#back.length;
  }

  get first(): T | undefined {
    return this.#front.at(-1) ?? this.#back[0];
  }

  push(item: T): void {
    this.#back.push(item);
  }

  shift(): T {
    if (!this.#front.length) [this.#front, this.#back] = [this.#back.toReversed(), []];
    return this.#front.pop()!;
  }
}
