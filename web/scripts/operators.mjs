// Compiles the operators' kernels, as crates/cuda2wasm/kernels/README.md describes them.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

const KERNELS = "../crates/cuda2wasm/kernels";

const headers = (path) =>
  existsSync(`${KERNELS}/${path}`) ? readFileSync(`${KERNELS}/${path}`) : undefined;

/** Writes a module for each processor and type to dist/ops, and gives what src/ops calls `PLANS`. */
export async function compileOperators(compile) {
  const catalogue = JSON.parse(String(headers("catalogue.json")));
  const files = new Set(catalogue.map(({ file }) => `#include "${file}"\n`));
  const plans = {};
  mkdirSync("dist/ops");
  for (const processor of ["cpu", "gpu"]) {
    for (const element of ["float", "double"]) {
      const [kernels, plan] = [[], (plans[`${processor}-${element}`] = {})];
      for (const family of catalogue) {
        const fits = ({ device = processor, type = element }) =>
          device === processor && type === element;
        const { block, tile, span } = family.tilings.find(fits);
        const placeholders = { $T: element, $block: block, $tile: tile, $span: span };
        for (const [name, instance] of Object.entries(family.kernels)) {
          plan[name] = { index: kernels.length, block, tile, span };
          kernels.push(instance.replace(/\$\w+/g, (placeholder) => placeholders[placeholder]));
        }
      }
      const options = { name: "operators.cu", headers, kernels, shaders: processor === "gpu" };
      writeFileSync(
        `dist/ops/${processor}-${element}.wasm`,
        await compile([...files].join(""), options),
      );
    }
  }
  return plans;
}
