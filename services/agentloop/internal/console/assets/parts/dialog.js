// The one dialog, and the one passing notice.

import { h, redraw } from "../dom.js";

/** @type {{key: number, title: string, content: () => Child} | undefined} */
let current;
let opened = 0;

/**
 * @param {string} title
 * @param {() => Child} content
 */
export function openDialog(title, content) {
  current = { key: ++opened, title, content };
  redraw();
}

export const closeDialog = () => document.querySelector("dialog")?.close();

export function dialog() {
  const shown = current;
  const mounted = (/** @type {HTMLDialogElement} */ element) => element.showModal();
  const onclose = () => {
    if (current === shown) current = undefined;
    redraw();
  };
  return shown && h("dialog", { key: shown.key, "aria-labelledby": "dialog-title", mounted, onclose }, h("h2", { id: "dialog-title" }, shown.title), shown.content());
}

let message = "";
let timer = 0;

/** @param {string} text */
export function notify(text) {
  message = text;
  clearTimeout(timer);
  if (text) timer = setTimeout(notify, 6000, "");
  redraw();
}

export const notice = () => h("div.notice", { key: "notice", role: "status" }, message && h("p", null, message));
