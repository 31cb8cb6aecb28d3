/** `(func (export "f") (param x f32) (param y f32) (result f32))`: lane 0 of `relaxed_madd(x, x, y)`. */
const MULTIPLY_ADD = [
  [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  [1, 7, 1, 0x60, 2, 0x7d, 0x7d, 1, 0x7d],
  [3, 2, 1, 0],
  [7, 5, 1, 1, 0x66, 0, 0],
  [10, 22, 1, 20, 0],
  [0, 0, 1].flatMap((local) => [0x20, local, 0xfd, 0x13]),
  [0xfd, 0x85, 2, 0xfd, 0x1f, 0, 0x0b],
].flat();

/** Whether the engine has relaxed SIMD, with a multiply-add that rounds once. */
export async function fusesMultiplyAdd(): Promise<boolean> {
  const bytes = new Uint8Array(MULTIPLY_ADD);
  if (!WebAssembly.validate(bytes)) return false;
  const { exports } = (await WebAssembly.instantiate(bytes)).instance;
  // x * x is 1 + 2^-11 + 2^-24, whose last term a separate multiplication rounds away.
  const x = 1 + 2 ** -12;
  return (exports["f"] as (x: number, y: number) => number)(x, -Math.fround(x * x)) !== 0;
}
