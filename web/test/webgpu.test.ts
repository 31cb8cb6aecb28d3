/** What a real GPU cannot be made to do on cue, on a stand-in that ends a submission when told. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Queue } from "../src/webgpu/queue.ts";

Object.assign(globalThis, { GPUBufferUsage: {}, GPUMapMode: {} });

const nothing = () => {};
const settled = () => new Promise((resolve) => setImmediate(resolve));

function slowGpu() {
  /** What waits for each submission that has not ended. */
  const submissions: (() => void)[][] = [];
  const afterSubmitted = (then: () => void) => submissions.at(-1)?.push(then) ?? then();
  const device = {
    lost: new Promise(nothing),
    pushErrorScope: nothing,
    popErrorScope: async () => null,
    createCommandEncoder: () => ({ clearBuffer: nothing, finish: nothing }),
    createBuffer() {
      let abort: (error: Error) => void = nothing;
      return {
        mapAsync: () =>
          new Promise<void>((resolve, reject) => {
            abort = reject;
            afterSubmitted(resolve);
          }),
        getMappedRange: () => new ArrayBuffer(0),
        unmap: nothing,
        destroy: () => abort(new DOMException("destroyed", "AbortError")),
      };
    },
    queue: {
      writeBuffer: nothing,
      submit: () => submissions.push([]),
      onSubmittedWorkDone: () => new Promise<void>(afterSubmitted),
    },
  };
  async function endOne() {
    for (const then of submissions.shift()!) then();
    await settled();
  }
  return { queue: new Queue(device as unknown as GPUDevice), endOne };
}

test("a time limit counts neither earlier nor later work", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const { queue, endOne } = slowGpu();
  const work = [queue.ended(), queue.limit(100, "late", () => queue.ended()), queue.ended()];
  await settled();
  for (const milliseconds of [1000, 99, 1000]) {
    mock.timers.tick(milliseconds);
    await endOne();
  }
  await Promise.all(work);
  assert.equal(queue.failure, undefined);
});

test("a launch that overruns fails, with all that waits behind it", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const { queue } = slowGpu();
  const work = [queue.limit(100, "late", () => queue.ended()), queue.ended()];
  await settled();
  mock.timers.tick(100);
  const lost = { code: "lost", message: "the device was lost: late" };
  await Promise.all(work.map((each) => assert.rejects(each, lost)));
  assert.throws(() => queue.check(), lost);
});
