/** The tarball, installed outside the checkout and used as its README says. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { build, createServer } from "vite";
import { lacking, launch } from "./hosts/browsers.ts";
import { ROOT } from "./hosts/index.ts";
import { serve } from "./hosts/server.ts";
import { gzippedSize } from "./hosts/sizes.ts";

const project = mkdtempSync(join(tmpdir(), "cuda2wasm ü "));
after(() => rmSync(project, { recursive: true }));

/** A page's block of code that starts with this text. */
function codeIn(page: string, start: string): string {
  const blocks = readFileSync(join(ROOT, page), "utf8").split(/^```.*\n/m);
  return blocks.find((block) => block.startsWith(start)) ?? assert.fail(`${page} lacks ${start}`);
}

const example = (name: string) => codeIn("README.md", `// ${name}\n`);

function write(files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
  }
}

const read = (path: string) => readFileSync(join(project, path), "utf8");

function run(program: string, ...words: string[]) {
  return spawnSync(program, words, { cwd: project, encoding: "utf8", timeout: 120_000 });
}

function output(program: string, ...words: string[]): string {
  const { status, stdout, stderr } = run(program, ...words);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const transpile = (...words: string[]) => run("node_modules/.bin/cuda2wasm", "transpile", ...words);

before(() => {
  write({ "package.json": '{ "type": "module" }', "saxpy.cu": example("saxpy.cu") });
  const tarball = output("npm", "pack", "--ignore-scripts", "--silent", ROOT).trim();
  output("npm", "install", "--offline", "--ignore-scripts", "--no-audit", `./${tarball}`);
});

test("the runtime and the compiler are within their sizes", () => {
  assert.ok(
    gzippedSize(["index.js"]) < 20_000,
    `the runtime has ${gzippedSize(["index.js"])} bytes`,
  );
  const compiler = gzippedSize(["compiler.js", "compiler.wasm"]);
  assert.ok(compiler < 1_000_000, `the compiler has ${compiler} bytes`);
});

test("the examples run in Node, which then exits by itself", () => {
  write({ "first.js": example("first.js"), "operators.js": example("operators.js") });
  assert.equal(output("node", "first.js"), "12,24,36\n");
  assert.equal(output("node", "operators.js"), "7,10,15,22 54\n");
});

test("the manual's examples run", () => {
  write({
    "manual.js": `import { createDevice } from "cuda2wasm";
      import { compile } from "cuda2wasm/compiler";
      const device = await createDevice();
      ${codeIn("../docs/npm.md", "const x = device.upload")}
      let source = '#include "tile.cuh"\\ntemplate <class T, int N> __global__ void sum(Tile* x) {}';
      const text = "struct Tile { int cells[TILE]; };";
      ${codeIn("../docs/npm.md", "const wasm = await compile")}
      console.log((await device.load(wasm)).kernels[0].name);
      source = ${JSON.stringify(codeIn("../docs/checker.md", "__global__ void reverse"))};
      ${codeIn("../docs/checker.md", "import { check }")}`,
  });
  assert.equal(output("node", "manual.js"), "0,5\nsum<float, 256>\nrace\n");
});

test("a buffer that is never disposed of is freed in the end", () => {
  write({
    "forget.js": `import { createDevice } from "cuda2wasm";
      const device = await createDevice({ threads: 1 });
      (() => [device.zeros(Int8Array, 10), device.zeros(Int8Array, 1).address])();
      while (device.statistics.inUse > 1) await new Promise((resolve) => setTimeout(resolve, 10, gc()));
      console.log(device.statistics.inUse);`,
  });
  assert.equal(output("node", "--expose-gc", "forget.js"), "1\n");
});

describe("npx cuda2wasm", () => {
  test("writes a module or WGSL, with nvcc's flags", () => {
    assert.match(
      output("npx", "--offline", "cuda2wasm", "transpile", "saxpy.cu"),
      /^saxpy.wasm \(\d+ bytes\)\n {2}saxpy\(int n,/,
    );
    write({
      "include/n.h": 'static_assert(__CUDA_ARCH__ == 900 && __cplusplus == 201402L && N == 2, "");',
      "my kernels/t.cu": "#include <n.h>\ntemplate <int K> __global__ void t(int* x) { *x = K; }",
    });
    const flags = [
      "-Iinclude",
      "-D",
      "N=2",
      "-arch=sm_90",
      "-std",
      "c++14",
      "--fmad=false",
      "--kernel",
      "t<N>",
    ];
    const { stdout, stderr } = transpile("my kernels/t.cu", "--target=wgsl", ...flags);
    assert.match(stdout, /^t.wgsl .*\n {2}t<2>: entry point/, stderr);
    assert.match(read("t.wgsl"), /@compute/);
  });

  test("fails with the cause, and leaves files as they were", () => {
    write({ "bad.cu": "__global__ void k() { oops; }", "bad.wasm": "old", "empty.cu": "" });
    for (const [words, status, message] of [
      [["bad.cu"], 1, /--> bad.cu:1:23/],
      [["absent.cu"], 1, /cannot read absent.cu/],
      [["empty.cu"], 1, /has no `__global__` function/],
      [["saxpy.cu", "-o", "saxpy.cu"], 1, /it is a source file/],
      [["saxpy.cu", "-arch=80"], 1, /expected a name such as sm_80/],
      [["saxpy.cu", "--frobnicate"], 2, /Usage:/],
    ] as const) {
      const result = transpile(...words);
      assert.match(result.stderr, message);
      assert.deepEqual([result.status, result.stdout], [status, ""]);
    }
    assert.deepEqual([read("bad.wasm"), read("saxpy.cu")], ["old", example("saxpy.cu")]);
  });
});

describe("in a page", { skip: lacking("chromium") }, () => {
  let browser: Browser;
  before(async () => (browser = await launch("chromium")));
  after(() => browser.close());

  const html = (...scripts: string[]) =>
    `<!doctype html><link rel="icon" href="data:,">${scripts.map((src) => `<script type="module" src="${src}"></script>`).join("")}`;

  /** The first lines that a page logs. */
  function logged(page: Page, count: number): Promise<string[]> {
    const lines: string[] = [];
    return new Promise((resolve, reject) => {
      page.on("pageerror", reject).on("console", (message) => {
        if (message.type() === "log" && lines.push(message.text()) === count)
          resolve(lines.toSorted());
      });
    });
  }

  async function visit(
    folder: string,
    count: number,
    headers?: Record<string, string>,
  ): Promise<string[]> {
    const [site, page] = [await serve(join(project, folder), headers), await browser.newPage()];
    try {
      return (await Promise.all([logged(page, count), page.goto(site.url)]))[0];
    } finally {
      await page.close().finally(site.close);
    }
  }

  /** A Vite project that has each of the README's examples. */
  async function viteProject(name: string) {
    const root = join(project, name);
    for (const file of ["first.js", "operators.js", "main.ts", "saxpy.cu"])
      write({ [`${name}/${file}`]: example(file) });
    write({ [`${name}/index.html`]: html("./first.js", "./operators.js", "./main.ts") });
    const { default: plugin } = await import(
      pathToFileURL(join(project, "node_modules/cuda2wasm/dist/vite.js")).href
    );
    return {
      root,
      plugins: [plugin()],
      configFile: false,
      logLevel: "silent",
    } as const satisfies object;
  }

  const timeout = 120_000;

  test("the example runs with no bundler", { timeout }, async () => {
    const imports = /<script type="importmap">[^]*?<\/script>/.exec(
      readFileSync(join(ROOT, "README.md"), "utf8"),
    );
    write({
      "index.html": html("first.js").replace("<script", `${imports?.[0]}<script`),
      "first.js": example("first.js"),
    });
    assert.deepEqual(await visit(".", 1), ["12,24,36"]);
  });

  test("a policy that forbids blob: workers is met by workerUrl", { timeout }, async () => {
    cpSync(join(project, "node_modules/cuda2wasm/dist"), join(project, "strict/dist"), {
      recursive: true,
    });
    write({
      "strict/index.html": html("main.js"),
      "strict/main.js": `import { createDevice } from "./dist/index.js";
        console.log(await createDevice({ backend: "wasm" }).catch((error) => error.code + " " + /workerUrl/.test(error)));
        console.log((await createDevice({ backend: "wasm", workerUrl: "dist/worker.js" })).backend);`,
    });
    const policy = { "Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'" };
    assert.deepEqual(await visit("strict", 2, policy), ["unavailable true", "wasm"]);
  });

  test(
    "the examples run in a Vite production build, and kernels have types",
    { timeout },
    async () => {
      const { plugins, ...config } = await viteProject("built");
      await build({ ...config, plugins: [...plugins] });
      assert.deepEqual(await visit("built/dist", 3), ["12,24,36", "2,4,6", "7,10,15,22 54"]);

      const options = "--noEmit --strict --target esnext --module preserve --pretty false".split(
        " ",
      );
      const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), ...options];
      const wrong = example("main.ts").replace("new Float32Array", "new Int32Array");
      write({ "built/wrong.ts": `${wrong}module.kernel("saxpi");` });
      const errors = run("node", ...tsc, "built/main.ts", "built/wrong.ts").stdout.match(/^\S.*/gm);
      assert.deepEqual(
        errors?.map((line) => /^built\/wrong.ts.*(Int32Array|saxpi)/.exec(line)?.[1] ?? line),
        ["Int32Array", "saxpi"],
      );
    },
  );

  test(
    "Vite's server shows an error in its overlay, and follows a header",
    { timeout },
    async () => {
      const { plugins, ...config } = await viteProject("served");
      write({
        "served/saxpy.cu": `#include "scale.h"\n${example("saxpy.cu").replace("a * x", "SCALE * a * x")}`,
        "served/scale.h": "const int SCALE = <b>oops;",
      });
      const server = await createServer({
        ...config,
        plugins: [...plugins],
        server: { host: "127.0.0.1", port: 0 },
      });
      const page = await browser.newPage();
      page.setDefaultTimeout(timeout);
      try {
        await page.goto((await server.listen()).resolvedUrls!.local[0]!);
        assert.match(
          await page.locator("vite-error-overlay .frame").innerText(),
          /scale.h:1[^]*<b>oops/,
        );
        assert.ok(!existsSync(join(project, "served/saxpy.cu.d.ts")));
        const scaled = page.waitForEvent("console", (message) => message.text() === "20,40,60");
        write({ "served/scale.h": "const int SCALE = 10;" });
        await scaled;
      } finally {
        await Promise.all([page.close(), server.close()]);
      }
    },
  );
});
