// Taps that take no time at all. A held press that is lost is made good by the page's next repeat,
// but one of these is gone, so they show whether every message gets through.

import assert from "node:assert/strict";

import { pointOf } from "./fingers.js";
import { touchButton } from "./player.js";

/** @import { Point } from "./fingers.js" */
/** @import { PadlinkNode, Tab } from "./index.js" */

/** @typedef {{ tab: Tab, peer: string, tune: number[] }} Tapper A tune lists face buttons. */

/** By their numbers in an `input` event. */
export const FACE_BUTTONS = ["south", "east", "west", "north"];

// One is held before the taps and one after. They cannot be lost, so they frame what the game saw.
const START_MARK = { control: "right_shoulder", state: "5" };
const END_MARK = { control: "left_shoulder", state: "4" };

/** The node rightly drops a state that reaches it this late. */
const BACKLOG_MS = 250;

const MAX_ROUNDS = 20;

/**
 * The buttons that the game saw down, after each change of one browser's pad.
 * @param {PadlinkNode} den
 * @param {string} peer
 */
export function statesOf(den, peer) {
  const events = den.all("input").filter((event) => event.peer === peer);
  return events.map(({ input }) => input.buttons?.join() ?? "");
}

/**
 * Has all tap at once, and fails unless the game sees each tap once. Only if the clock shows that
 * the machine stalled for whoever lost one, all tap again, until each has had a flawless round.
 * @param {PadlinkNode} den
 * @param {Tapper[]} tappers
 * @returns {Promise<number>} How many rounds it took.
 */
export async function assertInstantTapsArrive(den, tappers) {
  const places = await Promise.all(tappers.map(placesFor));
  const unproven = new Set(tappers.keys());
  for (let round = 1; round <= MAX_ROUNDS; round += 1) {
    const playing = tappers.map((tapper, index) => playRound(den, tapper, places[index]));
    for (const [index, { seen, tapped, transitMs }] of (await Promise.all(playing)).entries()) {
      if (seen === tapped) {
        unproven.delete(index);
      } else {
        const complaint = `The game saw ${seen} for ${tapped}, with no stall (${transitMs} ms)`;
        assert(transitMs >= BACKLOG_MS, complaint);
      }
    }
    if (unproven.size === 0) {
      return round;
    }
  }
  assert.fail(`Someone lost taps to a stall in each of ${MAX_ROUNDS} rounds.`);
}

/**
 * Where the finger goes: the start mark, each tap of the tune, and the end mark.
 * @param {Tapper} tapper
 */
function placesFor({ tab, tune }) {
  const taps = tune.map((button) => FACE_BUTTONS[button]);
  const controls = [START_MARK.control, ...taps, END_MARK.control];
  return Promise.all(controls.map((control) => pointOf(touchButton(tab, control))));
}

/**
 * `transitMs` runs from before the first tap until the end mark is seen. No tap can have spent
 * longer on its way, whether it was the browser that stalled or the node.
 * @param {PadlinkNode} den
 * @param {Tapper} tapper
 * @param {Point[]} places
 */
async function playRound(den, { tab, peer, tune }, places) {
  const before = statesOf(den, peer).length;
  const states = () => statesOf(den, peer).slice(before);
  const sinceStart = () => states().slice(states().lastIndexOf(START_MARK.state) + 1);

  await tab.page.evaluate(hopAlong, places.slice(0, 1));
  await den.until(() => states().includes(START_MARK.state));
  const [startMs, endMs] = await Promise.all([
    tab.page.evaluate(hopAlong, places.slice(1)),
    den.until(() => sinceStart().includes(END_MARK.state)).then(() => Date.now()),
  ]);
  const seen = sinceStart().slice(0, sinceStart().indexOf(END_MARK.state));
  await tab.page.evaluate(hopAlong, []);
  await den.until(() => states().at(-1) === "");

  // A dash is the pad at rest.
  return {
    seen: seen.map((state) => state || "-").join(""),
    tapped: `-${tune.join("-")}-`,
    transitMs: endMs - startMs,
  };
}

/**
 * Runs in the page, in one task. A finger lifts, taps each place, and stays down on the last.
 * @param {Point[]} places
 * @returns {number} When it began, by the clock that the test has too.
 */
function hopAlong(places) {
  const targets = places.map(({ x, y }) => document.elementFromPoint(x, y));
  const lift = () => dispatchEvent(new PointerEvent("pointerup", { pointerId: 9 }));
  const startMs = Date.now();
  lift();
  for (const [index, { x, y }] of places.entries()) {
    const touch = { bubbles: true, pointerId: 9, clientX: x, clientY: y };
    targets[index]?.dispatchEvent(new PointerEvent("pointerdown", touch));
    if (index < places.length - 1) {
      lift();
    }
  }
  return startMs;
}
