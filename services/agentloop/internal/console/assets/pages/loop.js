import { use } from "../data.js";
import { h } from "../dom.js";
import { cost, count, duration, tokensOf } from "../format.js";
import { loopActions } from "../parts/actions.js";
import { changes } from "../parts/diff.js";
import { graph } from "../parts/graph.js";
import { icon } from "../parts/icons.js";
import { logs } from "../parts/logs.js";
import { facts, stagePanel, stageToShow, waitingFor } from "../parts/stage.js";
import { timeline, workTime } from "../parts/timeline.js";
import { card, caseLinks, disclosure, loaded, loopBadge, tiles } from "../parts/widgets.js";
import { t } from "../preferences.js";
import { param } from "../route.js";

/** A goal longer than this may not fit in the heading. */
const headingLength = 160;

/** @param {Loop} loop */
function figures({ cycle, usage, account, trace_id: id, trace_url: url }) {
  const trace = url ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, t("loop.openTrace"), " ", icon("outward")) : h("span.muted", { title: t("loop.noTraceURL") }, t("loop.noLink"));
  return tiles([
    [t("column.cycles"), count(cycle)],
    [t("loop.time"), duration(workTime(account)), account.time.person > 0 && t("loop.personTime", duration(account.time.person))],
    [t("column.cost"), cost(usage), account.wasted.known_cost_usd > 0 && t("loop.wasted", cost(account.wasted))],
    [t("budget.tokens"), count(tokensOf(usage)), tokensOf(usage) > 0 && t("loop.inOut", usage.input_tokens, usage.output_tokens)],
    [t("loop.trace"), trace, h("code", null, id)],
  ]);
}

/** @param {Loop} loop */
function memory({ given, written }) {
  const list = (/** @type {string} */ title, /** @type {Case[]} */ cases) => [h("h3", null, title), cases.length > 0 ? caseLinks(cases) : h("p.muted", null, t("none"))];
  return card(t("nav.memory"), h("div.stack.tight", null, list(t("loop.given"), given), list(t("loop.written"), written)));
}

/** @param {string} id */
export function loopPage(id) {
  return loaded(use("loop", { id }), (loop) => {
    const stage = stageToShow(loop, param("stage"));
    return h("div.stack", null,
      h("div.loop-head", null,
        h("div", null, h("h1", null, loop.goal || loop.id), h("div.status-line", null, loopBadge(loop), facts(loop))),
        h("div.buttons", null, loopActions([loop]))),
      (loop.goal.length > headingLength || loop.goal.includes("\n")) && disclosure("goal", t("loop.wholeGoal"), () => h("pre.quote", { tabindex: 0 }, loop.goal)),
      waitingFor(loop),
      figures(loop),
      stage && h("div.card", null, graph(loop.stages, stage)),
      h("div.columns", null,
        h("div.stack", null,
          stage && stagePanel(loop, stage),
          loop.status === "completed" && card(t("loop.change"), changes({ id })),
          loop.own_logs && h("div.card.card-body", null, disclosure("own logs", t("loop.ownLogs"), () => logs({ id }), !stage))),
        h("div.stack", null, card(t("loop.timeline"), timeline(loop)), memory(loop))));
  });
}
