import { use } from "../data.js";
import { h } from "../dom.js";
import { t, word } from "../preferences.js";
import { downloadButton } from "./diff.js";
import { loaded } from "./widgets.js";

/** @param {Params} scope a loop's id, and perhaps a stage, an item and a range of cycles */
export function logs(scope) {
  return loaded(use("logs", scope), ({ logs: found, earlier }) => [
    found.length === 0 && h("p.muted", null, t("logs.none")),
    earlier > 0 && h("p.muted", null, t("logs.earlier", earlier)),
    found.map((log) => h("div.file", { key: log.seq },
      h("div.file-head", null,
        h("code", null, word("source", log.source), log.command && `: ${log.command}`),
        log.cut && h("span.tag", null, t("logs.cut")),
        downloadButton("log", { ...scope, seq: log.seq }, `${log.source}-${log.seq}.log`)),
      h("div.log", { tabindex: 0 }, h("pre", null, log.text)))),
  ]);
}
