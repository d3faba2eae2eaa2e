// The section with what the node has said and done.

import { ask } from "./node.js";
import { redraw, store } from "./store.js";
import { h } from "./view.js";
import { copyButton, emptyState, prose, waiting } from "./widgets.js";

/** @import { LogEntry } from "./protocol.js" */

const REFETCH_MS = 1000;
const TIME = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
});

/** @type {LogEntry[] | null} The oldest first. */
let entries = null;
let fetchedAtMs = -Infinity;

/** Fetches the log now and then, while it is shown. */
export async function followLog() {
  if (store.section !== "log" || performance.now() - fetchedAtMs < REFETCH_MS) {
    return;
  }
  fetchedAtMs = performance.now();
  const response = await ask("log", {}).catch(() => null);
  entries = response?.entries ?? entries;
  redraw();
}

export function logView() {
  const title = h("h1", {}, "Log");
  if (!entries) {
    return [h("div.heading", {}, title, waiting("Fetching it…"))];
  }
  const lines = entries.map((entry) => `${dateOf(entry).toISOString()} ${entry.text}`);
  return [
    h(
      "div.heading",
      {},
      title,
      h("p.muted", {}, "The latest first. It holds no input, and is not kept on disk."),
      copyButton("Copy the log", lines.join("\n")),
    ),
    entries.length === 0
      ? emptyState("list", "Nothing has happened yet", "Pairings, pads and problems show here.")
      : h("ol.log", {}, entries.toReversed().map(row)),
  ];
}

/** @param {LogEntry} entry */
function row(entry) {
  const time = h("time", {}, TIME.format(dateOf(entry)));
  return h("li", { key: `${entry.at_unix_s} ${entry.text}` }, time, h("p", {}, prose(entry.text)));
}

/** @param {LogEntry} entry */
function dateOf(entry) {
  return new Date(entry.at_unix_s * 1000);
}
