// Names, numbers and times as the page writes them.

import { plainName } from "../shared/dom.js";

/** @import { Access, Device, Peer, Source, Status } from "./protocol.js" */

/** A longer name is cut short within a sentence, so that it cannot push the rest out of sight. */
const MAX_NAME_LENGTH = 40;

/** @type {Record<Access, string | null>} */
export const RESTRICTIONS = {
  allowed: null,
  muted: "Muted",
  kicked: "Kicked",
  not_chosen: "Kept out",
  needs_permission: "Needs permission",
};

/**
 * Tells a device from every other. An id alone does not, since each peer chooses its own.
 * @param {Source} device
 */
export function keyOf({ peer, id }) {
  return `${peer ?? "here"}/${id}`;
}

/**
 * A name that someone else chose, fit to stand in a sentence.
 * @param {string} name
 */
export function tidy(name) {
  const letters = Array.from(plainName(name).trim());
  if (letters.length <= MAX_NAME_LENGTH) {
    return letters.join("") || "(no name)";
  }
  // The end is kept, since that is where the node puts what tells namesakes apart.
  const start = letters.slice(0, MAX_NAME_LENGTH - 12).join("");
  return `${start}…${letters.slice(-11).join("")}`;
}

/**
 * @param {Status} status
 * @param {string | null} fingerprint
 */
export function findPeer(status, fingerprint) {
  return status.peers.find((peer) => peer.peer === fingerprint);
}

/**
 * @param {Status} status
 * @param {string | null} fingerprint Null for this computer.
 */
export function peerName(status, fingerprint) {
  if (fingerprint === null) {
    return tidy(status.name);
  }
  return tidy(findPeer(status, fingerprint)?.label ?? fingerprint.slice(0, 8));
}

/**
 * A device's name with its owner's, since friends often have the same pad.
 * @param {Status} status
 * @param {Device} device
 */
export function deviceName(status, device) {
  return `${tidy(device.name)} from ${peerName(status, device.peer)}`;
}

/**
 * Why a peer has no delay to show, if it has none.
 * @param {Peer} peer
 */
export function linkProblem(peer) {
  if (!peer.linked) {
    return "Not connected";
  }
  return peer.path === "direct" && !peer.heard ? "Connected, but no input arrives" : null;
}

/** @param {number} delayMs */
export function milliseconds(delayMs) {
  return `${delayMs.toFixed(delayMs < 10 ? 1 : 0)} ms`;
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function count(amount, noun) {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/**
 * A span of time, roughly: "3 hours".
 * @param {number} seconds
 */
export function span(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  if (minutes < 90) {
    return count(minutes, "minute");
  }
  const hours = Math.round(minutes / 60);
  return hours < 48 ? count(hours, "hour") : count(Math.round(hours / 24), "day");
}

/**
 * How long it is until a time, or since it.
 * @param {number} unixS
 */
export function spanFromNow(unixS) {
  return span(Math.abs(unixS - Date.now() / 1000));
}
