/** The tabs over the results, which arrow keys move between. */

import { byId } from "./dom.ts";

export class Tabs {
  readonly #tabs = [...byId("tabs").children] as HTMLElement[];
  readonly #shown: (panel: string) => void;
  current = "";

  constructor(shown: (panel: string) => void) {
    this.#shown = shown;
    this.#tabs.forEach((tab, index, { length }) => {
      tab.id = `${panelOf(tab)}-tab`;
      byId(panelOf(tab)).setAttribute("aria-labelledby", tab.id);
      tab.addEventListener("click", () => this.show(panelOf(tab)));
      tab.addEventListener("keydown", ({ key }) => {
        const to = { ArrowLeft: index - 1, ArrowRight: (index + 1) % length, Home: 0, End: -1 }[
          key
        ];
        const next = to === undefined ? undefined : this.#tabs.at(to);
        next?.focus();
        next?.click();
      });
    });
  }

  show(panel: string): void {
    this.current = panel;
    for (const tab of this.#tabs) {
      const selected = panelOf(tab) === panel;
      tab.ariaSelected = String(selected);
      tab.tabIndex = selected ? 0 : -1;
      byId(panelOf(tab)).hidden = !selected;
    }
    this.#shown(panel);
  }
}

function panelOf(tab: HTMLElement): string {
  return tab.getAttribute("aria-controls")!;
}
