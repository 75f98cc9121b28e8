import { choice, use } from "../data.js";
import { h } from "../dom.js";
import { ago, count } from "../format.js";
import { loopActions } from "../parts/actions.js";
import { logs } from "../parts/logs.js";
import { facts, stagePanel, stageToShow, waitingFor } from "../parts/stage.js";
import { badge, card, empty, loaded, loopBadge, pageButton, segments } from "../parts/widgets.js";
import { t, word } from "../preferences.js";
import { go, here, link, param } from "../route.js";

const [loopsAtFirst, groupsAtFirst, moreAtOnce] = [5, 20, 50];

/**
 * @param {Group} group
 * @param {string} selected
 * @param {() => void} then
 */
function causeGroup({ cause, detail, loops }, selected, then) {
  const [shown, setShown] = choice(`shown ${cause}`, loopsAtFirst);
  const { reason } = loops[0];
  return h("section.card.cause", { key: cause, "aria-label": `${word("reason", reason)}: ${detail}` },
    h("div.cause-head", null, h("h2", null, badge("escalated", word("reason", reason))), h("span.muted", null, t("inbox.loops", loops.length)), h("p", { title: cause }, detail)),
    h("ul", null, loops.slice(0, shown).map((loop) => h("li", { key: loop.id },
      h("a", { href: here({ loop: loop.id, stage: "" }), "data-row": true, "aria-current": loop.id === selected }, h("span", null, loop.goal || loop.id), ago(loop.updated))))),
    loops.length > shown && h("button.more", { onclick: () => setShown(shown + moreAtOnce) }, t("inbox.more", loops.length - shown)),
    // Work is approved loop by loop, since a verdict is bound to its bytes.
    loops.length > 1 && reason !== "approval" && h("div.buttons", null, loopActions(loops, then)));
}

/**
 * @param {string} id
 * @param {() => void} then
 */
function review(id, then) {
  return loaded(use("loop", { id }), (loop) => {
    const stage = stageToShow(loop, param("stage"));
    const troubled = loop.stages.filter((each) => each.decidable || each.status === "failed");
    return h("div.stack", { key: id },
      h("div.loop-head", null,
        h("div", null, h("h2.title", null, h("a", { href: link("loops", id) }, loop.goal || id)), h("div.status-line", null, loopBadge(loop), facts(loop))),
        h("div.buttons", null, loopActions([loop], then))),
      waitingFor(loop),
      troubled.length > 1 && h("div", null, segments(t("loop.stages"), troubled.map((each) => [each.id, each.id]), (name) => name === stage?.id, (name) => go({ stage: name }))),
      stage ? stagePanel(loop, stage, then) : card(t("loop.ownLogs"), logs({ id })));
  });
}

export function inboxPage() {
  const answer = use("inbox", { page: param("page") });
  const [groupsShown, setGroupsShown] = choice("groups", groupsAtFirst);
  // After a decision, on to the next loop, unless this one still waits.
  const then = () => {
    const waits = answer.data?.groups.some((group) => group.loops.some((loop) => loop.id === param("loop")));
    if (!waits) location.replace(here({ loop: "", stage: "" }));
  };
  return [
    h("div.page-head", null, h("h1", null, t("nav.inbox"))),
    loaded(answer, ({ groups, next }) => {
      const selected = param("loop") || groups[0]?.loops[0].id;
      if (!selected && !param("page")) return h("div.card", null, empty(t("inbox.none"), t("inbox.about")));
      // The loop under review must not change when another arrives.
      if (selected && !param("loop")) history.replaceState(null, "", here({ loop: selected }));
      const total = groups.reduce((sum, group) => sum + group.loops.length, 0);
      return h("div.inbox", null,
        h("div.stack.causes", null,
          groups.length === 0 && h("div.card", null, empty(t("inbox.none"))),
          groups.slice(0, groupsShown).map((group) => causeGroup(group, selected, then)),
          groups.length > groupsShown && h("button.button", { onclick: () => setGroupsShown(groupsShown + moreAtOnce) }, t("inbox.moreCauses", count(groups.length - groupsShown))),
          (next || param("page")) && h("div.pager", null,
            h("span.muted", null, t("inbox.loops", total)),
            pageButton(t("page.newest"), param("page") !== "" && (() => go({ page: "", loop: "" }))),
            pageButton(t("page.older"), next !== "" && (() => go({ page: next, loop: "" }))))),
        h("div.review", null, selected && review(selected, then)));
    }),
  ];
}
