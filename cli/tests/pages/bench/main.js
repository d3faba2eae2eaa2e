// Times a touch from the page's event to the consumer's output, beside a bare WebSocket.
// docs/testing.md has the method. Run it with `ci/pages --bench [ROUNDS]`.

import assert from "node:assert/strict";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

import { sharedBrowser } from "../support/browser.js";
import { PHONE_IN_A_CROWD } from "../support/player.js";
import { endWholeFile, wholeFile } from "../support/scope.js";
import { checkClock, CLOCK_FLAGS, nowUs, stopWatchingNetwork } from "./clock.js";
import { report, Tally } from "./report.js";
import { startBare, startPadlink } from "./sides.js";

/** @import { TabOptions } from "../support/browser.js" */
/** @import { TimedWindow } from "./clock.js" */
/** @import { Player, Side } from "./sides.js" */

/** Each window would load two pages of Chromium's own, for an address bar that nobody sees. */
const NO_HIDDEN_PAGES = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup";

/**
 * @typedef {object} Part
 * @property {number} browsers On each side.
 * @property {TabOptions} tab
 * @property {number} longestGapMs Between two changes of one browser's button.
 * @property {number} share Of the rounds. A crowd gives many more samples in each.
 */

/** @type {Part[]} */
const PARTS = [
  { browsers: 1, tab: { screen: "phone" }, longestGapMs: 130, share: 1 },
  { browsers: 16, tab: PHONE_IN_A_CROWD, longestGapMs: 430, share: 0.2 },
];

const DEFAULT_ROUNDS = 50;

/** These let the browser compile the page's hot code, and are not scored. */
const WARM_UP_ROUNDS = 2;

/** Half of them are presses, and half releases. */
const CHANGES_PER_ROUND = 20;

/** The node holds a shorter tap for the game to see, which would count as delay. */
const SHORTEST_GAP_MS = 70;

/** Before and after a round's changes, so that none meets our own messages to the browser. */
const QUIET_MS = 200;

/**
 * Runs in the page. It presses and releases the button, and returns the time of each event.
 * @param {Element} button
 * @param {{ gapsMs: number[], quietMs: number }} plan
 */
async function tap(button, { gapsMs, quietMs }) {
  const clock = /** @type {TimedWindow} */ (window).chrome?.benchmarking;
  /** @param {number} ms */
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const { x, y, width, height } = button.getBoundingClientRect();
  const place = { clientX: x + width / 2, clientY: y + height / 2 };
  // A page may capture a pointer only if it exists, and the first always does.
  const pointer = { ...place, pointerId: 1, pointerType: "touch", bubbles: true, cancelable: true };

  const timesUs = [];
  await pause(quietMs);
  for (const [index, gapMs] of gapsMs.entries()) {
    await pause(gapMs);
    const event = new PointerEvent(index % 2 === 0 ? "pointerdown" : "pointerup", pointer);
    timesUs.push(clock?.hiResTime() ?? NaN);
    button.dispatchEvent(event);
  }
  await pause(quietMs);
  return timesUs;
}

/**
 * Uneven, so that the changes do not keep step with frames, timers or other browsers.
 * @param {number} longestMs
 */
function drawGapsMs(longestMs) {
  const drawOne = () => SHORTEST_GAP_MS + Math.random() * (longestMs - SHORTEST_GAP_MS);
  return Array.from({ length: CHANGES_PER_ROUND }, drawOne);
}

/**
 * Has all of one side's players tap at once.
 * @param {Player[]} players
 * @param {number[][]} gapsMs For each of them.
 * @param {Tally} tally
 */
async function playRound(players, gapsMs, tally) {
  const before = processorTimes();
  const playing = players.map(async ({ button, seen }, index) => {
    seen.length = 0;
    const sentUs = await button.evaluate(tap, { gapsMs: gapsMs[index], quietMs: QUIET_MS });
    const deadlineUs = nowUs() + 1_000_000;
    while (seen.length < sentUs.length && nowUs() < deadlineUs) {
      await sleep(QUIET_MS);
    }
    tally.add(sentUs, seen);
  });
  await Promise.all(playing);
  const after = processorTimes();
  tally.addLoad(after.allMs - before.allMs, after.idleMs - before.idleMs);
}

/** The sums over all cores, since the machine started. */
function processorTimes() {
  let allMs = 0;
  let idleMs = 0;
  for (const { times } of cpus()) {
    allMs += times.user + times.nice + times.sys + times.irq + times.idle;
    idleMs += times.idle;
  }
  return { allMs, idleMs };
}

/**
 * The sides take turns at the same rounds, so that a change in the machine's speed meets both.
 * @param {{ side: Side, players: Player[] }[]} teams
 * @param {Part} part
 * @param {number} rounds
 */
async function measure(teams, { browsers, tab, longestGapMs }, rounds) {
  for (const { side, players } of teams) {
    while (players.length < browsers) {
      const player = await side.addPlayer(tab);
      await checkClock(player.button.page());
      await stopWatchingNetwork(player.button.page());
      players.push(player);
    }
  }
  const tallies = teams.map(({ side }) => new Tally(side.name));
  for (let round = -WARM_UP_ROUNDS; round < rounds; round += 1) {
    const gapsMs = Array.from({ length: browsers }, () => drawGapsMs(longestGapMs));
    for (const [index, { players }] of teams.entries()) {
      await playRound(players, gapsMs, round < 0 ? new Tally("Warm-up") : tallies[index]);
    }
  }
  const [padlink, bare] = tallies;
  return { browsers, padlink, bare };
}

async function main() {
  const rounds = Number(process.argv[2] ?? DEFAULT_ROUNDS);
  assert(Number.isInteger(rounds) && rounds > 0, "usage: ci/pages --bench [ROUNDS]");
  const browser = await sharedBrowser("chromium", [...CLOCK_FLAGS, NO_HIDDEN_PAGES]);
  const padlink = await startPadlink(wholeFile);
  const bare = await startBare(wholeFile, { realTime: padlink.priority === "real_time" });
  const teams = [padlink, bare].map((side) => ({ side, players: [] }));

  const results = [];
  for (const part of PARTS) {
    const count = Math.ceil(rounds * part.share);
    console.error(`${count} rounds with ${part.browsers} playing on each side`);
    results.push(await measure(teams, part, count));
  }
  const machine = `${cpus().length} cores of ${cpus()[0].model.trim()}`;
  console.log(`Measured on ${machine}, with Chromium ${browser.version()}.`);
  console.log(`Both servers had the priority \`${padlink.priority}\`.\n`);
  console.log(report(results));
}

try {
  await main();
} finally {
  await endWholeFile();
}
