import type { Backend } from "cuda2wasm";
import { make } from "../dom.ts";

export const BACKEND_NAMES: Record<Backend, string> = { wasm: "WebAssembly", webgpu: "WebGPU" };

/** Milliseconds by kernel, and the device that took them; or why there are none. */
export interface Timing {
  kernels: Map<string, number>;
  note: string;
}

export function milliseconds(time: number): string {
  return `${Number(time.toPrecision(3))} ms`;
}

/** Each kernel's time on each back end, side by side. */
export function showTimes(parent: HTMLElement, timings: Map<Backend, Timing>): void {
  const backends = Object.keys(BACKEND_NAMES) as Backend[];
  const all = [...timings.values()].flatMap(({ kernels }) => [...kernels]);
  const longest = Math.max(...all.map(([, time]) => time));
  const cell = (time: number | undefined) => {
    if (time === undefined) return make("td", {}, "–");
    const bar = make("div");
    bar.style.width = `${(100 * time) / longest}%`;
    return make("td", {}, milliseconds(time), bar);
  };
  const rows = [...new Set(all.map(([kernel]) => kernel))].map((kernel) => {
    const cells = backends.map((backend) => cell(timings.get(backend)?.kernels.get(kernel)));
    return make("tr", {}, make("th", { scope: "row" }, kernel), ...cells);
  });
  const heads = ["Kernel", ...Object.values(BACKEND_NAMES)].map((name) =>
    make("th", { scope: "col" }, name),
  );
  const notes = [...timings.values()].map(({ note }) => make("div", {}, note));
  const table = make(
    "table",
    {},
    make("caption", {}, ...notes),
    make("thead", {}, make("tr", {}, ...heads)),
    make("tbody", {}, ...rows),
  );
  parent.replaceChildren(...(timings.size ? [table] : []));
}
