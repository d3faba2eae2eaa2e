// Opens pairing, calls another computer, and keeps track of how that is going.

import { Connection } from "./connection.js";
import { isSameDestination } from "./destination.js";
import { act, explain, refresh } from "./node.js";
import { redraw, say, showSection, store } from "./store.js";
import { tidy } from "./words.js";

/** @import { NodeEvent, PairOptions, Status } from "./protocol.js" */

/**
 * @typedef {object} Call
 * @property {string} dial A name, an address or an invitation code.
 * @property {string | null} dialling The address that the node calls in place of that, if any.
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
  const connection = await requestPairing(options);
  connection?.close();
  return connection !== null;
}

/**
 * @param {string} dial A name, an address or an invitation code.
 * @param {string} name What to call it meanwhile.
 */
export async function call(dial, name) {
  endCall();
  /** @type {Call} */
  const placed = { dial, dialling: null, name, problem: null, hasFailed: false };
  pairing.call = placed;
  const connection = await requestPairing({ dial }, placed);
  if (pairing.call !== placed) {
    connection?.close();
  } else if (connection) {
    news = connection;
  } else {
    endCall();
  }
}

/**
 * Returns the connection that the request has taken over. A failure is told to the user.
 * @param {PairOptions} options
 * @param {Call} [placed] The call that it makes, which is then given the news.
 */
async function requestPairing(options, placed) {
  /** @type {Connection | undefined} */
  let connection;
  try {
    connection = await Connection.open((event) => placed && takeNews(placed, event));
    const { dialling } = await connection.ask("pair", { keep_guest_time: true, ...options });
    if (placed) {
      placed.dialling = dialling ?? null;
    }
    await refresh();
    return connection;
  } catch (error) {
    connection?.close();
    say(explain(error), { isError: true });
    return null;
  }
}

export async function makeInvitation() {
  pairing.awaitsCode = await openPairing({ internet: true });
  redraw();
}

/** Also ends any call, and the wait for a code. */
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
  if (status.code || !status.pairing_open || !before) {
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

/**
 * The news is of all pairing: also of strangers who call here, and of earlier calls that go on.
 * @param {Call} placed
 * @param {NodeEvent} event
 */
function takeNews(placed, event) {
  if (placed !== pairing.call || placed.hasFailed) {
    return;
  }
  if (event.event === "failed" && isAbout(placed, event.dialled)) {
    placed.problem = event.message;
    placed.hasFailed = event.fatal;
  } else if (event.event === "confirm" && !event.browser) {
    placed.problem = null;
  } else if (event.event === "linked" && isAbout(placed, event.dialled)) {
    endCall();
  }
  redraw();
}

/**
 * @param {Call} placed
 * @param {string | null | undefined} dialled Whom some news is about, if this computer called it.
 */
function isAbout({ dial, dialling }, dialled) {
  const peers = store.status?.peers ?? [];
  return typeof dialled === "string" && isSameDestination(dialled, dialling ?? dial, peers);
}

function endCall() {
  news?.close();
  news = null;
  pairing.call = null;
  redraw();
}
