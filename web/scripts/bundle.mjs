// Makes dist/ from src/, and from what `cargo xtask web-compiler` left in build/compiler/.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
copyFileSync("build/compiler/bindings_bg.wasm", "dist/compiler.wasm");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../${licence}`, licence);

/** @type {import("esbuild").BuildOptions} */
const common = { bundle: true, target: "es2022", format: "esm", outdir: "dist", tsconfigRaw: {} };

const entryPoints = ["src/wasm/worker/main.ts"];
const inline = await build({ ...common, entryPoints, format: "iife", minify: true, write: false });
const worker = inline.outputFiles[0].text;
writeFileSync("dist/worker.js", worker);

await build({
  ...common,
  entryPoints: { index: "src/index.ts", compiler: "src/compiler/index.ts" },
  define: { WORKER_SOURCE: JSON.stringify(worker) },
  alias: { "#bindings": "./build/compiler/bindings.js" },
  minify: true,
  sourcemap: true,
});

await build({
  ...common,
  entryPoints: ["src/tools/cli.ts", "src/tools/vite.ts"],
  define: { VERSION: JSON.stringify(JSON.parse(readFileSync("package.json", "utf8")).version) },
  platform: "node",
  packages: "external",
});

const tsc = ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"];
execFileSync(process.execPath, tsc, { stdio: "inherit" });
