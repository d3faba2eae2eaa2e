// What several parts of the page need to know, and the way to ask for it to be drawn again.

/** @import { Status } from "./protocol.js" */

/**
 * - `connecting`: the node has not answered yet.
 * - `stalled`: it is connected, but has stopped answering.
 * - `gone`: it has stopped, or cannot be reached.
 * - `locked`: the page has no secret, or the node has turned it away.
 * @typedef {"connecting" | "live" | "stalled" | "gone" | "locked"} Contact
 * @typedef {"players" | "connect" | "peers" | "checkup" | "log"} SectionId
 */

const MESSAGE_MS = 5000;
const ERROR_MESSAGE_MS = 15_000;

export const store = {
  /** @type {Contact} */
  contact: "connecting",
  /** @type {string | null} Why the node has turned the page away. */
  refusal: null,
  /** @type {Status | null} The node's latest report. */
  status: null,
  /** @type {SectionId | null} It is chosen once the node has reported. */
  section: null,
  /** @type {{text: string, isError: boolean} | null} What came of the user's last action. */
  message: null,
};

/** @type {() => void} */
let draw = () => undefined;
let isDrawDue = false;
let messageTimer = 0;

/** @param {() => void} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
  redraw();
}

/** Draws the page once the code that is running has made all of its changes. */
export function redraw() {
  if (isDrawDue) {
    return;
  }
  isDrawDue = true;
  queueMicrotask(() => {
    isDrawDue = false;
    draw();
  });
}

/** @param {SectionId} section */
export function showSection(section) {
  store.section = section;
  redraw();
}

/**
 * Tells the user something for a few seconds.
 * @param {string} text
 * @param {{isError?: boolean}} [options]
 */
export function say(text, { isError = false } = {}) {
  store.message = { text, isError };
  window.clearTimeout(messageTimer);
  messageTimer = window.setTimeout(clearMessage, isError ? ERROR_MESSAGE_MS : MESSAGE_MS);
  redraw();
}

export function clearMessage() {
  store.message = null;
  redraw();
}
