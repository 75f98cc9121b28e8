// One case. Agents write cases, so its Markdown is shown as text and never rendered.

import { use } from "../data.js";
import { h } from "../dom.js";
import { count, percent } from "../format.js";
import { diffText } from "../parts/diff.js";
import { card, caseMark, disclosure, loaded, mark, tiles } from "../parts/widgets.js";
import { t, word } from "../preferences.js";
import { standing, trendCard } from "./memory.js";

/**
 * @param {string} title
 * @param {Child} content
 */
const part = (title, content) => content && h("div.stack.tight", null, h("h3", null, title), content);

/** @param {string} text */
const prose = (text) => text && h("p.prose", null, text);

/** @param {CaseDetail} known */
function lesson(known) {
  const rules = [...known.do.map((text) => [t("case.do"), "passed", text]), ...known.dont.map((text) => [t("case.dont"), "failed", text])];
  return h("div.stack", null,
    part(t("case.trigger"), prose(known.trigger)),
    part(t("case.pattern"), prose(known.pattern)),
    part(t("case.artifact"), known.artifact && (known.is_diff ? h("div.file", null, diffText(known.artifact)) : h("pre.quote", { tabindex: 0 }, known.artifact))),
    part(t("case.lessons"), rules.length > 0 && h("ul.rules", null, rules.map(([label, look, text]) =>
      h("li", null, h("span", { "aria-hidden": true }, mark(look)), h("span", null, h("strong", null, label), " ", text))))),
    part(t("case.guards"), known.guards.length > 0 && h("pre.quote", null, known.guards.join("\n"))),
    part(t("case.source"), prose(known.source)),
    disclosure("markdown", t("case.markdown"), () => h("pre.quote", { tabindex: 0 }, known.text)));
}

/** @param {string} file */
export function casePage(file) {
  return loaded(use("case", { file }), (known) => {
    const { worth } = known;
    const tried = worth.with[1] + worth.without[1] > 0;
    return h("div.stack", null,
      h("div.loop-head", null, h("div", null,
        h("h1", null, worth.title),
        h("div.status-line", null, caseMark(worth), h("p.facts", null, h("span", null, word("case", worth.type)), h("code", null, worth.file), [known.domain, known.date].map((fact) => fact && h("span", null, fact)))))),
      tiles([
        [t("column.given"), count(worth.given)],
        [t("column.passed"), worth.given > 0 ? percent(worth.passed / worth.given) : "–", worth.given > 0 && t("of", worth.passed, worth.given)],
        [t("column.recurred"), worth.type === "positive" ? "–" : count(worth.recurred)],
        [t("column.standing"), standing(worth), tried && t("case.trial", ...worth.with, ...worth.without)],
      ]),
      h("div.pair.uneven", null, card(t("column.case"), lesson(known)), trendCard(t("case.trend"), { file: worth.file })));
  });
}
