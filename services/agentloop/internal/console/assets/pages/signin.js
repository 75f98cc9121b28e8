import { hasToken, keepToken } from "../api.js";
import { choice } from "../data.js";
import { h } from "../dom.js";
import { follow } from "../live.js";
import { messageOf, problem } from "../parts/widgets.js";
import { t } from "../preferences.js";
import { openSession } from "../session.js";

const enter = () => openSession().then(follow);

/** @param {import("../api.js").Refusal} refusal */
export function signInPage(refusal) {
  if (refusal.status !== 401 && refusal.status !== 403) {
    return h("div.card.signin", null, h("h1", null, t("live.lost")), problem(messageOf(refusal)), h("button.button", { onclick: enter }, t("signin.again")));
  }
  const [mistyped, setMistyped] = choice("mistyped", false);
  const onsubmit = (/** @type {SubmitEvent & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    // A whole address from `agentloop ui`, or a header's value, serves too.
    const token = String(new FormData(event.target).get("token")).trim().replace(/^.*#key=|^bearer\s+/i, "");
    const sound = /^[!-~]+$/.test(token);
    setMistyped(!sound);
    if (!sound) return;
    keepToken(token);
    void enter();
  };
  return h("form.card.signin", { onsubmit },
    h("h1", null, t("signin.title")),
    h("p.muted", null, t("signin.help")),
    h("label", null, t("signin.token"), h("input", { name: "token", type: "password", autocomplete: "off", required: true, mounted: (/** @type {HTMLElement} */ input) => input.focus() })),
    mistyped ? problem(t("signin.mistyped")) : hasToken() && problem(refusal.message),
    h("button.button.primary", null, t("signin.title")));
}
