// What the pages have asked the server, kept so that drawing never waits.

import { asRefusal, get, queryOf } from "./api.js";
import { redraw } from "./dom.js";
import { namespace } from "./session.js";

/**
 * @template T
 * @typedef {{data?: T, error?: import("./api.js").Refusal}} Answer
 */

/** @type {Map<string, Answer<unknown> & {route: string, stale: boolean, pending?: Promise<void>}>} */
const answers = new Map();
const answersKept = 300;

/** These follow the log. The others are asked once for each visit to a page. */
const live = new Set(["loops", "inbox", "waiting", "loop", "attempts", "items", "logs"]);

/**
 * Returns the latest answer, and redraws when a newer one comes.
 * @template {keyof Answers} R
 * @param {R} route
 * @param {Params} [params]
 */
export function use(route, params) {
  const asked = { namespace: namespace(), ...params };
  const key = route + queryOf(asked);
  const answer = answers.get(key) ?? { route, stale: true };
  answers.delete(key);
  answers.set(key, answer);
  if (answers.size > answersKept) answers.delete(answers.keys().next().value ?? "");
  if (answer.stale && !answer.pending) {
    answer.stale = false;
    answer.pending = get(route, asked)
      .then((data) => ({ data, error: undefined }), (error) => ({ error: asRefusal(error) }))
      .then((outcome) => {
        Object.assign(answer, outcome, { pending: undefined });
        redraw();
      });
  }
  return /** @type {Answer<Answers[R]>} */ (answer);
}

/** Asks again for what is shown and may have changed, and waits for the answers. */
export async function refresh() {
  for (const answer of answers.values()) answer.stale ||= live.has(answer.route) || answer.error !== undefined;
  redraw();
  await Promise.resolve();
  await Promise.all([...answers.values()].map((answer) => answer.pending));
}

/** @type {Map<string, unknown>} */
const choices = new Map();

/**
 * Holds one of the reader's choices until they leave the page.
 * @template T
 * @param {string} key
 * @param {T} initial
 * @returns {[T, (value: T) => void]}
 */
export function choice(key, initial) {
  const choose = (/** @type {T} */ value) => {
    choices.set(key, value);
    redraw();
  };
  return [choices.has(key) ? /** @type {T} */ (choices.get(key)) : initial, choose];
}

export function leavePage() {
  choices.clear();
  for (const answer of answers.values()) answer.stale = true;
}
