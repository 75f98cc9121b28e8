import { keepToken, shareToken } from "./api.js";
import { leavePage } from "./data.js";
import { mount, redraw } from "./dom.js";
import { onKey } from "./keys.js";
import { follow } from "./live.js";
import { closeDialog } from "./parts/dialog.js";
import { param, route } from "./route.js";
import { openSession } from "./session.js";
import { shell } from "./shell.js";

/** Moves the secret that `agentloop ui` printed out of the address bar. */
function takeSecret() {
  const secret = /^#key=(\w+)/.exec(location.hash)?.[1];
  if (secret) {
    keepToken(secret);
    history.replaceState(null, "", "#/loops");
  }
  return secret !== undefined;
}

const enter = () => openSession().then(follow);

function place() {
  const { page, subject } = route();
  return { ns: param("ns"), page: `${page}/${subject}` };
}

takeSecret();
let last = place();

addEventListener("hashchange", () => {
  const [newSecret, now] = [takeSecret(), place()];
  if (newSecret || now.ns !== last.ns || now.page !== last.page) {
    leavePage();
    closeDialog();
    void (newSecret || now.ns !== last.ns ? enter() : follow());
    scrollTo(0, 0);
    document.querySelector("main")?.focus({ preventScroll: true });
  }
  last = now;
  redraw();
});
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", follow);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
shareToken(enter);
mount(/** @type {Element} */ (document.getElementById("app")), shell);
void enter();
