// The benchmark's sums, and its tables in Markdown.

/** @import { Player } from "./sides.js" */

/** padlink may take this many times as long as the bare WebSocket. */
const TARGET_RATIO = 1.5;

const PERCENTILES = [50, 99];

/** What one side did in all of its rounds. */
export class Tally {
  /** @type {number[]} */
  #delaysUs = [];
  #allMs = 0;
  #idleMs = 0;
  pressesSent = 0;
  pressesSeen = 0;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  /**
   * Counts one player's round, in which presses and releases alternated.
   * @param {number[]} sentUs
   * @param {Player["seen"]} seen
   */
  add(sentUs, seen) {
    this.pressesSent += sentUs.length / 2;
    this.pressesSeen += seen.filter(({ pressed }) => pressed).length;
    // Once a change is missing, there is no telling which of the others is which.
    if (seen.length === sentUs.length) {
      this.#delaysUs.push(...seen.map(({ atUs }, index) => atUs - sentUs[index]));
    }
  }

  /**
   * Counts the processor time of one round.
   * @param {number} allMs
   * @param {number} idleMs
   */
  addLoad(allMs, idleMs) {
    this.#allMs += allMs;
    this.#idleMs += idleMs;
  }

  /** Near 100, the delays are mostly browsers that wait for a core. */
  get busyPercent() {
    return Math.round(100 * (1 - this.#idleMs / this.#allMs));
  }

  /** @param {number} percent */
  percentileUs(percent) {
    const sorted = this.#delaysUs.toSorted((one, other) => one - other);
    return sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? NaN;
  }
}

/** @typedef {{ browsers: number, padlink: Tally, bare: Tally }} Result */

/** @param {Result[]} results */
export function report(results) {
  return [
    row("Browsers", "Carried by", "p50", "p99", "Presses sent", "Presses seen", "Machine busy"),
    "|--:|---|--:|--:|--:|--:|--:|",
    ...results.flatMap(figureRows),
    "",
    row("Measure", "Figure", "Target", "Result"),
    "|---|---|---|---|",
    ...results.flatMap(targetRows),
  ].join("\n");
}

/** @param {Result} result */
function figureRows({ browsers, padlink, bare }) {
  return [padlink, bare].map((tally) => {
    const delays = PERCENTILES.map((percent) => duration(tally.percentileUs(percent)));
    const presses = [tally.pressesSent, tally.pressesSeen];
    return row(browsers, tally.name, ...delays, ...presses, `${tally.busyPercent}%`);
  });
}

/** @param {Result} result */
function targetRows({ browsers, padlink, bare }) {
  const subject = browsers === 1 ? "One browser" : `${browsers} browsers`;
  const ratios = PERCENTILES.map((percent) => {
    const ratio = padlink.percentileUs(percent) / bare.percentileUs(percent);
    const measure = `${subject}: p${percent} against a bare WebSocket`;
    const target = `at most ${TARGET_RATIO} times`;
    return row(measure, `${ratio.toFixed(2)} times`, target, verdict(ratio <= TARGET_RATIO));
  });
  const lost = padlink.pressesSent - padlink.pressesSeen;
  const figure = `${lost} of ${padlink.pressesSent}`;
  return [...ratios, row(`${subject}: presses lost`, figure, "none", verdict(lost === 0))];
}

/** @param {...(string | number)} cells */
function row(...cells) {
  return `| ${cells.join(" | ")} |`;
}

/** @param {number} us */
function duration(us) {
  return us < 1000 ? `${us.toFixed(0)} µs` : `${(us / 1000).toFixed(2)} ms`;
}

/** @param {boolean} met */
function verdict(met) {
  return met ? "met" : "**missed**";
}
