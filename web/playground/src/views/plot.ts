import type { Contents } from "../session.ts";
import { extent, reader, rounded } from "./numbers.ts";

const MARGIN = { left: 72, right: 12, top: 12, bottom: 24 };
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** Each value against its index. A column of pixels shows the whole range of its elements. */
export function showPlot(parent: HTMLElement, contents: Contents): void {
  const [{ length }, at] = [contents.data, reader(contents)];
  const width = Math.max(parent.clientWidth - MARGIN.left - MARGIN.right, 2);
  const height = Math.max(parent.clientHeight - MARGIN.top - MARGIN.bottom, 2);
  let [least, most] = extent(at, 0, length);
  if (least >= most) [least, most] = least === most ? [least - 1, most + 1] : [0, 1];
  const x = (part: number) => MARGIN.left + part * width;
  const y = (part: number) => MARGIN.top + (1 - part) * height;

  const columns = Math.min(length, width);
  const points = Array.from({ length: columns }, (_, column) => {
    const [start, end] = [column, column + 1].map((edge) => Math.floor((edge * length) / columns));
    const across = x(column / Math.max(columns - 1, 1));
    const values = extent(at, start!, end!).filter(Number.isFinite);
    return values.map((value) => `${across},${y((value - least) / (most - least))}`);
  }).flat();

  const axes = TICKS.flatMap((part) => [
    svg("line", { x1: x(0), x2: x(1), y1: y(part), y2: y(part) }),
    svg(
      "text",
      { x: x(0) - 8, y: y(part) + 4, "text-anchor": "end" },
      String(Number((least + part * (most - least)).toPrecision(4))),
    ),
    svg(
      "text",
      { x: x(part), y: y(0) + 18, "text-anchor": part === 1 ? "end" : "middle" },
      String(Math.round(part * Math.max(length - 1, 0))),
    ),
  ]);
  const line = svg("path", {
    d: points.length ? `M${points.join("L")}` : "",
    "stroke-linecap": "round",
  });
  const label = `A plot of ${length} values from ${rounded(least, 4)} to ${rounded(most, 4)}`;
  parent.replaceChildren(svg("svg", { role: "img", "aria-label": label }, ...axes, line));
}

function svg(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): Element {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}
