/** Everything that a link carries, and the text that it travels as. */

export const VIEWS = ["table", "plot", "image"] as const;
export type View = (typeof VIEWS)[number];

/** A kernel's launch, as typed. */
export interface Step {
  grid: string;
  block: string;
  shared: string;
  runs: boolean;
}

export interface Project {
  source: string;
  /** By kernel. Kernels run in the order of the source. */
  steps: Map<string, Step>;
  /** By parameter or variable. Kernels share the inputs that have one name. */
  inputs: Map<string, string>;
  /** Whether the launches repeat, as frames. */
  live: boolean;
  buffer: string;
  view: View;
  /** Elements in a row of the table or the image. */
  width: number;
}

export const FIRST_STEP: Readonly<Step> = { grid: "4", block: "256", shared: "0", runs: true };
const VERSION = 1;
/** A short link could otherwise unpack to gigabytes. */
const MAX_BYTES = 4 << 20;

export function toJson({ steps, inputs, ...rest }: Project): string {
  const tables = { steps: Object.fromEntries(steps), inputs: Object.fromEntries(inputs) };
  return JSON.stringify({ version: VERSION, ...rest, ...tables });
}

/** Anyone can write a link, so each field is forced to its type. */
export function fromJson(json: string): Project {
  const given = Object(JSON.parse(json));
  if (given.version !== VERSION || typeof given.source !== "string") {
    throw new Error("this version of the playground did not write it");
  }
  const table = <T>(entries: unknown, read: (value: unknown) => T) =>
    new Map(Object.entries(Object(entries)).map(([name, value]) => [name, read(value)]));
  const step = (value: unknown): Step => {
    const { grid, block, shared, runs } = { ...FIRST_STEP, ...Object(value) };
    return {
      grid: String(grid),
      block: String(block),
      shared: String(shared),
      runs: runs === true,
    };
  };
  return {
    source: given.source,
    steps: table(given.steps, step),
    inputs: table(given.inputs, String),
    live: given.live === true,
    buffer: String(given.buffer),
    view: VIEWS.find((view) => view === given.view) ?? "table",
    width: rowWidth(given.width),
  };
}

export function rowWidth(given: unknown): number {
  return Math.min(Math.max(Math.trunc(Number(given)) || 1, 1), 8192);
}

/** What follows `#` in a link. */
export async function toFragment(project: Project): Promise<string> {
  const packed = new Blob([toJson(project)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function fromFragment(fragment: string): Promise<Project> {
  const base64 = fragment.replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BYTES) controller.error(new Error(`it holds over ${MAX_BYTES >> 20} MiB`));
      else controller.enqueue(chunk);
    },
  });
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return fromJson(await new Response(unpacked.pipeThrough(limit)).text());
}
