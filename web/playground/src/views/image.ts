import { sizeOf } from "cuda2wasm";
import { make } from "../dom.ts";
import type { Contents } from "../session.ts";
import { extent, reader } from "./numbers.ts";

/** Browsers draw no taller canvas. */
const MOST_ROWS = 16384;

/**
 * An element of three or four numbers is a colour: bytes as they are, and others from 0 to 1.
 * Anything else is grey, from its least value to its greatest.
 */
export function showImage(parent: HTMLElement, contents: Contents, width: number): void {
  const { data, pointee } = contents;
  const numbers = sizeOf(pointee) / data.BYTES_PER_ELEMENT;
  const channels = numbers === 3 || numbers === 4 ? numbers : 1;
  const height = Math.min(Math.max(Math.ceil(data.length / channels / width), 1), MOST_ROWS);
  const image = new ImageData(width, height);
  if (data instanceof Uint8Array && channels === 4)
    image.data.set(data.subarray(0, image.data.length));
  else paint(image.data, contents, channels);

  const canvas = parent.querySelector("canvas") ?? make("canvas", { role: "img" });
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.ariaLabel = `The buffer as an image of ${width} by ${height}`;
  canvas.classList.toggle("coarse", width < 200);
  canvas.getContext("2d")!.putImageData(image, 0, 0);
  if (!canvas.isConnected) parent.replaceChildren(canvas);
}

function paint(pixels: Uint8ClampedArray, contents: Contents, channels: number): void {
  const [{ data }, at] = [contents, reader(contents)];
  const [black, white] =
    channels === 1 ? extent(at, 0, data.length) : [0, data.BYTES_PER_ELEMENT === 1 ? 255 : 1];
  const scale = 255 / (white - black || 1);
  for (let pixel = 0; pixel < Math.min(data.length / channels, pixels.length / 4); pixel++) {
    for (let channel = 0; channel < 3; channel++) {
      pixels[4 * pixel + channel] = (at(pixel * channels + (channel % channels)) - black) * scale;
    }
    pixels[4 * pixel + 3] = 255;
  }
}
