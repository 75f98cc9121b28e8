// What a loop's page and the inbox both show of a loop.

import { h } from "../dom.js";
import { ago } from "../format.js";
import { t, word } from "../preferences.js";
import { link } from "../route.js";
import { attempts } from "./attempts.js";
import { items } from "./items.js";
import { badge, card, disclosure } from "./widgets.js";

/**
 * Returns the stage of a name, or else the one that most wants a look.
 * @param {Loop} loop
 * @param {string} name
 * @returns {Stage | undefined}
 */
export function stageToShow({ stages, stage: current, status }, name) {
  const retried = status === "completed" ? stages.findLast((stage) => stage.attempts > 1) : undefined;
  return stages.find((stage) => stage.id === name) ?? stages.find((stage) => stage.decidable) ?? retried ?? stages.find((stage) => stage.id === current);
}

/** @param {Loop} loop */
export function facts(loop) {
  return h("p.facts", null,
    h("a", { href: link("loops", "", { pipeline: loop.pipeline }) }, loop.pipeline),
    h("code", null, loop.id),
    ago(loop.created),
    Object.entries(loop.labels ?? {}).map((label) => h("a.tag", { href: link("loops", "", { label: label.join("=") }) }, label.join("="))));
}

/** @param {Loop} loop */
export function waitingFor({ reason, detail, account }) {
  if (reason) return h("div.banner.person", null, h("strong", null, word("why", reason)), h("p", { tabindex: detail.length > 400 ? 0 : undefined }, detail));
  return account.waiting.length > 0 && h("div.banner.busy", null, account.waiting.slice(0, 3).map(({ text, count }) => h("p", null, text, count > 1 && ` (×${count})`)));
}

/**
 * @param {Loop} loop
 * @param {Stage} stage
 * @param {() => void} [then] is called after a verdict
 */
export function stagePanel(loop, stage, then) {
  return card([stage.id, " ", h("span.muted", null, stage.role)], h("div.stack", { key: `${loop.id} ${stage.id}` },
    h("div", null, attempts(loop, stage, { then })),
    stage.items && items(loop, stage),
    stage.criteria.length > 0 && disclosure("criteria", t("stage.criteria"), () => h("ul.criteria", null, stage.criteria.map((text) => h("li", null, text))))),
    // Otherwise its last attempt says the same.
    (stage.attempts === 0 || stage.status === "in_progress" || stage.status === "pending") && badge(stage.status));
}
