import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT } from "./index.ts";

/** What a page downloads of these files in `dist`. */
export function gzippedSize(files: string[]): number {
  return files.reduce(
    (sum, file) => sum + gzipSync(readFileSync(join(ROOT, "dist", file)), { level: 9 }).length,
    0,
  );
}
