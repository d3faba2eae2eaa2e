// A person at the pad page, and what the game sees of them.

import assert from "node:assert/strict";

import { pointOf } from "../support/fingers.js";
import { eventually, openTab, startNode } from "../support/index.js";

/** @import { Page } from "playwright-core" */
/** @import { TabOptions } from "../support/browser.js" */
/** @import { Input } from "../support/events.js" */
/** @import { PadlinkNode, Tab } from "../support/index.js" */
/** @import { Scope } from "../support/scope.js" */

/** A gamepad's buttons and axes, as `padlink use --print` numbers them. */
export const BUTTON = { south: 0, east: 1, west: 2, north: 3, leftShoulder: 4, start: 7 };
export const AXIS = { leftX: 0, leftY: 1, leftTrigger: 2, rightX: 3, rightY: 4, rightTrigger: 5 };
export const FULL = 65535;

/**
 * Starts the computer with the game.
 * @param {Scope} scope
 */
export function startHost(scope) {
  return startNode(scope, ["use", "--print", "--web=0"]);
}

/**
 * Opens the host's link, joins, is approved, and returns once the page shows a seat.
 * @param {Scope} scope
 * @param {PadlinkNode} host
 * @param {TabOptions & { name?: string, url?: string, seat?: string }} [options]
 */
export async function joinGame(scope, host, { name, url, seat = "Player 1", ...options } = {}) {
  const tab = await openTab(scope, url ?? (await host.padUrl()), { screen: "phone", ...options });
  await askToJoin(tab.page, name);
  const { peer } = await host.approve();
  await heading(tab.page, seat).waitFor();
  return { tab, page: tab.page, peer };
}

/**
 * A host with one player.
 * @param {Scope} scope
 * @param {Parameters<typeof joinGame>[2]} [options]
 */
export async function startGame(scope, options) {
  const den = await startHost(scope);
  return { den, ...(await joinGame(scope, den, options)) };
}

/**
 * @param {Page} page
 * @param {string} [name]
 */
export async function askToJoin(page, name = "Sam") {
  await page.getByLabel("Your name").fill(name);
  await page.getByLabel("Your name").press("Enter");
}

/**
 * The page's main heading, which in play is the seat of pad 0.
 * @param {Page} page
 * @param {string} name
 */
export function heading(page, name) {
  return page.getByRole("heading", { name, exact: true, level: 1 });
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

/**
 * The centre of a touch control.
 * @param {Tab} tab
 * @param {string} name
 */
export function centreOf(tab, name) {
  return pointOf(tab.page.locator("#surface").getByLabel(name, { exact: true }));
}

/**
 * Opens the menu, chooses one of its radio buttons, and goes back to the game.
 * @param {Page} page
 * @param {string} choice
 */
export async function chooseInMenu(page, choice) {
  await button(page, "Menu").click();
  await page.getByRole("radio", { name: choice }).check();
  await backToGame(page, "Back to the game");
}

/**
 * Closes a dialog, and waits until keys and touches are the game's again.
 * @param {Page} page
 * @param {string} buttonName
 */
export async function backToGame(page, buttonName) {
  await button(page, buttonName).click();
  await page.locator("#stage:focus").waitFor();
}

/**
 * The device that is a player.
 * @param {PadlinkNode} host
 * @param {number} player
 */
export function deviceOf(host, player) {
  return host.seen("placed", (placed) => placed.player === player);
}

/**
 * Waits until a player's latest input passes a check.
 * @param {PadlinkNode} host
 * @param {(input: Input) => void} check
 */
export async function checkInput(host, check, player = 1) {
  const { peer, id } = await deviceOf(host, player);
  await eventually(() => {
    const latest = host.all("input").findLast((event) => event.peer === peer && event.id === id);
    check(latest?.input ?? {});
  });
}

/**
 * Waits until a player holds exactly this, and nothing else.
 * @param {PadlinkNode} host
 * @param {Input} expected
 */
export function expectInput(host, expected, player = 1) {
  return checkInput(host, (input) => assert.deepEqual(input, expected), player);
}

/**
 * @param {number | undefined} actual
 * @param {number} expected
 * @param {number} tolerance
 */
export function assertNear(actual, expected, tolerance) {
  const isNear = actual !== undefined && Math.abs(actual - expected) <= tolerance;
  assert(isNear, `${actual} is not within ${tolerance} of ${expected}`);
}

/**
 * The players that the host has seated now, in order.
 * @param {PadlinkNode} host
 */
export async function seatedPlayers(host) {
  const { devices } = await host.status();
  const seated = devices.filter((device) => device.state === "seated");
  return seated.map((device) => device.player).sort();
}

/**
 * Sets a player's two motors, as a game would.
 * @param {PadlinkNode} host
 * @param {number} player
 * @param {{ left?: number, right?: number }} motors
 */
export async function rumble(host, player, motors) {
  const { peer, id } = await deviceOf(host, player);
  host.send({ peer, id, effect: { kind: "vibration", gain: 255, ...motors } });
}

/**
 * Makes the page believe that it is hidden or shown. Under test, Chromium never hides one.
 * @param {Page} page
 * @param {boolean} isHidden
 */
export function setHidden(page, isHidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);
}
