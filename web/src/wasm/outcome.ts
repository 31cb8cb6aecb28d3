/** What the workers' reports on a launch mean. */

import type { Request } from "../driver.ts";
import { DeviceError, faultError, placeOf } from "../errors.ts";
import type { Cause, Manifest } from "../format/manifest.ts";
import { decodeOutput } from "../format/printf.ts";
import type { Triple } from "../launch.ts";
import { MAX_PRINTED, type Report, type Trap } from "./protocol.ts";

/** Prints what the launch printed, in the order of its blocks, and fails with its fault. */
export function deliver(reports: Report[], request: Request, manifest: Manifest): void {
  const printed = reports
    .flatMap(({ round, printed }) => printed.map(([block, bytes]) => ({ round, block, bytes })))
    .toSorted((a, b) => a.round - b.round || a.block - b.block);
  if (printed.length) request.print(decodeOutput(printed.map(({ bytes }) => bytes).join("")));

  const errors = reports
    .flatMap((report) => report.trap ?? [])
    .toSorted((a, b) => Math.sign(b.blocks) - Math.sign(a.blocks) || a.block - b.block)
    .map((trap) => explain(trap, request, manifest));
  // One worker's fault stops the others.
  const error = errors.find(({ fault }) => fault?.cause !== "stopped");
  if (error) throw error;
  if (errors[0]) throw request.signal?.aborted ? request.signal.reason : errors[0];
  if (reports.some((report) => report.overflowed)) {
    const message = `some output is missing, as each worker keeps ${MAX_PRINTED >> 20} MiB for a launch`;
    throw new DeviceError("output", message);
  }
}

function explain(
  trap: Trap,
  { kernel, shape, timeout, signal }: Request,
  manifest: Manifest,
): DeviceError {
  const { name, location } = manifest.kernels[kernel]!;
  const sites = trap.offsets.flatMap(
    (offset) => manifest.sites.findLast((site) => site.offset <= offset) ?? [],
  );
  const unknown: Cause = signal?.aborted ? "stopped" : "trap";
  const cause = trap.kind === "site" ? (sites[0]?.cause ?? unknown) : trap.kind;
  const known = sites.find((site) => site.location.line > 0)?.location ?? location;
  const [x, y] = shape.grid;
  const block: Triple = [
    trap.block % x,
    Math.floor(trap.block / x) % y,
    Math.floor(trap.block / x / y),
  ];
  const fault = { kernel: name, cause, block, blocks: trap.blocks };
  return faultError(fault, placeOf(known, manifest.files), timeout);
}
