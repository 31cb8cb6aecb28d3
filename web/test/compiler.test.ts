import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CompileError,
  compile,
  compileToWgsl,
  transpile,
  type CompileOptions,
} from "cuda2wasm/compiler";

const FILL = "__global__ void fill(int* out) { out[threadIdx.x] = 1; }";

async function errorOf(source: string, options?: CompileOptions): Promise<CompileError> {
  const error = await compile(source, options).catch((thrown) => thrown);
  assert.ok(error instanceof CompileError, "it compiled");
  return error;
}

test("an error is data, and text with its source line", async () => {
  const { diagnostics, message } = await errorOf(
    "__global__ void k(int* x) {\n  /* é */ *x = oops;\n}",
  );
  assert.equal(diagnostics.length, 1);
  assert.equal(diagnostics[0]?.severity, "error");
  assert.deepEqual(diagnostics[0]?.range, {
    file: "kernel.cu",
    line: 2,
    column: 16,
    endLine: 2,
    endColumn: 20,
  });
  assert.match(
    message,
    /^error: .*`oops`.*\n --> kernel.cu:2:16\n.*\n2 \| {3}\/\* é \*\/ \*x = oops;/,
  );
});

test("headers come from a table, by any route, or from a function", async () => {
  const source = '#include "../lib/a.h"\n#include <b.h>\n__global__ void k(int (*x)[A + B]) {}';
  const headers = { "lib/a.h": "#define A 3", "./b.h": new TextEncoder().encode("#define B N") };
  const { manifest } = await transpile(source, { name: "src/k.cu", headers, defines: ["N=4"] });
  assert.match(JSON.stringify(manifest.kernels[0]?.params), /"length":7/);
  const refuse = () => assert.fail("it is locked");
  assert.match(
    (await errorOf('#include "a.h"', { headers: refuse })).message,
    /cannot read `a.h`: it is locked/,
  );
  assert.match((await errorOf('#include "constructor"')).message, /constructor/);
});

test("a byte-order mark and CRLF leave no trace", async () => {
  const source = `// é\n${FILL}\n`;
  assert.deepEqual(
    await compile(Buffer.from(`\ufeff${source.replaceAll("\n", "\r\n")}`)),
    await compile(source),
  );
});

test("templates are named, or reported as left out", async () => {
  const source = "template <class T> __global__ void zero(T* x) { *x = 0; }";
  assert.deepEqual((await transpile(source)).skippedTemplates, ["zero"]);
  const { manifest } = await transpile(source, { kernels: ["zero<short>", "zero<float>"] });
  assert.deepEqual(
    manifest.kernels.map(({ name }) => name),
    ["zero<short>", "zero<float>"],
  );
});

test("remarks come on request", async () => {
  assert.deepEqual((await transpile(FILL)).remarks, []);
  const { remarks } = await transpile(FILL, { explain: true });
  assert.ok(remarks.some(({ severity, range }) => severity === "remark" && range?.line === 1));
});

test("WGSL is text, and what it cannot express an error", async () => {
  const { text, entryPoints } = await compileToWgsl(FILL);
  assert.deepEqual(entryPoints, [["fill", "fill"]]);
  assert.match(text, /@compute[^]*fn fill\(/);
  const recursive =
    "__device__ int f(int n) { return n ? f(n - 1) ^ n : 0; } __global__ void k(int* n) { *n = f(*n); }";
  await assert.rejects(compileToWgsl(recursive), /recursive/);
});

test("an option of the wrong type is an error", async () => {
  assert.match(
    (await errorOf(FILL, { arch: "sm_80" as never })).message,
    /an option has the wrong type/,
  );
});

test("nesting that real code has compiles, and endless nesting is an error that does no harm", async () => {
  const shapes = (depth: number) => [
    `*x = ${"(".repeat(depth)}1${")".repeat(depth)};`,
    `*x = x[0]${" + x[1]".repeat(4 * depth)};`,
    `${"if (x[0] > 1) { x[1]++; ".repeat(depth)}${"}".repeat(depth)}`,
    Array.from({ length: 2 * depth }, (_, index) => `if (*x == ${index}) x[${index}]++;`).join(
      " else ",
    ),
  ];
  const kernel = (body: string) => `__global__ void k(int* x) { ${body} }`;
  const before = await compile(FILL);
  for (const body of shapes(100)) await compile(kernel(body));
  assert.match((await errorOf(kernel(shapes(50_000)[0]!))).message, /nest|deep/);
  assert.deepEqual(await compile(FILL), before);
});
