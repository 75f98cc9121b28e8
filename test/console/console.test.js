import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";

import axe from "axe-core";

import { launch, open, Project, until } from "./rig.js";

const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>';

// Its work is refused while the goal says "stubborn", until a hint says "gently".
const agent = `const fs = require("node:fs");
const { goal, feedback, cycle } = JSON.parse(fs.readFileSync(process.env.AGENTLOOP_TASK));
console.log("\\x1b[31mworking on", goal);
const refused = goal.includes("stubborn") && !feedback.includes("gently");
fs.writeFileSync("out.txt", \`\${refused ? "bad" : "good"} in cycle \${cycle} for \${process.env.HOST_COMMAND}\\n\${goal}\\n\`);
fs.writeFileSync(".agentloop/result.json", JSON.stringify({ summary: "about " + goal, usage: { input_tokens: 1000, output_tokens: 200, cost_usd: 0.25 } }));`;

const files = {
  "agentloop.yaml": "trace_url: https://traces.example/t/{trace_id}\n",
  "work.yaml": `name: work
max_retries: 1
agents:
  default: {command: ${JSON.stringify([process.execPath, "-e", agent])}, env: [HOST_COMMAND]}
  quick: {template: {note.txt: note}}
stages:
  - {id: plan, role: Planner, agent: quick, outputs: [note.txt], gates: [file: {path: note.txt}]}
  - {id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt, contains: good}]}
  - {id: aside, role: Bystander, needs: [plan], agent: quick, gates: [file: {path: note.txt}]}`,
  "notice.yaml": `name: notice
agents: {default: {template: {notice.md: "Notice: {{.goal}}"}}}
stages: [{id: write, role: Writer, outputs: [notice.md], gates: [file: {path: notice.md}, approval: {by: legal}]}]`,
  "fan.yaml": `name: fan
max_retries: 0
agents: {default: {template: {out.md: "item {{.item}}"}}}
stages: [{id: each, role: Writer, for_each: inputs.list, outputs: [out.md], gates: [file: {path: out.md, not_contains: "7"}]}]`,
};
files["review.yaml"] = files["work.yaml"].replace("contains: good}", "contains: good}, approval: {}");

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Opens a page for one test, which fails if the page has a fault. */
async function pageFor(t, url, fragment, options) {
  const page = await open(browser, url, options);
  t.after(() => page.context().close());
  t.after(() => assert.deepEqual(page.faults, []));
  await page.settled();
  if (fragment) await page.visit(fragment);
  return page;
}

const button = (within, name) => within.getByRole("button", { name, exact: true });
const shows = (within, text) => within.getByText(text).first().waitFor();
const rowsAre = (page, want) => until(`the rows ${want}`, async () => String(await page.locator("[data-row]").allInnerTexts()) === String(want));

async function confirm(page, name) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

describe("in a folder", () => {
  let project, ui;
  const reaches = (id, status) => until(`${id} to be ${status}`, async () => (await project.status(id)).status === status);
  before(async () => {
    project = new Project(files);
    project.env.HOST_COMMAND = "run";
    ui = await project.ui({ HOST_COMMAND: "ui" });
  });
  after(() => project.close());

  test("the list follows the log, filters, and keeps the keyboard's place", async (t) => {
    const page = await pageFor(t, ui.url);
    await shows(page, "No loops yet");
    assert.doesNotMatch(page.url(), /key=/);
    await project.run(0, "run", "work.yaml", "easy", "--id", "easy", "--label", "team=a&b");
    await rowsAre(page, ["easy"]);
    await page.keyboard.press("j");
    await project.run(3, "run", "work.yaml", "stubborn one", "--id", "a/b ?#%");
    await rowsAre(page, ["stubborn one", "easy"]);
    assert.equal(await page.locator(":focus").innerText(), "easy");

    await button(page, "Needs a person").click();
    await rowsAre(page, ["stubborn one"]);
    await button(page, "All").click();
    await page.getByPlaceholder("Label").fill("team=a&b");
    await page.keyboard.press("Enter");
    await rowsAre(page, ["easy"]);
    await page.getByRole("searchbox").fill("other");
    await page.keyboard.press("Enter");
    await shows(page, "No loop matches");
  });

  test("a loop's page has its graph, cycles, attempts, logs, cases, cost and trace", async (t) => {
    const page = await pageFor(t, ui.url);
    await page.getByRole("link", { name: "stubborn one" }).click();
    const [first, second] = [1, 2].map((n) => page.getByRole("article", { name: `Attempt ${n}` }));
    await shows(first, "+bad in cycle 1 for run");
    await shows(second, "+bad in cycle 2 for run");
    assert.match(await second.locator(".findings").innerText(), /out\.txt does not contain `good`/);
    assert.equal((await first.boundingBox()).y, (await second.boundingBox()).y);

    const [plan, write, aside] = await Promise.all(["plan", "write", "aside"].map((id) => page.locator(".node", { hasText: id }).boundingBox()));
    assert.ok(plan.x < write.x && write.x === aside.x && write.y !== aside.y);
    assert.deepEqual(await page.locator(".timeline summary strong").allInnerTexts(), ["Cycle 1", "Cycle 2"]);
    assert.match(await page.locator(".tiles").innerText(), /\$0\.50[^]*2,400/);
    assert.equal(await page.locator(".tiles a").getAttribute("href"), `https://traces.example/t/${(await project.status("a/b ?#%")).trace_id}`);

    await second.getByText("Logs").click();
    assert.equal(await second.locator(".log").innerText(), "working on stubborn one\n");
    const [saved] = await Promise.all([page.waitForEvent("download"), button(first, "Download out.txt").click()]);
    assert.equal(readFileSync(await saved.path(), "utf8"), "bad in cycle 1 for run\nstubborn one\n");
    await second.getByText("Cases used").click();
    await second.locator(".cases li", { has: page.locator(".negative") }).getByRole("link").click();
    await shows(page, "Don't:");
  });

  test("agents' text stays text", async (t) => {
    await project.run(3, "run", "work.yaml", `stubborn ${markup} \u202e`, "--id", markup, "--label", `x=${markup}`);
    project.write(".loop-memory/negative-cases/CASE-900-markup.md", `# Case: ${markup}\n\n## Pattern/Technique\n[a link](javascript:alert(1)) ${markup}\n`);
    const page = await pageFor(t, ui.url);
    const inert = async (within) => {
      await shows(page.locator(within), markup);
      assert.equal(await page.locator('main :is(img, script, [href^="javascript"])').count(), 0);
    };
    await inert("tbody");
    await page.visit(`#/inbox?loop=${encodeURIComponent(markup)}`);
    await page.getByText("Logs", { exact: true }).first().click();
    for (const within of [".causes", ".prose", ".diff", ".log"]) await inert(within);
    await shows(page.locator(".diff"), "<U+202E>");
    await page.visit("#/memory/negative-cases%2FCASE-900-markup.md");
    await inert(".prose");
    const sink = await page.evaluate(() => Promise.resolve().then(() => (document.body.innerHTML = "<b>")).catch((error) => error.name));
    assert.equal(sink, "TypeError");
    await until("the policy's report", () => page.faults.length > 0);
    assert.match(page.faults.pop(), /TrustedHTML/);
  });

  test("every page passes axe, in both themes and languages", async (t) => {
    for (const [colorScheme, locale, inbox] of [["light", "en-US", "Inbox"], ["dark", "ja-JP", "受信箱"]]) {
      const page = await pageFor(t, ui.url, "", { colorScheme, locale });
      await shows(page.locator("header"), inbox);
      await page.evaluate(axe.source);
      for (const [fragment, sign] of [["#/loops", "tbody"], ["#/loops/easy", ".diff"], ["#/inbox", ".cause"], ["#/memory", ".plot"]]) {
        await page.visit(fragment);
        await page.locator(sign).first().waitFor();
        await page.settled();
        const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
        assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), [], `${fragment}, ${colorScheme}`);
      }
    }
  });

  test("the language and the theme can be changed, and are kept", async (t) => {
    const page = await pageFor(t, ui.url);
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await button(page, "Use the dark theme").click();
    await button(page, "日本語").click();
    await page.reload();
    await page.getByRole("heading", { name: "ループ" }).waitFor();
    assert.notEqual(await background(), light);
  });

  test("the inbox groups by cause, and a retry with a hint runs in ui, by keyboard alone", async (t) => {
    await project.run(3, "run", "work.yaml", "stubborn two", "--id", "two");
    const page = await pageFor(t, ui.url);
    await page.keyboard.type("gi");
    await shows(page.locator(".cause"), "3 loops");
    await page.getByRole("heading", { name: "stubborn two" }).waitFor();
    for (let presses = 0; (await page.locator(":focus").innerText()) !== "Retry"; presses++) {
      assert.ok(presses < 30);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await page.keyboard.type("go gently");
    await page.keyboard.press("Control+Enter");
    await reaches("two", "completed");
    assert.match(await project.run(0, "diff", "two"), /good in cycle 3 for ui/);
    await until("etapas.json", () => JSON.parse(project.read("etapas.json")).status === "completed");

    await button(page, "Cancel all 2").click();
    await confirm(page, "Cancel all 2");
    await shows(page, "Nothing needs you");
    await reaches(markup, "cancelled");
  });

  test("an approval is bound to the bytes shown", async (t) => {
    await project.run(3, "run", "review.yaml", "review", "--id", "review");
    const page = await pageFor(t, ui.url, "#/inbox");
    const dialog = page.getByRole("dialog");
    await button(page, "Approve").click();
    await shows(dialog, "+good in cycle 1");
    await project.run(3, "reject", "review", "--reason", "not yet");
    await shows(page.locator("main"), "+good in cycle 2");
    await button(dialog, "Approve").click();
    await shows(dialog, "has delivered other work since you looked");
    await page.keyboard.press("Escape");

    await button(page, "Reject").click();
    await page.keyboard.type("too terse");
    await confirm(page, "Reject");
    await shows(page.locator(".findings"), "too terse");
    await button(page, "Approve anyway").click();
    await shows(dialog, "+good in cycle 2");
    await confirm(page, "Approve anyway");
    await reaches("review", "completed");
    assert.equal((await project.status("review")).stages[1].approval.override, true);
  });

  test("the memory page searches, and plots what the command counts", async (t) => {
    const page = await pageFor(t, ui.url, "#/memory");
    const stats = JSON.parse(await project.run(0, "memory", "stats", "--json"));
    await page.locator(".plot .dot").first().waitFor();
    assert.equal(await page.locator(".plot .dot").count(), stats.filter((each) => each.given > 0).length);
    const loopsAndPasses = async () => {
      await page.getByText("The figures").click();
      await page.locator(".chart tbody").waitFor();
      const periods = await page.locator(".chart tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].slice(1).map((cell) => parseInt(cell.innerText))));
      return [([loops]) => loops, ([loops, rate]) => (loops * rate) / 100].map((of) => Math.round(periods.reduce((sum, period) => sum + of(period), 0)));
    };
    assert.deepEqual(await loopsAndPasses(), [5, 1]);

    await page.keyboard.type("/terse\n");
    const [best] = JSON.parse(await project.run(0, "memory", "search", "terse", "--json"));
    await until("the search", async () => (await page.locator("[data-row]").count()) < stats.length && (await page.locator("[data-row]").allInnerTexts())[0] === best.title);

    // Of the loops that were given the first failure's case, the one that wrote it did not begin with it.
    const { file } = stats.find((each) => each.file.startsWith("negative-cases/CASE-001"));
    await page.visit(`#/memory/${encodeURIComponent(file)}`);
    await shows(page, "loops that began with it");
    const accounts = await Promise.all(["a/b ?#%", markup, "two", "review"].map(async (id) => JSON.parse(await project.run(0, "explain", id, "--json"))));
    const given = (cycle) => cycle.steps.some((step) => step.kind === "stage" && step.cases_consulted.includes(file));
    const [began, ever] = [accounts.filter(({ cycles }) => given(cycles[0])).length, accounts.filter(({ cycles }) => cycles.some(given)).length];
    assert.ok(0 < began && began < ever);
    assert.deepEqual(await loopsAndPasses(), [began, 0]);
  });

  test("a fan-out's items come a page at a time", async (t) => {
    // More than the API has in one page.
    const all = Array.from({ length: 1030 }, (_, i) => (i % 15 ? 1 : 7));
    await project.run(3, "run", "fan.yaml", "fan", "--id", "fan", "--input", `list=${JSON.stringify(all)}`);
    const page = await pageFor(t, ui.url, "#/loops/fan");
    const failed = all.flatMap((item, i) => (item === 7 ? `[${i}]` : []));
    await rowsAre(page, failed.slice(0, 50));
    await button(page, "Next").click();
    await rowsAre(page, failed.slice(50));
    await button(page, "[1020]").click();
    await shows(page.locator(".opened"), "+item 7");
  });

  test("any graph is laid out with no overlap, and a way for each need", async (t) => {
    const page = await pageFor(t, ui.url);
    const faults = await page.evaluate(async () => {
      const { layOut } = await import("./parts/layers.js");
      let seed = 1;
      const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
      return Array.from({ length: 200 }).flatMap((_, round) => {
        const ids = Array.from({ length: 1 + (round % 12) }, (__, i) => `s${i}`);
        const { spots } = layOut(ids.map((id, i) => ({ id, needs: ids.slice(0, i).filter(() => random() < 0.3) })).reverse());
        const above = (spot) => spot.from.flatMap((from) => [from.stage?.id, ...above(from)]);
        const sound = new Set(spots.map((spot) => `${spot.column} ${spot.row}`)).size === spots.length && spots.filter((spot) => spot.stage).length === ids.length &&
          spots.every((spot) => spot.from.every((from) => from.column === spot.column - 1) && (spot.stage?.needs ?? []).every((need) => above(spot).includes(need)));
        return sound ? [] : round;
      });
    });
    assert.deepEqual(faults, []);
  });

  test("another site can neither frame the console nor call it, even with the secret", async (t) => {
    const site = createServer((_, response) => response.writeHead(200, { "Content-Type": "text/html" }).end(`<iframe src="${ui.url}"></iframe>`)).listen(0, "127.0.0.1");
    await once(site, "listening");
    const page = await open(browser, `http://127.0.0.1:${site.address().port}`);
    t.after(() => page.context().close().then(() => site.close()));
    await until("the frame to be refused", () => page.faults.some((fault) => fault.includes("frame-ancestors")));
    const [address, secret] = ui.url.split("#key=");
    await page.evaluate(async ([url, key]) => {
      const request = { method: "POST", body: '{"id": "fan"}', headers: { "Authorization": `Bearer ${key}`, "Content-Type": "application/json" } };
      await Promise.allSettled([fetch(url, request), fetch(url, { ...request, mode: "no-cors" })]);
    }, [`${address}api/cancel`, secret]);
    assert.equal((await project.status("fan")).status, "escalated");
  });

  test("a new tab is let in by an open one, and each says when ui has stopped", async (t) => {
    const page = await pageFor(t, ui.url);
    const second = await page.context().newPage();
    await second.goto(ui.url.replace(/#.*/, "#/loops/easy"));
    await second.getByRole("heading", { name: "easy" }).waitFor();
    assert.equal((await ui.stop()).status, 0);
    await shows(second, "Disconnected");
    await second.getByRole("heading", { name: "easy" }).waitFor();
  });
});

test("a gateway's console asks for a token, and offers what its role allows", async (t) => {
  const project = new Project(files);
  t.after(() => project.close());
  const mint = async (name, role, ...flags) => (await project.run(0, "token", name, "--role", role, "--namespace", "shop", "--config", "access.yaml", ...flags)).trim();
  const tokens = { ci: await mint("ci", "submitter"), duty: await mint("duty", "approver"), counsel: await mint("counsel", "approver", "--group", "legal") };
  const server = await project.serve("--config", "access.yaml");
  Object.assign(project.env, { AGENTLOOP_NAMESPACE: "shop", AGENTLOOP_TOKEN: tokens.ci });
  await project.run(3, "run", "notice.yaml", "Closed on Friday", "--id", "notice");

  const page = await pageFor(t, server.url, "#/inbox");
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };
  const offered = async () => {
    await shows(page, "+Notice: Closed on Friday");
    return page.locator('.review .button[aria-disabled="false"]').allInnerTexts();
  };
  await signIn("wrong");
  await shows(page, "does not know this token");
  for (const [name, want] of [["ci", ["Cancel loop"]], ["duty", []]]) {
    await signIn(tokens[name]);
    assert.deepEqual(await offered(), want);
    await button(page, "Sign out").click();
  }
  await signIn(` Bearer ${tokens.counsel} `);
  assert.deepEqual(await offered(), ["Approve", "Reject"]);
  await button(page, "Approve").click();
  await confirm(page, "Approve");
  await shows(page, "Nothing needs you");
  assert.equal((await project.status("notice")).stages[0].approval.by, "counsel");

  const relayed = await pageFor(t, (await project.ui()).url);
  await shows(relayed.locator("header"), "ci · submitter");
  await rowsAre(relayed, ["Closed on Friday"]);
});
