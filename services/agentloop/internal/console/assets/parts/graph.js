import { h } from "../dom.js";
import { count } from "../format.js";
import { t } from "../preferences.js";
import { here } from "../route.js";
import { progress } from "./items.js";
import { layOut } from "./layers.js";
import { mark, toneOf } from "./widgets.js";

const [width, height, across, down] = [196, 58, 244, 74];

/** @typedef {import("./layers.js").Spot} Spot */

/**
 * @param {Spot} from
 * @param {Spot} to
 */
function edge(from, to) {
  const [x1, y1, x2, y2] = [from.column * across + width, from.row * down + height / 2, to.column * across - 2, to.row * down + height / 2];
  const middle = (x1 + x2) / 2;
  return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - 6} ${y2}h6${to.stage ? "m-5-4l5 4l-5 4" : `h${width + 2}`}`;
}

/**
 * @param {Spot} spot
 * @param {Stage} stage
 * @param {boolean} selected
 */
function node({ column, row }, stage, selected) {
  const style = { left: `${column * across}px`, top: `${row * down}px`, width: `${width}px`, height: `${height}px` };
  const reveal = (/** @type {HTMLElement} */ element) => {
    const frame = element.closest(".graph");
    frame?.scrollTo(element.offsetLeft - (frame.clientWidth - width) / 2, element.offsetTop - (frame.clientHeight - height) / 2);
  };
  const title = [stage.role, stage.needs.length > 0 && t("stage.needs", stage.needs.join(", "))].filter(Boolean).join("\n");
  return h("a.node", { key: stage.id, class: toneOf(stage.status), href: here({ stage: stage.id }), "aria-current": selected, style, title, mounted: selected && reveal },
    h("span.node-name", null, mark(stage.status), h("strong", null, stage.id), stage.attempts > 1 && h("span.tag", null, `×${stage.attempts}`)),
    stage.items?.total
      ? h("span.node-role", null, progress(stage.items), `${count(stage.items.completed)} / ${count(stage.items.total)}`)
      : h("span.node-role", null, h("span", null, stage.role)));
}

/**
 * @param {Stage[]} stages
 * @param {Stage} selected
 */
export function graph(stages, selected) {
  const { spots, columns, rows } = layOut(stages);
  const size = { width: `${(columns - 1) * across + width}px`, height: `${(rows - 1) * down + height}px` };
  return h("nav.graph", { "aria-label": t("loop.stages") }, h("div", { style: size },
    h("svg", { style: size, "aria-hidden": true }, spots.flatMap((spot) => spot.from.map((from) => h("path", { d: edge(from, spot) })))),
    spots.map((spot) => spot.stage && node(spot, spot.stage, spot.stage === selected))));
}
