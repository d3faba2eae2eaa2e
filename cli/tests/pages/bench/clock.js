// Taking times without disturbing them. There is one clock: the kernel's monotonic one.

import assert from "node:assert/strict";

/** @import { Readable } from "node:stream" */
/** @import { CDPSession, Page } from "playwright-core" */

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
 * As much of Playwright's insides as it takes to reach its own DevTools session with a page.
 * @typedef {{ delegate: { _mainFrameSession: { _client: CDPSession } } }} InnerPage
 * @typedef {Page & { _connection?: { toImpl(page: Page): InnerPage } }} OuterPage
 */

/**
 * Playwright has Chromium report every WebSocket message. That would add the same delay to both
 * sides, and so bring their ratio closer to 1. Its public interface cannot turn that off.
 * @param {OuterPage} page
 */
export async function stopWatchingNetwork(page) {
  assert(page._connection, "Playwright's insides have changed");
  const inner = page._connection.toImpl(page);
  await inner.delegate._mainFrameSession._client.send("Network.disable");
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
