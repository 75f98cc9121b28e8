// A fan-out's items, a page at a time.

import { choice, use } from "../data.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { t, word } from "../preferences.js";
import { attempts } from "./attempts.js";
import { badge, empty, loaded, pageButton, segments, table } from "./widgets.js";

/** @param {NonNullable<Stage["items"]>} counts */
export function progress({ total, completed, failed }) {
  const part = (/** @type {string} */ tone, /** @type {number} */ size) => size > 0 && h("span", { class: tone, style: { width: `${(100 * size) / total}%` } });
  return h("span.meter", null, part("good", completed), part("bad", failed));
}

/**
 * @param {Loop} loop
 * @param {Stage} stage
 */
export function items(loop, stage) {
  const key = `${loop.id} ${stage.id}`;
  const [status, setStatus] = choice(`items ${key}`, stage.status === "failed" ? "failed" : "");
  const [pages, setPages] = choice(`pages ${key} ${status}`, [""]);
  const [opened, open] = choice(`item ${key}`, -1);
  const statuses = ["", "failed", "in_progress", "pending", "completed"].map((name) => [name, name ? word("status", name) : t("all")]);
  const row = (/** @type {Item} */ item) => [
    h("tr", { key: item.index },
      h("td.number", null, h("button.link", { "data-row": true, "aria-expanded": item.index === opened, onclick: () => open(item.index === opened ? -1 : item.index) }, `[${item.index}]`)),
      h("td.clipped", null, h("code", null, item.value)),
      h("td", null, badge(item.status)),
      h("td.number", null, count(item.attempts)),
      h("td.clipped.muted", { title: item.note }, item.note)),
    item.index === opened && h("tr.opened", { key: "opened" }, h("td", { colspan: 5 }, attempts(loop, { ...stage, status: item.status }, { item: item.index + 1 }))),
  ];
  return h("div.items", null,
    h("div.toolbar", null,
      h("h3", null, t("items.title")),
      stage.items && h("span.muted", null, t("items.counts", stage.items.total, stage.items.completed, stage.items.failed)),
      segments(t("column.status"), statuses, (name) => name === status, setStatus)),
    loaded(use("items", { id: loop.id, stage: stage.id, status, page: pages.at(-1) }), ({ items: found, next }) => [
      found.length === 0 ? empty(t("items.none")) : table([["#", "number"], t("column.item"), t("column.status"), [t("column.attempts"), "number"], t("column.note")], found.flatMap(row).filter(Boolean)),
      (next || pages.length > 1) && h("div.pager", null,
        pageButton(t("page.previous"), pages.length > 1 && (() => setPages(pages.slice(0, -1)))),
        pageButton(t("page.next"), next !== "" && (() => setPages([...pages, next])))),
    ]));
}
