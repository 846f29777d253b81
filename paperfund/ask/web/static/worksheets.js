// What lies behind a calculator's figures: its projection as a chart and a table, and its assumptions.
import { element, spaced } from "./dom.js";

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [250, 52, 16, 12, 40];
const LABEL_ROOM = 52;
const money = (more) => new Intl.NumberFormat("en", { style: "currency", currency: "USD", ...more }).format;
const [dollars, brief] = [money({ maximumFractionDigits: 0 }), money({ notation: "compact", maximumSignificantDigits: 3 })];

export function worksheets(answer) {
  return answer.worksheets.flatMap(({ tool, assumptions, notes, projection }) => [
    ...(projection ? [chart(projection), folded("Year by year", yearByYear(projection))] : []),
    folded(
      `Assumptions of ${spaced(tool)}`,
      table("assumptions", ["Assumption", "Value", "Source"], assumptions.map((each) => [each.label, each.shown, each.source])),
      ...notes.map((note) => element("p", "aside", note)),
    ),
  ]);
}

function folded(summary, ...content) {
  return element("details", "worksheet", element("summary", "", summary), ...content);
}

function table(className, headings, rows) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const body = element("tbody", "", ...rows.map((cells) => row("td", cells)));
  const scroller = element("div", "", element("table", className, element("thead", "", row("th", headings)), body));
  scroller.tabIndex = 0; // so that a keyboard can scroll it
  return scroller;
}

function yearByYear({ axis, steps, columns }) {
  const rows = steps.map((step, at) => [String(step), ...Object.values(columns).map((column) => dollars(column[at]))]);
  return table("years", [axis, ...Object.keys(columns)], rows);
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Round amounts that span the values and zero.
function ticks(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = [1, 2, 5, 10].find((size) => size * power >= (high - low) / 5) * power;
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, count) => (first + count) * step);
}

// Drawn at the width that it has, since a scaled drawing would shrink its labels on a phone.
function chart(projection) {
  const { title, columns, charted } = projection;
  const key = charted.map((name, number) => element("span", `series-${number}`, `${name} ${brief(columns[name].at(-1))}`));
  const made = element("figure", "projection", element("figcaption", "", element("b", "", title), ...key), drawing(projection, 520));
  new ResizeObserver(() => made.clientWidth && made.lastChild.replaceWith(drawing(projection, made.clientWidth))).observe(made);
  return made;
}

function drawing({ title, axis, steps, columns, charted }, width) {
  const marks = ticks(charted.flatMap((name) => columns[name].map(Number)));
  const x = (at) => LEFT + ((width - LEFT - RIGHT) * at) / Math.max(steps.length - 1, 1);
  const y = (value) => TOP + ((HEIGHT - TOP - BOTTOM) * (marks.at(-1) - value)) / (marks.at(-1) - marks[0]);
  const label = (words, place) => shape("text", { "text-anchor": "middle", ...place }, words);
  const grid = marks.flatMap((mark) => [
    shape("line", { x1: LEFT, x2: width - RIGHT, y1: y(mark), y2: y(mark) }),
    label(brief(mark), { x: LEFT - 6, y: y(mark) + 4, "text-anchor": "end" }),
  ]);
  const every = Math.ceil(steps.length / Math.max(Math.floor((width - LEFT - RIGHT) / LABEL_ROOM), 1));
  const along = steps.flatMap((step, at) => (at % every ? [] : label(String(step), { x: x(at), y: HEIGHT - 22 })));
  const lines = charted.map((name, number) =>
    shape(
      "g",
      { class: `series-${number}` },
      shape("polyline", { points: columns[name].map((value, at) => `${x(at)},${y(value)}`).join(" ") }),
      ...columns[name].map((value, at) =>
        shape("circle", { cx: x(at), cy: y(value), r: 6 }, shape("title", {}, `${name}, ${steps[at]}: ${dollars(value)}`)),
      ),
    ),
  );
  const frame = { viewBox: `0 0 ${width} ${HEIGHT}`, height: HEIGHT, role: "img", "aria-label": `${title}. The table below has its values.` };
  return shape("svg", frame, ...grid, ...along, label(axis, { x: x((steps.length - 1) / 2), y: HEIGHT - 4 }), ...lines);
}
