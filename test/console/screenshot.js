// Runs the demo's bug fix, and photographs its page for the README: node test/console/screenshot.js, after make demo.

import { cpSync } from "node:fs";
import { join } from "node:path";

import { launch, open, Project, root } from "./rig.js";

const project = new Project();
const browser = await launch();
try {
  cpSync(join(root, "examples/shop"), project.dir, { recursive: true });
  await project.run(0, "run", "bugfix", "An order of exactly $50 is charged for shipping: `Total(5000)` returns 5500, want 5000.", "--id", "bug-402");
  const { url } = await project.ui({ AGENTLOOP_TRACE_URL: "http://localhost:16686/trace/{trace_id}" });
  const page = await open(browser, url, { viewport: { width: 1400, height: 946 } });
  await page.getByRole("link", { name: "An order" }).click();
  await page.locator(".attempt .diff").nth(1).waitFor();
  await page.settled();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(root, "docs/console.png") });
} finally {
  await browser.close();
  await project.close();
}
