// A friend with a phone, for tests that need a player and are not about the pad page itself.

import { openTab } from "./browser.js";

/** @import { Tab, TabOptions } from "./browser.js" */
/** @import { PadlinkNode } from "./node.js" */
/** @import { Scope } from "./scope.js" */

/**
 * A crowd's screens are all drawn in software, on the cores that its input needs.
 * @type {TabOptions}
 */
export const PHONE_IN_A_CROWD = {
  screen: "phone",
  context: { deviceScaleFactor: 0.25, reducedMotion: "reduce" },
};

/**
 * Opens the pad page on a new phone, and asks to be let in.
 * @param {Scope} scope
 * @param {string} link
 * @param {TabOptions} [options]
 */
export async function askToJoin(scope, link, options) {
  const tab = await openTab(scope, link, { screen: "phone", ...options });
  await pressJoin(tab);
  return tab;
}

/** @param {Tab} tab */
export function pressJoin(tab) {
  return tab.page.locator("#join").press("Enter");
}

/**
 * Asks to join, is approved, and returns once the touch controls are shown.
 * @param {Scope} scope
 * @param {PadlinkNode} node
 * @param {TabOptions} [options]
 */
export async function joinFromPage(scope, node, options) {
  const tab = await askToJoin(scope, await node.padUrl(), options);
  const { peer } = await node.approve();
  await node.seen("placed", (event) => event.peer === peer);
  await touchButton(tab, "south").waitFor();
  return { tab, peer };
}

/**
 * @param {Tab} tab
 * @param {string} control Such as "south".
 */
export function touchButton(tab, control) {
  return tab.page.locator(`[data-control="${control}"]`);
}

/**
 * The heading that names the page's seat, once it reads `title`.
 * @param {Tab} tab
 * @param {string} title
 */
export function seatHeading(tab, title) {
  return tab.page.getByRole("heading", { name: title, exact: true });
}
