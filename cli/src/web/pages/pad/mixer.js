// Adds up the sources that share a pad, and hands the sum to the sender. This is the path of every
// press, so nothing here draws or waits.

import { isTouchDevice } from "./platform.js";
import { fitName } from "./protocol.js";
import { merge } from "./state.js";

/** @import { Roster } from "./roster.js" */
/** @import { Sender } from "./sender.js" */
/** @import { PadState } from "./state.js" */

export class Mixer {
  #roster;
  #sender;

  /** @type {Map<string, PadState>} */
  #sources = new Map();

  /**
   * @param {Roster} roster
   * @param {Sender} sender
   */
  constructor(roster, sender) {
    this.#roster = roster;
    this.#sender = sender;
  }

  /**
   * Takes a source's new state, and has sent it when it returns.
   * @param {string} source
   * @param {PadState} state
   */
  set(source, state) {
    this.#sources.set(source, state);
    const pad = this.#roster.padOf(source);
    if (pad !== null) {
      this.#sender.update(pad, this.stateOf(pad));
    }
  }

  /**
   * @param {number} pad
   * @returns {PadState}
   */
  stateOf(pad) {
    const states = [];
    for (const [source, state] of this.#sources) {
      if (this.#roster.padOf(source) === pad) {
        states.push(state);
      }
    }
    return merge(states);
  }

  /**
   * Lists the pads anew, after sources have come, gone or moved.
   * @param {boolean} hasMotion Whether pad 0 carries this device's tilt.
   */
  rearrange(hasMotion) {
    const pads = this.#roster.pads;
    this.#sender.offer(
      pads.map((pad) => ({ pad, name: this.#nameOf(pad), motion: hasMotion && pad === 0 })),
    );
    for (const pad of pads) {
      this.#sender.update(pad, this.stateOf(pad));
    }
  }

  /** @param {number} pad */
  #nameOf(pad) {
    const controller = this.#roster.controllers.find((member) => member.pad === pad);
    if (controller) {
      return fitName(controller.name);
    }
    return pad === 0 && isTouchDevice() ? "Touch pad" : "Keyboard pad";
  }
}
