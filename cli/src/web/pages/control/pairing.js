// Opens pairing, calls another computer, and keeps track of how that is going.

import { Connection } from "./connection.js";
import { act, explain, refresh } from "./node.js";
import { redraw, say, showSection, store } from "./store.js";
import { tidy } from "./words.js";

/** @import { NodeEvent, Status } from "./protocol.js" */

export const pairing = {
  /** @type {number | null} How long the next to pair may stay. Null is for good. */
  guestForS: null,
  /** @type {string | null} What to call the computer that is being called. */
  calling: null,
  /** @type {string | null} Why the call has not got through. */
  problem: null,
  /** An invitation code has been asked for, and has not come yet. */
  awaitsCode: false,
};

/** @type {Connection | null} The connection that brings the news of the latest call. */
let news = null;

/**
 * Lets others ask to pair for the next ten minutes.
 * @param {{dial?: string, internet?: boolean}} [options]
 */
export async function openPairing(options = {}) {
  /** @type {Connection | undefined} */
  let connection;
  try {
    connection = await Connection.open(options.dial ? takeNews : undefined);
    await connection.ask("pair", { ...options, guest_for_s: pairing.guestForS });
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
  pairing.calling = name;
  pairing.problem = null;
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
  pairing.problem = null;
  await act("close_pairing", {});
}

/** @param {number | null} guestForS */
export async function chooseStay(guestForS) {
  pairing.guestForS = guestForS;
  redraw();
  // The node takes the time when pairing is opened, so an open window is opened afresh.
  if (store.status?.pairing_open) {
    await openPairing();
  }
}

/**
 * Takes up what the status says of pairing, which a terminal may be working too.
 * @param {Status} status
 * @param {Status | null} before
 */
export function followPairing(status, before) {
  if (status.pairing_open && status.guest_for_s !== before?.guest_for_s) {
    pairing.guestForS = status.guest_for_s ?? null;
  }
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
  pairing.problem = null;
  say(`Paired with ${tidy(newcomer.label)}.`);
  // After a phone the page stays, since the next friend needs the QR code too.
  if (store.section === "connect" && !newcomer.browser) {
    showSection("players");
  }
}

/** @param {NodeEvent} event */
function takeNews(event) {
  if (event.event === "failed") {
    pairing.problem = event.message;
    if (event.fatal) {
      endCall();
    }
  } else if (event.event === "confirm") {
    pairing.problem = null;
  } else if (event.event === "linked" && event.dialled !== null) {
    pairing.problem = null;
    endCall();
  }
  redraw();
}

function endCall() {
  news?.close();
  news = null;
  pairing.calling = null;
  redraw();
}
