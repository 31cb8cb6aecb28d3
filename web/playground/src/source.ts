/** The source's side of the page: compiles what is typed, and shows what the compiler makes of it. */

import type { Diagnostic, Transpiled } from "cuda2wasm/compiler";
import { byId, messageOf, tell } from "./dom.ts";
import { Editor, FILE } from "./editor.ts";
import { showForm } from "./form.ts";
import type { Project } from "./project.ts";
import { ToolError, ToolWorker } from "./tools.ts";

/** Milliseconds of rest from typing before compiling. */
const PAUSE = 200;

export class Source {
  readonly #editor: Editor;
  readonly #wgsl = Editor.forWgsl(byId("wgsl"));
  readonly #compiler = new ToolWorker();
  #project!: Project;
  #compiled: Promise<Transpiled> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(edited: () => void) {
    this.#editor = Editor.forCuda(byId("editor"), (text) => {
      this.#project.source = text;
      this.#compileSoon(PAUSE);
      edited();
    });
  }

  open(project: Project): void {
    this.#project = project;
    this.#editor.show(project.source);
    for (const part of ["steps", "inputs"]) byId(part).replaceChildren();
    this.#compileSoon(0);
  }

  /** The source as it is now, compiled. By then the project has a value for each parameter. */
  compiled(): Promise<Transpiled> {
    return (this.#compiled ??= this.#compile());
  }

  mark(diagnostics: Diagnostic[]): void {
    this.#editor.mark(diagnostics);
  }

  /** Fills the WGSL panel, if it can be seen. */
  async showWgsl(): Promise<void> {
    if (byId("wgsl").hidden) return;
    const wgsl = this.#compiler.call("compileToWgsl", [this.#project.source, { name: FILE }]);
    this.#wgsl.show(await wgsl.then(({ text }) => text, messageOf));
  }

  #compileSoon(delay: number): void {
    this.#compiled = undefined;
    clearTimeout(this.#timer);
    // The failure is on the page already.
    this.#timer = setTimeout(() => this.compiled().catch(() => {}), delay);
  }

  async #compile(): Promise<Transpiled> {
    const [project, { source }] = [this.#project, this.#project];
    const isCurrent = () => this.#project === project && project.source === source;
    try {
      const compiled = await this.#compiler.call("transpile", [
        source,
        { name: FILE, explain: true },
      ]);
      if (!isCurrent()) return compiled;
      const { manifest, wasm, warnings, remarks, skippedTemplates } = compiled;
      showForm(manifest, project);
      const kernels = `${manifest.kernels.length} kernel${manifest.kernels.length === 1 ? "" : "s"}`;
      const skipped = skippedTemplates.map((name) => `; nothing instantiates ${name}`).join("");
      tell(
        byId("compiled"),
        `Compiled ${kernels} to ${Math.ceil(wasm.length / 1024)} KiB${skipped}`,
      );
      this.#show(warnings, remarks);
      return compiled;
    } catch (error) {
      const diagnostics = error instanceof ToolError ? error.diagnostics : [];
      const message = diagnostics.length ? "The source does not compile." : messageOf(error);
      if (isCurrent()) {
        tell(byId("compiled"), message, true);
        this.#show(diagnostics, []);
      }
      throw new Error(message, { cause: error });
    }
  }

  #show(problems: Diagnostic[], remarks: Diagnostic[]): void {
    const text = (list: Diagnostic[]) => list.map(({ rendered }) => rendered).join("\n\n");
    Object.assign(byId("problems"), { textContent: text(problems), hidden: !problems.length });
    byId("explanation").textContent = text(remarks);
    this.mark(problems);
    void this.showWgsl();
  }
}
