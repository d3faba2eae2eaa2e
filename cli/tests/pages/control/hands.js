// Works the control page as a person would who has only a gamepad, or only the arrow keys.

import assert from "node:assert/strict";

/** @import { Locator, Page } from "playwright-core" */
/** @import { Tab } from "../support/index.js" */

/** @typedef {"up" | "down" | "left" | "right"} Direction */

/** The standard gamepad's buttons. */
const BUTTONS = { a: 0, b: 1, x: 2, lb: 4, rb: 5, up: 12, down: 13, left: 14, right: 15 };

/** Back and Start. */
export const CHORD_DOWN = { buttons: { 8: 1, 9: 1 } };
export const CHORD_UP = { buttons: { 8: 0, 9: 0 } };

const MAX_MOVES = 40;

/**
 * Presses one of pad 0's buttons for exactly one of the page's polls, so that on a busy machine it
 * neither repeats nor counts as held.
 * @param {Page} page
 * @param {keyof typeof BUTTONS} name
 */
export function tap(page, name) {
  return page.evaluate(async (index) => {
    const getGamepads = navigator.getGamepads;
    /** @param {boolean} pressed */
    const showOnce = (pressed) =>
      new Promise((resolve) => {
        navigator.getGamepads = () => {
          const pads = getGamepads.call(navigator);
          Object.assign(pads[0]?.buttons[index] ?? {}, { pressed });
          resolve(undefined);
          return pads;
        };
      });
    await showOnce(true);
    await showOnce(false);
    navigator.getGamepads = getGamepads;
  }, BUTTONS[name]);
}

/**
 * Gives the page to pad 0, which is plugged in.
 * @param {Tab} tab
 */
export async function takePage({ page, gamepads }) {
  await following(page);
  await gamepads.set(0, CHORD_DOWN);
  await page.getByText("Hold to let go").waitFor();
  await gamepads.set(0, CHORD_UP);
}

/**
 * Waits until the page follows the node's devices, before which it takes no pad.
 * @param {Page} page
 */
export function following(page) {
  return page.getByText("Hold both for a second").waitFor();
}

/**
 * Moves the focus to `control`, each time in the direction in which it lies.
 * @param {Locator} control
 * @param {(direction: Direction) => Promise<unknown>} move
 */
export async function steerTo(control, move) {
  const route = [];
  for (let moves = 0; moves < MAX_MOVES; moves += 1) {
    const direction = await control.evaluate(directionOf);
    if (direction === null) {
      return;
    }
    route.push(direction);
    await move(direction);
  }
  assert.fail(`${control} was not reached by ${route.join(", ")}`);
}

/**
 * Runs in the page. It goes to the right row first, and then along it.
 * @param {Element} control
 * @returns {Direction | null}
 */
function directionOf(control) {
  const focused = document.activeElement ?? document.body;
  if (focused === control) {
    return null;
  }
  const [from, to] = [focused, control].map((element) => element.getBoundingClientRect());
  if (to.top >= from.bottom) {
    return "down";
  }
  if (to.bottom <= from.top) {
    return "up";
  }
  return to.left < from.left ? "left" : "right";
}
