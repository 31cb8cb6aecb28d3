/** Serves tests/src/kernel_file/npm.rs: it answers each line with one line, and ends with its input. */

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { compile, type CompileOptions } from "cuda2wasm/compiler";
import { readHeader } from "../src/tools/files.ts";
import { HOSTS, chosenHosts, missing, openHost } from "./hosts/index.ts";
import type { Job, Outcome } from "./portable/launch.ts";

const names = chosenHosts().filter((name) => {
  if (missing(name)) console.error(`skipping the host ${name}: ${missing(name)}`);
  return !missing(name);
});
const hosts = await Promise.all(names.map(async (name) => ({ name, host: await openHost(name) })));

interface Request {
  options: CompileOptions & { name: string };
  job: Job;
  /** Grows on a busy machine. WebGPU needs no more, as it counts a loop's turns. */
  wasmTimeout: number;
}

/** What the launch leaves on each host. */
async function answer({ options, job, wasmTimeout }: Request) {
  const wasm = await compile(readFileSync(options.name), { ...options, headers: readHeader });
  const hex = Buffer.from(wasm).toString("hex");
  const jobs = { webgpu: job, wasm: { ...job, launch: { ...job.launch, timeout: wasmTimeout } } };
  return Promise.all(
    hosts.map(async ({ name, host }) => {
      const { backend } = HOSTS[name].options;
      const outcome = await host.call<Outcome>("launch", [hex, jobs[backend]]).catch((error) => {
        throw new Error(`on ${name}: ${error.stack}`);
      });
      return {
        host: name,
        backend,
        isolated: HOSTS[name].isolated,
        ...outcome,
      };
    }),
  );
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await answer(JSON.parse(line)).then(
    (outcomes) => ({ Ok: outcomes }),
    (error) => ({ Err: error.message }),
  );
  console.log(JSON.stringify(result));
}
await Promise.all(hosts.map(({ host }) => host.close()));
