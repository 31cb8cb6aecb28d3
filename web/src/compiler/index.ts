/** The compiler. It runs on the calling thread, and reads no file by itself. */

import initialize, * as bindings from "#compiler";
import type { Manifest } from "../format/manifest.ts";
import { readManifest } from "../format/stored.ts";
import type { CompiledModule } from "../module.ts";
import type { ByteSource } from "../platform.ts";
import type { Diagnostic } from "./diagnostics.ts";
import { Instance } from "./instance.ts";
import type { CompileOptions, Text, WgslOptions } from "./options.ts";

export { CompileError, type Diagnostic, type SourceRange } from "./diagnostics.ts";
export type { CompileOptions, Text, WgslOptions };

/** What the compiler has to say about source that it accepted. */
export interface Messages {
  warnings: Diagnostic[];
  /** With `explain`, how each kernel was compiled, by source line. */
  remarks: Diagnostic[];
  /** The kernel templates that were left out, as nothing gave them arguments. */
  skippedTemplates: string[];
}

export interface Transpiled extends Messages {
  /** The module, for `device.load`. */
  wasm: CompiledModule;
  /** Its kernels, with their parameters, and its variables. */
  manifest: Manifest;
}

export interface Wgsl extends Messages {
  /** One WGSL module, whose first comment tells a host what to bind. */
  text: string;
  entryPoints: [kernel: string, entryPoint: string][];
}

const url = () => new URL("./compiler.wasm", import.meta.url);
const compiler = new Instance(initialize, bindings.__wbg_reset_state, url);

/**
 * Loads the compiler, which the first compilation does by itself. Call it earlier to have the
 * download over with, or to say where the page serves `cuda2wasm/compiler.wasm`.
 */
export function loadCompiler(source?: ByteSource): Promise<void> {
  return compiler.load(source);
}

/** Compiles CUDA to a module, or fails with a `CompileError`. */
export async function compile(source: Text, options: CompileOptions = {}): Promise<CompiledModule> {
  return (await compiler.call(bindings.compile, source, options))[1];
}

/** Like `compile`, and also gives the manifest and what the compiler said. */
export async function transpile(source: Text, options: CompileOptions = {}): Promise<Transpiled> {
  const [messages, wasm] = await compiler.call<Messages>(bindings.compile, source, options);
  return { ...messages, wasm, manifest: readManifest(wasm) };
}

/** Compiles to WGSL, to read or for your own WebGPU code. A kernel that WebGPU cannot run is an error. */
export async function compileToWgsl(source: Text, options: WgslOptions = {}): Promise<Wgsl> {
  const [answer, text] = await compiler.call<Omit<Wgsl, "text">>(
    bindings.compileToWgsl,
    source,
    options,
  );
  return { ...answer, text: new TextDecoder().decode(text) };
}
