import { elementOf } from "cuda2wasm";
import { make } from "../dom.ts";
import type { Contents } from "../session.ts";
import { reader, rounded } from "./numbers.ts";

const [MOST_ROWS, MOST_COLUMNS] = [128, 32];

/** The buffer's first rows and columns. */
export function showTable(parent: HTMLElement, contents: Contents, width: number): void {
  const [{ data, pointee }, at] = [contents, reader(contents)];
  const digits = elementOf(pointee) === "f64" ? 15 : 7;
  const text = (index: number) =>
    typeof data[index] === "bigint" ? String(data[index]) : rounded(at(index), digits);
  const allRows = Math.ceil(data.length / width);
  const columns = count(Math.min(width, data.length, MOST_COLUMNS));
  const rows = count(Math.min(allRows, MOST_ROWS)).map((row) => {
    const indexes = columns.map((column) => row * width + column).filter((it) => it < data.length);
    const cells = indexes.map((index) => make("td", {}, text(index)));
    return make("tr", {}, make("th", { scope: "row" }, `[${row * width}]`), ...cells);
  });
  const heads = columns.map((column) => make("th", { scope: "col" }, `+${column}`));
  const isWhole = allRows <= MOST_ROWS && Math.min(width, data.length) <= MOST_COLUMNS;
  const part = isWhole
    ? ""
    : `, of which these are the first ${rows.length} rows of ${columns.length}`;
  const caption = make("caption", {}, `${data.length.toLocaleString("en")} in all${part}`);
  const head = make("thead", {}, make("tr", {}, make("th", {}, "index"), ...heads));
  parent.replaceChildren(make("table", { tabIndex: 0 }, caption, head, make("tbody", {}, ...rows)));
}

function count(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
