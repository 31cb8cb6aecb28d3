import { DeviceError, Resource, type DeviceBuffer } from "cuda2wasm";

/** The most elements in a tensor, which leaves the kernels' 32-bit indexes some room. */
export const MAX_ELEMENTS = 2_000_000_000;

export type FloatArray = Float32Array | Float64Array;
export type Shape = readonly number[];

/** For each buffer that an operator wrote, whether that one and those before it succeeded. */
export const written = new WeakMap<DeviceBuffer, Promise<void>>();

/** An array of any number of axes in a device's memory, with the last axis fastest. */
export class Tensor<T extends FloatArray = Float32Array> extends Resource {
  /** Its elements, which a kernel of your own can take. */
  readonly buffer: DeviceBuffer<T>;
  /** The length of each axis. A single number has none. */
  readonly shape: Shape;

  /** Gives a buffer a shape, without copying. */
  constructor(buffer: DeviceBuffer<T>, shape: Shape) {
    super();
    const needed = count(shape);
    need(
      needed === buffer.length,
      `the shape ${show(shape)} has ${needed} elements, and ${buffer.length} were given`,
    );
    this.buffer = buffer;
    this.shape = [...shape];
  }

  /** The same elements in another shape. Disposing of either frees both. */
  reshape(shape: Shape): Tensor<T> {
    return new Tensor(this.buffer, shape);
  }

  /** A copy of its elements. It fails if an operator that led to them did. */
  async download(): Promise<T> {
    return (await Promise.all([written.get(this.buffer), this.buffer.download()]))[1];
  }

  /** The element of a tensor that has just one. */
  async item(): Promise<number> {
    need(
      this.buffer.length === 1,
      `\`item\` needs one element, and the shape is ${show(this.shape)}`,
    );
    return (await this.download())[0]!;
  }

  dispose(): void {
    this.buffer.dispose();
  }
}

export function need(condition: boolean, message: string): asserts condition {
  if (!condition) throw new DeviceError("arguments", message);
}

export function show(shape: Shape): string {
  return `[${shape.join(", ")}]`;
}

export function sameShape(a: Shape, b: Shape): boolean {
  return show(a) === show(b);
}

export function isSize(size: number): boolean {
  return Number.isInteger(size) && size >= 0 && size <= MAX_ELEMENTS;
}

/** The elements of a shape. An empty axis does not excuse the others from the limit. */
export function count(shape: Shape): number {
  const bound = shape.reduce((product, axis) => product * (axis || 1), 1);
  need(
    shape.every(isSize) && isSize(bound),
    `the shape ${show(shape)} must have whole sizes, and at most ${MAX_ELEMENTS} elements`,
  );
  return shape.includes(0) ? 0 : bound;
}
