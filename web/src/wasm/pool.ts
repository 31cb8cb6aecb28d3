/** Hands out ranges of the memory: the best fit, with free neighbours joined. */
export class Pool {
  /** Everything from here on is free. */
  top: number;
  /** The free ranges below that: each size by its start, each start by its end, and starts by size. */
  readonly #sizes = new Map<number, number>();
  readonly #starts = new Map<number, number>();
  readonly #bySize = new Map<number, Set<number>>();

  constructor(start: number) {
    this.top = start;
  }

  take(size: number): number {
    let best = this.#bySize.has(size) ? size : Infinity;
    if (best > size)
      for (const free of this.#bySize.keys()) if (free > size && free < best) best = free;
    const [start] = this.#bySize.get(best) ?? [];
    if (start === undefined) return (this.top += size) - size;
    this.#remove(start);
    if (best > size) this.#add(start + size, best - size);
    return start;
  }

  give(start: number, size: number): void {
    let end = start + size;
    if (this.#sizes.has(end)) end += this.#remove(end);
    const before = this.#starts.get(start);
    if (before !== undefined) this.#remove((start = before));
    if (end === this.top) this.top = start;
    else this.#add(start, end - start);
  }

  #add(start: number, size: number): void {
    this.#sizes.set(start, size);
    this.#starts.set(start + size, start);
    this.#bySize.set(size, (this.#bySize.get(size) ?? new Set<number>()).add(start));
  }

  /** Gives the range's size. */
  #remove(start: number): number {
    const size = this.#sizes.get(start)!;
    const alike = this.#bySize.get(size)!;
    this.#sizes.delete(start);
    this.#starts.delete(start + size);
    alike.delete(start);
    if (!alike.size) this.#bySize.delete(size);
    return size;
  }
}
