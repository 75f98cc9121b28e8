// What a person may do about a loop. A dialog keeps the loop and the work as they
// were when it opened, so that no live update can change what is being decided.

import { asRefusal, post } from "../api.js";
import { refresh, use } from "../data.js";
import { h, redraw } from "../dom.js";
import { t, word } from "../preferences.js";
import { grant, namespace, session } from "../session.js";
import { closeDialog, notify, openDialog } from "./dialog.js";
import { changes } from "./diff.js";
import { messageOf, problem } from "./widgets.js";

const callsAtOnce = 4;

/**
 * @typedef {object} Form
 * @property {Deed} deed
 * @property {string} title
 * @property {string} confirm
 * @property {Row[]} loops
 * @property {() => Child} fields
 * @property {() => boolean} [ready]
 * @property {object} [work] the stage, its digest, and whether this overrides its gates
 * @property {boolean} [grave]
 * @property {() => void} [then]
 */

/**
 * Decides for each loop in turn, and returns those that refused, each with why.
 * @param {Form} form
 * @param {Row[]} loops
 * @param {FormData} fields
 * @param {() => void} advance
 */
async function decideAll({ deed, work }, loops, fields, advance) {
  const budget = Object.fromEntries(["tokens", "cost_usd", "duration"].map((key) => [key, String(fields.get(key) ?? "").trim()]).filter(([, value]) => value));
  const [queue, within] = [loops.values(), namespace()];
  /** @type {Map<Row, string>} */
  const refused = new Map();
  await Promise.all(Array.from({ length: callsAtOnce }, async () => {
    for (const loop of queue) {
      try {
        const now = await post(deed, within, { id: loop.id, seq: loop.seq, text: fields.get("text") ?? "", budget, ...work });
        if (deed === "resume" && now.status !== "running") refused.set(loop, t("action.moved"));
      } catch (error) {
        refused.set(loop, messageOf(asRefusal(error)));
      }
      advance();
      redraw();
    }
  }));
  return refused;
}

/** @param {Form} form */
function ask(form) {
  const state = { left: form.loops, done: 0, busy: false, error: "" };
  const ready = () => !state.busy && (form.ready?.() ?? true);
  const onsubmit = async (/** @type {SubmitEvent & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    if (!ready()) return;
    Object.assign(state, { done: 0, busy: true, error: "" });
    redraw();
    const refused = await decideAll(form, state.left, new FormData(event.target), () => state.done++);
    const [why] = refused.values();
    Object.assign(state, { left: [...refused.keys()], busy: false, error: why && form.loops.length > 1 ? t("action.some", refused.size, why) : why });
    if (!why) {
      closeDialog();
      notify(t(`done.${form.deed}`, form.loops.length));
    } else if (!event.target.isConnected) notify(state.error);
    await refresh();
    if (!why) form.then?.();
    // The button that had the focus may have gone.
    if (document.activeElement === document.body) document.querySelector("main")?.focus({ preventScroll: true });
  };
  const onkeydown = (/** @type {KeyboardEvent & {currentTarget: HTMLFormElement}} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) event.currentTarget.requestSubmit();
  };
  openDialog(form.title, () => h("form", { onsubmit, onkeydown },
    form.loops.length === 1 && h("p.subject", null, form.loops[0].goal || form.loops[0].id),
    h("div.fields", null, form.fields()),
    state.error && problem(state.error),
    h("div.buttons", null,
      state.busy && state.left.length > 1 && h("span.muted", null, `${state.done} / ${state.left.length}`),
      h("button.button", { type: "button", onclick: closeDialog }, t("close")),
      h("button.button", { class: form.grave ? "grave" : "primary", "aria-disabled": !ready() }, form.confirm))));
}

/** @param {string} label */
const textField = (label, required = false) => h("label", null, label, h("textarea", { name: "text", rows: 3, autofocus: true, required }));

const budgetFields = () => h("fieldset", null,
  h("legend", null, t("action.budget")),
  [["tokens", "1000000"], ["cost_usd", "10"], ["duration", "2h"]].map(([name, placeholder]) => h("label", null, word("budget", name), h("input", { name, placeholder }))));

/**
 * A button that the role forbids stays, and says why.
 * @param {Form} form
 * @param {string} label
 * @param {string} [look]
 * @param {string[]} [groups]
 */
function offer(form, label, look, groups = []) {
  const own = grant();
  const lacking = own?.roles[0] && groups.find((group) => !own.groups.includes(group));
  const why = own?.may[form.deed] ? lacking && t("action.group", lacking) : t("action.role", word("role", own?.roles[0] ?? ""));
  const onclick = () => (why ? notify(why) : ask(form));
  return h("button.button", { key: form.deed, class: look, "aria-disabled": !!why, title: why || undefined, onclick }, label);
}

/**
 * Returns the buttons that retry and cancel one loop, or several with one cause.
 * @param {Row[]} loops
 * @param {() => void} [then]
 */
export function loopActions(loops, then) {
  const [{ reason, status, interrupted }] = loops;
  const many = loops.length > 1;
  const retry = many ? t("action.retryAll", loops.length) : t(interrupted ? "action.resume" : "action.retry");
  const cancel = many ? t("action.cancelAll", loops.length) : t("action.cancel");
  const retryFields = () => [
    textField(t("action.hint")),
    disclosedIf(reason === "budget", t("action.budget"), budgetFields()),
    session.value?.project && h("p.muted", null, t("action.runsHere")),
  ];
  return [
    (interrupted || (reason && reason !== "approval")) && offer({ deed: "resume", title: retry, confirm: retry, loops, fields: retryFields, then }, retry, many ? "" : "primary"),
    (status === "running" || status === "escalated") &&
      offer({ deed: "cancel", title: cancel, confirm: cancel, loops, grave: true, fields: () => h("p", null, t("action.cancelling")), then }, cancel),
  ];
}

/**
 * @param {boolean} open
 * @param {string} summary
 * @param {Child} content
 */
const disclosedIf = (open, summary, content) => h("details", { open }, h("summary", null, summary), content);

/**
 * Returns the buttons that approve and reject one attempt's work.
 * @param {Loop} loop
 * @param {Stage} stage
 * @param {Attempt} attempt
 * @param {() => void} [then]
 */
export function verdictActions(loop, stage, attempt, then) {
  const override = attempt.outcome !== "awaiting";
  const files = { id: loop.id, stage: stage.id, attempt: attempt.seq };
  const common = { loops: [loop], work: { stage: stage.id, digest: attempt.digest, override }, then };
  const approve = t(override ? "action.override" : "action.approve");
  return [
    offer({
      ...common, deed: "approve", title: t("action.approving", stage.id), confirm: approve, grave: override,
      ready: () => use("diff", { ...files, from: 0 }).data !== undefined,
      fields: () => [
        override && h("p.warning", null, t("action.overriding")),
        h("p.muted", null, t("action.bound"), " ", h("code", null, attempt.digest.slice(0, 12))),
        h("div.preview", null, changes(files)),
        textField(t("action.note")),
      ],
    }, approve, override ? "" : "primary", stage.groups),
    offer({ ...common, deed: "reject", title: t("action.rejecting", stage.id), confirm: t("action.reject"), fields: () => textField(t("action.why"), true) },
      t("action.reject"), "", stage.groups),
  ];
}
