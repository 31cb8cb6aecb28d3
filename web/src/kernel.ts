import { DeviceError } from "./errors.ts";
import type { Field, KernelInfo } from "./format/manifest.ts";
import { signatureOf, sizeOf } from "./format/types.ts";
import { shapeOf, type Launch } from "./launch.ts";
import type { Loaded } from "./module.ts";
import { Packer, type Value } from "./values.ts";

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
    const [shape, params] = [shapeOf(launch, this.info), this.params];
    const context = `wrong arguments for \`${this.name}\``;
    if (values.length !== params.length) {
      const problem = `${signatureOf(this.info)} takes ${params.length}, and ${values.length} were given`;
      throw new DeviceError("arguments", `${context}: ${problem}`);
    }
    const [last, pointers] = [params.at(-1), [] as bigint[]];
    const packer = new Packer(last ? last.offset + sizeOf(last.type) : 0, context, (buffer) => {
      const address = buffer.addressIn(memory);
      pointers.push(address);
      return address;
    });
    params.forEach(({ name, type, offset }, index) =>
      packer.write(name, type, offset, values[index]),
    );
    return program.launch({
      kernel: this.#index,
      shape,
      arguments: packer.bytes,
      pointers,
      globals: globals.get("module").address,
      timed,
      timeout,
      signal,
      print,
    });
  }
}
