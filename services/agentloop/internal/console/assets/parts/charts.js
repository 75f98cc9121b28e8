// The memory page's two plots. Each has its figures in a table too.

import { h } from "../dom.js";
import { count, date, percent } from "../format.js";
import { t, word } from "../preferences.js";
import { link } from "../route.js";
import { disclosure, empty, table } from "./widgets.js";

const [width, height, left, right, top, bottom] = [600, 220, 44, 568, 12, 190];
const standings = ["helps", "sound", "too_few", "on_trial", "flagged"];

const yOf = (/** @type {number} */ share) => bottom - share * (bottom - top);
const xOf = (/** @type {number} */ share) => left + 16 + share * (right - left - 16);

/**
 * @param {string} label
 * @param {[number, string][]} ticks each a share of the way across, and its name
 * @param {Child} marks
 */
function plot(label, ticks, marks) {
  return h("svg.plot", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      h("line.rule", { x1: left, x2: width - 8, y1: yOf(share), y2: yOf(share) }),
      h("text", { x: left - 8, y: yOf(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
    ticks.map(([share, name]) => h("text", { x: xOf(share), y: bottom + 22, "text-anchor": "middle" }, name)),
    marks);
}

/**
 * @param {Trend} trend
 * @param {string} label
 */
export function trendChart({ periods, step }, label) {
  if (periods.length === 0) return empty(t("trend.none"));
  /** @type {Intl.DateTimeFormatOptions} */
  const style = step >= 86400 ? { month: "short", day: "numeric" } : { ...(step >= 3600 && { month: "short", day: "numeric" }), hour: "2-digit", minute: "2-digit", ...(step < 60 && { second: "2-digit" }), hourCycle: "h23" };
  const placed = periods.map((period, i) => ({ ...period, across: periods.length > 1 ? i / (periods.length - 1) : 0.5, name: date(period.start, style) }));
  const known = placed.filter((period) => period.loops > 0);
  const most = Math.max(...known.map((period) => period.loops));
  const ticks = placed.filter((_, i) => i % Math.ceil(placed.length / 5) === 0);
  return [
    plot(label, ticks.map((period) => [period.across, period.name]), [
      known.map(({ across, loops }) => h("rect.volume", { x: xOf(across) - 6, width: 12, y: yOf(loops / most / 4), height: bottom - yOf(loops / most / 4), rx: 2 })),
      h("path.rate", { d: known.map((period, i) => `${i ? "L" : "M"}${xOf(period.across)} ${yOf(period.passed / period.loops)}`).join("") }),
      known.map((period) => h("circle.point", { cx: xOf(period.across), cy: yOf(period.passed / period.loops), r: 4 },
        h("title", null, `${period.name}: ${t("of", period.passed, period.loops)}`))),
    ]),
    h("ul.legend", null, h("li", null, h("span.swatch.point"), t("trend.rate")), h("li", null, h("span.swatch.volume"), t("trend.volume", most)), known.some((period) => period.sampled) && h("li", null, t("trend.sampled"))),
    disclosure(`figures ${label}`, t("trend.figures"), () => table([t("column.started"), [t("trend.loops"), "number"], [t("trend.rate"), "number"]],
      known.map((period) => h("tr", null, h("td", null, period.name), h("td.number", null, count(period.loops)), h("td.number", null, percent(period.passed / period.loops)))))),
  ];
}

/** @param {Answers["worth"]} worth */
export function worthChart({ cases, total }) {
  if (cases.length === 0) return empty(t("worth.none"));
  const most = Math.max(10, cases[0].given);
  const across = (/** @type {number} */ given) => Math.log(given) / Math.log(most);
  // Cases with equal figures share one dot.
  const titlesAt = (/** @type {typeof cases[number]} */ { given, passed }) => cases.filter((other) => other.given === given && other.passed === passed).slice(0, 10).map((other) => other.title).join("\n");
  const ticks = [0, 1, 2, 3, 4, 5, 6].flatMap((power) => (most > 500 ? [1] : [1, 2, 5]).map((digit) => digit * 10 ** power)).filter((tick) => tick <= most);
  return [
    plot(t("worth.title"), ticks.map((tick) => [across(tick), count(tick)]), cases.toReversed().map((each) =>
      h("circle.dot", { class: each.standing, cx: xOf(across(each.given)), cy: yOf(each.passed / each.given), r: 6, onclick: () => (location.hash = link("memory", each.file)) },
        h("title", null, `${titlesAt(each)}\n${t("of", each.passed, each.given)} · ${word("standing", each.standing)}`)))),
    h("ul.legend", null, standings.map((name) => h("li", null, h("span.swatch.dot", { class: name }), word("standing", name)))),
    h("p.muted.caption", null, t("worth.axes"), total > cases.length && ` ${t("worth.some", cases.length, total)}`),
  ];
}
