/** What the browser keeps between visits. It may refuse to keep anything. */

const PREFIX = "cuda2wasm.";

/** Everything that was kept, by name, in the order of the names. */
export function recall(): Map<string, string> {
  try {
    const own = Object.entries<string>(localStorage).filter(([key]) => key.startsWith(PREFIX));
    return new Map(own.toSorted().map(([key, text]) => [key.slice(PREFIX.length), text]));
  } catch {
    return new Map();
  }
}

/** Tells whether it was kept. */
export function keep(name: string, text: string): boolean {
  try {
    localStorage.setItem(PREFIX + name, text);
    return true;
  } catch {
    return false;
  }
}
