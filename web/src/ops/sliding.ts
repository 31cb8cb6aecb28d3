/** Windows that move over images. */

import { isSize, need, show, type Shape } from "./tensor.ts";

/** Down and across, or the same for both. */
export type Pair = number | readonly [down: number, across: number];

export interface Sliding {
  /** The pixels from one window to the next. By default 1. */
  stride?: Pair;
  /** The pixels that are added on each side. By default 0. */
  padding?: Pair;
}

/** The kernels' `Slide`. */
export type Slide = Record<"input" | "output" | "window" | "stride" | "padding", number>;

export function fourAxes(
  name: string,
  role: string,
  shape: Shape,
): [number, number, number, number] {
  need(shape.length === 4, `\`${name}\` needs ${role} of four axes, and was given ${show(shape)}`);
  return shape as [number, number, number, number];
}

/** The way down an image, and the way across. */
export function slidesOver(image: Pair, windows: Pair, sliding: Sliding): [Slide, Slide] {
  const along = (axis: 0 | 1): Slide => {
    const of = (pair: Pair) => (typeof pair === "number" ? pair : pair[axis]);
    const [input, window, stride, padding] = [
      of(image),
      of(windows),
      of(sliding.stride ?? 1),
      of(sliding.padding ?? 0),
    ];
    const padded = input + 2 * padding;
    need(
      isSize(stride) && stride > 0,
      `a stride must be a whole number from 1 up, and is ${stride}`,
    );
    need(isSize(padding) && isSize(padded), `a padding cannot be ${padding}`);
    need(
      isSize(window) && window > 0 && window <= padded,
      `a window of ${window} does not fit an image of ${padded}, with its padding`,
    );
    const output = Math.floor((padded - window) / stride) + 1;
    return { input, output, window, stride: Math.min(stride, padded), padding };
  };
  return [along(0), along(1)];
}
