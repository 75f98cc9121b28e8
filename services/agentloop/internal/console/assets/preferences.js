// The language and the theme, which outlast the tab.

import { redraw } from "./dom.js";
import { session } from "./session.js";
import { en } from "./words/en.js";
import { ja } from "./words/ja.js";

/** The reader's choice comes first. Without one it is Japanese if their browser or the project is. */
export function language() {
  const chosen = localStorage.getItem("language") ?? (navigator.language.startsWith("ja") ? "ja" : session.value?.language);
  return chosen === "ja" ? "ja" : "en";
}

export function theme() {
  return localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
}

/**
 * @param {"language" | "theme"} name
 * @param {string} value
 */
export function prefer(name, value) {
  localStorage.setItem(name, value);
  redraw();
}

let words = en;

export function applyPreferences() {
  words = language() === "ja" ? ja : en;
  document.documentElement.lang = language();
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

/**
 * Returns a phrase, with its {0}, {1} and so on filled in. In "loop|loops" the first value chooses.
 * @param {keyof typeof en} key
 * @param {(string | number)[]} values
 */
export function t(key, ...values) {
  const forms = words[key].split("|");
  return forms[values[0] === 1 ? 0 : forms.length - 1].replace(/\{(\d)\}/g, (_, i) => values[i].toLocaleString(document.documentElement.lang));
}

/**
 * Returns the phrase for one of the server's words, or that word if it is new.
 * @param {string} kind
 * @param {string} name
 */
export function word(kind, name) {
  const key = `${kind}.${name}`;
  return key in words ? t(/** @type {keyof typeof en} */ (key)) : name;
}
