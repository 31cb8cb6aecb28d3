/** C's `printf`, over a kernel's arguments and memory. Text has one character for each byte. */

/** The most that a width or precision counts for. C asks for 4,095. */
const MAX_FIELD = 60_000;
const CONVERSION = /%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?([hlLjzt]*)([%diuoxXcspfFeEgGaA])/g;

/** Device memory from an address to the end of what can be read there. */
export type Load = (address: bigint) => Uint8Array | undefined;

/** The format or a `%s` string lies outside what can be read. */
export class BadPointer extends Error {
  readonly address: bigint;

  constructor(address: bigint) {
    super("printf was given a bad pointer");
    this.address = address;
  }
}

interface Spec {
  flags: string;
  precision: number | undefined;
  /** The width of an integer argument. */
  bits: number;
  /** In lower case. */
  conversion: string;
}

/** A converted argument: a sign or `0x`, the rest, and whether zeros may stand between them. */
type Field = [prefix: string, body: string, takesZeros?: boolean];

/** One call's text. A conversion that C lacks, or that has no argument left, prints as itself. */
export function printf(format: bigint, values: bigint[], load: Load): string {
  let next = 0;
  const count = (digits: string) => {
    const given = digits === "*" ? BigInt.asIntN(32, values[next++] ?? 0n) : digits;
    return Math.max(-MAX_FIELD, Math.min(Number(given), MAX_FIELD));
  };
  const replace = (
    whole: string,
    ...parts: [string, string, string | undefined, string, string]
  ) => {
    const [flags, widthText, precisionText, size, letter] = parts;
    if (letter === "%") return letter;
    const [width, given] = [
      count(widthText),
      precisionText === undefined ? -1 : count(precisionText),
    ];
    const value = values[next++];
    if (value === undefined) return whole;
    const [precision, conversion] = [given < 0 ? undefined : given, letter.toLowerCase()];
    const bits = { "": 32, h: 16, hh: 8 }[size] ?? 64;
    const field = convert({ flags, precision, bits, conversion }, value, load);
    const text = pad(field, width < 0 ? `${flags}-` : flags, Math.abs(width));
    return letter === conversion ? text : text.toUpperCase();
  };
  return string(format, Infinity, load).replace(CONVERSION, replace);
}

/** The text that the bytes of several calls spell in UTF-8. */
export function decodeOutput(bytes: string): string {
  const array = new Uint8Array(bytes.length).map((_, index) => bytes.charCodeAt(index));
  return new TextDecoder().decode(array);
}

/** The bytes before the first zero, and at most `limit` of them. */
function string(address: bigint, limit: number, load: Load): string {
  const bytes = load(address);
  let text = "";
  while (text.length < limit) {
    const byte = bytes?.[text.length];
    if (byte === undefined) throw new BadPointer(address);
    if (byte === 0) break;
    text += String.fromCharCode(byte);
  }
  return text;
}

function pad([prefix, body, takesZeros]: Field, flags: string, width: number): string {
  if (flags.includes("-")) return (prefix + body).padEnd(width);
  if (takesZeros && flags.includes("0")) return prefix + body.padStart(width - prefix.length, "0");
  return (prefix + body).padStart(width);
}

function convert(spec: Spec, value: bigint, load: Load): Field {
  switch (spec.conversion) {
    case "c":
      return ["", String.fromCharCode(Number(value & 255n))];
    case "s":
      return ["", value ? string(value, spec.precision ?? Infinity, load) : "(null)"];
    case "p":
      return value
        ? integer({ ...spec, flags: "#", bits: 64, conversion: "x" }, value)
        : ["", "(nil)"];
    default:
      return ("diuox".includes(spec.conversion) ? integer : float)(spec, value);
  }
}

function sign(flags: string, negative: boolean): string {
  return negative ? "-" : (["+", " "].find((flag) => flags.includes(flag)) ?? "");
}

function integer({ flags, precision, bits, conversion }: Spec, argument: bigint): Field {
  const [signed, alternate] = ["di".includes(conversion), flags.includes("#")];
  const value = signed ? BigInt.asIntN(bits, argument) : BigInt.asUintN(bits, argument);
  const all = value.toString({ o: 8, x: 16 }[conversion] ?? 10);
  let digits = all.replace(/^[-0]/, "").padStart(precision ?? 1, "0");
  if (alternate && conversion === "o" && !digits.startsWith("0")) digits = `0${digits}`;
  const base = alternate && conversion === "x" && value ? "0x" : "";
  return [signed ? sign(flags, value < 0) : base, digits, precision === undefined];
}

/** A finite double without its sign: `significand * 2 ** (exponent - 52)`. */
interface Binary {
  significand: bigint;
  exponent: number;
}

/** NaN has no sign here: a GPU makes positive ones where a CPU makes negative ones. */
function float({ flags, precision, conversion }: Spec, bits: bigint): Field {
  const [field, fraction] = [Number((bits >> 52n) & 0x7ffn), BigInt.asUintN(52, bits)];
  const isNaN = field === 0x7ff && fraction > 0;
  let prefix = sign(flags, bits >> 63n > 0 && !isNaN);
  if (field === 0x7ff) return [prefix, isNaN ? "nan" : "inf"];
  const significand = field ? fraction + (1n << 52n) : fraction;
  const value = { significand, exponent: significand ? Math.max(field, 1) - 1023 : 0 };
  const [alternate, places] = [flags.includes("#"), precision ?? 6];

  let [digits, suffix] = ["", ""];
  if (conversion === "f") digits = fixed(value, places);
  else if (conversion === "e") [digits, suffix] = scientific(value, places);
  else if (conversion === "g") [digits, suffix] = general(value, places || 1, alternate);
  else
    [prefix, digits, suffix] = [
      `${prefix}0x`,
      hexadecimal(value, precision),
      power("p", value.exponent, 1),
    ];
  if (alternate && !digits.includes(".")) digits += ".";
  return [prefix, digits + suffix, true];
}

/** `value * 10 ** places * 2 ** shift`, rounded with ties to even, where JavaScript's round up. */
function scaled({ significand, exponent }: Binary, places: number, shift = 0): bigint {
  const factor = (tens: number, twos: number) =>
    (10n ** BigInt(Math.max(tens, 0))) << BigInt(Math.max(twos, 0));
  const twos = exponent - 52 + shift;
  const [top, bottom] = [significand * factor(places, twos), factor(-places, -twos)];
  const whole = top / bottom;
  return 2n * (top % bottom) + (whole & 1n) > bottom ? whole + 1n : whole;
}

function withPoint(digits: string, places: number): string {
  const all = digits.padStart(places + 1, "0");
  return places ? `${all.slice(0, -places)}.${all.slice(-places)}` : all;
}

function withoutZeros(digits: string): string {
  let end = digits.length;
  if (digits.includes(".")) while (digits[end - 1] === "0") end--;
  return digits.slice(0, end).replace(/\.$/, "");
}

function power(letter: string, exponent: number, width: number): string {
  return letter + (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(width, "0");
}

function fixed(value: Binary, places: number): string {
  return withPoint(String(scaled(value, places)), places);
}

/** The power of ten that `%e` shows, once the digits are rounded. */
function decade(value: Binary, places: number): number {
  if (!value.significand) return 0;
  const estimate = Math.log10(Number(value.significand)) + (value.exponent - 52) * Math.log10(2);
  let exponent = Math.floor(estimate) - 1;
  while (String(scaled(value, places - exponent)).length > places + 1) exponent++;
  return exponent;
}

function scientific(value: Binary, places: number): [string, string] {
  const exponent = decade(value, places);
  return [withPoint(String(scaled(value, places - exponent)), places), power("e", exponent, 2)];
}

function general(value: Binary, significant: number, keepZeros: boolean): [string, string] {
  const [places, exponent] = [significant - 1, decade(value, significant - 1)];
  const plain = exponent >= -4 && exponent < significant;
  const [digits, suffix] = plain
    ? [fixed(value, places - exponent), ""]
    : scientific(value, places);
  return [keepZeros ? digits : withoutZeros(digits), suffix];
}

function hexadecimal(value: Binary, precision: number | undefined): string {
  const places = precision ?? 13;
  const digits = withPoint(scaled(value, 0, 4 * places - value.exponent).toString(16), places);
  return precision === undefined ? withoutZeros(digits) : digits;
}
