/** `half` as bits, since Node 20 has no `Float16Array`. */

const INFINITY = 0x7c00;

/** The nearest `half`, with ties to even. */
export function toHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7fff;
  const [sign, size] = [value < 0 || Object.is(value, -0) ? 0x8000 : 0, Math.abs(value)];
  let exponent = -14;
  while (exponent < 16 && size >= 2 ** (exponent + 1)) exponent++;
  // The sum has no bits left for a fraction, so the processor rounds it.
  const significand = size * 2 ** (10 - exponent) + 2 ** 52 - 2 ** 52;
  return sign | Math.min((exponent + 14) * 1024 + significand, INFINITY);
}

export function fromHalf(bits: number): number {
  const [field, fraction] = [(bits >> 10) & 31, bits & 1023];
  let size = (field ? 1024 + fraction : 2 * fraction) * 2 ** (field - 25);
  if (field === 31) size = fraction ? NaN : Infinity;
  return bits & 0x8000 ? -size : size;
}
