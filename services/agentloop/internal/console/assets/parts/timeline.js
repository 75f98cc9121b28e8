// A loop's cycles, all to one scale. Waits for a person are told and not drawn, since they would dwarf the rest.

import { h } from "../dom.js";
import { cost, duration } from "../format.js";
import { t, word } from "../preferences.js";
import { here } from "../route.js";
import { disclosure, mark } from "./widgets.js";

/** @type {Record<string, string[]>} */
const uses = { agents: ["agents"], gates: ["gates"], engine: ["engine"], waiting: ["queue", "provider", "back_off"] };
const cyclesOpen = 3;

const startOf = (/** @type {Share} */ share) => Date.parse(share.started_at) / 1000;
const spentOn = (/** @type {Share} */ share, /** @type {string} */ use) => uses[use].reduce((sum, name) => sum + share.time[name], 0);

/** @param {Share} share */
export const workTime = (share) => share.seconds - share.time.person - share.time.interrupted;

/**
 * Returns how long after the start of its cycle a step began, leaving out the waits.
 * @param {Cycle} cycle
 */
function offsets(cycle) {
  const waits = cycle.steps.filter((step) => step.kind === "wait");
  return (/** @type {Step} */ step) =>
    waits.reduce((offset, wait) => offset - Math.min(wait.seconds, Math.max(0, startOf(step) - startOf(wait))), startOf(step) - startOf(cycle));
}

/**
 * @param {Step} step
 * @param {number} offset
 * @param {number} scale
 */
function line(step, offset, scale) {
  if (step.kind === "wait") {
    return h("li.wait", null, mark(step.name === "person" ? "escalated" : "interrupted"), h("span", null, word("wait", step.name), step.by && ` · ${step.by}`), h("span.took", null, duration(step.seconds)));
  }
  const share = (/** @type {number} */ seconds) => `${(100 * seconds) / scale}%`;
  const spent = Object.keys(uses).filter((use) => spentOn(step, use) > 0);
  const title = spent.map((use) => `${word("use", use)} ${duration(spentOn(step, use))}`).join(", ");
  return h("li", null,
    step.kind === "stage" || step.outcome !== "done" ? mark(step.outcome) : h("span"),
    step.kind === "stage" ? h("a", { href: here({ stage: step.name }) }, step.name) : h("span.muted", null, word("phase", step.name)),
    h("span.track", { title }, h("span.bar", { style: { left: `min(${share(offset)}, 100% - 3px)`, width: share(workTime(step)) } },
      spent.map((use) => h("span", { class: `use-${use}`, style: { "flex-grow": (100 * spentOn(step, use)) / workTime(step) } })))),
    h("span.took", null, duration(workTime(step))),
    step.faults.map((fault) => h("span.fault", null, fault.cause, fault.count > 1 && ` (×${fault.count})`)));
}

/** @param {Loop} loop */
export function timeline({ id, account: { cycles } }) {
  const scale = Math.max(0.001, ...cycles.map(workTime));
  return h("div.timeline", null,
    cycles.map((cycle, i) => {
      const summary = [h("strong", null, t("cycle", cycle.cycle)), h("span.took", null, cycle.usage.known_cost_usd > 0 && `${cost(cycle.usage)} · `, duration(workTime(cycle)))];
      const offsetOf = offsets(cycle);
      return disclosure(`cycle ${id} ${cycle.cycle}`, summary, () => h("ol", null, cycle.steps.map((step) => line(step, offsetOf(step), scale))), i >= cycles.length - cyclesOpen);
    }),
    h("ul.legend", null, Object.keys(uses).map((use) => h("li", null, h("span.swatch", { class: `use-${use}` }), word("use", use)))));
}
