/** Finding and making elements. Strings only ever become text. */

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<Omit<HTMLElementTagNameMap[K], "innerHTML" | "outerHTML">> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A group of radio buttons. */
export class Switch<T extends string> {
  readonly #buttons: HTMLInputElement[];

  constructor(name: string, changed: (value: T) => void) {
    this.#buttons = [...document.getElementsByName(name)] as HTMLInputElement[];
    for (const button of this.#buttons)
      button.addEventListener("change", () => changed(this.value));
  }

  get value(): T {
    return this.#buttons.find((button) => button.checked)!.value as T;
  }

  set value(value: T) {
    for (const button of this.#buttons) button.checked = button.value === value;
  }
}

/** Sets a line that tells how something went. */
export function tell(line: HTMLElement, text: string, failed = false): void {
  line.textContent = text;
  line.classList.toggle("failed", failed);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
