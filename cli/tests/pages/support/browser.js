// Pages in Chromium. A file's tests share one browser, and each tab has a profile of its own.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

import { Fingers } from "./fingers.js";
import { Gamepads } from "./gamepads.js";
import { defer, wholeFile } from "./scope.js";
import { PATIENCE_MS } from "./wait.js";

/** @import { Browser, BrowserContext, BrowserContextOptions } from "playwright-core" */
/** @import { CDPSession, Page } from "playwright-core" */
/** @import { Scope } from "./scope.js" */

/** @satisfies {Record<string, BrowserContextOptions>} */
export const SCREENS = {
  phone: { viewport: { width: 844, height: 390 }, hasTouch: true, isMobile: true },
  uprightPhone: { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true },
  deck: { viewport: { width: 1280, height: 800 }, hasTouch: true },
  desktop: { viewport: { width: 1440, height: 900 } },
};

const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
];

/** @type {Promise<Browser> | undefined} */
let launched;

/**
 * The one Chromium, which starts at the first call. Only that call's arguments count.
 * @param {string} [program] The default has no windows, and opens a tab in a third of the time.
 * @param {string[]} [flags]
 */
export function sharedBrowser(program = "chromium-headless-shell", flags = []) {
  launched ??= launch(program, flags);
  return launched;
}

/**
 * @param {string} program
 * @param {string[]} flags
 */
async function launch(program, flags) {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const executablePath = directories.map((path) => join(path, program)).find(existsSync);
  assert(executablePath, `${program} is not on PATH`);
  const browser = await chromium.launch({ executablePath, args: [...CHROMIUM_FLAGS, ...flags] });
  defer(wholeFile, () => browser.close());
  return browser;
}

/**
 * @typedef {object} TabOptions
 * @property {keyof typeof SCREENS} [screen] The default is "desktop".
 * @property {BrowserContextOptions} [context] Such as `{ colorScheme: "dark" }`.
 * @property {(tab: Tab) => unknown} [prepare] Runs before the page is loaded.
 */

/**
 * Opens `url` in a browser that has never seen it. The test fails at its end if a page in that
 * browser threw an error, broke the content security policy, lacked one of its files, or asked
 * another origin for anything.
 * @param {Scope} scope
 * @param {string} url
 * @param {TabOptions} [options]
 */
export async function openTab(scope, url, { screen = "desktop", context: extra, prepare } = {}) {
  const browser = await sharedBrowser();
  const context = await browser.newContext({ ...SCREENS[screen], ...extra });
  context.setDefaultTimeout(PATIENCE_MS);
  const problems = await watchForProblems(context);
  defer(scope, async () => {
    await context.close();
    assert(problems.length === 0, `The page misbehaved:\n${problems.join("\n")}`);
  });
  await Gamepads.install(context);
  const page = await context.newPage();
  const tab = new Tab(page, await context.newCDPSession(page), problems);
  await prepare?.(tab);
  await page.goto(url);
  return tab;
}

export class Tab {
  /**
   * @param {Page} page
   * @param {CDPSession} devtools
   * @param {string[]} problems
   */
  constructor(page, devtools, problems) {
    this.page = page;
    this.context = page.context();
    this.devtools = devtools;
    /** What will fail the test. One that provokes a problem takes it out of here. */
    this.problems = problems;
    this.fingers = new Fingers(devtools);
    this.gamepads = new Gamepads(page);
  }

  /** Stops the page's scripts with no warning, as a phone may. Its sockets stay open. */
  async freeze() {
    await this.devtools.send("Debugger.enable");
    const paused = new Promise((resolve) => this.devtools.once("Debugger.paused", resolve));
    // This is answered only after `thaw`, or never if the test ends first.
    this.devtools.send("Runtime.evaluate", { expression: "debugger" }).catch(() => {});
    await paused;
  }

  async thaw() {
    await this.devtools.send("Debugger.disable");
  }
}

/**
 * Returns a list that grows with each thing that no page of ours should do.
 * @param {BrowserContext} context
 */
async function watchForProblems(context) {
  /** @type {string[]} */
  const problems = [];
  context.on("weberror", (thrown) => problems.push(thrown.error().stack || `${thrown.error()}`));
  context.on("page", (page) => {
    /** @param {string} url */
    const checkHost = (url) => {
      if (new URL(url).host !== new URL(page.url()).host) {
        problems.push(`A request to another origin: ${url}`);
      }
    };
    page.on("crash", () => problems.push("The page crashed"));
    page.on("websocket", (socket) => checkHost(socket.url()));
    page.on("request", (request) => request.isNavigationRequest() || checkHost(request.url()));
    page.on("response", (response) => {
      if (response.status() === 404 && !response.request().isNavigationRequest()) {
        problems.push(`A missing file: ${response.url()}`);
      }
    });
  });
  await context.addInitScript(() => {
    addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI }) => {
      reportError(new Error(`The policy's ${violatedDirective} blocked ${blockedURI}`));
    });
  });
  return problems;
}
