/** The checker: it runs one launch on an interpreter, and finds races and memory errors. */

import initialize, * as bindings from "#checker";
import { DeviceError, findName, packArguments, packVariable, shapeOf } from "cuda2wasm";
import type { DeviceBuffer, KernelInfo, Launch, TypedArray, Value, Variable } from "cuda2wasm";
import { Instance } from "../compiler/instance.ts";
import type { CompileOptions, Text } from "../compiler/options.ts";
import { roundUp } from "../format/types.ts";
import { bytesOf, type ByteSource } from "../platform.ts";
import type { CheckReport } from "./report.ts";

export { CompileError } from "../compiler/diagnostics.ts";
export type { CheckReport, Cost, Finding } from "./report.ts";

export interface CheckOptions
  extends
    Pick<Launch, "grid" | "block" | "shared" | "cooperative">,
    Omit<CompileOptions, "kernels" | "shaders" | "explain"> {
  /** Such as `reduce<float, 256>`. It may be left out if the file has one. */
  kernel?: string | undefined;
  /** Values for `__device__` and `__constant__` variables, by name. */
  variables?: Record<string, Value> | undefined;
  /** Whether to count what each line would cost on a GPU. */
  performance?: boolean | undefined;
}

/** The device address of the memory's first byte. */
const BASE = 2n ** 32n;
const ALIGN = 256;

const url = () => new URL("./checker.wasm", import.meta.url);
const checker = new Instance(initialize, bindings.__wbg_reset_state, url);

/** Like `loadCompiler`, for `cuda2wasm/checker.wasm`. */
export function loadChecker(source?: ByteSource): Promise<void> {
  return checker.load(source);
}

/**
 * Checks one launch. A pointer takes a typed array, which is left as it is. The run cannot be
 * interrupted and takes the calling thread, so a page should call this in a worker.
 */
export async function check(
  source: Text,
  options: CheckOptions,
  ...values: Value[]
): Promise<CheckReport> {
  const { kernel: name, variables: given = {}, performance = false, ...rest } = options;
  const flags = { ...rest, kernels: name ? [name] : [] };
  const [file] = await checker.call<{ kernels: KernelInfo[]; variables: Variable[] }>(
    bindings.describe,
    source,
    flags,
  );
  if (!name && file.kernels.length !== 1) {
    const names = file.kernels.map((kernel) => `\`${kernel.name}\``).join(", ");
    throw new DeviceError(
      "name",
      `\`kernel\` must name one of the file's kernels: ${names || "it has none but templates"}`,
    );
  }
  const kernel = file.kernels.length === 1 ? 0 : findName("kernel", name!, file.kernels);

  const buffers = new Buffers();
  const launch = {
    ...shapeOf(options, file.kernels[kernel]!),
    kernel,
    performance,
    arguments: [...packArguments(file.kernels[kernel]!, values, buffers.addressOf)],
    variables: Object.entries(given).map(([wanted, value]) => {
      const variable = file.variables[findName("variable", wanted, file.variables)]!;
      return [variable.offset, [...packVariable(variable, value, buffers.addressOf)]];
    }),
  };
  const json = JSON.stringify({ ...launch, buffers: buffers.ranges() });
  const [report] = await checker.call<CheckReport>(
    (...given) => bindings.check(...given, json, buffers.join()),
    source,
    flags,
  );
  return report;
}

/** The typed arrays among the values, each with a place in one memory and a gap after it. */
class Buffers {
  readonly #offsets = new Map<TypedArray, number>();
  #end = ALIGN;

  readonly addressOf = (target: DeviceBuffer | TypedArray): bigint | false => {
    if (!ArrayBuffer.isView(target)) return false;
    if (!this.#offsets.has(target)) {
      this.#offsets.set(target, this.#end);
      this.#end += roundUp(target.byteLength + 1, ALIGN);
    }
    return BASE + BigInt(this.#offsets.get(target)!);
  };

  ranges(): [offset: number, size: number][] {
    return Array.from(this.#offsets, ([array, offset]) => [offset, array.byteLength]);
  }

  join(): Uint8Array {
    const memory = new Uint8Array(this.#end);
    for (const [array, offset] of this.#offsets) memory.set(bytesOf(array), offset);
    return memory;
  }
}
