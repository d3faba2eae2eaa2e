// Touches that enter Chromium where a screen's would, so that a page cannot tell the difference.

import assert from "node:assert/strict";

/** @import { CDPSession, Locator } from "playwright-core" */

/** @typedef {{ x: number, y: number }} Point In CSS pixels from the top left of the viewport. */
/** @typedef {Point | Locator} Place An element stands for its centre. */

/** Each finger has a number of the test's choosing. The screen must be one with touch. */
export class Fingers {
  #devtools;
  /** @type {Map<number, Point & { id: number }>} */
  #touching = new Map();

  /** @param {CDPSession} devtools */
  constructor(devtools) {
    this.#devtools = devtools;
  }

  /**
   * @param {number} id
   * @param {Place} place
   */
  async down(id, place) {
    assert(!this.#touching.has(id), `finger ${id} is down already`);
    this.#touching.set(id, { id, ...(await pointOf(place)) });
    await this.#dispatch("touchStart", [...this.#touching.values()]);
  }

  /**
   * @param {number} id
   * @param {Place} place
   */
  async move(id, place) {
    assert(this.#touching.has(id), `finger ${id} is not down`);
    this.#touching.set(id, { id, ...(await pointOf(place)) });
    await this.#dispatch("touchMove", [...this.#touching.values()]);
  }

  /** @param {number} id */
  async up(id) {
    const finger = this.#touching.get(id);
    assert(finger, `finger ${id} is not down`);
    this.#touching.delete(id);
    await this.#dispatch("touchEnd", [finger]);
  }

  /** Takes every touch away from the page, as a system gesture or an incoming call does. */
  async cancel() {
    this.#touching.clear();
    await this.#dispatch("touchCancel", []);
  }

  /**
   * @param {"touchStart" | "touchMove" | "touchEnd" | "touchCancel"} type
   * @param {Point[]} touchPoints
   */
  #dispatch(type, touchPoints) {
    return this.#devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
}

/**
 * @param {Place} place
 * @returns {Promise<Point>}
 */
export async function pointOf(place) {
  if ("x" in place) {
    return { x: place.x, y: place.y };
  }
  await place.waitFor();
  const box = await place.boundingBox();
  assert(box, `${place} is not on the screen`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
