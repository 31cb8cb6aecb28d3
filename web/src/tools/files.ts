/** The file system, for the tools that run in Node. */

import { readFileSync, statSync } from "node:fs";

/** A header's bytes. Only a regular file is one: a device or a pipe may never end. */
export function readHeader(path: string): Uint8Array | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EACCES") throw error;
    return undefined;
  }
}
