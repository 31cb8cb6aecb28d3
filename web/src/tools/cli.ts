#!/usr/bin/env node
/** `npx cuda2wasm transpile`, as docs/cli.md describes it. The other commands need the native program. */

import {
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { parse } from "node:path";
import { parseArgs } from "node:util";
import { signatureOf } from "cuda2wasm";
import { CompileError, compileToWgsl, transpile, type WgslOptions } from "cuda2wasm/compiler";
import { messageOf } from "../errors.ts";
import { readHeader } from "./files.ts";

declare const VERSION: string;

const USAGE = `Compile CUDA kernels to a WebAssembly module, or to WGSL

Usage: cuda2wasm transpile FILE.cu [OPTIONS]

  -o, --output OUT        Where to write [default: FILE.wasm or FILE.wgsl, in the current folder]
      --target wasm|wgsl  What to write [default: wasm]
      --general           With wgsl, the form of each kernel that fits every launch
      --kernel NAME       A kernel to compile, such as 'reduce<float, 256>' [default: all]
      --explain           Say how each kernel was compiled, by source line
  -I DIR                  Search this folder for headers
  -D NAME[=VALUE]         Define a macro
  -arch sm_NN             The GPU that __CUDA_ARCH__ stands for [default: sm_80]
  -std c++NN              The C++ standard [default: c++17]
      --fmad true|false   Whether a multiplication and an addition may be fused [default: true]
      --use_fast_math     Use the faster, less exact math functions
      --skip-header NAME  Treat a header that cannot be found as empty

The other commands are in the native program: cargo install cuda2wasm-cli`;

const FLAGS = {
  output: { type: "string", short: "o" },
  target: { type: "string", default: "wasm" },
  general: { type: "boolean" },
  kernel: { type: "string", multiple: true },
  explain: { type: "boolean" },
  "include-path": { type: "string", short: "I", multiple: true },
  "define-macro": { type: "string", short: "D", multiple: true },
  arch: { type: "string", default: "native" },
  std: { type: "string", default: "c++17" },
  fmad: { type: "string", default: "true" },
  use_fast_math: { type: "boolean" },
  "skip-header": { type: "string", multiple: true },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "V" },
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>["values"];

/** An unknown command or flag. */
class UsageError extends Error {}

async function main(words: string[]): Promise<void> {
  // nvcc takes these long flags with one dash.
  const args = words.map((word) => word.replace(/^-(arch|std|fmad|use_fast_math)(?==|$)/, "-$&"));
  const { values: flags, positionals } = parseArgs({
    args,
    options: FLAGS,
    allowPositionals: true,
  });
  if (flags.help || flags.version) return console.log(flags.help ? USAGE : `cuda2wasm ${VERSION}`);
  const [command, file, ...more] = positionals;
  if (command !== "transpile" || !file || more.length)
    throw new UsageError("expected `transpile FILE.cu`");

  const target = valueOf("--target", flags.target, /^(wasm|wgsl)$/, "wasm or wgsl");
  if (flags.general && target !== "wgsl") throw new Error("`--general` needs `--target wgsl`");
  const output = flags.output ?? `${parse(file).name}.${target}`;
  const source = attempt(`cannot read ${file}`, () => readSource(file));
  const { bytes, kernels, messages } = await generate(source, target, optionsOf(file, flags));

  const { warnings, remarks, skippedTemplates: templates } = messages;
  for (const { rendered } of [...warnings, ...remarks]) console.error(`${rendered}\n`);
  const hint = `give arguments to \`${templates.join("`, `")}\`, as in --kernel '${templates[0]}<...>'`;
  if (!kernels.length) {
    throw new Error(
      templates.length
        ? `every kernel in ${file} is a template: ${hint}`
        : `${file} has no \`__global__\` function`,
    );
  }
  if (templates.length) console.error(`warning: templates were left out: ${hint}`);
  attempt(`cannot write ${output}`, () => replace(output, bytes, file));
  console.log([`${output} (${bytes.length} bytes)`, ...kernels].join("\n  "));
}

function optionsOf(name: string, flags: Flags): WgslOptions {
  const arch = valueOf(
    "-arch",
    flags.arch,
    /^native$|^(?:sm|compute)_(\d{2,3})[af]?$/,
    "a name such as sm_80",
  );
  const std = valueOf(
    "-std",
    flags.std,
    /^c\+\+(03|11|14|17|20)$/,
    "c++03, c++11, c++14, c++17 or c++20",
  );
  return {
    name,
    headers: readHeader,
    kernels: flags.kernel,
    includeDirs: flags["include-path"],
    defines: flags["define-macro"],
    arch: arch ? Number(arch) : undefined,
    std: Number(std) as WgslOptions["std"],
    fmad: valueOf("--fmad", flags.fmad, /^(true|false)$/, "true or false") === "true",
    fastMath: flags.use_fast_math,
    skipHeaders: flags["skip-header"],
    explain: flags.explain,
    general: flags.general,
  };
}

/** What the pattern's group captures of a flag's value. */
function valueOf(flag: string, value: string | undefined, pattern: RegExp, expected: string) {
  const match = pattern.exec(value ?? "");
  if (!match) throw new Error(`invalid value '${value}' for ${flag}: expected ${expected}`);
  return match[1];
}

/** The output, and a line about each kernel. */
async function generate(source: Uint8Array, target: string | undefined, options: WgslOptions) {
  if (target === "wasm") {
    const messages = await transpile(source, options);
    return { bytes: messages.wasm, kernels: messages.manifest.kernels.map(signatureOf), messages };
  }
  const messages = await compileToWgsl(source, options);
  const kernels = messages.entryPoints.map(
    ([kernel, entry]) => `${kernel}: entry point \`${entry}\``,
  );
  return { bytes: Buffer.from(messages.text), kernels, messages };
}

function readSource(file: string): Uint8Array {
  if (statSync(file).isCharacterDevice()) throw new Error("it is a device");
  const bytes = readFileSync(file);
  if (bytes.subarray(0, 4).toString() === "\0asm")
    throw new Error("it is a compiled module, and not CUDA");
  return bytes;
}

/** The file appears whole or not at all, and a link stays a link. */
function replace(path: string, bytes: Uint8Array, input: string): void {
  const exists = existsSync(path);
  if (exists && !statSync(path).isFile()) return writeFileSync(path, bytes);
  const resolved = exists ? realpathSync(path) : path;
  if (exists && (resolved === realpathSync(input) || /\.(cuh?|h|hpp|c|cc|cpp)$/.test(path))) {
    throw new Error("it is a source file");
  }
  const temporary = `${resolved}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, bytes, exists ? { mode: statSync(resolved).mode } : {});
    renameSync(temporary, resolved);
  } finally {
    rmSync(temporary, { force: true });
  }
}

function attempt<T>(what: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    throw new Error(`${what}: ${messageOf(error)}`, { cause: error });
  }
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  const isUsage =
    error instanceof UsageError ||
    (error as NodeJS.ErrnoException).code?.startsWith("ERR_PARSE_ARGS");
  const message = error instanceof CompileError ? error.message : `error: ${messageOf(error)}`;
  console.error(isUsage ? `${message}\n\n${USAGE}` : message);
  process.exitCode = isUsage ? 2 : 1;
}
