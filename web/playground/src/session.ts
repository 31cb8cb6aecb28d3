/** A project's kernels and buffers on one device. */

import { DeviceBuffer, type DataType, type Device, type Field, type Kernel } from "cuda2wasm";
import type { Launch, Module, TypedArray, Value } from "cuda2wasm";
import type { Transpiled } from "cuda2wasm/compiler";
import { messageOf } from "./dom.ts";
import { parseBuffer, parseValue, type Moment } from "./inputs.ts";
import type { Project } from "./project.ts";

/** A buffer's contents. */
export interface Contents {
  data: TypedArray;
  pointee: DataType;
}

/** One launch, ready to make. */
export interface Call {
  kernel: Kernel;
  shape: Pick<Launch, "grid" | "block" | "shared">;
  values: Value[];
}

export class Session {
  readonly #module: Module;
  readonly #project: Project;
  readonly #buffers = new Map<string, { buffer: DeviceBuffer; pointee: DataType }>();

  private constructor(module: Module, project: Project) {
    this.#module = module;
    this.#project = project;
  }

  /** The project is read again for each frame, so that a number can be changed while it repeats. */
  static async open(device: Device, compiled: Transpiled, project: Project): Promise<Session> {
    return new Session(await device.load(compiled.wasm), project);
  }

  /** The launches of one frame, with the variables written. */
  calls(moment: Moment): Call[] {
    for (const [name, value] of this.variables(moment)) this.#module.writeVariable(name, value);
    const calls = this.#module.kernels.flatMap((kernel) => {
      const step = this.#project.steps.get(kernel.name);
      if (!step?.runs) return [];
      const [grid, block] = [step.grid.split(",").map(Number), step.block.split(",").map(Number)];
      // A buffer is made before any other name for it.
      for (const param of kernel.params)
        if (!this.#text(param).startsWith("@")) this.#value(param, moment);
      const values = kernel.params.map((param) => this.#value(param, moment));
      return [{ kernel, shape: { grid, block, shared: Number(step.shared) }, values }];
    });
    if (!calls.length) throw new Error("There is no kernel to run.");
    return calls;
  }

  /** The variables that have been given values. */
  variables(moment: Moment): [string, Value][] {
    const given = this.#module.manifest.globals.variables.filter((field) => this.#text(field));
    return given.map((field) => [field.name, this.#value(field, moment)]);
  }

  get bufferNames(): string[] {
    return [...this.#buffers.keys()];
  }

  async read(name: string): Promise<Contents | undefined> {
    const found = this.#buffers.get(name);
    return found && { data: await found.buffer.download(), pointee: found.pointee };
  }

  dispose(): void {
    for (const { buffer } of this.#buffers.values()) buffer.dispose();
    this.#module.dispose();
  }

  #text({ name }: Field): string {
    return this.#project.inputs.get(name)?.trim() ?? "";
  }

  #value(field: Field, moment: Moment): Value {
    const [{ name, type }, text] = [field, this.#text(field)];
    try {
      if (!("pointer" in type) || text === "null") return parseValue(text, moment);
      const own = text.startsWith("@") ? text.slice(1) : name;
      if (!this.#buffers.has(own)) {
        if (own !== name) throw new Error(`there is no buffer \`${own}\``);
        const { pointee } = type.pointer;
        const buffer = this.#module.device.upload(parseBuffer(name, text, pointee));
        this.#buffers.set(name, { buffer, pointee });
      }
      return this.#buffers.get(own)!.buffer;
    } catch (error) {
      throw new Error(`\`${name}\`: ${messageOf(error)}`, { cause: error });
    }
  }
}

/** The values, with a copy in place of each buffer. A buffer that is passed twice has one copy. */
export async function downloaded(values: Value[]): Promise<Value[]> {
  const copies = new Map<Value, TypedArray>();
  for (const value of new Set(values)) {
    if (value instanceof DeviceBuffer) copies.set(value, await value.download());
  }
  return values.map((value) => copies.get(value) ?? value);
}
