// Makes dist/ from src/, and from what `cargo xtask web-compiler` left in build/bindings/.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { minify } from "terser";
import { compileOperators } from "./operators.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../${licence}`, licence);

/** @type {import("esbuild").BuildOptions} */
const common = { bundle: true, target: "es2022", format: "esm", outdir: "dist", tsconfigRaw: {} };

/** Imports the runtime by its path, which needs no import map. */
const besideRuntime = {
  name: "beside-runtime",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^cuda2wasm$/ }, () => ({ path: "./index.js", external: true })),
};

/** Terser's own names vary from file to file, so the worker's would not compress with the runtime's. */
function shortName(index) {
  const letters = "etnrsioacludfhpmgbwyvkxETNRSIOACLUDFHPMGBWYVKX";
  const rest = Math.floor(index / letters.length);
  return letters[index % letters.length] + (rest ? shortName(rest - 1) : "");
}

/** Bundles code that a page downloads. Terser's output is the smaller once it is compressed. */
async function forPages(name, entry, options = {}) {
  /** @type {import("esbuild").BuildOptions} */
  const settings = {
    ...common,
    entryPoints: [entry],
    sourcemap: "inline",
    write: false,
    ...options,
  };
  const { code, map } = await minify((await build(settings)).outputFiles[0].text, {
    module: true,
    ecma: 2020,
    compress: { passes: 2 },
    mangle: { nth_identifier: { get: shortName } },
    sourceMap: settings.sourcemap && { content: "inline", url: `${name}.js.map` },
  });
  writeFileSync(`dist/${name}.js`, code);
  if (map) writeFileSync(`dist/${name}.js.map`, String(map));
  return code;
}

function runTool(path, ...words) {
  execFileSync(process.execPath, [`node_modules/${path}`, ...words], { stdio: "inherit" });
}

// Inlined code is shorter, but compresses worse.
const WITHOUT_INLINING = ["-s", "2", "-aimfs", "0", "-ocimfs", "0", "-fimfs", "0"];

// Functions with like names have like code, which compresses better side by side.
// Only the compiler has a limit on its size that repays the optimiser's time.
for (const name of ["checker", "compiler"]) {
  const shrink = name === "compiler" ? ["-O2", ...WITHOUT_INLINING] : [];
  const passes = [...shrink, "--reorder-functions-by-name", "--strip-debug"];
  runTool(
    "binaryen/bin/wasm-opt",
    `build/bindings/${name}_bg.wasm`,
    ...passes,
    "-o",
    `dist/${name}.wasm`,
  );
}

const worker = await forPages("worker", "src/wasm/worker/main.ts", {
  format: "iife",
  sourcemap: false,
});
await forPages("index", "src/index.ts", { define: { WORKER_SOURCE: JSON.stringify(worker) } });
await forPages("compiler", "src/compiler/index.ts", {
  alias: { "#compiler": "./build/bindings/compiler.js" },
});
await forPages("check", "src/check/index.ts", {
  alias: { "#checker": "./build/bindings/checker.js" },
  plugins: [besideRuntime],
});

const { compile } = await import(pathToFileURL("dist/compiler.js").href);
const PLANS = JSON.stringify(await compileOperators(compile));
await forPages("ops", "src/ops/index.ts", { define: { PLANS }, plugins: [besideRuntime] });

await build({
  ...common,
  entryPoints: ["src/tools/cli.ts", "src/tools/vite.ts"],
  define: { VERSION: JSON.stringify(JSON.parse(readFileSync("package.json", "utf8")).version) },
  platform: "node",
  packages: "external",
});

runTool("typescript/bin/tsc", "--project", "tsconfig.build.json");
