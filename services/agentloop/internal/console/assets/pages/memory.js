import { use } from "../data.js";
import { h } from "../dom.js";
import { count, percent } from "../format.js";
import { trendChart, worthChart } from "../parts/charts.js";
import { card, caseMark, empty, loaded, pageButton, searchBox, segments, select, table } from "../parts/widgets.js";
import { t, word } from "../preferences.js";
import { go, link, param } from "../route.js";

/**
 * @param {string} title
 * @param {Params} scope
 */
export function trendCard(title, scope) {
  const steps = [["", t("trend.auto")], ["3600", t("trend.hour")], ["86400", t("trend.day")], ["604800", t("trend.week")]];
  const answer = use("trend", { ...scope, step: param("step"), offset: -new Date().getTimezoneOffset() });
  return card(title, h("div.chart", null, loaded(answer, (trend) => trendChart(trend, title))), select(t("trend.step"), param("step"), steps, (step) => go({ step })));
}

/** @param {Worth} worth */
export const standing = (worth) => [
  h("span.standing", null, h("span.swatch.dot", { class: worth.standing }), word("standing", worth.standing)),
  worth.pinned && h("span.tag", null, t("case.pinned")),
  worth.retired && h("span.tag", null, t("case.retired")),
];

/** @param {Worth} worth */
function row(worth) {
  const share = worth.passed / worth.given;
  return h("tr", { key: worth.file },
    h("td.main", null, h("div.marked", null, caseMark(worth), h("div", null,
      h("a.title", { href: link("memory", worth.file), "data-row": true }, worth.title), h("div.under", null, h("code", null, worth.file))))),
    h("td.number", null, count(worth.given)),
    h("td", null, worth.given > 0 ? h("span.share", null, h("span.meter", null, h("span.busy", { style: { width: percent(share) } })), percent(share)) : "–"),
    h("td.number.optional", null, worth.type === "positive" ? "–" : count(worth.recurred)),
    h("td", null, standing(worth)));
}

export function memoryPage() {
  const from = Math.max(0, Number(param("from")) || 0);
  const types = [["", t("all")], ["negative", t("case.negative")], ["positive", t("case.positive")]];
  return [
    h("div.page-head", null, h("h1", null, t("nav.memory"))),
    h("div.pair", null, trendCard(t("trend.title"), {}), card(t("worth.title"), h("div.chart", null, loaded(use("worth"), worthChart)))),
    h("div.toolbar.wide", { role: "search" },
      searchBox(t("memory.search"), param("q"), (q) => go({ q, from: "" })),
      segments(t("memory.type"), types, (type) => type === param("type"), (type) => go({ type, from: "" }))),
    loaded(use("cases", { q: param("q"), type: param("type"), from }), ({ cases, total, per_page: size }) => [
      h("div.card", null, cases.length === 0
        ? param("q") || param("type") ? empty(t("memory.noMatch")) : empty(t("memory.none"), t("memory.about"))
        : table([t("column.case"), [t("column.given"), "number"], t("column.passed"), [t("column.recurred"), "number optional"], t("column.standing")], cases.map(row))),
      total > size && h("div.pager", null,
        h("span.muted", null, t("page.range", from + 1, from + cases.length, total)),
        pageButton(t("page.previous"), from > 0 && (() => go({ from: Math.max(0, from - size) }))),
        pageButton(t("page.next"), from + size < total && (() => go({ from: from + size })))),
    ]),
  ];
}
