import { choice, use } from "../data.js";
import { h } from "../dom.js";
import { ago, cost, count } from "../format.js";
import { empty, loaded, loopBadge, pageButton, searchBox, segments, select, table } from "../parts/widgets.js";
import { t, word } from "../preferences.js";
import { go, here, link, param, route } from "../route.js";

const statuses = ["running", "escalated", "completed", "failed", "cancelled"];
const reasons = ["approval", "retries_exhausted", "blocked", "budget", "infrastructure"];
const labelsShown = 3;

/** A page's token belongs to its filters. @param {Params} changes */
const filter = (changes) => go({ ...changes, page: "" });

/**
 * Returns a day's start in the reader's time zone.
 * @param {string} day
 */
function startOf(day, daysLater = 0) {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.getFullYear() >= 1970 ? moment.toISOString() : "";
}

/** @param {"from" | "to"} name */
function dayBox(name) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ event) => filter({ [name]: event.target.value });
  return h("label.inline", null, t(`list.${name}`), h("input", { type: "date", value: param(name), onchange }));
}

/** @param {string[]} labels */
function filters(labels) {
  const addLabel = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    if (target.value.trim()) filter({ label: [...new Set([...labels, target.value.trim()])] });
    target.value = "";
  };
  return h("div.toolbar", { role: "search" },
    segments(t("column.status"), [["", t("all")], ...statuses.map((name) => [name, word("status", name)])], (name) => name === param("status"), (status) => filter({ status, reason: "" })),
    param("status") === "escalated" && select(t("list.reason"), param("reason"), [["", t("list.anyReason")], ...reasons.map((name) => [name, word("reason", name)])], (reason) => filter({ reason })),
    searchBox(t("column.pipeline"), param("pipeline"), (pipeline) => filter({ pipeline })),
    h("input", { "aria-label": t("list.label"), placeholder: t("list.label"), onchange: addLabel }),
    dayBox("from"),
    dayBox("to"),
    labels.map((label) => h("a.tag.chosen", { href: here({ label: labels.filter((other) => other !== label), page: "" }), "aria-label": t("list.remove", label) }, label, " ×")));
}

/**
 * @param {Row} loop
 * @param {string[]} chosen
 */
function row(loop, chosen) {
  const labels = Object.entries(loop.labels ?? {}).slice(0, labelsShown).map((label) => label.join("="));
  const unfinished = loop.status === "running" || loop.status === "escalated";
  return h("tr", { key: loop.id },
    h("td.main", null,
      h("a.title", { href: link("loops", loop.id), "data-row": true }, loop.goal || loop.id),
      h("div.under", null, h("code", null, loop.id), labels.map((label) => h("a.tag", { href: here({ label: [...new Set([...chosen, label])], page: "" }), tabindex: -1 }, label)))),
    h("td", null, loopBadge(loop)),
    h("td.name", null, loop.pipeline),
    h("td.name.optional", null, unfinished && [loop.stage, loop.status === "running" && loop.phase && h("span.muted", null, loop.stage && " · ", word("phase", loop.phase))]),
    h("td.number.optional", null, count(loop.cycle)),
    h("td.number.optional", null, cost(loop.usage)),
    h("td.number.muted", null, ago(loop.created)));
}

function finder() {
  const onsubmit = (/** @type {SubmitEvent & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    location.hash = link("loops", String(new FormData(event.target).get("id")).trim());
  };
  return h("form", { onsubmit }, h("input", { name: "id", "aria-label": t("list.find"), placeholder: t("list.find") }));
}

/** @param {string} next */
function pager(next) {
  const page = param("page");
  // The API's tokens lead only onward.
  const [before, setBefore] = choice("pages before", /** @type {Record<string, string>} */ ({}));
  const turn = (/** @type {string} */ to) => {
    go({ page: to });
    scrollTo(0, 0);
  };
  const older = () => {
    setBefore({ ...before, [next]: page });
    turn(next);
  };
  return (page || next) && h("div.pager", null, pageButton(t("page.newer"), page !== "" && (() => turn(before[page] ?? ""))), pageButton(t("page.older"), next !== "" && older));
}

export function listPage() {
  const label = route().params.getAll("label");
  const asked = { status: param("status"), reason: param("reason"), pipeline: param("pipeline"), label, since: startOf(param("from")), until: startOf(param("to"), 1), page: param("page") };
  const filtered = Object.values(asked).some((value) => value.length > 0);
  return [
    h("div.page-head", null, h("h1", null, t("nav.loops")), finder()),
    filters(label),
    loaded(use("loops", asked), ({ loops, next }) => [
      h("div.card", null, loops.length === 0
        ? filtered ? empty(t("list.noMatch"), h("a", { href: link("loops") }, t("list.clear"))) : empty(t("list.none"), t("list.start"))
        : table([t("column.goal"), t("column.status"), t("column.pipeline"), [t("column.stage"), "optional"], [t("column.cycles"), "number optional"], [t("column.cost"), "number optional"], [t("column.started"), "number"]],
          loops.map((loop) => row(loop, label)))),
      pager(next),
    ]),
  ];
}
