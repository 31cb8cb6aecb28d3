/** The shape of a launch, and CUDA's limits on it. */

import { launchError } from "./errors.ts";
import type { KernelInfo } from "./format/manifest.ts";

export type Triple = [x: number, y: number, z: number];

/** A size in one to three dimensions. Those left out are 1. */
export type Dim3 = number | readonly number[] | { x: number; y?: number; z?: number };

/** What CUDA writes between `<<<` and `>>>`, and how to end the launch early. */
export interface Launch {
  grid: Dim3;
  block: Dim3;
  /** Bytes of dynamic shared memory. */
  shared?: number | undefined;
  /** Whether every block is resident at once. It is so anyway for a kernel that synchronises its grid. */
  cooperative?: boolean | undefined;
  /** Milliseconds that the kernel may run for. Past them the launch fails with a fault. */
  timeout?: number | undefined;
  /** Stops the launch, which then fails with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Takes what this launch prints, in place of the device's `print`. */
  print?: ((text: string) => void) | undefined;
}

export interface Shape {
  grid: Triple;
  block: Triple;
  shared: number;
  cooperative: boolean;
}

const MAX_GRID: Triple = [2 ** 31 - 1, 65535, 65535];
const MAX_BLOCK: Triple = [1024, 1024, 64];
/** What a kernel can opt in to at compute capability 9.0. */
const MAX_SHARED = 227 << 10;
/** The most warps of a cooperative launch. */
const MAX_RESIDENT = 1 << 15;
/** What `setTimeout` can wait for. */
export const MAX_TIMEOUT = 2 ** 31 - 1;

export function count([x, y, z]: Triple): number {
  return x * y * z;
}

/** Fails with whatever a GPU would refuse. */
export function shapeOf(launch: Launch, kernel: KernelInfo): Shape {
  const within = (what: string, size: unknown, least: number, most: number) => {
    if (Number.isInteger(size) && Number(size) >= least && Number(size) <= most)
      return Number(size);
    const problem = `${what} is ${size}, and must be a whole number from ${least} to ${most}`;
    throw launchError(kernel.name, problem);
  };
  const triple = (what: string, size: Dim3, most: Triple): Triple => {
    const [x, y = 1, z = 1, more] = axesOf(size);
    if (more !== undefined) throw launchError(kernel.name, `${what} has over three dimensions`);
    return [
      within(`${what}'s x`, x, 1, most[0]),
      within(`${what}'s y`, y, 1, most[1]),
      within(`${what}'s z`, z, 1, most[2]),
    ];
  };
  const grid = triple("the grid", launch.grid, MAX_GRID);
  const block = triple("the block", launch.block, MAX_BLOCK);
  within("the number of threads in a block", count(block), 1, kernel.max_threads);
  const room = MAX_SHARED - kernel.static_shared;
  const shared = within("the size of dynamic shared memory", launch.shared ?? 0, 0, room);
  within("the timeout", Math.ceil(launch.timeout ?? 1), 1, MAX_TIMEOUT);
  const cooperative = kernel.cooperative === "required" || Boolean(launch.cooperative);
  const resident = Math.floor(MAX_RESIDENT / Math.ceil(count(block) / 32));
  if (cooperative) within("the number of cooperative blocks", count(grid), 1, resident);
  return { grid, block, shared, cooperative };
}

function axesOf(size: Dim3): readonly (number | undefined)[] {
  if (typeof size !== "object" || !size) return [size];
  return "x" in size ? [size.x, size.y, size.z] : size;
}
