import { defineConfig } from "vite";

/** With these, WebAssembly uses every core. */
const headers = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

export default defineConfig({
  base: "./",
  build: { outDir: "../build/playground", emptyOutDir: true, chunkSizeWarningLimit: 1000 },
  worker: { format: "es" },
  server: { headers, fs: { allow: ["..", "../../kernels/examples"] } },
  preview: { headers },
});
