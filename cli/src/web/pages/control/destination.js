// Tells whether the node's news is about a given call. Every call's news reaches every listener,
// and names the computer in the node's own spelling, which need not be what was typed.

/** @import { Peer } from "./protocol.js" */

/** @typedef {Pick<Peer, "peer" | "name" | "label" | "address">} Paired */

/** An invitation code has this many letters and digits, far more than most names have. */
const CODE_SYMBOLS = 45;

const DEFAULT_PORT = /:27500$/u;
const ANY_PORT = /:\d+$/u;

/** @param {string} text */
export function mayBeCode(text) {
  return symbolsOf(text).length >= CODE_SYMBOLS;
}

/**
 * @param {string} dialled What the news names: a name, an address, a code or a paired peer's label.
 * @param {string} dial What was called.
 * @param {Paired[]} peers
 */
export function isSameDestination(dialled, dial, peers) {
  if (spellingOf(dialled) === spellingOf(dial)) {
    return true;
  }
  const peer = peers.find(({ label }) => label === dialled);
  if (peer) {
    return mayMean(dial, peer);
  }
  // A code may have been pasted with words round it.
  return mayBeCode(dialled) && symbolsOf(dial).includes(symbolsOf(dialled));
}

/**
 * Only the node can tell whose a code is, so one may mean any peer.
 * @param {string} dial
 * @param {Paired} paired
 */
function mayMean(dial, { peer, name, label, address }) {
  const spelling = spellingOf(dial);
  const host = spelling.replace(ANY_PORT, "");
  const isNamed = [name, label].some((each) => spellingOf(each) === host);
  const isItsAddress = address !== null && spellingOf(address) === spelling;
  return isNamed || isItsAddress || peer.startsWith(host) || mayBeCode(dial);
}

/**
 * A name or address without what makes no difference to it.
 * @param {string} text
 */
function spellingOf(text) {
  const plain = text.trim().toLowerCase().replace(/[[\]]/gu, "");
  const withShortPort = plain.replace(/:\+?0*(?=\d+$)/u, ":");
  return withShortPort.replace(DEFAULT_PORT, "");
}

/**
 * A code's symbols, with the letters that look like digits read as the node reads them.
 * @param {string} text
 */
function symbolsOf(text) {
  const symbols = text.replace(/[^\da-z]/giu, "").toUpperCase();
  return symbols.replaceAll("O", "0").replace(/[IL]/gu, "1");
}
