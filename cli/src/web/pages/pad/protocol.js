// The messages on the page's socket, and the numbers that the page and the node agree on.

export const PROTOCOL_VERSION = 1;

/** How many pads one browser may have. They are numbered from 0. */
export const MAX_PADS = 8;

export const MAX_NAME_CHARACTERS = 64;

/**
 * A pad as the page lists it.
 * @typedef {object} Offer
 * @property {number} pad
 * @property {string} name
 * @property {boolean} motion Whether its input carries motion.
 */

/**
 * What the host does with one of this browser's pads.
 * @typedef {object} Seat
 * @property {number} pad
 * @property {number | null} player Counted from 1.
 * @property {string | null} at The computer with the game, if the host only passes the pad on.
 * @property {"allowed" | "muted" | "kicked" | "not_chosen"} access
 * @property {Rumble} rumble
 */

/**
 * Each from 0 to 65535.
 * @typedef {[strong: number, weak: number, leftTrigger: number, rightTrigger: number]} Rumble
 */

/**
 * @typedef {object} Playing
 * @property {string} host
 * @property {Seat[]} pads
 * @property {boolean} sees_virtual_pads The page is on the computer with the game.
 */

/** @typedef {{host: string, digits: string}} Waiting */
/** @typedef {{token: number, round_trip_ms: number | null}} Ping */
/** @typedef {{reason: string, message: string}} Refusal */

/**
 * A message from the node. It has one of these fields.
 * @typedef {{waiting?: Waiting, playing?: Playing, ping?: Ping, refused?: Refusal}} NodeMessage
 */

/** @typedef {{version: number, link: string, key: string, name: string}} Hello */
/** @typedef {import("./state.js").PadState & {pad: number, at_ms: number}} Input */

/**
 * A message to the node.
 * @typedef {{hello: Hello} | {pads: Offer[]} | {input: Input} | {pong: number} | "leave"} Outgoing
 */

/**
 * Cuts a name to the length that the node takes. It never leaves half of a surrogate pair, which
 * would not be valid text.
 * @param {string} name
 * @returns {string}
 */
export function fitName(name) {
  const characters = [...name.replace(/[\p{Cc}\p{Cs}]/gu, "").trim()];
  return characters.slice(0, MAX_NAME_CHARACTERS).join("");
}
