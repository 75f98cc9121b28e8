// The attempts at a stage or at one of its items, side by side.

import { queryOf } from "../api.js";
import { choice, use } from "../data.js";
import { h } from "../dom.js";
import { cost, count, tokensOf } from "../format.js";
import { t } from "../preferences.js";
import { verdictActions } from "./actions.js";
import { changes } from "./diff.js";
import { logs } from "./logs.js";
import { badge, caseLinks, disclosure, loaded, mark, segments } from "./widgets.js";

/** @param {Verdict} verdict */
function verdictOf({ gate, passed, score, findings, more }) {
  return h("li", null,
    h("div.gate", null, mark(passed ? "passed" : "failed"), h("code", null, gate), score !== null && h("span.muted", null, t("attempt.score", score))),
    findings.length > 0 && h("ul.findings", { class: !passed && "bad" },
      findings.map(({ message, path, line }) => h("li", null, path && !message.includes(path) && h("code", null, path, line > 0 && `:${line}`, " "), message)),
      more > 0 && h("li.muted", null, t("attempt.moreFindings", more))));
}

/**
 * @param {Params} unit
 * @param {Attempt} attempt
 * @param {number} number
 * @param {{whole: boolean, firstCycle: number}} context
 */
function pane(unit, attempt, number, { whole, firstCycle }) {
  const { approval, usage } = attempt;
  const work = { ...unit, attempt: attempt.seq };
  const key = queryOf(work);
  const verdicts = attempt.verdicts.toSorted((a, b) => Number(a.passed) - Number(b.passed) || b.findings.length - a.findings.length);
  const used = tokensOf(usage) > 0 ? ` · ${t("tokens", tokensOf(usage))}${usage.known_cost_usd ? ` · ${cost(usage)}` : ""}` : "";
  return h("article.attempt", { key: attempt.seq, "aria-label": t("attempt.title", number) },
    h("div.attempt-head", null, h("h3", null, t("attempt.title", number)), h("span.muted", null, t("cycle", attempt.cycle), used), badge(attempt.outcome)),
    h("div.stack.tight", null,
      attempt.blocked && h("p.warning", null, attempt.blocked),
      approval && h("p.muted", null, t(approval.override ? "attempt.overridden" : "attempt.approved", approval.by), approval.reason && `: ${approval.reason}`),
      attempt.summary && h("p.prose", null, attempt.summary),
      verdicts.length > 0 && h("ul.verdicts", { "aria-label": t("attempt.gates") }, verdicts.map(verdictOf))),
    h("div.parts", null,
      disclosure(`diff ${key}`, t("attempt.changes"), () => changes(work), !whole),
      !whole && disclosure(`logs ${key}`, t("logs.title"), () => logs({ ...unit, from: firstCycle, to: attempt.cycle })),
      attempt.feedback && disclosure(`feedback ${key}`, t("attempt.feedback"), () => h("pre.quote", { tabindex: 0 }, attempt.feedback)),
      attempt.cases.length > 0 && disclosure(`cases ${key}`, `${t("attempt.cases")} (${count(attempt.cases.length)})`, () => caseLinks(attempt.cases))));
}

/**
 * @param {Loop} loop
 * @param {Stage} stage
 * @param {{item?: number, then?: () => void}} options item is an index plus one, and then is called after a verdict
 */
export function attempts(loop, stage, { item, then }) {
  const unit = { id: loop.id, stage: stage.id, item };
  const whole = stage.items !== null && !item;
  return loaded(use("attempts", unit), (all) => {
    const last = all.at(-1);
    // What has been printed since the last delivery: by a running agent, or by one that could not run.
    const undelivered = !whole && stage.status !== "completed" && (last?.cycle ?? 0) < loop.cycle && (stage.status === "in_progress" || loop.reason === "infrastructure" || !last);
    const [picked, pick] = choice(`attempts ${queryOf(unit)} ${all.length}`, all.slice(undelivered ? -1 : -2).map(({ seq }) => String(seq)));
    const toggle = (/** @type {string} */ seq) => pick(picked.includes(seq) ? picked.filter((other) => other !== seq) : [...picked, seq]);
    const choices = all.length > (undelivered ? 1 : 2) && [
      h("span.muted", null, t("attempt.compare")),
      segments(t("attempt.compare"), all.map(({ seq }, i) => [String(seq), count(i + 1)]), (seq) => picked.includes(seq), toggle),
    ];
    const verdict = !item && last && stage.decidable !== "" && last.digest === stage.decidable &&
      h("div.buttons", { key: "verdict" }, all.length > 1 && h("span.muted", null, t("attempt.title", all.length)), verdictActions(loop, stage, last, then));
    return [
      (choices || verdict) && h("div.compare", null, choices, verdict),
      h("div.attempts", null,
        all.map((attempt, i) => picked.includes(String(attempt.seq)) &&
          pane(unit, attempt, i + 1, { whole, firstCycle: Math.min(attempt.cycle, (all[i - 1]?.cycle ?? 0) + 1) })),
        undelivered && h("article.attempt", { key: "next", "aria-label": t("attempt.title", all.length + 1) },
          h("div.attempt-head", null, h("h3", null, t("attempt.title", all.length + 1)), h("span.muted", null, t("attempt.undelivered"))),
          h("div.undelivered", null, logs({ ...unit, from: (last?.cycle ?? 0) + 1 })))),
    ];
  });
}
