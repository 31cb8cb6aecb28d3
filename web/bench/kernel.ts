/**
 * Usage: node kernel.js HOST check|time JOB.json, for benches/harness/npm.py. `check` launches once
 * and saves each buffer as NAME.out. `time` prints each launch's milliseconds.
 */

import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openHost, type HostName } from "../test/hosts/index.ts";
import { serve } from "../test/hosts/server.ts";
import type { Measured } from "../test/portable/measure.ts";

const [name, mode, file] = process.argv.slice(2) as [HostName, string, string];
const folder = dirname(file);
const [site, host] = await Promise.all([
  serve(folder, { "Access-Control-Allow-Origin": "*" }),
  openHost(name),
]);
const job = { ...JSON.parse(readFileSync(file, "utf8")), site: site.url, timed: mode === "time" };
const { times, buffers } = await host.call<Measured>("measure", job);
for (const [buffer, base64] of Object.entries(buffers))
  writeFileSync(join(folder, `${buffer}.out`), base64, "base64");
console.log(times.join("\n"));
site.close();
await host.close();
