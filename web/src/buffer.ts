import { Resource } from "./disposable.ts";
import { DeviceError } from "./errors.ts";
import type { Lease, Memory } from "./memory.ts";
import { bytesOf } from "./platform.ts";

/** Any of JavaScript's typed arrays. */
export interface TypedArray extends ArrayBufferView {
  readonly BYTES_PER_ELEMENT: number;
  readonly length: number;
  [index: number]: number | bigint;
}

/** The constructor of a typed array, such as `Float32Array`. */
export interface TypedArrayType<T extends TypedArray = TypedArray> {
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer): T;
}

/** An array in a device's memory. */
export class DeviceBuffer<T extends TypedArray = TypedArray> extends Resource {
  /** The kind of typed array that it holds. */
  readonly type: TypedArrayType<T>;
  /** In elements. */
  readonly length: number;
  /** Where it starts in its `gpuBuffer`. Only a `subarray` has other than 0. */
  readonly byteOffset: number;
  readonly #lease: Lease;

  /** @internal */
  constructor(lease: Lease, type: TypedArrayType<T>, length: number, byteOffset = 0) {
    super();
    this.#lease = lease;
    this.type = type;
    this.length = length;
    this.byteOffset = byteOffset;
  }

  get byteLength(): number {
    return this.length * this.type.BYTES_PER_ELEMENT;
  }

  /** What a pointer to it holds. After this is read, only `dispose` frees the buffer. */
  get address(): bigint {
    this.#lease.pin();
    return this.addressIn(this.#lease.memory);
  }

  /**
   * On WebGPU, the buffer itself, to bind or to draw from. It may be a little longer than
   * `byteLength`. After this is read, only `dispose` frees the buffer.
   */
  get gpuBuffer(): GPUBuffer | undefined {
    const { gpuBuffer } = this.#lease.get("buffer");
    if (gpuBuffer) this.#lease.pin();
    return gpuBuffer;
  }

  /** @internal */
  addressIn(memory: Memory): bigint {
    if (this.#lease.memory !== memory) {
      throw new DeviceError("arguments", "a buffer belongs to another device");
    }
    return this.#lease.get("buffer").address + BigInt(this.byteOffset);
  }

  /** A copy of its contents, as they are after every launch so far. */
  async download(): Promise<T> {
    return new this.type(await this.#lease.get("buffer").read(this.byteOffset, this.byteLength));
  }

  /** Replaces its elements from `offset` on, after every launch so far. `data` is copied at once. */
  write(data: T, offset = 0): void {
    if (typeOf(data) !== this.type) {
      const message = `cannot write ${data.constructor.name} to a buffer of ${this.type.name}`;
      throw new DeviceError("arguments", message);
    }
    const start = this.#byteOffsetOf(offset, offset + data.length);
    this.#lease.get("buffer").write(start, bytesOf(data));
  }

  /** Its elements from `start` up to `end`, in the same memory. Disposing of either frees both. */
  subarray(start: number, end = this.length): DeviceBuffer<T> {
    return new DeviceBuffer(this.#lease, this.type, end - start, this.#byteOffsetOf(start, end));
  }

  /** Frees it, once the launches that were given it have ended. */
  dispose(): void {
    this.#lease.free();
  }

  #byteOffsetOf(start: number, end: number): number {
    if (![start, end].every(Number.isInteger) || start < 0 || start > end || end > this.length) {
      const message = `elements ${start} to ${end} are not within a buffer of ${this.length}`;
      throw new DeviceError("arguments", message);
    }
    return this.byteOffset + start * this.type.BYTES_PER_ELEMENT;
  }
}

/** The built-in type of a typed array, even of a subclass such as Node's `Buffer`. */
export function typeOf<T extends TypedArray>(data: T): TypedArrayType<T> {
  if (!ArrayBuffer.isView(data) || !data.BYTES_PER_ELEMENT) {
    throw new DeviceError("arguments", "expected a typed array, such as a Float32Array");
  }
  return Reflect.get(globalThis, Reflect.get(data, Symbol.toStringTag) as string);
}
