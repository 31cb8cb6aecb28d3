import type { Field, KernelInfo } from "./format/manifest.ts";
import { shapeOf, type Launch } from "./launch.ts";
import type { Loaded } from "./module.ts";
import { packArguments, type Value } from "./values.ts";

/** A kernel of a loaded module. */
export class Kernel<Arguments extends Value[] = Value[]> {
  /** Its qualified C++ name, with template arguments. */
  readonly name: string;
  readonly params: readonly Field[];
  /** What the manifest says of it. */
  readonly info: KernelInfo;
  readonly #module: Loaded;
  readonly #index: number;

  /** @internal */
  constructor(module: Loaded, info: KernelInfo, index: number) {
    this.name = info.name;
    this.params = info.params;
    this.info = info;
    this.#module = module;
    this.#index = index;
  }

  /**
   * Queues the kernel, and settles when it has ended. Later launches and downloads see its
   * results without waiting for that. After a fault, buffers hold what was written until then.
   */
  async launch(launch: Launch, ...values: Arguments): Promise<void> {
    await this.#start(launch, values, false);
  }

  /** Like `launch`, and gives the milliseconds that the kernel ran for, without queueing or compiling. */
  async time(launch: Launch, ...values: Arguments): Promise<number> {
    return this.#start(launch, values, true);
  }

  #start(launch: Launch, values: Value[], timed: boolean): Promise<number> {
    const { memory, globals, program } = this.#module;
    const { timeout, signal, print = this.#module.print } = launch;
    signal?.throwIfAborted();
    const [shape, pointers] = [shapeOf(launch, this.info), [] as bigint[]];
    const packed = packArguments(this.info, values, (target) => {
      if (!("addressIn" in target)) return false;
      pointers.push(target.addressIn(memory));
      return pointers.at(-1)!;
    });
    return program.launch({
      kernel: this.#index,
      shape,
      arguments: packed,
      pointers,
      globals: globals.get("module").address,
      timed,
      timeout,
      signal,
      print,
    });
  }
}
