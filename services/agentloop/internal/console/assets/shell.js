// What is round every page.

import { signOut } from "./api.js";
import { use } from "./data.js";
import { h } from "./dom.js";
import { showKeys } from "./keys.js";
import { connection } from "./live.js";
import { casePage } from "./pages/case.js";
import { inboxPage } from "./pages/inbox.js";
import { listPage } from "./pages/list.js";
import { loopPage } from "./pages/loop.js";
import { memoryPage } from "./pages/memory.js";
import { signInPage } from "./pages/signin.js";
import { dialog, notice } from "./parts/dialog.js";
import { icon } from "./parts/icons.js";
import { select } from "./parts/widgets.js";
import { applyPreferences, language, prefer, t, theme, word } from "./preferences.js";
import { link, route } from "./route.js";
import { grant, namespace, session } from "./session.js";

const sections = ["loops", "inbox", "memory"];

export function shell() {
  applyPreferences();
  const { page, subject } = route();
  const section = sections.includes(page) ? page : "loops";
  document.title = [subject, word("nav", section), "agentloop"].filter(Boolean).join(" · ");
  return [
    h("button.skip", { onclick: () => document.querySelector("main")?.focus() }, t("nav.skip")),
    h("header.top", null,
      h("a.brand", { href: link("loops") }, h("img", { src: "icon.svg", alt: "", width: 24, height: 24 }), "agentloop"),
      session.value && whereabouts(session.value),
      session.value && navigation(section),
      h("div.tools", null, session.value && identity(), switches())),
    h("main", { tabindex: -1 }, h("div", { key: `${namespace()}/${section}/${subject}` }, session.value ? content(section, subject) : session.refusal && signInPage(session.refusal))),
    dialog(),
    notice(),
  ];
}

/**
 * @param {string} section
 * @param {string} subject
 */
function content(section, subject) {
  if (section === "inbox") return inboxPage();
  if (section === "memory") return subject ? casePage(subject) : memoryPage();
  return subject ? loopPage(subject) : listPage();
}

/** @param {string} section */
function navigation(section) {
  const waiting = use("waiting").data;
  return h("nav", { "aria-label": t("nav.label") }, sections.map((name) =>
    h("a", { href: link(name), "aria-current": name === section ? "page" : undefined },
      word("nav", name),
      name === "inbox" && !!waiting?.count && h("span.count", null, waiting.count, waiting.more && "+"))));
}

/** @param {Session} known */
function whereabouts({ project, grants }) {
  const change = (/** @type {string} */ ns) => (location.hash = link(route().page, "", { ns }));
  return h("div.where", null, grants.length > 1 ? select(t("nav.namespace"), namespace(), grants.map((each) => [each.namespace, each.namespace]), change) : project || namespace());
}

function identity() {
  const own = grant();
  return [
    h("span.live", { class: connection.lost && "lost", role: "status" }, t(connection.lost ? "live.lost" : "live.on")),
    own?.roles[0] && h("span.who", null, own.name, " · ", own.roles.map((role) => word("role", role)).join(", ")),
    own?.roles[0] && h("button.plain", { onclick: signOut }, t("signin.out")),
  ];
}

function switches() {
  const [otherLanguage, label] = language() === "ja" ? ["en", "English"] : ["ja", "日本語"];
  const otherTheme = theme() === "dark" ? "light" : "dark";
  return [
    h("button.plain", { lang: otherLanguage, onclick: () => prefer("language", otherLanguage) }, label),
    h("button.plain", { "aria-label": t(`theme.${otherTheme}`), title: t(`theme.${otherTheme}`), onclick: () => prefer("theme", otherTheme) }, icon(otherTheme)),
    h("button.plain.shortcuts", { "aria-label": t("keys.title"), title: t("keys.title"), onclick: showKeys }, icon("keyboard")),
  ];
}
