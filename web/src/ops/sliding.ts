/** Windows that move over images. */

import type { Library } from "./library.ts";
import { isSize, need, show, type FloatArray, type Shape, type Tensor } from "./tensor.ts";

/** With fewer filters than this, a thread that takes several at once would mostly work in vain. */
export const FEW_FILTERS = 3;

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

/** Padded images, in the order in which the kernels of a convolution read them. */
export function deal<T extends FloatArray>(
  library: Library<T>,
  images: Tensor<T>,
  planes: number,
  down: Slide,
  across: Slide,
): Tensor<T> {
  const shape = [planes * hands(down) * hands(across), dealt(down), dealt(across)];
  return library.produce("deal", shape, shape, (out) => [images.buffer, out, down, across]);
}

const hands = ({ stride, window }: Slide) => Math.min(stride, window);
const dealt = ({ output, window, stride }: Slide) => output + Math.floor((window - 1) / stride);
