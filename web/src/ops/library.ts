/** The operators' kernels on one device, launched as crates/cuda2wasm/kernels/README.md says. */

import { DeviceBuffer, type Device, type Module, type TypedArrayType, type Value } from "cuda2wasm";
import { Tensor, count, need, written, type FloatArray, type Shape } from "./tensor.ts";

/** How a kernel of the catalogue divides its work, and its place in the module. */
interface Plan {
  index: number;
  block: number[];
  tile: number[];
  span?: number;
}

type Variant = `${"cpu" | "gpu"}-${"float" | "double"}`;

/** By the kernel's name in the catalogue. scripts/operators.mjs writes them with the modules. */
declare const PLANS: Record<Variant, Record<string, Plan>>;

/** Spelled out, so that bundlers find the files. */
const MODULES: Record<Variant, () => URL> = {
  "cpu-float": () => new URL("./ops/cpu-float.wasm", import.meta.url),
  "cpu-double": () => new URL("./ops/cpu-double.wasm", import.meta.url),
  "gpu-float": () => new URL("./ops/gpu-float.wasm", import.meta.url),
  "gpu-double": () => new URL("./ops/gpu-double.wasm", import.meta.url),
};

export async function loadLibrary<T extends FloatArray>(
  device: Device,
  type: TypedArrayType<T>,
): Promise<Library<T>> {
  const element = ({ Float32Array: "float", Float64Array: "double" } as const)[type.name];
  need(element !== undefined, "the operators work on Float32Array or Float64Array");
  const variant = `${device.backend === "wasm" ? "cpu" : "gpu"}-${element}` as const;
  return new Library(await device.load(MODULES[variant]()), PLANS[variant], type);
}

export class Library<T extends FloatArray> {
  readonly module: Module;
  readonly type: TypedArrayType<T>;
  readonly #plans: Record<string, Plan>;

  constructor(module: Module, plans: Record<string, Plan>, type: TypedArrayType<T>) {
    this.module = module;
    this.type = type;
    this.#plans = plans;
  }

  zeros(shape: Shape): Tensor<T> {
    return new Tensor(this.module.device.zeros(this.type, count(shape)), shape);
  }

  span(name: string): number {
    return this.#plans[name]!.span!;
  }

  /** A new tensor that a kernel fills. `values` gives its arguments, with the new buffer among them. */
  produce(
    name: string,
    shape: Shape,
    extents: Shape,
    values: (out: DeviceBuffer<T>) => Value[],
  ): Tensor<T> {
    const out = this.zeros(shape);
    this.launch(name, extents, out.buffer, values(out.buffer));
    return out;
  }

  /** Queues a kernel over `extents`, unless those are empty. */
  launch(name: string, extents: Shape, out: DeviceBuffer, values: Value[]): void {
    const { index, block, tile } = this.#plans[name]!;
    const tiles = extents.map((size, axis) =>
      Math.ceil(size / (tile[axis - extents.length + tile.length] ?? 1)),
    );
    const grid = tiles.reduce((product, size) => product * size, 1);
    const steps = values.map((value) => value instanceof DeviceBuffer && written.get(value));
    if (grid) steps.push(this.module.kernels[index]!.launch({ grid, block }, ...values));
    const done = Promise.all(steps).then(() => {});
    // `download` reports it.
    done.catch(() => {});
    written.set(out, done);
  }
}
