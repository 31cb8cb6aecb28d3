/** The device that runs a module's own code on workers, as docs/module-format.md says. */

import type { Allocation, Driver, Program, Request } from "../driver.ts";
import { DeviceError, disposedError, messageOf } from "../errors.ts";
import type { KernelInfo, Manifest } from "../format/manifest.ts";
import { moduleError, type StoredModule } from "../format/stored.ts";
import { roundUp } from "../format/types.ts";
import { count, type Shape } from "../launch.ts";
import { bytesOf } from "../platform.ts";
import { Heap } from "./heap.ts";
import { deliver } from "./outcome.ts";
import { fusesMultiplyAdd } from "./probe.ts";
import {
  ALIGN,
  BASE,
  PAGE,
  newMemory,
  type Answer,
  type Job,
  type Load,
  type Report,
} from "./protocol.ts";
import { Queue } from "./queue.ts";
import { canShareMemory, cores } from "./threads.ts";

export interface WasmOptions {
  /** On wasm, the most workers. By default one for each core. A page that is not isolated has one. */
  threads?: number | undefined;
  /** On wasm, whether to fuse multiply-adds where the engine can. By default true. */
  relaxedSimd?: boolean | undefined;
  /** On wasm, the bytes that a kernel's `malloc` and `new` hand out. By default 8 MiB. */
  heapSize?: number | undefined;
  /** Where the page serves `cuda2wasm/worker.js`, if its security policy forbids `blob:` workers. */
  workerUrl?: string | URL | undefined;
}

const MAX_THREADS = 1024;

export async function openWasm(options: WasmOptions): Promise<Driver> {
  const { threads = cores(), relaxedSimd = true, heapSize = 8 << 20, workerUrl } = options;
  for (const [name, value, most] of [
    ["threads", threads, MAX_THREADS],
    ["heapSize", heapSize, 2 ** 31],
  ] as const) {
    if (Number.isInteger(value) && value >= 1 && value <= most) continue;
    throw new DeviceError("arguments", `\`${name}\` must be a whole number from 1 to ${most}`);
  }
  const memory = canShareMemory() ? newMemory(true) : undefined;
  const [queue, workers] = [new Queue(memory), memory ? threads : 1];
  try {
    await queue.start(memory, workers, workerUrl);
    return new Wasm(queue, memory, workers, relaxedSimd && (await fusesMultiplyAdd()), heapSize);
  } catch (error) {
    const failure = new DeviceError(
      "unavailable",
      `the wasm back end cannot start: ${messageOf(error)}`,
    );
    queue.end(failure);
    throw failure;
  }
}

/** A loaded module: its number, and the functions that its workers can call. */
interface Code {
  module: number;
  manifest: Manifest;
  exports: string[];
}

class Wasm implements Driver {
  readonly backend = "wasm";
  readonly description: string;
  readonly threads: number;
  readonly #queue: Queue;
  readonly #heap: Heap;
  readonly #patches: (keyof Manifest["patches"])[] = [];
  /** The workers' frames. */
  #workspace = { start: 0, size: 0 };
  readonly #mallocSize: number;
  #mallocAddress: bigint | undefined;
  /** The last number given to a module or a launch. */
  #serial = 0;

  constructor(
    queue: Queue,
    shared: WebAssembly.Memory | undefined,
    threads: number,
    relaxed: boolean,
    mallocSize: number,
  ) {
    const workers = shared
      ? `${threads} thread${threads > 1 ? "s" : ""}`
      : "one worker without shared memory";
    this.description = `WebAssembly with ${relaxed ? "relaxed " : ""}SIMD on ${workers}`;
    this.threads = threads;
    this.#mallocSize = mallocSize;
    this.#queue = queue;
    this.#heap = new Heap(queue, shared);
    if (shared) this.#patches.push("shared_memory");
    if (relaxed) this.#patches.push("relaxed_simd");
  }

  reserved(): number {
    return this.#heap.pages * PAGE;
  }

  allocate(size: number, contents?: Uint8Array): Allocation {
    return this.#heap.allocate(size, contents);
  }

  async load(stored: StoredModule): Promise<Program> {
    const [queue, { manifest }] = [this.#queue, stored];
    const code = await this.#compile(stored).catch((error) => {
      throw moduleError(messageOf(error));
    });
    const module = this.#next();
    const exports = [
      ...manifest.kernels.map(({ name }) => name),
      ...manifest.kernels.filter((kernel) => kernel.cooperative).map(cooperativeExport),
    ];
    const load: Load = { op: "load", module, code, names: exports };
    const problem = await queue.ask(load);
    if (typeof problem === "string") throw moduleError(problem);
    queue.mail(load);
    return {
      launch: (request) => this.#launch({ module, manifest, exports }, request),
      free() {
        const command: Load = { op: "load", module };
        if (!queue.failure) queue.push({ command, resolve: () => queue.mail(command) });
      },
    };
  }

  flush(): void {
    this.#queue.flush();
  }

  async synchronize(): Promise<void> {
    await this.#queue.ask({ op: "zero", at: 0, length: 0 });
  }

  dispose(): void {
    this.#queue.end(disposedError("device"));
  }

  #next(): number {
    return (this.#serial = (this.#serial + 1) >>> 0);
  }

  async #compile({ bytes, manifest }: StoredModule): Promise<WebAssembly.Module> {
    const patched = new Uint8Array(bytes);
    for (const patch of this.#patches.flatMap((group) => manifest.patches[group])) {
      for (const offset of patch.offsets) patched.set(patch.bytes, offset);
    }
    return WebAssembly.compile(patched);
  }

  #launch({ module, manifest, exports }: Code, request: Request): Promise<number> {
    const { kernel, shape, signal, timeout } = request;
    const [info, globals] = [manifest.kernels[kernel]!, Number(request.globals - BASE)];
    if (info.heap) this.#heap.write(globals + manifest.globals.heap!, this.#mallocHeap());
    const [frameSize, blocks] = [frameSizeOf(info, shape), count(shape.grid)];
    const workers = this.#makeRoom(frameSize, Math.min(this.threads, blocks));
    const cooperative = shape.cooperative && info.cooperative;
    const resident = cooperative ? this.#heap.take(blocks * frameSize) : 0;
    // Whatever takes the room next comes after this launch.
    if (resident) this.#heap.give(resident, blocks * frameSize);

    const entry = cooperative ? exports.indexOf(cooperativeExport(info)) : kernel;
    const job: Job = [
      this.#next(),
      module,
      entry,
      this.#workspace.start,
      frameSize,
      this.#heap.pages,
      0,
    ];
    const command = {
      op: "launch" as const,
      job,
      grid: shape.grid,
      block: shape.block,
      shared: shape.shared,
      workers,
      globals,
      resident,
      arguments: request.arguments,
      stoppable: this.#patches.includes("shared_memory") && Boolean(signal ?? timeout),
    };
    return new Promise((ended, reject) => {
      const resolve = (answer: Answer, reports: Report[]) => {
        if (typeof answer === "number") return ended(answer);
        try {
          deliver(reports, request, manifest);
          ended((answer as number[])[0]!);
        } catch (error) {
          reject(error);
        }
      };
      this.#queue.push({ command, resolve, reject, signal, timeout });
    });
  }

  /** The address and size of what `malloc` hands out, which is allocated when it is first needed. */
  #mallocHeap(): Uint8Array {
    this.#mallocAddress ??= this.#heap.allocate(this.#mallocSize).address;
    return bytesOf(new BigUint64Array([this.#mallocAddress, BigInt(this.#mallocSize)]));
  }

  /** Sees to frames for `workers`, or for fewer if memory is short. Gives how many. */
  #makeRoom(frameSize: number, workers: number): number {
    const { start, size } = this.#workspace;
    if (frameSize * workers <= size) return workers;
    if (size) this.#heap.give(start, size);
    this.#workspace = { start: 0, size: 0 };
    try {
      this.#workspace = { start: this.#heap.take(frameSize * workers), size: frameSize * workers };
      return workers;
    } catch (error) {
      if (workers === 1) throw error;
      return this.#makeRoom(frameSize, workers >> 1);
    }
  }
}

function cooperativeExport({ name }: KernelInfo): string {
  return `cooperative:${name}`;
}

function frameSizeOf({ frame }: KernelInfo, { block, shared }: Shape): number {
  const size =
    frame.fixed + roundUp(shared, ALIGN) + ALIGN + frame.per_thread * roundUp(count(block), 32);
  return roundUp(size, ALIGN);
}
