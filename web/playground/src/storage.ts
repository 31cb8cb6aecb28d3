/** What the browser keeps between visits. It may refuse to keep anything. */

type Key = "draft" | "theme";

export function recall(key: Key): string | null {
  try {
    return localStorage.getItem(`cuda2wasm.${key}`);
  } catch {
    return null;
  }
}

/** Tells whether it was kept. */
export function keep(key: Key, text: string): boolean {
  try {
    localStorage.setItem(`cuda2wasm.${key}`, text);
    return true;
  } catch {
    return false;
  }
}
