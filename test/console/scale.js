// Times the console in a browser against a server with many loops. See docs/console.md.

import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { launch, open, Project } from "./rig.js";

const { values: flags } = parseArgs({
  options: { loops: { type: "string", default: "100000" }, items: { type: "string", default: "10000" }, data: { type: "string" } },
});
const [loops, items] = [Number(flags.loops), Number(flags.items)];
const [callsAtOnce, rounds] = [64, 5];

const pipeline = (name, stage) => `name: ${name}
max_retries: 0
agents: {default: {template: {out.md: "{{.goal}} {{.item}}"}}}
stages: [{id: write, role: Writer, outputs: [out.md], ${stage}}]`;
const plain = pipeline("plain", "gates: [file: {path: out.md, not_contains: refund}]");
const reviewed = pipeline("reviewed", "gates: [file: {path: out.md}, approval: {}]");
const fan = pipeline("fan", 'for_each: inputs.list, gates: [file: {path: out.md, not_contains: "999"}]');

async function fill(server) {
  const api = `${server.url}/v1/namespaces/default/loops`;
  const exists = async (id) => (await fetch(`${api}/${id}`)).ok;
  const submit = async (request) => {
    const response = await fetch(api, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ ...request, wait: "240s" }) });
    const answer = await response.text();
    if (!response.ok) throw new Error(answer);
  };
  let next = 0;
  while (next < loops && (await exists(`loop-${Math.min(loops, next + 1000) - 1}`))) next += 1000;
  // One loop in 50 waits for approval, and one in 50 has failed its gate.
  await Promise.all(Array.from({ length: callsAtOnce }, async () => {
    for (let i; (i = next++) < loops; ) {
      await submit({ id: `loop-${i}`, pipeline_text: i % 50 === 0 ? reviewed : plain, goal: i % 50 === 1 ? "Grant a refund" : "Answer a ticket", labels: { team: String(i % 100) } });
      if (i % 10_000 === 0) console.error(`${i} loops`);
    }
  }));
  await submit({ id: "fan", pipeline_text: fan, goal: "Describe", inputs: { list: { text: JSON.stringify(Array.from({ length: items }, (_, i) => i)) } } });
}

const views = [
  ["the list", "#/loops", "[data-row]"],
  ["the list, by a label and a status", "#/loops?status=completed&label=team%3D7", "[data-row]"],
  ["the inbox, with one loop's attempts", "#/inbox", ".attempt"],
  [`a loop with ${items} items, and its failed ones`, "#/loops/fan", ".items [data-row]"],
  ["the memory page, with both plots", "#/memory", ".plot .rate"],
  ["a case, with its plot", "#/memory/positive-cases%2FCASE-001-answer-a-ticket.md", ".plot .rate"],
];

const project = new Project();
const browser = await launch();
try {
  const server = await project.serve("--no-auth", ...(flags.data ? ["--data-dir", resolve(flags.data)] : []));
  await fill(server);
  console.log("| page | first visit | later visits | their slowest call |\n|---|---|---|---|");
  for (const [name, fragment, sign] of views) {
    const times = [];
    for (let round = 0; round <= rounds; round++) {
      const page = await open(browser, `${server.url}/console/${fragment}`);
      await page.locator(sign).first().waitFor({ state: "attached", timeout: 300_000 });
      await page.settled();
      times.push(await page.evaluate(() => {
        const calls = performance.getEntriesByType("resource").filter((call) => /\/api\/(?!changes)/.test(call.name));
        return [performance.now(), Math.max(...calls.map((call) => call.responseEnd - call.requestStart))];
      }));
      await page.context().close();
    }
    const median = (column) => times.slice(1).map((time) => time[column]).sort((a, b) => a - b)[(rounds - 1) / 2];
    console.log(`| ${name} | ${[times[0][0], median(0), median(1)].map((time) => `${(time / 1000).toFixed(2)} s`).join(" | ")} |`);
  }
} finally {
  await browser.close();
  await project.close();
}
