// Shortcuts. Everything can also be reached with Tab.

import { h } from "./dom.js";
import { closeDialog, openDialog } from "./parts/dialog.js";
import { t } from "./preferences.js";
import { link } from "./route.js";

/** @type {Record<string, string | undefined>} */
const pages = { l: "loops", i: "inbox", m: "memory" };

/** @param {number} step */
function moveAmongRows(step) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-row]")]);
  const focused = rows.findIndex((row) => row === document.activeElement);
  const at = focused >= 0 ? focused : rows.findIndex((row) => row.getAttribute("aria-current") === "true");
  rows[at < 0 ? 0 : at + step]?.focus();
}

export function showKeys() {
  /** @type {[string[], string][]} */
  const keys = [
    [["g", "l"], t("nav.loops")], [["g", "i"], t("nav.inbox")], [["g", "m"], t("nav.memory")],
    [["j"], t("keys.next")], [["k"], t("keys.previous")], [["Enter"], t("keys.open")], [["/"], t("keys.search")],
    [["Ctrl", "Enter"], t("keys.confirm")], [["Esc"], t("close")], [["?"], t("keys.title")],
  ];
  openDialog(t("keys.title"), () => [
    h("dl.keys", null, keys.map(([presses, does]) => [h("dt", null, presses.map((key) => h("kbd", null, key))), h("dd", null, does)])),
    h("div.buttons", null, h("button.button", { onclick: closeDialog }, t("close"))),
  ]);
}

let previous = "";

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const page = previous === "g" && pages[event.key];
  previous = event.key;
  if (page) location.hash = link(page);
  else if (event.key === "j") moveAmongRows(1);
  else if (event.key === "k") moveAmongRows(-1);
  else if (event.key === "/") /** @type {HTMLElement | null} */ (document.querySelector("input[type=search]"))?.focus();
  else if (event.key === "?") showKeys();
  else return;
  event.preventDefault();
}
