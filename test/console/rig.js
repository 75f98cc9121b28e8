// Real folders, the built binary and a real Chromium, for the console's tests.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const patience = 60_000;

export async function until(what, done) {
  for (const deadline = Date.now() + patience; !(await done()); await pause(50)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
  }
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class Project {
  #started = [];

  constructor(files = {}) {
    this.scratch = mkdtempSync(join(tmpdir(), "agentloop-console-"));
    this.dir = join(this.scratch, "shop");
    const own = Object.entries(process.env).filter(([name]) => name === "AGENTLOOP_SANDBOX" || !/^(AGENTLOOP_|OTEL_|TRACEPARENT$|GOWORK$)/.test(name));
    this.env = { ...Object.fromEntries(own), PATH: join(root, "bin") + delimiter + process.env.PATH, AGENTLOOP_WORK_DIR: join(this.scratch, "work") };
    mkdirSync(this.dir);
    for (const [path, text] of Object.entries(files)) this.write(path, text);
  }

  write(path, text) {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    writeFileSync(join(this.dir, path), text);
  }

  read(path) {
    return readFileSync(join(this.dir, path), "utf8");
  }

  start(args, env = {}) {
    const child = spawn(join(root, "bin", "agentloop"), args, { cwd: this.dir, env: { ...this.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
    const printed = { out: "", err: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (printed.out += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (printed.err += text));
    const ended = once(child, "close").then(([status]) => ({ status, ...printed }));
    const started = { child, ended, stop: () => (child.kill("SIGINT"), ended) };
    this.#started.push(started);
    return started;
  }

  /** Runs a command that must exit with this status, and returns what it printed. */
  async run(want, ...args) {
    const { status, out, err } = await this.start(args).ended;
    if (status !== want) throw new Error(`${args.join(" ")} exited with ${status}, want ${want}\n${out}\n${err}`);
    return out;
  }

  async status(id) {
    return JSON.parse(await this.run(0, "status", id, "--json"));
  }

  async ui(env, ...flags) {
    const started = this.start(["ui", ...flags], env);
    const first = await Promise.race([once(createInterface(started.child.stdout), "line"), started.ended]);
    if (!Array.isArray(first)) throw new Error(`ui exited with ${first.status}\n${first.err}`);
    return { ...started, url: first[0] };
  }

  /** Starts a server, which the project's later commands use. */
  async serve(...flags) {
    const address = `127.0.0.1:${await freePort()}`;
    const started = this.start(["serve", "--listen", address, ...flags]);
    await until("the server", () => fetch(`http://${address}/readyz`).then((response) => response.ok, () => false));
    this.env.AGENTLOOP_SERVER = address;
    return { ...started, url: `http://${address}` };
  }

  async close() {
    for (const started of this.#started.toReversed()) await started.stop();
    rmSync(this.scratch, { recursive: true, force: true });
  }
}

export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const executablePath = process.env.CHROMIUM ?? names.flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name))).find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH; install it, or name it in CHROMIUM");
  // It resolves no name, so it can reach only the tests' own servers.
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}

/** Opens a page, whose `faults` gathers script errors, breaches of its policy, and requests to other origins. */
export async function open(browser, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, locale: "en-US", reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && !message.text().startsWith("Failed to load resource") && page.faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(url).origin && page.faults.push(request.url()));
  page.visit = (fragment) => page.evaluate((to) => (location.hash = to), fragment);
  page.settled = () => page.waitForFunction(() => document.querySelector("main h1") && !document.querySelector(".loading"));
  await page.goto(url);
  return page;
}
