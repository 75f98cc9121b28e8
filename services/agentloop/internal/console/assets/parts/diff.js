// The files of an attempt, or of a loop's verified change.

import { asRefusal, download, queryOf } from "../api.js";
import { choice, use } from "../data.js";
import { h } from "../dom.js";
import { t, word } from "../preferences.js";
import { namespace } from "../session.js";
import { notify } from "./dialog.js";
import { icon } from "./icons.js";
import { loaded, messageOf } from "./widgets.js";

const linesAtFirst = 200;

/**
 * @param {"file" | "log"} route
 * @param {Params} params
 * @param {string} name
 */
export function downloadButton(route, params, name) {
  const onclick = () => download(route, { namespace: namespace(), ...params }, name).catch((error) => notify(messageOf(asRefusal(error))));
  return h("button.plain", { type: "button", "aria-label": t("download", name), title: t("download", name), onclick }, icon("download"));
}

/**
 * Returns a line's kind, its number in the new file, and its text.
 * @param {string} diff
 */
function linesOf(diff) {
  /** @type {Record<string, string | undefined>} */
  const kinds = { "+": "added", "-": "removed", " ": "same", "[": "unseen", "B": "unseen" };
  // A bracket opens a note of what was left out, and a B that of a binary file.
  let number = 0;
  return diff.replace(/\n$/, "").split("\n").map((text) => {
    const kind = kinds[text[0]] ?? "remark";
    number = Number(/^@@ \S+ \+(\d+)/.exec(text)?.[1] ?? number);
    return { kind, text, number: number > 0 && (kind === "added" || kind === "same") ? number++ : "" };
  });
}

/** @param {ReturnType<typeof linesOf>} lines */
const listing = (lines) => h("div.diff", null, lines.map(({ kind, text, number }) => h("div", { class: kind, "data-line": number },
  h("span", { class: text.endsWith("\r") && "crlf" }, text.replace(/\r$/, "")))));

/** @param {string} diff */
export const diffText = (diff) => listing(linesOf(diff));

/** A file's diff never changes, and may be long. @type {WeakMap<FileDiff, {lines: ReturnType<typeof linesOf>, start: View, whole?: View}>} */
const drawn = new WeakMap();

/**
 * @param {Params} work
 * @param {FileDiff} file
 */
function fileChange(work, file) {
  let known = drawn.get(file);
  if (!known) {
    const lines = file.diff ? linesOf(file.diff.replace(/^--- .*\n\+\+\+ .*\n/, "")) : [];
    drawn.set(file, (known = { lines, start: listing(lines.slice(0, linesAtFirst)) }));
  }
  const [whole, setWhole] = choice(`whole ${queryOf(work)} ${file.path}`, false);
  const hidden = whole ? 0 : known.lines.length - linesAtFirst;
  return h("div.file", { key: file.path },
    h("div.file-head", null,
      h("code", null, file.path),
      file.change !== "changed" && h("span.tag", null, word("file", file.change)),
      file.note && h("span.tag", null, t("file.note")),
      file.kind && h("span.tag.person", null, word("file", file.kind)),
      file.change !== "deleted" && downloadButton("file", { ...work, path: file.path }, file.path.split("/").at(-1) ?? "")),
    whole ? (known.whole ??= listing(known.lines)) : known.start,
    hidden > 0 && h("button.more", { type: "button", onclick: () => setWhole(true) }, t("diff.moreLines", hidden)));
}

/**
 * @param {Params} work a loop's id, and perhaps a stage, an item and an attempt
 * @returns {Child}
 */
export function changes(work, from = 0) {
  const [wanted, setWanted] = choice(`files ${queryOf(work)}`, 0);
  return loaded(use("diff", { ...work, from }), ({ files, total }) => {
    const next = from + files.length;
    const more = () => (wanted >= next ? changes(work, next) : h("button.more", { type: "button", onclick: () => setWanted(next) }, t("diff.moreFiles", total - next)));
    return [total === 0 && h("p.muted", null, t("diff.none")), files.map((file) => fileChange(work, file)), next < total && more()];
  });
}
