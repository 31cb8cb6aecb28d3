// Reads a shader from each line of JSON, and answers with Tint's complaint or an empty string.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

// Only `require` looks in NODE_PATH.
const dawn = await import(pathToFileURL(createRequire(import.meta.url).resolve("webgpu")).href);
const gpu = dawn.create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: ["subgroups"] });
// Dawn ends when these are collected.
Object.assign(globalThis, { gpu, adapter });

const constants = { block_x: 32, block_y: 1, block_z: 1, dynamic_shared: 64 };
// A host passes over a shader that is past its limits.
const PAST_LIMIT = /exceeds the maximum|larger than the maximum/;

for await (const line of createInterface({ input: process.stdin })) {
  const { code, entryPoint } = JSON.parse(line);
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  device.createComputePipeline({ layout: "auto", compute: { module, entryPoint, constants } });
  const complaint = (await device.popErrorScope())?.message ?? "";
  console.log(JSON.stringify(PAST_LIMIT.test(complaint) ? "" : complaint));
}
process.exit(0);
