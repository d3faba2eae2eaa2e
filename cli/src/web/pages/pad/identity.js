// Who this browser is to the host: a secret key, and a name.

import { isAppleTouchDevice } from "./platform.js";
import { fitName, PROTOCOL_VERSION } from "./protocol.js";
import { browserStore } from "./storage.js";

const KEY_BYTES = 32;
const KEY_PATTERN = /^[0-9a-f]{64}$/;

/** A link's secret is far shorter. The limit keeps a mangled address within one message. */
const MAX_SECRET_CHARACTERS = 256;

/**
 * The first that matches the browser's description of itself names the device.
 * @type {[RegExp, string][]}
 */
const DEVICE_NAMES = [
  [/iPhone/, "iPhone"],
  [/Android.*Mobile/, "Android phone"],
  [/Android/, "Android tablet"],
  [/CrOS/, "Chromebook"],
  [/Macintosh/, "Mac"],
  [/Windows/, "Windows PC"],
  [/Linux/, "Linux PC"],
];

/** @returns {import("./protocol.js").Hello} */
export function hello() {
  return { version: PROTOCOL_VERSION, link: linkSecret(), key: browserKey(), name: ownName() };
}

/** The part of the address after the `#`, which proves that the host handed it out. */
export function linkSecret() {
  return location.hash.slice(1, 1 + MAX_SECRET_CHARACTERS);
}

/** The name that the person gave, or else the kind of device. */
export function ownName() {
  const stored = browserStore.load("name");
  const name = typeof stored === "string" ? fitName(stored) : "";
  return name === "" ? deviceName() : name;
}

/** @param {string} name */
export function setOwnName(name) {
  browserStore.save("name", fitName(name));
}

/** Whether to join as soon as the page opens: it was let in before, and has not left since. */
export function joinsByItself() {
  return browserStore.load("joined") === true;
}

/** @param {boolean} joins */
export function setJoinsByItself(joins) {
  browserStore.save("joined", joins);
}

/** Whether the host will know this browser again after a reload. */
export function isRemembered() {
  browserKey();
  return !browserStore.willForget("key");
}

function browserKey() {
  const stored = browserStore.load("key");
  if (typeof stored === "string" && KEY_PATTERN.test(stored)) {
    return stored;
  }
  const bytes = crypto.getRandomValues(new Uint8Array(KEY_BYTES));
  const key = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  browserStore.save("key", key);
  return key;
}

function deviceName() {
  if (isAppleTouchDevice() && !navigator.userAgent.includes("iPhone")) {
    return "iPad";
  }
  const known = DEVICE_NAMES.find(([pattern]) => pattern.test(navigator.userAgent));
  return known ? known[1] : "Browser";
}
