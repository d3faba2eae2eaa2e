// Sends each pad's state: at once when it changes, and again now and then to show that it is alive.

import { atRest, isSame, isSlightChange } from "./state.js";

/** @import { Offer, Outgoing } from "./protocol.js" */
/** @import { PadState } from "./state.js" */

/**
 * @typedef {object} Channel
 * @property {(message: Outgoing) => void} send
 * @property {boolean} isBackedUp
 */

/**
 * @typedef {object} Stream
 * @property {PadState} latest
 * @property {PadState} sent
 * @property {number} sentAtMs
 */

const TICK_MS = 25;

/** With a tick on top, this stays under the 100 ms that the node asks for. */
const REPEAT_MS = 60;

export class Sender {
  #channel;

  /** @type {Map<number, Stream>} */
  #streams = new Map();

  /** @type {Offer[]} */
  #offers = [];

  /** Runs only while the node has let this browser in. */
  #timer = 0;

  /** @param {Channel} channel */
  constructor(channel) {
    this.#channel = channel;
  }

  /** Starts on a new socket, which has to be told everything. */
  start() {
    if (this.#timer === 0) {
      this.#timer = setInterval(() => this.#tick(), TICK_MS);
      this.#announce();
    }
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = 0;
  }

  /**
   * Says which pads there are.
   * @param {Offer[]} offers
   */
  offer(offers) {
    if (JSON.stringify(offers) === JSON.stringify(this.#offers)) {
      return;
    }
    const earlier = this.#streams;
    this.#offers = offers;
    this.#streams = new Map();
    for (const { pad } of offers) {
      this.#streams.set(pad, earlier.get(pad) ?? { latest: atRest(), sent: atRest(), sentAtMs: 0 });
    }
    this.#announce();
  }

  /**
   * Sends a pad's new state before it returns. Only a slight change may wait, and only while the
   * network is behind: the next state makes up for it.
   * @param {number} pad
   * @param {PadState} state
   */
  update(pad, state) {
    const stream = this.#streams.get(pad);
    if (!stream) {
      return;
    }
    stream.latest = state;
    if (isSame(state, stream.sent)) {
      return;
    }
    if (this.#channel.isBackedUp && isSlightChange(state, stream.sent)) {
      return;
    }
    this.#send(pad, stream);
  }

  #announce() {
    if (this.#timer === 0) {
      return;
    }
    this.#channel.send({ pads: this.#offers });
    for (const [pad, stream] of this.#streams) {
      this.#send(pad, stream);
    }
  }

  #tick() {
    for (const [pad, stream] of this.#streams) {
      if (performance.now() - stream.sentAtMs >= REPEAT_MS) {
        this.#send(pad, stream);
      } else {
        this.update(pad, stream.latest);
      }
    }
  }

  /**
   * @param {number} pad
   * @param {Stream} stream
   */
  #send(pad, stream) {
    if (this.#timer === 0) {
      return;
    }
    const nowMs = performance.now();
    this.#channel.send({ input: { pad, at_ms: nowMs, ...stream.latest } });
    stream.sent = stream.latest;
    stream.sentAtMs = nowMs;
  }
}
