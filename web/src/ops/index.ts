/** The operator library, which was compiled with the package. docs/operators.md defines each. */

import { Resource, type Device, type TypedArrayType } from "cuda2wasm";
import { loadLibrary, type Library } from "./library.ts";
import { matricesOf, multiply, type GemmOptions } from "./matrix.ts";
import { consume, finish, linesOf, reduce, suitsBlocks, type Lines } from "./reduce.ts";
import { FEW_FILTERS, deal, fourAxes, slidesOver, type Pair, type Sliding } from "./sliding.ts";
import { Tensor, count, need, sameShape, show, type FloatArray, type Shape } from "./tensor.ts";

export { Tensor, type FloatArray, type GemmOptions, type Pair, type Shape, type Sliding };

/** What `batchNorm` applies. Each tensor has the shape `[channels]`. */
export interface BatchNorm<T extends FloatArray> {
  mean: Tensor<T>;
  variance: Tensor<T>;
  scale: Tensor<T>;
  bias: Tensor<T>;
  /** What is added to the variance. By default `1e-5`. */
  epsilon?: number;
}

/** Loads the operators for one device and one type, by default `Float32Array`. */
export async function createOps<T extends FloatArray = Float32Array>(
  device: Device,
  type?: TypedArrayType & { prototype: T },
): Promise<Ops<T>> {
  return new Ops(await loadLibrary(device, (type ?? Float32Array) as TypedArrayType<T>));
}

/**
 * Each operator queues its work and gives its result at once, so only `download` waits. A
 * reduction takes an `axis`, which the result lacks, and without one gives a single number.
 */
export class Ops<T extends FloatArray = Float32Array> extends Resource {
  readonly device: Device;
  readonly #library: Library<T>;

  /** @internal */
  constructor(library: Library<T>) {
    super();
    this.device = library.module.device;
    this.#library = library;
  }

  /** A tensor with a copy of `values`, whose last axis is the fastest. */
  tensor(shape: Shape, values: ArrayLike<number>): Tensor<T> {
    const type = this.#library.type as unknown as Float32ArrayConstructor;
    const data = values instanceof type ? values : type.from(values);
    return new Tensor(this.device.upload(data as T), shape);
  }

  zeros(shape: Shape): Tensor<T> {
    return this.#library.zeros(shape);
  }

  /** `a + b`, of the same shape. */
  add(a: Tensor<T>, b: Tensor<T>): Tensor<T> {
    return this.#map("add", a, b);
  }

  /** `a - b`, of the same shape. */
  subtract(a: Tensor<T>, b: Tensor<T>): Tensor<T> {
    return this.#map("subtract", a, b);
  }

  /** `a * b`, element by element, of the same shape. */
  multiply(a: Tensor<T>, b: Tensor<T>): Tensor<T> {
    return this.#map("multiply", a, b);
  }

  /** `a / b`, of the same shape. */
  divide(a: Tensor<T>, b: Tensor<T>): Tensor<T> {
    return this.#map("divide", a, b);
  }

  /** `max(x, 0)`. */
  relu(x: Tensor<T>): Tensor<T> {
    return this.#map("relu", x);
  }

  /** `x * (1 + erf(x / √2)) / 2`. */
  gelu(x: Tensor<T>): Tensor<T> {
    return this.#map("gelu", x);
  }

  /** GPT-2's approximation of GELU. */
  geluTanh(x: Tensor<T>): Tensor<T> {
    return this.#map("gelu_tanh", x);
  }

  /** The product of `[..., m, k]` and `[..., k, n]`. The leading axes are equal, or one side has none. */
  matmul(a: Tensor<T>, b: Tensor<T>, options: Omit<GemmOptions, "beta"> = {}): Tensor<T> {
    return multiply(this.#library, [a, b], options);
  }

  /** `c = alpha * a * b + beta * c`. */
  gemm(a: Tensor<T>, b: Tensor<T>, c: Tensor<T>, options: GemmOptions = {}): void {
    multiply(this.#library, [a, b, c], options);
  }

  /** Swaps the last two axes. */
  transpose(x: Tensor<T>): Tensor<T> {
    const { batch, rows, columns } = matricesOf("transpose", x.shape);
    const [shape, extents] = [
      [...batch, columns, rows],
      [count(batch), rows, columns],
    ];
    return this.#library.produce("transpose", shape, extents, (out) => [
      x.buffer,
      out,
      rows,
      columns,
    ]);
  }

  sum(x: Tensor<T>, axis?: number): Tensor<T> {
    return reduce(this.#library, "sum", x, linesOf(x.shape, axis));
  }

  product(x: Tensor<T>, axis?: number): Tensor<T> {
    return reduce(this.#library, "product", x, linesOf(x.shape, axis));
  }

  max(x: Tensor<T>, axis?: number): Tensor<T> {
    return this.#extreme("max", x, axis);
  }

  min(x: Tensor<T>, axis?: number): Tensor<T> {
    return this.#extreme("min", x, axis);
  }

  mean(x: Tensor<T>, axis?: number): Tensor<T> {
    const { rest, length } = linesOf(x.shape, axis);
    return finish(this.#library, "divide_by_scalar", this.sum(x, axis), rest, length);
  }

  /** The squared distances from the mean, summed and divided by their number less `ddof`. */
  variance(x: Tensor<T>, axis?: number, ddof = 0): Tensor<T> {
    return this.#spread("variance_of_moments", x, axis, ddof);
  }

  /** The square root of the `variance`. */
  standardDeviation(x: Tensor<T>, axis?: number, ddof = 0): Tensor<T> {
    return this.#spread("deviation_of_moments", x, axis, ddof);
  }

  /** `exp(x)` over its sum along `axis`, by default the last. */
  softmax(x: Tensor<T>, axis = -1): Tensor<T> {
    const [library, lines] = [this.#library, linesOf(x.shape, axis)];
    if (suitsBlocks(library, lines) && lines.length <= library.span("softmax_rows")) {
      return library.produce("softmax_rows", x.shape, [lines.outer], (out) => [
        x.buffer,
        out,
        lines.length,
      ]);
    }
    const powers = this.#withLines("exp_minus_line", x, reduce(library, "max", x, lines), lines);
    return consume(powers, () =>
      this.#withLines("divide_by_line", powers, this.sum(powers, axis), lines),
    );
  }

  /** `(x - mean) / sqrt(variance + epsilon) * scale + bias`, where `x` is `[batch, channels, ...]`. */
  batchNorm(x: Tensor<T>, { epsilon = 1e-5, ...norm }: BatchNorm<T>): Tensor<T> {
    const [{ length: channels, inner }, total] = [linesOf(x.shape, 1), x.buffer.length];
    const buffers = (["mean", "variance", "scale", "bias"] as const).map((name) => {
      const { shape, buffer } = norm[name];
      need(
        sameShape(shape, [channels]),
        `\`batchNorm\` needs a ${name} of [${channels}], and was given ${show(shape)}`,
      );
      return buffer;
    });
    const inputs = [x.buffer, ...buffers, epsilon];
    return this.#library.produce("batch_norm", x.shape, [total], (out) => [
      ...inputs,
      out,
      total,
      channels,
      inner,
    ]);
  }

  /** The mean and the population variance of each channel of `[batch, channels, ...]`. */
  batchStatistics(x: Tensor<T>): { mean: Tensor<T>; variance: Tensor<T> } {
    const [library, { outer: batch, length: channels, inner: pixels }] = [
      this.#library,
      linesOf(x.shape, 1),
    ];
    const images = reduce(library, "find_moments", x, linesOf([batch * channels, pixels], 1));
    const moments = consume(images, () =>
      reduce(library, "merge_moments", images, linesOf([batch, channels], 0)),
    );
    const mean = library.produce("mean_of_moments", [channels], [channels], (out) => [
      moments.buffer,
      out,
      channels,
    ]);
    return {
      mean,
      variance: finish(library, "variance_of_moments", moments, [channels], batch * pixels),
    };
  }

  /**
   * Convolves `[batch, channels, height, width]` with `weights` of `[filters, channels, height,
   * width]`, and adds a `bias` of `[filters]`. As in PyTorch, the filters are not flipped.
   */
  conv2d(
    images: Tensor<T>,
    weights: Tensor<T>,
    options: Sliding & { bias?: Tensor<T> } = {},
  ): Tensor<T> {
    const [batch, channels, ...image] = fourAxes("conv2d", "images", images.shape);
    const [filters, depth, ...window] = fourAxes("conv2d", "weights", weights.shape);
    need(
      depth === channels,
      `\`conv2d\` was given images of ${channels} channels, and weights of ${depth}`,
    );
    const { bias } = options;
    if (!bias) {
      const zeros = this.zeros([filters]);
      return consume(zeros, () => this.conv2d(images, weights, { ...options, bias: zeros }));
    }
    need(
      sameShape(bias.shape, [filters]),
      `\`conv2d\` needs a bias of [${filters}], and was given ${show(bias.shape)}`,
    );
    const [down, across] = slidesOver(image, window, options);
    const dealt = deal(this.#library, images, batch * channels, down, across);
    const inputs = [dealt.buffer, weights.buffer, bias.buffer];
    return consume(dealt, () =>
      this.#library.produce(
        filters < FEW_FILTERS ? "conv2d_by_filter" : "conv2d",
        [batch, filters, down.output, across.output],
        [batch, filters, down.output * across.output],
        (out) => [...inputs, out, channels, filters, down, across],
      ),
    );
  }

  /** The greatest pixel in each `window` of `[batch, channels, height, width]`. The padding never wins. */
  maxPool2d(images: Tensor<T>, window: Pair, sliding: Sliding = {}): Tensor<T> {
    const [batch, channels, ...image] = fourAxes("maxPool2d", "images", images.shape);
    const [down, across] = slidesOver(image, window, sliding);
    need(
      [down, across].every((it) => 2 * it.padding <= it.window),
      "a padding may be at most half of the window",
    );
    const shape = [batch, channels, down.output, across.output];
    const extents = [batch * channels, down.output, across.output];
    return this.#library.produce("max_pool2d", shape, extents, (out) => [
      images.buffer,
      out,
      down,
      across,
    ]);
  }

  /** Frees the kernels. Tensors stay. */
  dispose(): void {
    this.#library.module.dispose();
  }

  #map(name: string, x: Tensor<T>, ...others: Tensor<T>[]): Tensor<T> {
    for (const { shape } of others) {
      need(
        sameShape(shape, x.shape),
        `\`${name}\` needs equal shapes, and was given ${show(x.shape)} and ${show(shape)}`,
      );
    }
    const [inputs, total] = [[x, ...others].map(({ buffer }) => buffer), x.buffer.length];
    return this.#library.produce(name, x.shape, [total], (out) => [...inputs, out, total]);
  }

  #extreme(name: "max" | "min", x: Tensor<T>, axis: number | undefined): Tensor<T> {
    const lines = linesOf(x.shape, axis);
    need(
      lines.length > 0,
      `there is no \`${name}\` of no elements, and the shape is ${show(x.shape)}`,
    );
    return reduce(this.#library, name, x, lines);
  }

  #spread(name: string, x: Tensor<T>, axis: number | undefined, ddof: number): Tensor<T> {
    const [library, lines] = [this.#library, linesOf(x.shape, axis)];
    const moments = reduce(library, "find_moments", x, lines);
    return finish(library, name, moments, lines.rest, Math.max(lines.length - ddof, 0));
  }

  /** Runs a kernel on each element and the number for its line. Frees the numbers. */
  #withLines(name: string, x: Tensor<T>, numbers: Tensor<T>, { length, inner }: Lines): Tensor<T> {
    const [inputs, total] = [[x.buffer, numbers.buffer], x.buffer.length];
    return consume(numbers, () =>
      this.#library.produce(name, x.shape, [total], (out) => [
        ...inputs,
        out,
        total,
        length,
        inner,
      ]),
    );
  }
}
