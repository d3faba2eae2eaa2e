// The socket to the node: joining, answering pings, and coming back after any interruption.

import { tabStore } from "./storage.js";

/** @import { Hello, NodeMessage, Outgoing, Playing, Refusal, Waiting } from "./protocol.js" */

/**
 * Where the page stands with the node.
 * @typedef {{phase: "idle" | "left"}
 *   | {phase: "connecting", failures: number}
 *   | {phase: "waiting", waiting: Waiting}
 *   | {phase: "playing", playing: Playing}
 *   | {phase: "refused", refusal: Refusal}} Status
 */

/**
 * @typedef {object} Listener
 * @property {(status: Status) => void} onStatus
 * @property {(roundTripMs: number | null) => void} onPing
 */

/** The pause before each new attempt. The last one repeats. */
const RETRY_DELAYS_MS = [100, 250, 500, 1000, 2000];

/** After these refusals the node expects the page back. */
const PASSING_REFUSALS = ["silent", "stopping"];

const WATCHDOG_TICK_MS = 250;

/** How long the node may say nothing before the socket counts as dead. */
const PATIENCE_MS = Object.freeze({
  connecting: 8000,
  // The node pings five times a second.
  connected: 3000,
});

/** With this much unsent, the network is not keeping up. It is about 30 states. */
const BACKED_UP_BYTES = 4096;

export class Connection {
  /** @type {Status} */
  status = { phase: "idle" };

  #hello;
  #listener;

  /** @type {WebSocket | null} */
  #socket = null;
  #failures = 0;
  #retryTimer = 0;

  /** Counted in ticks and not by the clock, so that a pause of this page is not held against it. */
  #silenceMs = 0;
  #patienceMs = 0;

  /**
   * @param {() => Hello} hello
   * @param {Listener} listener
   */
  constructor(hello, listener) {
    this.#hello = hello;
    this.#listener = listener;
    setInterval(() => this.#watch(), WATCHDOG_TICK_MS);
    document.addEventListener("visibilitychange", () => this.#resume());
    window.addEventListener("online", () => this.#resume());
  }

  /** Whether messages are queueing up in this browser. */
  get isBackedUp() {
    return this.#socket !== null && this.#socket.bufferedAmount > BACKED_UP_BYTES;
  }

  /** Asks to be let in, and keeps coming back until refused or told to leave. */
  join() {
    this.#failures = 0;
    this.#hangUp();
    this.#setStatus({ phase: "connecting", failures: 0 });
    this.#resume();
  }

  /** Stops asking to be let in. */
  cancel() {
    this.#hangUp();
    this.#setStatus({ phase: "idle" });
  }

  /** Takes this browser's pads out of the game at once. */
  leave() {
    this.send("leave");
    this.#hangUp();
    this.#setStatus({ phase: "left" });
  }

  /**
   * Sends a message now, or never: a press from before a dropout must not reach the game after it.
   * @param {Outgoing} message
   */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) {
      this.#socket.send(JSON.stringify(message));
    }
  }

  /** Dials if that is due. A hidden tab waits, or it would take over from the one in use. */
  #resume() {
    if (this.status.phase === "connecting" && this.#socket === null && !document.hidden) {
      this.#dial();
    }
  }

  #dial() {
    clearTimeout(this.#retryTimer);
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const socket = new WebSocket(`${scheme}://${location.host}/socket`);
    socket.onopen = () => this.send({ hello: this.#hello() });
    socket.onmessage = (event) => this.#receive(String(event.data));
    socket.onclose = () => this.#retry();
    this.#socket = socket;
    this.#silenceMs = 0;
    this.#patienceMs = PATIENCE_MS.connecting;
  }

  /** @param {string} text */
  #receive(text) {
    /** @type {unknown} */
    const parsed = JSON.parse(text);
    const { ping, playing, waiting, refused } = /** @type {NodeMessage} */ (parsed);
    this.#silenceMs = 0;
    this.#patienceMs = PATIENCE_MS.connected;
    if (ping) {
      this.send({ pong: ping.token });
      this.#listener.onPing(ping.round_trip_ms);
    } else if (playing) {
      this.#failures = 0;
      tabStore.save("reloaded", false);
      this.#setStatus({ phase: "playing", playing });
    } else if (waiting) {
      this.#setStatus({ phase: "waiting", waiting });
    } else if (refused) {
      this.#handleRefusal(refused);
    }
  }

  /** @param {Refusal} refusal */
  #handleRefusal(refusal) {
    if (PASSING_REFUSALS.includes(refusal.reason)) {
      this.#retry();
      return;
    }
    this.#hangUp();
    if (refusal.reason === "version" && claimReload()) {
      location.reload();
      return;
    }
    this.#setStatus({ phase: "refused", refusal });
  }

  /** A socket can die without closing, as when a phone changes network. Only silence shows it. */
  #watch() {
    if (this.#socket === null) {
      return;
    }
    this.#silenceMs += WATCHDOG_TICK_MS;
    if (this.#silenceMs > this.#patienceMs) {
      this.#retry();
    }
  }

  #retry() {
    this.#hangUp();
    const delayMs = RETRY_DELAYS_MS[Math.min(this.#failures, RETRY_DELAYS_MS.length - 1)];
    this.#failures += 1;
    this.#retryTimer = setTimeout(() => this.#resume(), delayMs);
    this.#setStatus({ phase: "connecting", failures: this.#failures });
  }

  /** Lets go of the socket without waiting for it to close. A dead one may take minutes. */
  #hangUp() {
    clearTimeout(this.#retryTimer);
    if (this.#socket === null) {
      return;
    }
    this.#socket.onopen = null;
    this.#socket.onmessage = null;
    this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  /** @param {Status} status */
  #setStatus(status) {
    this.status = status;
    this.#listener.onStatus(status);
  }
}

/** Allows one reload to fetch a newer page. If that did not help, more would loop for ever. */
function claimReload() {
  if (tabStore.load("reloaded") === true) {
    return false;
  }
  tabStore.save("reloaded", true);
  return !tabStore.willForget("reloaded");
}
