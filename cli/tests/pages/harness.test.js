// The harness itself: if it missed a page's faults, every other test would pass for nothing.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { eventually, openTab, pair, startNode, startOwner } from "./support/index.js";
import { serveFiles } from "./support/site.js";

const BLANK = { "/": '<!doctype html><meta name="viewport" content="width=device-width">' };

test("a page is no secure context, and the LAN has no way out", async (t) => {
  const { page } = await openTab(t, await serveFiles(t, BLANK));
  assert.equal(await page.evaluate(() => isSecureContext), false);
  const routes = execFileSync("ip", ["route"], { encoding: "utf8" });
  assert.match(routes, /^10\.77\.0\.0\/24 dev lan .*\n$/);
});

test("a page's errors, violations, missing files and foreign requests fail its test", async (t) => {
  const elsewhere = await serveFiles(t, BLANK);
  const site = await serveFiles(t, {
    "/": `<!doctype html><meta http-equiv="Content-Security-Policy" content="style-src 'none'">
      <p style="color: red"><img src="/absent.png"><img src="${elsewhere}">
      <script>Promise.reject(new Error("dropped")); throw new Error("thrown");</script>`,
  });
  /** @type {(() => Promise<void>)[]} */
  const endings = [];
  const tab = await openTab({ after: (hook) => endings.push(hook) }, site);
  for (const expected of [/thrown/, /dropped/, /style-src/, /missing file/, /another origin/]) {
    await eventually(() => assert.match(tab.problems.join("\n"), expected));
  }
  await assert.rejects(endings[0], /The page misbehaved/);
});

test("fingers come and go one at a time", async (t) => {
  const { page, fingers } = await openTab(t, await serveFiles(t, BLANK), { screen: "phone" });
  const heard = await page.evaluateHandle(() => {
    /** @type {string[]} */
    const events = [];
    document.documentElement.style.cssText = "touch-action: none; height: 100%";
    for (const type of /** @type {const} */ (["pointerdown", "pointerup", "pointercancel"])) {
      addEventListener(type, (event) => events.push(`${type} ${event.clientX}`));
    }
    return events;
  });
  await fingers.down(0, { x: 100, y: 100 });
  await fingers.down(1, { x: 500, y: 100 });
  await fingers.move(0, { x: 200, y: 100 });
  await fingers.up(0);
  await fingers.up(1);
  const expected = ["pointerdown 100", "pointerdown 500", "pointerup 200", "pointerup 500"];
  await eventually(async () => assert.deepEqual(await heard.jsonValue(), expected));
});

test("a page that polls sees a fake pad's tap, and its rumble is recorded", async (t) => {
  const site = await serveFiles(t, {
    "/": `<!doctype html><meta http-equiv="Content-Security-Policy" content="script-src 'self'">
      <script src="/poll.js"></script>`,
    "/poll.js": `setInterval(() => {
      const pad = navigator.getGamepads()[1];
      if (pad?.buttons[3].pressed) pad.vibrationActuator.playEffect("dual-rumble", { duration: 5 });
    }, 100);`,
  });
  const tab = await openTab(t, site);
  await tab.freeze();
  await tab.thaw();
  await tab.gamepads.plug(1);
  await tab.gamepads.tap(1, 3);
  const [first] = await tab.gamepads.rumbles();
  assert.deepEqual(first, { index: 1, type: "dual-rumble", duration: 5 });
});

test("two nodes hear each other's beacons, pair and play", async (t) => {
  const den = await startNode(t, ["use", "--print"]);
  const sofa = await startOwner(t);
  await den.seen("nearby", ({ name }) => name === "sofa");
  await pair(sofa.node, den);
  await den.next("placed", ({ player }) => player === 1);
  sofa.pads[0].set({ buttons: [2] });
  await den.next("input", ({ input }) => input.buttons?.includes(2));
});
