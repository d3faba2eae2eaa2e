// Keeps in touch with the node: asks for its status, carries requests, and connects again.

import { Connection, Refusal } from "./connection.js";
import { currentSecret } from "./secret.js";
import { redraw, say, store } from "./store.js";

/**
 * @import { Exchanges, Status } from "./protocol.js"
 * @import { Contact } from "./store.js"
 */

const STATUS_INTERVAL_MS = 250;
const RETRY_INTERVAL_MS = 1000;
const STALLED_AFTER_MS = 5000;

/** These can take seconds, so each gets a connection of its own and holds up nothing. */
const SLOW_REQUESTS = new Set(["identify", "doctor", "configure", "assign"]);

/** @type {Connection | null} */
let connection = null;

/** @type {((status: Status, before: Status | null) => void)[]} */
const statusListeners = [];

/**
 * `before` is null for the first report of each connection.
 * @param {(status: Status, before: Status | null) => void} listener
 */
export function onStatus(listener) {
  statusListeners.push(listener);
}

/** Runs until the node turns the page away. */
export async function stayConnected() {
  while (currentSecret()) {
    try {
      connection = await Connection.open();
    } catch (error) {
      if (error instanceof Refusal) {
        store.refusal = explain(error);
        break;
      }
    }
    await pollUntilClosed();
    store.status = null;
    setContact("gone");
    await pause(RETRY_INTERVAL_MS);
  }
  setContact("locked");
}

/**
 * Sends a request, and fails as `Connection.ask` does.
 * @template {keyof Exchanges} Name
 * @param {Name} request
 * @param {Exchanges[Name][0]} fields
 * @returns {Promise<Exchanges[Name][1]>}
 */
export async function ask(request, fields) {
  if (connection && !SLOW_REQUESTS.has(request)) {
    return connection.ask(request, fields);
  }
  const aside = await Connection.open();
  try {
    return await aside.ask(request, fields);
  } finally {
    aside.close();
  }
}

/**
 * Sends what the user chose, and shows the outcome. A failure is told to the user, and gives null.
 * @template {keyof Exchanges} Name
 * @param {Name} request
 * @param {Exchanges[Name][0]} fields
 * @returns {Promise<Exchanges[Name][1] | null>}
 */
export async function act(request, fields) {
  try {
    const response = await ask(request, fields);
    await refresh();
    return response;
  } catch (error) {
    say(explain(error), { isError: true });
    return null;
  }
}

/** Fetches the status now, without waiting for its turn. */
export async function refresh() {
  const status = await ask("status", {});
  const before = store.status;
  store.status = status;
  for (const listener of statusListeners) {
    listener(status, before);
  }
  setContact("live");
  return status;
}

/**
 * A failure as a sentence.
 * @param {unknown} error
 */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  const capitalised = text.replace(/^(?!padlink)./u, (letter) => letter.toUpperCase());
  return capitalised.endsWith(".") ? capitalised : `${capitalised}.`;
}

async function pollUntilClosed() {
  while (connection) {
    const stallTimer = setTimeout(setContact, STALLED_AFTER_MS, "stalled");
    try {
      await refresh();
    } catch {
      connection.close();
      connection = null;
    }
    clearTimeout(stallTimer);
    await pause(connection ? STATUS_INTERVAL_MS : 0);
  }
}

/** @param {Contact} contact */
function setContact(contact) {
  store.contact = contact;
  redraw();
}

/**
 * @param {number} durationMs
 * @returns {Promise<void>}
 */
function pause(durationMs) {
  return new Promise((resolve) => {
    setTimeout(resolve, durationMs);
  });
}
