// Where the reader is. It all lies in the address's fragment, so any view can be linked to.

import { queryOf } from "./api.js";

export function route() {
  const [path, ...query] = location.hash.slice(2).split("?");
  const params = new URLSearchParams(query.join("?"));
  const [page, ...rest] = path.split("/");
  return { page: page || "loops", subject: decode(rest.join("/")), params };
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @param {string} name */
export const param = (name) => route().params.get(name) ?? "";

/**
 * Returns the address of a page in the present namespace.
 * @param {string} page
 * @param {string} [subject]
 * @param {Params} [params]
 */
export function link(page, subject = "", params = {}) {
  return `#/${page}${subject && "/"}${encodeURIComponent(subject)}${queryOf({ ns: param("ns"), ...params })}`;
}

/**
 * Returns the address of this page with some parameters changed.
 * @param {Params} changes
 */
export function here(changes) {
  const { page, subject, params } = route();
  return link(page, subject, { ...Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)])), ...changes });
}

/** @param {Params} changes */
export function go(changes) {
  location.hash = here(changes);
}
