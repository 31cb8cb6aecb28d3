/** The projects in the menu. */

import matmul from "../../../kernels/examples/matmul.cu?raw";
import sum from "../../../kernels/examples/sum.cu?raw";
import vectorAdd from "../../../kernels/examples/vector_add.cu?raw";
import filter from "../examples/filter.cu?raw";
import mandelbrot from "../examples/mandelbrot.cu?raw";
import nbody from "../examples/nbody.cu?raw";
import rayTracer from "../examples/ray_tracer.cu?raw";
import { FIRST_STEP, type Project } from "./project.ts";

type Launches = Record<string, [grid: string, block: string]>;
type Display = Pick<Project, "buffer" | "view" | "width" | "live">;

/** The comments that tell the tests how to launch a file. */
const DIRECTIVES = /^\/\/( (launch|given|expect):.*)?\n/gm;

const PIXELS: [string, string] = ["40,25", "16,16"];
const SCREEN = { width: "640", height: "400", pixels: "zeros:256000" };
const CANVAS: Display = { buffer: "pixels", view: "image", width: 640, live: true };

function example(
  source: string,
  launches: Launches,
  inputs: Record<string, string>,
  display: Display,
): Project {
  const steps = Object.entries(launches).map(
    ([name, [grid, block]]) => [name, { ...FIRST_STEP, grid, block }] as const,
  );
  return {
    source: source.replace(DIRECTIVES, ""),
    steps: new Map(steps),
    inputs: new Map(Object.entries(inputs)),
    ...display,
  };
}

export const EXAMPLES: [name: string, project: Project][] = [
  [
    "Vector add",
    example(
      vectorAdd,
      { vector_add: ["4", "256"] },
      { a: "range:1000", b: "random:1000", c: "zeros:1000", n: "1000" },
      { buffer: "c", view: "table", width: 5, live: false },
    ),
  ],
  [
    "Tiled matrix multiply",
    example(
      matmul,
      { matmul: ["16,16", "16,16"] },
      { a: "random:65536", b: "random:65536", c: "zeros:65536", m: "256", n: "256", k: "256" },
      { buffer: "c", view: "image", width: 256, live: false },
    ),
  ],
  [
    "Reduction",
    example(
      sum,
      { sum: ["20", "256"] },
      { values: "range:5000", total: "zeros:1", n: "5000" },
      { buffer: "total", view: "table", width: 5, live: false },
    ),
  ],
  [
    "Mandelbrot",
    example(mandelbrot, { mandelbrot: PIXELS }, { ...SCREEN, rounds: "300", time: "time" }, CANVAS),
  ],
  [
    "N-body",
    example(
      nbody,
      { scatter: ["16", "128"], accelerate: ["16", "128"], move: ["16", "128"], develop: PIXELS },
      {
        ...SCREEN,
        bodies: "zeros:2048",
        velocities: "zeros:2048",
        glow: "zeros:256000",
        n: "2048",
        dt: "0.004",
        frame: "frame",
      },
      CANVAS,
    ),
  ],
  [
    "Image filter",
    example(
      filter,
      { paint: PIXELS, find_edges: PIXELS },
      { ...SCREEN, scene: "zeros:256000", time: "time" },
      CANVAS,
    ),
  ],
  [
    "Ray tracer",
    example(rayTracer, { render: PIXELS }, { ...SCREEN, bounces: "4", time: "time" }, CANVAS),
  ],
];
