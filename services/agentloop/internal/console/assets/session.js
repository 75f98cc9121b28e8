// Who the reader is, and in which namespace.

import { asRefusal, get } from "./api.js";
import { redraw } from "./dom.js";
import { param } from "./route.js";

/** @type {{value?: Session, refusal?: import("./api.js").Refusal}} */
export const session = {};

let asked = 0;

export async function openSession() {
  const turn = ++asked;
  const outcome = await get("session", { namespace: param("ns") }).then(
    (value) => ({ value, refusal: undefined }),
    (error) => ({ value: undefined, refusal: asRefusal(error) }),
  );
  if (turn === asked) Object.assign(session, outcome);
  redraw();
}

export const namespace = () => param("ns") || (session.value?.grants[0].namespace ?? "");

export const grant = () => session.value?.grants.find((known) => known.namespace === namespace());
