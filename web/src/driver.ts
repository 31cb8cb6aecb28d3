/** What a back end provides. Its operations take effect in the order of the calls. */

import type { StoredModule } from "./format/stored.ts";
import type { Shape } from "./launch.ts";

export type Backend = "wasm" | "webgpu";

export interface Driver {
  readonly backend: Backend;
  readonly description: string;
  readonly threads?: number;
  readonly gpuDevice?: GPUDevice;
  /** Bytes taken from the browser or the system. */
  reserved(): number;
  /** Memory that holds `contents`, or else zeros. */
  allocate(size: number, contents?: Uint8Array): Allocation;
  load(module: StoredModule): Promise<Program>;
  /** Starts whatever waits to be sent together with later work. */
  flush(): void;
  synchronize(): Promise<void>;
  dispose(): void;
}

export interface Allocation {
  readonly address: bigint;
  readonly gpuBuffer?: GPUBuffer;
  /** The caller may change `bytes` once this returns. */
  write(offset: number, bytes: Uint8Array): void;
  read(offset: number, length: number): Promise<ArrayBuffer>;
  free(): void;
}

/** A module's code on a device. */
export interface Program {
  /** Gives the milliseconds that the kernel ran for, if the request is timed. */
  launch(request: Request): Promise<number>;
  free(): void;
}

/** A launch that has passed every check that does not depend on the back end. */
export interface Request {
  /** An index into the manifest's kernels. */
  kernel: number;
  shape: Shape;
  /** Each argument at its parameter's offset. */
  arguments: Uint8Array;
  /** The addresses of the buffers among the arguments. */
  pointers: bigint[];
  /** The address of the module's globals. */
  globals: bigint;
  timed: boolean;
  timeout: number | undefined;
  signal: AbortSignal | undefined;
  print: (text: string) => void;
}
