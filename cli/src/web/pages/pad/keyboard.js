// The keyboard as a pad.

import { atRest, press, toAxis } from "./state.js";

/** @import { Action, Keymap } from "./keymap.js" */
/** @import { PadState } from "./state.js" */

export class Keyboard {
  #keymap;
  #onState;
  #isEnabled = false;

  /**
   * By key, in the order in which they went down.
   * @type {Map<string, Action>}
   */
  #held = new Map();

  /**
   * @param {Keymap} keymap
   * @param {(state: PadState) => void} onState
   */
  constructor(keymap, onState) {
    this.#keymap = keymap;
    this.#onState = onState;
    window.addEventListener("keydown", (event) => this.#keyDown(event));
    window.addEventListener("keyup", (event) => this.#keyUp(event));
  }

  /**
   * While it is off, as in a menu, the keys work the page.
   * @param {boolean} isEnabled
   */
  setEnabled(isEnabled) {
    this.#isEnabled = isEnabled;
    if (!isEnabled) {
      this.release();
    }
  }

  release() {
    if (this.#held.size > 0) {
      this.#held.clear();
      this.#report();
    }
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    if (event.metaKey) {
      // A Mac does not say that a key has come up while Command is down.
      this.release();
      return;
    }
    const action = this.#keymap.actionOf(event.code);
    if (!this.#isEnabled || !action || isForThePage(event)) {
      return;
    }
    if (!this.#held.has(event.code)) {
      this.#held.set(event.code, action);
      this.#report();
    }
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  #keyUp(event) {
    if (this.#held.delete(event.code)) {
      this.#report();
      event.preventDefault();
    }
  }

  #report() {
    const state = atRest();
    for (const action of this.#held.values()) {
      if ("button" in action) {
        press(state, action.button);
      } else {
        // Of two opposite keys the later wins, so that a quick turn has no pause in it.
        state.sticks[action.axis] = action.sign;
      }
    }
    const [leftX = 0, leftY = 0, rightX = 0, rightY = 0] = state.sticks;
    state.sticks = [...withinCircle(leftX, leftY), ...withinCircle(rightX, rightY)];
    this.#onState(state);
  }
}

/**
 * Whether a key is a shortcut, or works a button that the person has reached with Tab.
 * @param {KeyboardEvent} event
 */
function isForThePage(event) {
  const activates = event.key === "Enter" || event.key === " ";
  return event.ctrlKey || event.altKey || (activates && event.target instanceof HTMLButtonElement);
}

/**
 * A real stick cannot reach the corners, and some games would run faster there.
 * @param {number} x
 * @param {number} y
 */
function withinCircle(x, y) {
  const length = Math.max(Math.hypot(x, y), 1);
  return [toAxis(x / length), toAxis(y / length)];
}
