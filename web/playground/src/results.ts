/** The panel that shows one buffer of the last run. */

import { byId, make, Switch } from "./dom.ts";
import { rowWidth, type Project, type View } from "./project.ts";
import type { Contents } from "./session.ts";
import { showImage } from "./views/image.ts";
import { showPlot } from "./views/plot.ts";
import { showTable } from "./views/table.ts";

const SHOW: Record<View, (parent: HTMLElement, contents: Contents, width: number) => void> = {
  table: showTable,
  plot: showPlot,
  image: showImage,
};

export class Results {
  readonly #buffer = byId<HTMLSelectElement>("buffer");
  readonly #width = byId<HTMLInputElement>("width");
  readonly #view = new Switch<View>("view", () => this.#changed());
  #project!: Project;
  #contents = new Map<string, Contents>();

  constructor() {
    this.#buffer.addEventListener("change", () => {
      this.#project.buffer = this.#buffer.value;
      this.#draw();
    });
    this.#width.addEventListener("input", () => this.#changed());
    new ResizeObserver(() => this.#project?.view === "plot" && this.#draw()).observe(byId("view"));
  }

  open(project: Project): void {
    this.#project = project;
    this.#width.value = String(project.width);
    this.#view.value = project.view;
    this.show([], new Map());
  }

  /** The buffer to show, of those that a run has. The last is most often its result. */
  choose(names: string[]): string {
    if (!names.includes(this.#project.buffer))
      this.#project.buffer = names.at(-1) ?? this.#project.buffer;
    return this.#project.buffer;
  }

  /** While a run repeats, only the chosen buffer has contents. */
  show(names: string[], contents: Map<string, Contents>): void {
    if (names.join() !== Array.from(this.#buffer.options, ({ value }) => value).join()) {
      this.#buffer.replaceChildren(...names.map((name) => make("option", {}, name)));
    }
    if (this.#buffer.value !== this.choose(names)) this.#buffer.value = this.#project.buffer;
    this.#contents = contents;
    this.#draw();
  }

  #changed(): void {
    Object.assign(this.#project, { view: this.#view.value, width: rowWidth(this.#width.value) });
    this.#draw();
  }

  #draw(): void {
    const { buffer, view, width } = this.#project;
    const contents = this.#contents.get(buffer);
    this.#width.disabled = view === "plot";
    if (contents) SHOW[view](byId("view"), contents, width);
    else byId("view").replaceChildren();
  }
}
