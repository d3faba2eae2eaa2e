// Follows every device's input, for as long as the page can be seen.

import { Connection } from "./connection.js";
import { keyOf } from "./words.js";

/** @import { Description, Input, NodeEvent } from "./protocol.js" */

/**
 * @typedef {object} LiveDevice
 * @property {Description} description
 * @property {Input} input
 * @property {Set<number>} tapped Pressed since it was last drawn, so that no tap goes unseen.
 * @property {boolean} hasChanged Since it was last drawn.
 */

/** @type {Map<string, LiveDevice>} By `keyOf`. */
export const liveDevices = new Map();

/** @type {((event: NodeEvent) => void)[]} */
const listeners = [];

/** @type {Connection | "opening" | null} */
let stream = null;

/** @param {(event: NodeEvent) => void} listener */
export function onTraffic(listener) {
  listeners.push(listener);
}

export function isFollowing() {
  return stream instanceof Connection;
}

/** Starts or stops following. A hidden page stops, since a game may need the processor. */
export function followWhileVisible() {
  if (document.hidden && stream instanceof Connection) {
    stream.close();
  } else if (!document.hidden && stream === null) {
    void follow();
  }
}

async function follow() {
  stream = "opening";
  /** @type {Connection | undefined} */
  let connection;
  try {
    connection = await Connection.open(take);
    await connection.ask("follow", {});
    stream = connection;
    await connection.closed;
  } catch {
    // The next status tries again, and until then the pads are drawn from the status.
    connection?.close();
  }
  stream = null;
  liveDevices.clear();
}

/** @param {NodeEvent} event */
function take(event) {
  if (event.event === "device") {
    const key = keyOf(event.source);
    const input = liveDevices.get(key)?.input ?? {};
    liveDevices.set(key, { description: event.device, input, tapped: new Set(), hasChanged: true });
  } else if (event.event === "input") {
    takeInput(liveDevices.get(keyOf(event.source)), event.input);
  } else if (event.event === "gone") {
    liveDevices.delete(keyOf(event.source));
  }
  for (const listener of listeners) {
    listener(event);
  }
}

/**
 * @param {LiveDevice | undefined} device
 * @param {Input} input
 */
function takeInput(device, input) {
  if (!device) {
    return;
  }
  device.input = input;
  device.hasChanged = true;
  for (const button of input.buttons ?? []) {
    device.tapped.add(button);
  }
}
