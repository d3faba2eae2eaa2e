// Which pad each source of input plays on. Each pad is a player in the game.
//
// Touch, tilt, the keys and the first controller all start on pad 0, so one person is one player
// whatever they pick up. Each further controller gets a pad of its own. The arrangement is kept for
// the life of the tab: a reload restores it, and tomorrow's lone player does not inherit it.

import { MAX_PADS } from "./protocol.js";
import { fieldsOf, numberWithin } from "./storage.js";

/** @import { Store } from "./storage.js" */

/**
 * A real controller that has played in this tab.
 * @typedef {object} Member
 * @property {string} source
 * @property {string} name
 * @property {number | null} pad `null` if the person has turned it off.
 * @property {"here" | "expected" | "gone"} presence An expected one still holds its pad.
 */

export const TOUCH = "touch";
export const TILT = "tilt";
export const KEYBOARD = "keyboard";

/** How long a pad waits for a controller that was unplugged, or that a reload has hidden. */
const EXPECTED_MS = 60_000;

export class Roster {
  #store;
  #onChange;
  #onNewcomer;

  /** @type {number | null} */
  #keyboardPad = 0;

  /** @type {Map<string, Member>} */
  #members = new Map();

  /** @type {Map<string, number>} */
  #expiryTimers = new Map();

  /**
   * @param {Store} store
   * @param {() => void} onChange
   * @param {(member: Member) => void} onNewcomer
   */
  constructor(store, onChange, onNewcomer) {
    this.#store = store;
    this.#onChange = onChange;
    this.#onNewcomer = onNewcomer;
    this.#restore(fieldsOf(store.load("roster")));
  }

  /** The controllers that are here or expected back. */
  get controllers() {
    return [...this.#members.values()].filter((member) => member.presence !== "gone");
  }

  /** The pads in use, in order. Pad 0 always is, so that the person has a seat from the start. */
  get pads() {
    const pads = new Set([0, this.#keyboardPad, ...this.controllers.map((member) => member.pad)]);
    return [...pads].filter((pad) => pad !== null).sort((a, b) => a - b);
  }

  /** The lowest pad that is not in use, or `null` if all are. */
  get freePad() {
    const used = this.pads;
    const free = [...Array(MAX_PADS).keys()].filter((pad) => !used.includes(pad));
    const promised = [...this.#members.values()].map((member) => member.pad);
    return free.find((pad) => !promised.includes(pad)) ?? free[0] ?? null;
  }

  /**
   * @param {string} source
   * @returns {number | null} `null` if it does not play.
   */
  padOf(source) {
    if (source === TOUCH || source === TILT) {
      return 0;
    }
    if (source === KEYBOARD) {
      return this.#keyboardPad;
    }
    return this.#members.get(source)?.pad ?? null;
  }

  /** @param {string} source */
  knows(source) {
    return this.#members.has(source);
  }

  /**
   * Seats a controller: where it was before, or else where it most likely belongs.
   * @param {string} source
   * @param {string} name
   */
  arrive(source, name) {
    const known = this.#members.get(source);
    const pad = known && !this.#hasLostPad(known) ? known.pad : this.#takePadForNewcomer();
    clearTimeout(this.#expiryTimers.get(source));
    /** @type {Member} */
    const member = { source, name, pad, presence: "here" };
    this.#members.set(source, member);
    this.#changed();
    if (pad !== known?.pad) {
      this.#onNewcomer(member);
    }
  }

  /**
   * Notes that a controller was unplugged. The game keeps its pad for a while.
   * @param {string} source
   */
  depart(source) {
    const member = this.#members.get(source);
    if (member) {
      this.#expect(member);
      this.#changed();
    }
  }

  /** Drops every controller at once, with any pad that only they used. */
  forgetControllers() {
    this.#expiryTimers.forEach((timer) => clearTimeout(timer));
    this.#members.clear();
    this.#changed();
  }

  /**
   * Moves the keyboard or a controller, as the person asks.
   * @param {string} source
   * @param {number | null} pad
   */
  move(source, pad) {
    const member = this.#members.get(source);
    if (member) {
      member.pad = pad;
    } else if (source === KEYBOARD) {
      this.#keyboardPad = pad;
    }
    this.#changed();
  }

  /**
   * Whether another controller has taken a member's pad during a long absence.
   * @param {Member} member
   */
  #hasLostPad({ pad, presence }) {
    return (
      presence === "gone" && pad !== null && this.controllers.some((other) => other.pad === pad)
    );
  }

  #takePadForNewcomer() {
    const playing = this.controllers.filter((member) => member.pad !== null);
    const present = playing.filter((member) => member.presence === "here");

    // One controller went and another came: a flat battery, or a cable in place of Bluetooth.
    const replaced = playing.find(({ pad }) => present.every((member) => member.pad !== pad));
    if (replaced) {
      this.#members.delete(replaced.source);
      return replaced.pad;
    }
    const isAlone = playing.length === 0 && this.pads.length === 1;
    const isMainPadUnused = this.#keyboardPad !== 0 && playing.every(({ pad }) => pad !== 0);
    return isAlone || isMainPadUnused ? 0 : this.freePad;
  }

  /** @param {Member} member */
  #expect(member) {
    const expire = () => {
      member.presence = "gone";
      this.#changed();
    };
    member.presence = "expected";
    this.#expiryTimers.set(member.source, setTimeout(expire, EXPECTED_MS));
  }

  #changed() {
    const controllers = [...this.#members.values()];
    this.#store.save("roster", { keyboard: this.#keyboardPad, controllers });
    this.#onChange();
  }

  /** @param {Record<string, unknown>} stored */
  #restore({ keyboard, controllers }) {
    this.#keyboardPad = keyboard === null ? null : (toPad(keyboard) ?? 0);
    for (const entry of Object.values(fieldsOf(controllers))) {
      const { source, name, pad, presence } = fieldsOf(entry);
      if (typeof source !== "string" || typeof name !== "string") {
        continue;
      }
      /** @type {Member} */
      const member = { source, name, pad: toPad(pad), presence: "gone" };
      this.#members.set(source, member);
      if (presence !== "gone") {
        this.#expect(member);
      }
    }
  }
}

/** @param {unknown} stored */
function toPad(stored) {
  return Number.isInteger(stored) ? numberWithin(stored, 0, MAX_PADS - 1) : null;
}
