import { DeviceBuffer, typeOf, type TypedArray, type TypedArrayType } from "./buffer.ts";
import { Resource } from "./disposable.ts";
import type { Backend, Driver } from "./driver.ts";
import { DeviceError } from "./errors.ts";
import { Memory } from "./memory.ts";
import { Module, readModule, type Kernels, type ModuleSource } from "./module.ts";
import { bytesOf } from "./platform.ts";

/** A device's memory. */
export interface Statistics {
  /** Buffers and modules that have not been freed. */
  allocations: number;
  /** Bytes in those. */
  inUse: number;
  /** Bytes that the device has taken from the browser or the system. */
  reserved: number;
}

/** Somewhere to run kernels. Its copies and launches take effect in the order of the calls. */
export class Device extends Resource {
  readonly backend: Backend;
  /** For people to read. */
  readonly description: string;
  /** On wasm, how many workers run a launch. */
  readonly threads: number | undefined;
  /** On WebGPU, the device that the buffers belong to. */
  readonly gpuDevice: GPUDevice | undefined;
  readonly #driver: Driver;
  readonly #memory: Memory;
  readonly #print: (text: string) => void;

  /** @internal */
  constructor(driver: Driver, memoryLimit: number, print: (text: string) => void) {
    super();
    this.backend = driver.backend;
    this.description = driver.description;
    this.threads = driver.threads;
    this.gpuDevice = driver.gpuDevice;
    this.#driver = driver;
    this.#memory = new Memory(driver, memoryLimit);
    this.#print = print;
  }

  get statistics(): Statistics {
    const { allocations, inUse } = this.#memory;
    return { allocations, inUse, reserved: this.#driver.reserved() };
  }

  /** Readies a compiled module, with variables of its own. */
  async load<K extends Kernels = Kernels>(source: ModuleSource<K>): Promise<Module<K>> {
    const stored = await readModule(source);
    this.#memory.check();
    return new Module(this, stored, await this.#driver.load(stored), this.#memory, this.#print);
  }

  /** A buffer with a copy of `data`. */
  upload<T extends TypedArray>(data: T): DeviceBuffer<T> {
    const type = typeOf(data);
    return new DeviceBuffer(this.#memory.lease(data.byteLength, bytesOf(data)), type, data.length);
  }

  /** A buffer of zeros, as in `device.zeros(Float32Array, n)`. */
  zeros<T extends TypedArray>(
    type: TypedArrayType & { prototype?: T },
    length: number,
  ): DeviceBuffer<T> {
    if (!type?.BYTES_PER_ELEMENT || !Number.isSafeInteger(length) || length < 0) {
      const message = "`zeros` takes a type and a length, as in `zeros(Float32Array, 256)`";
      throw new DeviceError("arguments", message);
    }
    const lease = this.#memory.lease(length * type.BYTES_PER_ELEMENT);
    return new DeviceBuffer(lease, type as TypedArrayType<T>, length);
  }

  /**
   * Sends the launches so far now, and not when the calling code next waits. On WebGPU, whatever
   * the page submits after this sees their results.
   */
  flush(): void {
    this.#driver.flush();
  }

  /** Waits for every launch so far. Each reports its own failure. */
  async synchronize(): Promise<void> {
    this.#memory.check();
    await this.#driver.synchronize();
  }

  /** Frees every buffer and module, and ends the workers. Launches that have not ended fail. */
  dispose(): void {
    if (this.#memory.disposed) return;
    this.#memory.disposed = true;
    this.#driver.dispose();
  }
}
