/** A Vite plugin: `import kernels from "./saxpy.cu"` gives a module that was compiled at build time. */

import { readFile, writeFile } from "node:fs/promises";
import { isAbsolute, relative, resolve } from "node:path";
import { CompileError, transpile, type CompileOptions } from "cuda2wasm/compiler";
import type { Plugin } from "vite";
import { DECLARATIONS_HEADER, declarations } from "./declarations.ts";
import { readHeader } from "./files.ts";

/** Paths are relative to the project's root. */
export type FileOptions = Omit<CompileOptions, "name" | "headers" | "explain">;

export interface PluginOptions extends FileOptions {
  /** More options for some files, by path, such as `{ "src/sum.cu": { kernels: ["sum<float>"] } }`. */
  files?: Record<string, FileOptions>;
  /** Whether to write each file's types beside it, as `NAME.cu.d.ts`. By default true. */
  types?: boolean;
  /** Whether Vite's servers send the headers that let wasm use every core. By default false. */
  isolate?: boolean;
}

const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

export default function cuda2wasm(settings: PluginOptions = {}): Plugin {
  const { files = {}, types = true, isolate = false, ...options } = settings;
  let root = process.cwd();
  /** The files that looked for each header. Vite itself forgets that of one which fails to compile. */
  const includers = new Map<string, Set<string>>();
  return {
    name: "cuda2wasm",
    config: () => ({
      // Bundled for development, the compiler would lose sight of its `.wasm`.
      optimizeDeps: { exclude: ["cuda2wasm"] },
      ...(isolate && { server: { headers: ISOLATION }, preview: { headers: ISOLATION } }),
    }),
    configResolved(config) {
      root = config.root;
    },

    hotUpdate({ file, modules }) {
      const ids = [...(includers.get(resolve(file)) ?? [])];
      const { moduleGraph, hot } = this.environment;
      const all = [...modules, ...ids.flatMap((id) => moduleGraph.getModuleById(id) ?? [])];
      // Vite passes over a file that has never compiled.
      const failed = all.some((it) => it.id?.endsWith(".cu") && it.isSelfAccepting === undefined);
      if (failed) hot.send({ type: "full-reload" });
      return all;
    },

    async load(id) {
      if (!id.endsWith(".cu") || !isAbsolute(id)) return undefined;
      // A module names its files, and must not tell where the project lies.
      const name = relative(root, id).replaceAll("\\", "/");
      const headers = (path: string) => {
        const file = resolve(root, path);
        const bytes = readHeader(file);
        includers.set(file, (includers.get(file) ?? new Set<string>()).add(id));
        if (bytes) this.addWatchFile(file);
        return bytes;
      };
      this.addWatchFile(id);
      try {
        const all = { ...options, ...files[name], name, headers };
        const { wasm, manifest, warnings, skippedTemplates } = await transpile(
          await readFile(id),
          all,
        );
        for (const { rendered } of warnings) this.warn(rendered);
        if (skippedTemplates.length) {
          const names = skippedTemplates.join("`, `");
          this.warn(
            `${name}: templates were left out: give arguments to \`${names}\` in the option \`kernels\``,
          );
        }
        if (types && !name.includes("node_modules/"))
          await update(`${id}.d.ts`, declarations(manifest));
        const base64 = Buffer.from(wasm).toString("base64");
        const code = `const text = atob("${base64}");
export default new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));`;
        return { code, map: { mappings: "" }, moduleType: "js" };
      } catch (error) {
        if (!(error instanceof CompileError)) throw error;
        const { message, range } = error.diagnostics.find(({ severity }) => severity === "error")!;
        const loc = range && {
          file: resolve(root, range.file),
          line: range.line,
          column: range.column,
        };
        return this.error({ message, id, frame: error.message, ...(loc && { loc }) });
      }
    },
  };
}

/** Leaves alone a file that is as it should be, and one that somebody else wrote. */
async function update(path: string, text: string): Promise<void> {
  const present = await readFile(path, "utf8").catch(() => DECLARATIONS_HEADER);
  if (present !== text && present.includes(DECLARATIONS_HEADER)) await writeFile(path, text);
}
