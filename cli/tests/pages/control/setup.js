// What the control page's tests have in common.

import assert from "node:assert/strict";

import { eventually, openTab, pair, startNode, startOwner } from "../support/index.js";

/** @import { Locator, Page } from "playwright-core" */
/** @import { Device } from "../support/events.js" */
/** @import { PadlinkNode } from "../support/index.js" */
/** @import { Scope } from "../support/scope.js" */

/**
 * Opens a node's control page on a Deck's screen.
 * @param {Scope} scope
 * @param {PadlinkNode} node
 * @param {Parameters<typeof openTab>[2]} [options]
 */
export async function openControl(scope, node, options) {
  const tab = await openTab(scope, await node.controlUrl(), { screen: "deck", ...options });
  await tab.page.getByRole("navigation").waitFor();
  return tab;
}

/**
 * Starts den, which has the game.
 * @param {Scope} scope
 */
export function startDen(scope) {
  return startNode(scope, ["use", "--print"]);
}

/**
 * Starts a computer with pads, pairs it with `host`, and waits until the host has placed them.
 * @param {Scope} scope
 * @param {PadlinkNode} host
 * @param {{ name?: string, devices?: Partial<Device>[] }} [options]
 */
export async function join(scope, host, options) {
  const owner = await startOwner(scope, options);
  await pair(owner.node, host);
  for (const pad of owner.pads) {
    await host.seen("placed", ({ peer, id }) => peer === owner.node.fingerprint && id === pad.id);
  }
  return owner;
}

/**
 * @param {Page | Locator} within
 * @param {string | RegExp} name
 */
export function button(within, name) {
  return within.getByRole("button", { name, exact: true });
}

/**
 * @param {Page} page
 * @param {string} title
 */
export function openSection(page, title) {
  return button(page.getByRole("navigation"), title).click();
}

/**
 * @param {Page} page
 * @param {number} player
 */
export function seat(page, player) {
  return page.getByRole("listitem", { name: `Player ${player}`, exact: true });
}

/**
 * The digits in a page's prompt, once it has one.
 * @param {Page} page
 */
export async function shownDigits(page) {
  const text = await page.getByRole("alertdialog").locator(".digits").innerText();
  return text.replace(" ", "");
}

/**
 * What `host` says of the first device of `owner`.
 * @param {PadlinkNode} host
 * @param {PadlinkNode} owner
 */
export async function deviceAt(host, owner) {
  const { devices } = await host.status();
  const device = devices.find(({ peer }) => peer === owner.fingerprint);
  assert(device, "the host has no device of that owner");
  return /** @type {typeof device & Record<string, unknown>} */ (device);
}

/**
 * What `host` says of `other`, if they are paired.
 * @param {PadlinkNode} host
 * @param {PadlinkNode} other
 */
export async function peerAt(host, other) {
  const { peers } = await host.status();
  const found = peers.find(({ peer }) => peer === other.fingerprint);
  return /** @type {Record<string, unknown> | undefined} */ (found);
}

/**
 * Waits until `read` gives `expected`.
 * @param {() => unknown} read
 * @param {unknown} expected
 */
export function becomes(read, expected) {
  return eventually(async () => assert.deepEqual(await read(), expected));
}

/** @param {Locator} control */
export function hasFocus(control) {
  return control.evaluate((element) => element === document.activeElement);
}
