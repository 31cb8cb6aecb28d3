/** The runtime's interface, as every host must present it. */

import { assert } from "chai";
import { DeviceError, createDevice, pack, unpack } from "cuda2wasm";
import type { Device, DeviceOptions, ErrorCode, Module } from "cuda2wasm";
import { compile } from "cuda2wasm/compiler";
import type { Setting } from "../hosts/index.ts";

const SOURCE = `#include <cuda_fp16.h>
__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}
__global__ void bump(int* counter) { atomicAdd(counter, 1); }
__global__ void store(int* out) {
    assert(blockIdx.x != 5);
    out[blockIdx.x] = 1;
}
__global__ void endless(volatile int* flag) { while (*flag == 0) {} }
__global__ void say(const char* word) { printf("%d: %s\\n", blockIdx.x, word); }
__global__ void chatter(int lines) { while (lines--) printf("%50000d", 1); }

struct Particle { float3 at; char tag; long long id; short history[3]; float* out; };
__global__ void look(Particle p, const Particle* more, unsigned long long wide, bool flag, half h) {
    float found[] = {p.at.z, float(p.tag), float(p.id >> 40), float(p.history[1] + p.history[2]),
                     more[1].at.x, float(wide >> 60), float(flag), h};
    for (int k = 0; k < 8; k++) p.out[k] = found[k];
}

__device__ char letter = 'a', neighbour = 'b';
__constant__ int table[4] = {1, 2, 3, 4};
__device__ int2 total;
namespace sums { __global__ void add_up() { total.x = table[0] + table[3], total.y = letter; } }
__device__ int depth(int n) { return n ? depth(n - 1) ^ n : 0; }
__global__ void recurse(int* n) { *n = depth(*n); }`;

const ONE = { grid: 1, block: 1 };

interface Context {
  device: Device;
  module: Module;
  setting: Setting;
  /** Another device of this host. */
  open(options?: DeviceOptions): Promise<Device>;
}

let compiled: Promise<Uint8Array> | undefined;
const wasm = () => (compiled ??= compile(SOURCE, { name: "k.cu" }));
const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function failure(work: Promise<unknown> | (() => unknown)): Promise<unknown> {
  try {
    await (typeof work === "function" ? work() : work);
  } catch (error) {
    return error;
  }
  return assert.fail("it did not fail");
}

async function fails(
  work: Promise<unknown> | (() => unknown),
  code: ErrorCode,
  text: string,
): Promise<DeviceError> {
  const error = await failure(work);
  assert.instanceOf(error, DeviceError);
  assert.include(error.message, text);
  assert.equal(error.code, code);
  return error;
}

type Cases = Record<string, (context: Context) => Promise<void>>;

const EVERYWHERE: Cases = {
  async "copies and launches take effect in order, with no waiting between them"({
    device,
    module,
  }) {
    const data = new Float32Array([1, 2, 3]);
    using x = device.upload(data);
    using y = device.zeros(Float32Array, 3);
    const saxpy = () => void module.kernel("saxpy").launch({ grid: 1, block: 32 }, 3, 2, x, y);
    saxpy();
    const early = y.download();
    x.write(data.fill(10).subarray(1), 1);
    data.fill(NaN);
    saxpy();
    x.dispose();
    using _reused = device.upload(data);
    assert.deepEqual(await y.download(), new Float32Array([4, 24, 26]));
    assert.deepEqual(await early, new Float32Array([2, 4, 6]));
  },

  async "a thousand queued launches all run"({ device, module }) {
    const [counter, bump] = [device.zeros(Int32Array, 1), module.kernel("bump")];
    await Promise.all(
      Array.from({ length: 1100 }, () => bump.launch({ grid: 3, block: 2 }, counter)),
    );
    assert.deepEqual([...(await counter.download())], [6600]);
  },

  async "a buffer may have any length, and be written in part"({ device }) {
    const bytes = device.upload(new Uint8Array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]));
    bytes.write(new Uint8Array([20, 21, 22, 23, 24, 25]), 3);
    bytes.subarray(1, 3).write(new Uint8Array([30]));
    assert.deepEqual([...(await bytes.download())], [1, 30, 3, 20, 21, 22, 23, 24, 25, 10, 11]);
    assert.deepEqual([...(await bytes.subarray(2, 5).download())], [3, 20, 21]);
    assert.deepEqual(await device.upload(new Float64Array()).download(), new Float64Array());
    await fails(() => bytes.write(new Uint8Array(2), 10), "arguments", "10 to 12 are not within");
  },

  async "memory that is used again starts as zeros, and keeps its neighbours as it grows"({
    device,
  }) {
    const kept = device.upload(new Int32Array([7]));
    device.upload(new Int32Array(1000).fill(-1)).dispose();
    for (const length of [1000, 3_000_000]) {
      assert.isFalse((await device.zeros(Int32Array, length).download()).some(Boolean));
    }
    assert.deepEqual([...(await kept.download())], [7]);
  },

  async "a pointer may lead into a buffer, and a buffer be passed twice"({ device, module }) {
    const x = device.upload(new Float32Array([1, 2, 3, 4]));
    await module.kernel("saxpy").launch({ grid: [1], block: { x: 2 } }, 2, 10, x, x.subarray(2));
    assert.deepEqual([...(await x.download())], [1, 2, 13, 24]);
  },

  async "structs, arrays and wide numbers are laid out as in C++"({ device, module }) {
    const [out, look] = [device.zeros(Float32Array, 8), module.kernel("look")];
    const p = { at: [1, 2, 3], tag: -4, id: 5n << 40n, history: [0, 6], out };
    const type = look.params[0]!.type;
    const more = pack(type, [p, { ...p, at: { x: 7, y: 0, z: 0 } }]);
    await look.launch(ONE, p, device.upload(more), 2n ** 64n - 1n, true, 0.1);
    assert.deepEqual([...(await out.download())], [3, -4, 5, 6, 7, 15, 1, 0.0999755859375]);
    assert.lengthOf(more, 80);
    assert.deepInclude(unpack(type, more)[1], {
      id: 5n << 40n,
      history: new Int16Array([0, 6, 0]),
    });
  },

  async "a wrong launch is an error that says what is wrong"({ device, module, open }) {
    using other = await open();
    const [saxpy, look, x] = [
      module.kernel("saxpy"),
      module.kernel("look"),
      device.zeros(Float32Array, 1),
    ];
    const wrong = (text: string, ...values: unknown[]) =>
      fails(saxpy.launch(ONE, ...(values as [])), "arguments", text);
    await wrong("saxpy(int n, float a, const float* x, float* y) takes 4, and 1 were given", 1);
    await wrong("`n` is `int`, and was given 1.5", 1.5, 1, x, x);
    await wrong("`n` is `int`, and was given 2147483648", 2 ** 31, 1, x, x);
    await wrong('`a` is `float`, and was given "2"', 1, "2", x, x);
    await wrong("`x` is `const float*`, and was given undefined", 1, 1, undefined, x);
    await wrong("was given a buffer of Int32Array", 1, 1, device.zeros(Int32Array, 1), x);
    await wrong("`device.upload`", 1, 1, new Float32Array(1), x);
    await wrong("another device", 1, 1, other.zeros(Float32Array, 1), x);
    await fails(
      look.launch(ONE, { at: [1, 2] }, null, 0, true, 0),
      "arguments",
      "`p.at.z` is missing",
    );
    await fails(
      look.launch(ONE, { ta: 1 }, null, 0, true, 0),
      "arguments",
      "`p` has no field `ta`",
    );
    await fails(saxpy.launch({ grid: 0.5, block: 1 }, 1, 1, x, x), "launch", "the grid's x is 0.5");
    await fails(saxpy.launch({ grid: 1, block: [64, 64] }, 1, 1, x, x), "launch", "is 4096");
    await fails(() => module.kernel("saxpi"), "name", "no kernel named `saxpi`, only `saxpy`");
    await fails(() => device.upload([1] as never), "arguments", "expected a typed array");
  },

  async "variables are read and written by name, and each module has its own"({ device, module }) {
    module.writeVariable("table", [10]);
    module.writeVariable("letter", 5);
    void module.kernel("add_up").launch(ONE);
    assert.deepEqual(await module.readVariable("total"), { x: 14, y: 5 });
    assert.deepEqual(await module.readVariable("table"), new Int32Array([10, 2, 3, 4]));
    assert.equal(await module.readVariable("neighbour"), 98);
    assert.equal(await (await device.load(wasm())).readVariable("letter"), 97);
    await fails(() => module.writeVariable("table", new Int32Array(5)), "arguments", "`int[4]`");
  },

  async "printf arrives in block order, as UTF-8, and as it was at the launch"({ open }) {
    const printed: string[] = [];
    using device = await open({ print: (text) => printed.push(text) });
    const word = device.upload(new TextEncoder().encode("größe\0"));
    const said = (await device.load(wasm())).kernel("say").launch({ grid: 2000, block: 1 }, word);
    word.write(new Uint8Array(3));
    await said;
    assert.deepEqual(printed, [
      Array.from({ length: 2000 }, (_, block) => `${block}: größe\n`).join(""),
    ]);
  },

  async "a fault names its line and block, and later launches run"({ device, module }) {
    const [store, out] = [module.kernel("store"), device.zeros(Int32Array, 9)];
    const failed = store.launch({ grid: 9, block: 1 }, out);
    const later = module.kernel("bump").launch({ ...ONE, timeout: 60_000 }, out);
    const { place, fault } = await fails(
      failed,
      "fault",
      "k.cu:8:5: kernel `store` failed the assertion",
    );
    assert.deepEqual(place, { file: "k.cu", line: 8, column: 5 });
    assert.deepInclude(fault, { cause: { assert: "blockIdx.x != 5" }, block: [5, 0, 0] });
    await later;
    assert.equal((await fails(store.launch(ONE, null), "fault", "out-of-bounds")).place?.line, 9);
  },

  async "a signal that has fired keeps a launch from starting"({ device, module }) {
    const [counter, signal] = [device.zeros(Int32Array, 1), AbortSignal.abort("no")];
    assert.equal(await failure(module.kernel("bump").launch({ ...ONE, signal }, counter)), "no");
    assert.deepEqual([...(await counter.download())], [0]);
  },

  async "time gives the kernel's milliseconds"({ device, module }) {
    const [x, start] = [device.zeros(Float32Array, 1 << 20), performance.now()];
    const y = device.zeros(Float32Array, x.length);
    const time = await module.kernel("saxpy").time({ grid: 4096, block: 256 }, x.length, 2, x, y);
    assert.closeTo(time, 0, performance.now() - start + 2);
  },

  async "rounds of allocating, launching and disposing do not grow memory"({ device, module }) {
    const round = async (index: number) => {
      using counter = device.zeros(Int32Array, 1 + (index % 10) * 1000);
      await module.kernel("bump").launch(ONE, counter);
    };
    for (let index = 0; index < 10; index++) await round(index);
    const before = device.statistics;
    for (let index = 0; index < (device.gpuDevice ? 100 : 10_000); index++) await round(index);
    assert.deepEqual(device.statistics, before);
  },

  async "what was disposed of says so"({ device, module }) {
    const [counter, bump] = [device.zeros(Int32Array, 1), module.kernel("bump")];
    counter.dispose();
    counter.dispose();
    await fails(bump.launch(ONE, counter), "disposed", "the buffer was");
    await fails(counter.download(), "disposed", "the buffer was");
    const other = await device.load(wasm());
    module.dispose();
    await fails(bump.launch(ONE, null), "disposed", "the module was");
    assert.deepInclude(device.statistics, { allocations: 1 });
    const pending = other.kernel("add_up").launch(ONE);
    device.dispose();
    await fails(pending, "disposed", "the device was");
    await fails(() => device.zeros(Int32Array, 1), "disposed", "the device was");
  },

  async "an allocation past a limit fails, and the device goes on"({ device, open }) {
    await fails(() => device.zeros(Float64Array, 2 ** 30), "out-of-memory", "8589934592 bytes");
    assert.lengthOf(await device.zeros(Int8Array, 5).download(), 5);
    using small = await open({ memoryLimit: 100 });
    small.zeros(Int8Array, 60);
    await fails(() => small.zeros(Int8Array, 60), "out-of-memory", "60 of 100 are in use");
  },

  async "a module loads from a response, and other bytes are refused"({ device }) {
    const bytes = new Uint8Array(await wasm());
    const response = Promise.resolve(new Response(bytes));
    (await createDevice({ for: response, threads: 1 })).dispose();
    assert.isNotEmpty((await device.load(response)).kernels);
    await fails(
      device.load(new TextEncoder().encode(SOURCE)),
      "module",
      "compile CUDA source first",
    );
    await fails(device.load(bytes.subarray(0, bytes.length >> 1)), "module", "cut short");
    await fails(device.load(bytes.subarray(0, 8)), "module", "cuda2wasm did not write");
    bytes[new TextDecoder("latin1").decode(bytes).indexOf('"version":1') + 10] = 0x39;
    await fails(device.load(bytes), "module", "its format is 9");
  },
};

const ON_WASM: Cases = {
  async "a runaway kernel leaves the caller free, and can be stopped"({ device, module, setting }) {
    const [flag, controller] = [device.zeros(Int32Array, 1), new AbortController()];
    const earlier = module.kernel("bump").launch(ONE, device.zeros(Int32Array, 1));
    const running = module
      .kernel("endless")
      .launch({ grid: 8, block: 32, signal: controller.signal }, flag);
    const later = module.kernel("bump").launch(ONE, flag);
    await earlier;
    await sleep(20);
    controller.abort("enough");
    if (setting.isolated) {
      assert.equal(await failure(running), "enough");
      await later;
      assert.deepEqual([...(await flag.download())], [1]);
    } else {
      const lost = [running, later, flag.download()];
      await Promise.all(lost.map((work) => fails(work, "lost", "not cross-origin isolated")));
    }
  },

  async "a queued launch is aborted without harm"({ device, module }) {
    const [counter, bump, controller] = [
      device.zeros(Int32Array, 1),
      module.kernel("bump"),
      new AbortController(),
    ];
    void bump.launch(ONE, counter);
    const aborted = bump.launch({ ...ONE, signal: controller.signal }, counter);
    void bump.launch({ ...ONE, timeout: 60_000 }, counter);
    controller.abort("never mind");
    assert.equal(await failure(aborted), "never mind");
    assert.deepEqual([...(await counter.download())], [2]);
  },

  async "disposing of the device ends a runaway kernel"({ device, module }) {
    const running = module
      .kernel("endless")
      .launch({ grid: 8, block: 1 }, device.zeros(Int32Array, 1));
    await sleep(20);
    device.dispose();
    await fails(running, "disposed", "the device was");
  },

  async "output past the limit is an error"({ module }) {
    let length = 0;
    const print = (text: string) => (length += text.length);
    await fails(module.kernel("chatter").launch({ ...ONE, print }, 700), "output", "32 MiB");
    assert.isAbove(length, 30 << 20);
  },

  async "there is a pool of workers only with isolation"({ device, setting }) {
    assert.equal(device.threads, setting.isolated ? 3 : 1);
  },
};

const ON_WEBGPU: Cases = {
  async "the page's own device and commands share the buffers"({ open }) {
    const gpuDevice = await (await navigator.gpu.requestAdapter())!.requestDevice();
    const device = await open({ gpuDevice });
    const [counter, module] = [device.zeros(Int32Array, 1), await device.load(wasm())];
    const copy = gpuDevice.createBuffer({
      size: 4,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    const launched = module.kernel("bump").launch({ grid: 70_000, block: 1 }, counter);
    device.flush();
    const encoder = gpuDevice.createCommandEncoder();
    encoder.copyBufferToBuffer(counter.gpuBuffer!, 0, copy, 0, 4);
    gpuDevice.queue.submit([encoder.finish()]);
    await launched;
    device.dispose();
    await copy.mapAsync(GPUMapMode.READ);
    assert.deepEqual([...new Int32Array(copy.getMappedRange())], [70_000]);
  },

  async "a lost device says so"({ device, module }) {
    const counter = device.zeros(Int32Array, 1);
    device.gpuDevice!.destroy();
    await fails(module.kernel("bump").launch(ONE, counter), "lost", "the device was lost");
    await fails(counter.download(), "lost", "the device was lost");
    await fails(() => device.zeros(Int32Array, 1), "lost", "the device was lost");
  },

  async "what WebGPU cannot run is refused, and `auto` takes wasm for it"({ device, module }) {
    const { place } = await fails(
      module.kernel("recurse").launch(ONE, null),
      "refused",
      "recursive",
    );
    assert.equal(place?.file, "k.cu");
    const plain = await compile("__global__ void k() {}");
    for (const [bytes, backend] of [
      [await wasm(), "wasm"],
      [plain, "webgpu"],
    ] as const) {
      using chosen = await createDevice({ for: bytes, gpuDevice: device.gpuDevice });
      assert.equal(chosen.backend, backend);
    }
    await fails(
      device.load(compile("__global__ void k() {}", { shaders: false })),
      "module",
      "without shaders",
    );
  },
};

export function casesOf({ options }: Setting): Cases {
  return { ...EVERYWHERE, ...(options.backend === "wasm" ? ON_WASM : ON_WEBGPU) };
}

export default async function run(setting: Setting, name: string): Promise<void> {
  const open = (options?: DeviceOptions) => createDevice({ ...setting.options, ...options });
  using device = await open();
  await casesOf(setting)[name]!({ device, module: await device.load(wasm()), setting, open });
}
