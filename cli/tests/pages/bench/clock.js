// The one clock of the benchmark: the kernel's monotonic one, in microseconds.

import assert from "node:assert/strict";

/** @import { Readable } from "node:stream" */
/** @import { Page } from "playwright-core" */

/** @typedef {Window & { chrome?: { benchmarking: { hiResTime(): number } } }} TimedWindow */

/** `performance.now` is blurred by 100 µs. These make the full Chromium show the clock. */
export const CLOCK_FLAGS = ["--enable-benchmarking", "--enable-benchmarking-api"];

export function nowUs() {
  return Number(process.hrtime.bigint()) / 1000;
}

/**
 * Fails unless the page's clock is ours.
 * @param {Page} page
 */
export async function checkClock(page) {
  const beforeUs = nowUs();
  const pageUs = await page.evaluate(() => {
    return /** @type {TimedWindow} */ (window).chrome?.benchmarking.hiResTime() ?? NaN;
  });
  assert(beforeUs <= pageUs && pageUs <= nowUs(), "Chromium's clock is not the monotonic one");
}

/**
 * Passes on each line of a process's output, with the time when it came, before anything parses it.
 * @param {Readable} output
 * @param {(line: string, atUs: number) => void} onLine
 */
export function timeLines(output, onLine) {
  let unfinished = "";
  output.prependListener("data", (chunk) => {
    const atUs = nowUs();
    const lines = `${unfinished}${chunk}`.split("\n");
    unfinished = lines.pop() ?? "";
    lines.forEach((line) => onLine(line, atUs));
  });
}
