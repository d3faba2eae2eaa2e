// A full house: sixteen browsers on the real pad page, and one more that finds no seat.

import assert from "node:assert/strict";
import { test } from "node:test";

import { pointOf } from "./support/fingers.js";
import { openTab, startNode } from "./support/index.js";
import { PHONE_IN_A_CROWD, pressJoin, seatHeading, touchButton } from "./support/player.js";
import { assertInstantTapsArrive, FACE_BUTTONS, statesOf } from "./support/taps.js";

/** @import { PadlinkNode, Tab } from "./support/index.js" */

/** @typedef {{ tab: Tab, peer: string }} Friend */

const PLAYERS = 16;
const TAPS_EACH = 10;

/** The end of a tune, which is enough to tell sixteen apart. */
const INSTANT_TAPS_EACH = 3;

/** After this, the node releases a pad whose page it has not heard from. */
const SILENCE_MS = 500;

/**
 * The buttons that one player taps, never the same twice running. The steps between them spell its
 * number in base 3, so no two players tap alike, and input that went to the wrong one would show.
 * @param {number} player
 */
function tuneOf(player) {
  const digits = [...player.toString(3).padStart(TAPS_EACH, "0")];
  let button = 0;
  return digits.map((digit) => {
    button = (button + 1 + Number(digit)) % FACE_BUTTONS.length;
    return button;
  });
}

/**
 * Taps each button of a tune, and returns how long each tap took. It waits for the game to see each
 * change, since on a busy machine the node would rightly drop a tap that came late.
 * @param {PadlinkNode} den
 * @param {Friend} friend
 * @param {number[]} tune
 */
async function play(den, { tab, peer }, tune) {
  const places = await Promise.all(FACE_BUTTONS.map((name) => pointOf(touchButton(tab, name))));
  const latest = () => statesOf(den, peer).at(-1);
  const durationsMs = [];
  for (const button of tune) {
    const startMs = performance.now();
    await tab.fingers.down(0, places[button]);
    await den.until(() => latest() === `${button}`);
    await tab.fingers.up(0);
    await den.until(() => latest() === "");
    durationsMs.push(performance.now() - startMs);
  }
  return durationsMs;
}

/**
 * Fails unless the game saw the tune's presses and releases once each, and in order. If the machine
 * stalls in mid-tap, the node rightly releases the pad until it hears from the page again. So only
 * a tap that took long enough for that may have been seen twice.
 * @param {string[]} states
 * @param {number[]} tune
 * @param {number[]} durationsMs
 */
function assertPlayed(states, tune, durationsMs) {
  const taps = tune.map((button, tap) => {
    return durationsMs[tap] < SILENCE_MS ? `${button}-` : `(${button}-+)+`;
  });
  // A dash is the pad at rest, which is also how a new one may first be reported.
  const seen = states.map((state) => state || "-").join("");
  assert.match(seen, new RegExp(`^-?${taps.join("")}$`));
}

test("sixteen browsers play at once, and a seventeenth waits", async (t) => {
  const den = await startNode(t, ["use", "--print", "--web=0"]);
  const link = await den.padUrl();
  // A page in play keeps the machine busy, so all are loaded before any joins.
  const tabs = [];
  while (tabs.length < PLAYERS + 1) {
    tabs.push(await openTab(t, link, PHONE_IN_A_CROWD));
  }
  /** @type {Friend[]} */
  const friends = [];
  for (const tab of tabs.slice(0, PLAYERS)) {
    await pressJoin(tab);
    const { peer } = await den.approve();
    const { player } = await den.seen("placed", (event) => event.peer === peer);
    friends.push({ tab, peer });
    assert.equal(player, friends.length);
  }
  await Promise.all(
    friends.map(({ tab }, index) => seatHeading(tab, `Player ${index + 1}`).waitFor()),
  );

  const playing = friends.map((friend, index) => play(den, friend, tuneOf(index + 1)));
  const durationsMs = await Promise.all(playing);
  for (const [index, { peer }] of friends.entries()) {
    assertPlayed(statesOf(den, peer), tuneOf(index + 1), durationsMs[index]);
  }
  const slowTaps = durationsMs.flat().filter((ms) => ms >= SILENCE_MS).length;
  t.diagnostic(`${slowTaps} of ${PLAYERS * TAPS_EACH} taps took ${SILENCE_MS} ms or more`);

  const tappers = friends.map((friend, index) => {
    return { ...friend, tune: tuneOf(index + 1).slice(-INSTANT_TAPS_EACH) };
  });
  t.diagnostic(`Rounds of instant taps: ${await assertInstantTapsArrive(den, tappers)}`);

  const late = tabs[PLAYERS];
  await pressJoin(late);
  const { peer } = await den.approve();
  const { state } = await den.seen("placed", (event) => event.peer === peer);
  assert.equal(state, "waiting");
  await seatHeading(late, "No seat").waitFor();

  const leaver = friends[4].tab.page;
  await leaver.getByRole("button", { name: "Menu" }).click();
  await leaver.getByRole("button", { name: "Leave the game" }).click();
  await seatHeading(late, "Player 5").waitFor();
});
