// Decides which gamepad, if any, may work the page.
//
// A browser shows a page every pad that the computer has: one that is being played with, and the
// virtual pads of guests too. So no pad does anything here until someone gives it the page, by
// holding Back and Start. A guest can hold those as well, but then the node has seen them held,
// since it is what works the virtual pad. So a hold counts only if no peer's device had a button
// down meanwhile: any button, since a peer chooses what its device claims to be, and with that how
// the browser numbers them.

import { refresh } from "./node.js";
import { redraw, say } from "./store.js";
import { isFollowing } from "./traffic.js";

/** @import { Input, NodeEvent, Status } from "./protocol.js" */

const HOLD_MS = 1000;

/** A pad that is left alone this long gives the page back, in case its next use is play. */
const IDLE_MS = 120_000;

/** Back and Start, which play seldom holds together. */
const CHORD = [8, 9];

/** The page has no use for the triggers, so pulling one is play. */
const TRIGGERS = [6, 7];

export const steering = {
  /** @type {string | null} The `identify` of the pad that has the page. */
  pad: null,
  /** Whether there is any pad that could be given the page. */
  isPadPresent: false,
};

/** @type {Map<string, {sinceMs: number, isSpent: boolean}>} The pads that hold the chord. */
const holds = new Map();

/** When a peer's device may last have had a button down. */
let guestHeldAtMs = -Infinity;
let usedAtMs = 0;

/**
 * Takes one look at the pads.
 * @param {Gamepad[]} pads None while the page does not have the focus.
 * @returns {Gamepad | undefined} The one that has the page.
 */
export function steeringPad(pads) {
  const nowMs = performance.now();
  const isPadPresent = pads.length > 0 && isFollowing();
  if (steering.isPadPresent !== isPadPresent) {
    steering.isPadPresent = isPadPresent;
    redraw();
  }
  if (!isFollowing()) {
    guestHeldAtMs = nowMs;
  }
  watchChords(pads, nowMs);

  const pad = pads.find((each) => identify(each) === steering.pad);
  const isPlaying = TRIGGERS.some((index) => (pad?.buttons[index]?.value ?? 0) > 0.5);
  if (!pad || isPlaying || nowMs - usedAtMs > IDLE_MS) {
    givePageTo(null);
    return undefined;
  }
  return pad;
}

/** Notes that the pad has just been used on the page. */
export function noteUse() {
  usedAtMs = performance.now();
}

/** @param {NodeEvent} event */
export function watchGuestsInput(event) {
  const isGuestHolding = event.event === "input" && event.source.peer && holdsButton(event.input);
  // What an overflow dropped could have been anything.
  if (isGuestHolding || event.event === "overflow") {
    guestHeldAtMs = performance.now();
  }
}

/**
 * @param {Status} status
 * @param {Status | null} before
 */
export function watchStatus(status, before) {
  if (status.devices.some((device) => device.peer && holdsButton(device.input))) {
    guestHeldAtMs = performance.now();
  }
  if (steering.pad && before && countPlayed(status) > countPlayed(before)) {
    givePageTo(null);
    say("A game has this computer's pad now, so the page has let go of it.");
  }
}

/**
 * How many games get how many of this computer's devices.
 * @param {Status} status
 */
export function countPlayed(status) {
  const given = status.devices.filter((device) => !device.taken_back);
  const uses = given.flatMap(({ consumers }) => consumers);
  return uses.filter(({ access }) => access === "allowed").length;
}

/** @param {Input} input */
function holdsButton(input) {
  return input.buttons !== undefined || input.povs !== undefined;
}

/**
 * @param {Gamepad[]} pads
 * @param {number} nowMs
 */
function watchChords(pads, nowMs) {
  const holding = pads
    .filter((pad) => CHORD.every((index) => pad.buttons[index]?.pressed))
    .map(identify);
  for (const pad of holds.keys()) {
    if (!holding.includes(pad)) {
      holds.delete(pad);
    }
  }
  for (const pad of holding) {
    const hold = holds.get(pad) ?? { sinceMs: nowMs, isSpent: false };
    holds.set(pad, hold);
    if (!hold.isSpent && nowMs - hold.sinceMs >= HOLD_MS) {
      hold.isSpent = true;
      void completeHold(pad, hold);
    }
  }
}

/**
 * @param {string} pad
 * @param {{sinceMs: number}} hold
 */
async function completeHold(pad, hold) {
  if (steering.pad === pad) {
    givePageTo(null);
    return;
  }
  // Input events can lag, so the node is also asked what its peers hold right now.
  const status = await refresh().catch(() => null);
  if (!status || holds.get(pad) !== hold) {
    return;
  }
  if (guestHeldAtMs >= hold.sinceMs) {
    say(
      "Only this computer's own pads can work the page. Try again while no guest presses anything.",
    );
    return;
  }
  noteUse();
  givePageTo(pad);
}

/** @param {string | null} pad */
function givePageTo(pad) {
  if (steering.pad !== pad) {
    steering.pad = pad;
    redraw();
  }
}

/** Lets go when a pad is unplugged, since the next one to come may get its number. */
export function forgetPads() {
  holds.clear();
  givePageTo(null);
}

/** @param {Gamepad} pad */
function identify(pad) {
  return `${pad.index} ${pad.id}`;
}
