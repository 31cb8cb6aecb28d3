import type { Device } from "./device.ts";
import { Resource } from "./disposable.ts";
import type { Program, Request } from "./driver.ts";
import type { Manifest, Variable } from "./format/manifest.ts";
import { StoredModule } from "./format/stored.ts";
import { sizeOf } from "./format/types.ts";
import { Kernel } from "./kernel.ts";
import type { Lease, Memory } from "./memory.ts";
import { findName } from "./names.ts";
import { fetchBytes, type ByteSource } from "./platform.ts";
import { packVariable, read, type Value } from "./values.ts";

/** The types of each kernel's arguments, by its name. */
export type Kernels = Record<string, Value[]>;

declare const kernels: unique symbol;

/** A module's bytes, whose type may know its kernels. */
export type CompiledModule<K extends Kernels = Kernels> = Uint8Array<ArrayBuffer> & {
  readonly [kernels]?: K;
};

/** A module's bytes, its URL, or a response that holds it. In Node a string may be a path. */
export type ModuleSource<K extends Kernels = Kernels> = CompiledModule<K> | ByteSource;

export async function readModule(source: ByteSource): Promise<StoredModule> {
  // A response can be read once, and the same one may go to `createDevice` and then to `load`.
  const found = await source;
  const isResponse = typeof found === "object" && "clone" in found;
  return new StoredModule(await fetchBytes(isResponse ? found.clone() : found));
}

/** What a module's kernels need of it. */
export interface Loaded {
  memory: Memory;
  globals: Lease;
  program: Program;
  print: Request["print"];
}

/** The kernels and variables of one source file, on one device. */
export class Module<K extends Kernels = Kernels> extends Resource {
  readonly device: Device;
  readonly manifest: Manifest;
  /** Every kernel. */
  readonly kernels: readonly Kernel[];
  readonly #globals: Lease;

  /** @internal */
  constructor(
    device: Device,
    stored: StoredModule,
    program: Program,
    memory: Memory,
    print: Request["print"],
  ) {
    super();
    this.device = device;
    this.manifest = stored.manifest;
    const globals = (this.#globals = loadGlobals(stored, program, memory));
    const loaded = { memory, globals, program, print };
    this.kernels = this.manifest.kernels.map((info, index) => new Kernel(loaded, info, index));
  }

  /** Finds a kernel. Its namespaces or template arguments may be left out if only one fits. */
  kernel<N extends keyof K & string>(name: N): Kernel<K[N]> {
    return this.kernels[findName("kernel", name, this.manifest.kernels)]!;
  }

  /** A copy of a `__device__` or `__constant__` variable, as it is after every launch so far. */
  async readVariable(name: string): Promise<Value> {
    const { type, offset } = this.#variable(name);
    return read(
      type,
      new Uint8Array(await this.#globals.get("module").read(offset, sizeOf(type))),
      0,
    );
  }

  /** Replaces a variable, or the start of an array, as `cudaMemcpyToSymbol` does. */
  writeVariable(name: string, value: Value): void {
    const variable = this.#variable(name);
    const bytes = packVariable(variable, value, (target) => {
      if (!("addressIn" in target)) return false;
      target.addressIn(this.#globals.memory);
      return target.address;
    });
    this.#globals.get("module").write(variable.offset, bytes);
  }

  /** Frees its code and variables, once its launches have ended. */
  dispose(): void {
    this.#globals.free();
  }

  #variable(name: string): Variable {
    const { variables } = this.manifest.globals;
    return variables[findName("variable", name, variables)]!;
  }
}

/** The code goes when the globals do. */
function loadGlobals(stored: StoredModule, program: Program, memory: Memory): Lease {
  const { size, relocations } = stored.manifest.globals;
  let lease: Lease;
  try {
    lease = memory.lease(size, undefined, program.free.bind(program));
  } catch (error) {
    program.free();
    throw error;
  }
  const [allocation, data] = [lease.get("module"), stored.data()];
  const bytes = new Uint8Array(relocations.reduce((end, at) => Math.max(end, at + 8), data.length));
  bytes.set(data);
  const view = new DataView(bytes.buffer);
  for (const at of relocations) {
    view.setBigUint64(at, view.getBigUint64(at, true) + allocation.address, true);
  }
  allocation.write(0, bytes);
  return lease;
}
