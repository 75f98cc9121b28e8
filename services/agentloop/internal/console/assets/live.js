// Keeps the page in step with the log.

import { asRefusal, get } from "./api.js";
import { refresh } from "./data.js";
import { redraw } from "./dom.js";
import { route } from "./route.js";
import { namespace, openSession, session } from "./session.js";

export const connection = { lost: false };

let watching = new AbortController();

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Follows what the page now shows. A hidden tab follows nothing, since a browser has few connections to share. */
export async function follow() {
  watching.abort();
  const { signal } = (watching = new AbortController());
  const { page, subject } = route();
  for (let cursor = ""; session.value && !document.hidden && !signal.aborted; ) {
    try {
      ({ cursor } = await get("changes", { namespace: namespace(), id: page === "loops" ? subject : "", cursor }, signal));
      connection.lost = false;
      const began = performance.now();
      await refresh();
      // The slower the server, the longer a page leaves it alone.
      await pause(Math.min(5000, Math.max(700, 3 * (performance.now() - began))));
    } catch (error) {
      if (signal.aborted) return;
      const { status } = asRefusal(error);
      if (status === 401) await openSession();
      connection.lost = status === 0 || status >= 500;
      cursor = "";
      redraw();
      await pause(2000);
    }
  }
}
