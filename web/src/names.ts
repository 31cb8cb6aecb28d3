import { DeviceError } from "./errors.ts";

/** The most names that an error lists. */
const MAX_LISTED = 12;

/**
 * The index of the C++ name that `wanted` stands for. Spaces do not count, and namespaces or
 * template arguments may be left out if only one name fits.
 */
export function findName(what: string, wanted: string, items: { name: string }[]): number {
  const exact = items.findIndex(({ name }) => name === wanted);
  if (exact >= 0) return exact;
  const key = compact(wanted);
  for (const test of [
    (name: string) => name === key,
    (name: string) => name.endsWith(key) || name.replace(/[<(].*/, "").endsWith(key),
  ]) {
    const found = items.filter(({ name }) => test(compact(name)));
    if (found.length === 1) return items.indexOf(found[0]!);
    if (found.length > 1) {
      throw new DeviceError("name", `\`${wanted}\` could be any ${what} of ${list(found)}`);
    }
  }
  const others = items.length ? `, only ${list(items)}` : "";
  throw new DeviceError("name", `there is no ${what} named \`${wanted}\`${others}`);
}

function compact(name: string): string {
  return `::${name.replace(/^::| /g, "")}`;
}

function list(items: { name: string }[]): string {
  const shown = items.slice(0, MAX_LISTED).map(({ name }) => `\`${name}\``);
  return (
    shown.join(", ") + (items.length > MAX_LISTED ? `, and ${items.length - MAX_LISTED} more` : "")
  );
}
