// Small pieces that several pages use.

import { choice } from "../data.js";
import { h } from "../dom.js";
import { t, word } from "../preferences.js";
import { link } from "../route.js";
import { icon } from "./icons.js";

/** @type {Record<string, "good" | "bad" | "busy" | "person" | "paused" | "stopped" | undefined>} */
const tones = {
  completed: "good", passed: "good", approved: "good", done: "good", failed: "bad", rejected: "bad", fault: "bad",
  running: "busy", in_progress: "busy", verifying: "busy", escalated: "person", awaiting: "person",
  interrupted: "paused", cancelled: "stopped", skipped: "stopped", stopped: "stopped",
};

/** @param {string} status */
export const toneOf = (status) => tones[status] ?? "idle";

/**
 * A status has a shape and a name as well as a colour.
 * @param {string} status
 */
export const badge = (status, label = word("status", status)) => h("span.badge", { class: toneOf(status) }, icon(toneOf(status)), label);

/** @param {string} status */
export const mark = (status) => h("span.mark", { class: toneOf(status), role: "img", "aria-label": word("status", status) }, icon(toneOf(status)));

/** @param {Row} loop */
export const loopBadge = (loop) => (loop.reason ? badge(loop.status, word("reason", loop.reason)) : badge(loop.interrupted ? "interrupted" : loop.status));

/** @param {import("../api.js").Refusal} error */
export const messageOf = (error) => error.message || t("error.unreachable");

/** @param {string} message */
export const problem = (message) => h("p.problem", { role: "alert" }, message);

/**
 * Shows an answer once it has come. One that is out of date stays while the server cannot be reached.
 * @template T
 * @param {import("../data.js").Answer<T>} answer
 * @param {(data: T) => Child} show
 */
export function loaded({ data, error }, show) {
  // A call that ran out of time is made again.
  if (error && error.status !== 504 && (data === undefined || (error.status > 0 && error.status < 500))) return problem(messageOf(error));
  return data === undefined ? h("p.loading", null, t("loading"), " ", h("span", null, t("loading.slow"))) : show(data);
}

/**
 * @param {string} title
 * @param {Child} [advice]
 */
export const empty = (title, advice) => h("div.empty", null, h("strong", null, title), advice && h("p", null, advice));

/**
 * @param {Child} title
 * @param {Child} content
 * @param {Child} [aside]
 */
export const card = (title, content, aside) => h("section.card", null, h("div.card-head", null, h("h2", null, title), aside), h("div.card-body", null, content));

/**
 * Its content is neither made nor fetched until it is opened.
 * @param {string} key
 * @param {Child} summary
 * @param {() => Child} content
 */
export function disclosure(key, summary, content, atFirst = false) {
  const [open, setOpen] = choice(`open ${key}`, atFirst);
  const ontoggle = (/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open");
  return h("details", { key, open, ontoggle }, h("summary", null, summary), open && content());
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string[][]} options values and their names
 * @param {(value: string) => unknown} change
 */
export function select(label, value, options, change) {
  const onchange = (/** @type {{target: HTMLSelectElement}} */ event) => change(event.target.value);
  return h("select", { "aria-label": label, value, onchange }, options.map(([option, name]) => h("option", { value: option }, name)));
}

/**
 * Its text is taken on Enter, on leaving it, and when it is emptied.
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => unknown} change
 */
export function searchBox(label, value, change) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ event) => change(event.target.value.trim());
  const oninput = (/** @type {{target: HTMLInputElement}} */ event) => event.target.value || change("");
  return h("input", { type: "search", "aria-label": label, placeholder: label, value, onchange, oninput });
}

/**
 * @param {string} label
 * @param {string[][]} options values and their names
 * @param {(value: string) => boolean} isChosen
 * @param {(value: string) => unknown} choose
 */
export function segments(label, options, isChosen, choose) {
  return h("div.segments", { role: "group", "aria-label": label },
    options.map(([value, name]) => h("button", { key: value, type: "button", "aria-pressed": isChosen(value), onclick: () => choose(value) }, name)));
}

/**
 * @param {(string | [string, string])[]} columns each a heading, or a heading and a class
 * @param {Child} rows
 */
export function table(columns, rows) {
  const headings = columns.map((column) => [column].flat()).map(([name, kind]) => h("th", { scope: "col", class: kind }, name));
  return h("div.table", null, h("table", null, h("thead", null, h("tr", null, headings)), h("tbody", null, rows)));
}

/**
 * @param {[string, Child, Child?][]} figures each with its name, and perhaps a remark
 */
export const tiles = (figures) => h("dl.tiles", null, figures.map(([name, value, remark]) => h("div", null, h("dt", null, name), h("dd", null, value, remark && h("small", null, remark)))));

/** @param {Case} known */
export const caseMark = ({ type }) => h("span.case-mark", { class: type, role: "img", "aria-label": word("case", type) }, icon(type === "positive" ? "positive" : "negative"));

/** @param {Case[]} cases */
export const caseLinks = (cases) => h("ul.cases", null, cases.map((each) => h("li", null, caseMark(each), h("a", { href: link("memory", each.file), title: each.file }, each.title || each.file))));

/**
 * @param {string} label
 * @param {false | (() => unknown)} onclick
 */
export const pageButton = (label, onclick) => h("button.button", { "aria-disabled": !onclick, onclick: onclick || undefined }, label);
