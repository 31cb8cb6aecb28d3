// A host that follows docs/module-format.md, and knows nothing else about cuda2wasm.

import { once } from "node:events";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";

const BASE = 1n << 32n;
const PAGE = 65536;
const MARGIN = 4096;
const RECORD = {
  stop: 128,
  chunk: 132,
  blocks: 136,
  base: 144,
  grid: 152,
  block: 164,
  shared: 176,
  globals: 180,
  taper: 184,
  arguments: 256,
};
const SETTERS = {
  i32: "setInt32",
  u32: "setUint32",
  i64: "setBigInt64",
  f32: "setFloat32",
  f64: "setFloat64",
};

const up = (n, multiple) => Math.ceil(n / multiple) * multiple;
const product = (sizes) => sizes.reduce((a, b) => a * b);

/** An instance, as a function that runs one worker's part of a launch. */
function instantiate(module, memory) {
  let printed;
  const text = (offset) => {
    const bytes = new Uint8Array(memory.buffer, offset);
    return new TextDecoder().decode(bytes.slice(0, bytes.indexOf(0)));
  };
  const print = (_launch, format, values, count, block) => {
    const view = new DataView(memory.buffer, values >>> 0, count * 8);
    const conversions = {
      "%d": (at) => view.getInt32(at, true),
      "%g": (at) => view.getFloat64(at, true),
      "%s": (at) => text(Number(view.getBigUint64(at, true) - BASE)),
    };
    let index = 0;
    const line = text(format >>> 0).replace(/%[dgs]/g, (spec) => conversions[spec](8 * index++));
    printed.push({ block: Number(block), line });
  };
  const { exports } = new WebAssembly.Instance(module, {
    env: { memory, print, clock: process.hrtime.bigint },
  });
  return ({ name, record, frame }) => {
    printed = [];
    try {
      /** @type {Function} */ (exports[name])(record, frame);
      return { printed };
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      Atomics.store(new Uint32Array(memory.buffer), (record + RECORD.stop) / 4, 1);
      const offset = Number(error.stack.match(/wasm-function\[\d+\]:(0x\w+)/)[1]);
      return {
        printed,
        trap: { offset, block: Number(new DataView(memory.buffer).getBigUint64(frame, true)) },
      };
    }
  };
}

if (!isMainThread) {
  const run = instantiate(workerData.module, workerData.memory);
  parentPort.on("message", (call) => parentPort.postMessage(run(call)));
}

export class Host {
  #next = MARGIN;
  #threads = [];

  /** With no threads, the memory is unshared and kernels run on the caller. */
  constructor(stored, threads) {
    let module = new WebAssembly.Module(stored);
    const section = (name) => new Uint8Array(WebAssembly.Module.customSections(module, name)[0]);
    this.manifest = JSON.parse(new TextDecoder().decode(section("cuda2wasm.manifest")));
    if (this.manifest.version !== 1) throw new Error(`unknown version ${this.manifest.version}`);
    const memory = (this.memory = new WebAssembly.Memory({
      initial: 1,
      maximum: 61440,
      shared: threads > 0,
    }));
    this.globals = this.#loadGlobals(section("cuda2wasm.data"));
    if (threads === 0) {
      this.workers = [instantiate(module, memory)];
      return;
    }
    const patched = Uint8Array.from(stored);
    for (const { bytes, offsets } of this.manifest.patches.shared_memory) {
      offsets.forEach((offset) => patched.set(bytes, offset));
    }
    module = new WebAssembly.Module(patched);
    this.#threads = Array.from(
      { length: threads },
      () => new Worker(new URL(import.meta.url), { workerData: { module, memory } }),
    );
    this.workers = this.#threads.map((thread) => async (call) => {
      thread.postMessage(call);
      return (await once(thread, "message"))[0];
    });
  }

  /** The offset of `size` new bytes, which are zero. */
  allocate(size) {
    const offset = this.#next;
    this.#next = up(offset + size, 256);
    this.memory.grow(up(this.#next + MARGIN, PAGE) / PAGE - this.memory.buffer.byteLength / PAGE);
    return offset;
  }

  upload(array) {
    const offset = this.allocate(array.byteLength);
    new array.constructor(this.memory.buffer, offset).set(array);
    return {
      offset,
      read: () => Array.from(new array.constructor(this.memory.buffer, offset, array.length)),
    };
  }

  #loadGlobals(data) {
    const { size, relocations } = this.manifest.globals;
    const offset = this.allocate(size);
    new Uint8Array(this.memory.buffer).set(data, offset);
    const view = new DataView(this.memory.buffer, offset);
    relocations.forEach((at) =>
      view.setBigUint64(at, view.getBigUint64(at, true) + BASE + BigInt(offset), true),
    );
    return offset;
  }

  #write(at, type, value) {
    const view = new DataView(this.memory.buffer);
    if (type.pointer) view.setBigUint64(at, value ? BASE + BigInt(value.offset) : 0n, true);
    else if (type.struct)
      type.struct.fields.forEach((field) =>
        this.#write(at + field.offset, field.type, value[field.name]),
      );
    else view[SETTERS[type.scalar]](at, value, true);
  }

  setVariable(name, value) {
    const { offset, type } = this.manifest.globals.variables.find(
      (variable) => variable.name === name,
    );
    this.#write(this.globals + offset, type, value);
  }

  /** Gives what the kernel printed, and its fault if it had one. */
  async launch(name, { grid, block, shared = 0, timeout = 0 }, values) {
    const kernel = this.manifest.kernels.find((kernel) => kernel.name === name);
    const record = this.allocate(RECORD.arguments + 32764);
    const frameSize =
      kernel.frame.fixed + up(shared, 256) + 256 + kernel.frame.per_thread * up(product(block), 32);
    const frames = this.workers.map(() => this.allocate(frameSize));

    const view = new DataView(this.memory.buffer, record);
    view.setUint32(RECORD.chunk, 256, true);
    view.setUint32(RECORD.taper, 3 * this.workers.length, true);
    view.setBigUint64(RECORD.blocks, BigInt(product(grid)), true);
    view.setBigUint64(RECORD.base, BASE, true);
    for (const axis of [0, 1, 2]) {
      view.setUint32(RECORD.grid + 4 * axis, grid[axis] ?? 1, true);
      view.setUint32(RECORD.block + 4 * axis, block[axis] ?? 1, true);
    }
    view.setUint32(RECORD.shared, shared, true);
    view.setUint32(RECORD.globals, this.globals, true);
    kernel.params.forEach((param) =>
      this.#write(record + RECORD.arguments + param.offset, param.type, values[param.name]),
    );

    const stop = () =>
      Atomics.store(new Uint32Array(this.memory.buffer), (record + RECORD.stop) / 4, 1);
    const alarm = timeout && setTimeout(stop, timeout);
    const results = await Promise.all(
      this.workers.map((run, index) => run({ name, record, frame: frames[index] })),
    );
    clearTimeout(alarm);

    const printed = results.flatMap((result) => result.printed).sort((a, b) => a.block - b.block);
    const faults = results
      .filter((result) => result.trap)
      .map((result) => this.#explain(result.trap));
    return {
      printed: printed.map(({ line }) => line).join(""),
      fault: faults.find(({ cause }) => cause !== "stopped") ?? faults[0],
    };
  }

  #explain({ offset, block }) {
    const { cause, location } = this.manifest.sites.findLast((site) => site.offset <= offset);
    return { cause, file: this.manifest.files[location.file], line: location.line, block };
  }

  close() {
    return Promise.all(this.#threads.map((thread) => thread.terminate()));
  }
}
