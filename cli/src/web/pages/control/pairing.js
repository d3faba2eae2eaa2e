// Opens pairing, calls another computer, and keeps track of how that is going.

import { Connection } from "./connection.js";
import { act, explain, refresh } from "./node.js";
import { redraw, say, showSection, store } from "./store.js";
import { tidy } from "./words.js";

/** @import { NodeEvent, PairOptions, Status } from "./protocol.js" */

/**
 * @typedef {object} Call
 * @property {string} dial A name, an address or an invitation code.
 * @property {string} name What to call that computer meanwhile.
 * @property {string | null} problem Why it has not got through.
 * @property {boolean} hasFailed The node has given up.
 */

export const pairing = {
  /** @type {Call | null} The latest call, until it gets through or is stopped. */
  call: null,
  /** An invitation code has been asked for, and has not come yet. */
  awaitsCode: false,
};

/** @type {Connection | null} The connection that brings the news of the latest call. */
let news = null;

/**
 * Lets others ask to pair for the next ten minutes.
 * @param {PairOptions} [options]
 */
export async function openPairing(options = {}) {
  /** @type {Connection | undefined} */
  let connection;
  try {
    connection = await Connection.open(options.dial ? takeNews : undefined);
    await connection.ask("pair", { keep_guest_time: true, ...options });
    await refresh();
  } catch (error) {
    connection?.close();
    say(explain(error), { isError: true });
    return false;
  }
  if (options.dial) {
    news?.close();
    news = connection;
  } else {
    connection.close();
  }
  return true;
}

/**
 * @param {string} dial A name, an address or an invitation code.
 * @param {string} name What to call it meanwhile.
 */
export async function call(dial, name) {
  endCall();
  pairing.call = { dial, name, problem: null, hasFailed: false };
  redraw();
  if (!(await openPairing({ dial }))) {
    endCall();
  }
}

export async function makeInvitation() {
  pairing.awaitsCode = await openPairing({ internet: true });
  redraw();
}

/** Also ends any call. */
export async function closePairing() {
  endCall();
  await act("close_pairing", {});
}

/**
 * Does as `padlink pair --guest` does, so it opens pairing too.
 * @param {number | null} guestForS How long the next to pair may stay. Null is for good.
 */
export function chooseStay(guestForS) {
  return openPairing({ guest_for_s: guestForS, keep_guest_time: false });
}

/**
 * Takes up what the status says of pairing, which a terminal may be working too.
 * @param {Status} status
 * @param {Status | null} before
 */
export function followPairing(status, before) {
  if (status.code || !before) {
    pairing.awaitsCode = false;
  }
  if (!before || (before.pairing_open && !status.pairing_open)) {
    endCall();
  }
  const known = new Set(before?.peers.map((peer) => peer.peer));
  const newcomer = before && status.peers.find((peer) => !known.has(peer.peer));
  if (!newcomer) {
    return;
  }
  if (pairing.call?.hasFailed) {
    endCall();
  }
  say(`Paired with ${tidy(newcomer.label)}.`);
  // After a phone the page stays, since the next friend needs the QR code too.
  if (store.section === "connect" && !newcomer.browser) {
    showSection("players");
  }
}

/** @param {NodeEvent} event */
function takeNews(event) {
  const { call: current } = pairing;
  if (!current || current.hasFailed) {
    return;
  }
  if (event.event === "failed") {
    current.problem = event.message;
    current.hasFailed = event.fatal;
  } else if (event.event === "confirm") {
    current.problem = null;
  } else if (event.event === "linked" && event.dialled !== null) {
    endCall();
  }
  redraw();
}

function endCall() {
  news?.close();
  news = null;
  pairing.call = null;
  redraw();
}
