// A stand-in for the Gamepad API and the phone's vibrator. Chromium has no way to emulate either.

/** @import { BrowserContext, Page } from "playwright-core" */

/**
 * @typedef {object} PadState
 * @property {string} id
 * @property {string} mapping "standard", or "" for a pad whose layout the browser does not know.
 * @property {number[]} buttons Each from 0 to 1.
 * @property {number[]} axes Each from -1 to 1.
 * @property {string[]} effects The kinds of rumble that it has. With none, it has no actuator.
 */

/**
 * One call to a pad's actuator. `type` is the effect's, or "reset".
 * @typedef {{ index: number, type: string } & GamepadEffectParameters} Rumble
 */

/** @typedef {Window & { fakeGamepads?: ReturnType<typeof replaceApi> }} FakedWindow */

/** @type {PadState} */
const STANDARD_PAD = {
  id: "Test Controller (STANDARD GAMEPAD Vendor: 045e Product: 028e)",
  mapping: "standard",
  buttons: Array(17).fill(0),
  axes: [0, 0, 0, 0],
  effects: ["dual-rumble"],
};

/** The pads of one page. A reload unplugs them all, and forgets their rumble. */
export class Gamepads {
  #page;

  /** @param {BrowserContext} context */
  static async install(context) {
    await context.addInitScript(`window.fakeGamepads = (${replaceApi})();`);
  }

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /**
   * @param {number} index From 0 to 3.
   * @param {Partial<PadState>} [differences] From a standard pad with two motors.
   */
  async plug(index, differences) {
    const pad = { index, state: { ...STANDARD_PAD, ...differences } };
    const fake = await this.#fake();
    await fake.evaluate((api, { index, state }) => api.plug(index, state), pad);
  }

  /** @param {number} index */
  async unplug(index) {
    const fake = await this.#fake();
    await fake.evaluate((api, index) => api.unplug(index), index);
  }

  /**
   * Changes some controls, as in `{ buttons: { 0: 1 }, axes: { 1: -0.5 } }`. It returns once the
   * page has polled, so the page cannot miss a press that is released straight afterwards.
   * @param {number} index
   * @param {{ buttons?: Record<number, number>, axes?: Record<number, number> }} controls
   */
  async set(index, { buttons = {}, axes = {} }) {
    const change = { index, buttons, axes };
    const fake = await this.#fake();
    await fake.evaluate((api, { index, buttons, axes }) => api.set(index, buttons, axes), change);
    await this.#page.waitForFunction((api) => api.wasPolled(), fake);
  }

  /**
   * Presses a button and lets it go.
   * @param {number} index
   * @param {number} button
   */
  async tap(index, button) {
    await this.set(index, { buttons: { [button]: 1 } });
    await this.set(index, { buttons: { [button]: 0 } });
  }

  /** Every call so far to any pad's actuator. */
  async rumbles() {
    const fake = await this.#fake();
    return fake.evaluate((api) => api.rumbles);
  }

  /** Every pattern so far that was given to `navigator.vibrate`. */
  async vibrations() {
    const fake = await this.#fake();
    return fake.evaluate((api) => api.vibrations);
  }

  #fake() {
    return this.#page.evaluateHandle(() => {
      const { fakeGamepads } = /** @type {FakedWindow} */ (window);
      if (!fakeGamepads) {
        throw new Error("This page has no fake gamepads.");
      }
      return fakeGamepads;
    });
  }
}

/** Runs in the page before its own scripts, so it can use nothing else from this file. */
function replaceApi() {
  /** @type {(PadState | null)[]} */
  const pads = [null, null, null, null];
  /** @type {Rumble[]} */
  const rumbles = [];
  /** @type {VibratePattern[]} */
  const vibrations = [];
  let changedAtMs = 0;
  let polled = false;

  /**
   * @param {number} index
   * @param {string[]} effects
   */
  function actuator(index, effects) {
    /** @type {(type: string, parameters?: GamepadEffectParameters) => Promise<string>} */
    const playEffect = async (type, parameters) => {
      if (type !== "reset" && !effects.includes(type)) {
        throw new DOMException(`This pad has no ${type}.`, "NotSupportedError");
      }
      rumbles.push({ index, type, ...parameters });
      return "complete";
    };
    return { effects, playEffect, reset: () => playEffect("reset") };
  }

  /**
   * Like Chromium's, this object does not follow later changes.
   * @param {PadState | null} pad
   * @param {number} index
   */
  function snapshot(pad, index) {
    if (!pad) {
      return null;
    }
    return {
      index,
      id: pad.id,
      mapping: pad.mapping,
      connected: true,
      timestamp: changedAtMs,
      axes: [...pad.axes],
      buttons: pad.buttons.map((value) => ({ value, pressed: value > 0.12, touched: value > 0 })),
      vibrationActuator: pad.effects.length > 0 ? actuator(index, pad.effects) : null,
    };
  }

  function noteChange() {
    // Two changes can fall within one step of the page's clock.
    changedAtMs = Math.max(performance.now(), changedAtMs + 0.001);
    polled = false;
  }

  Object.assign(navigator, {
    getGamepads() {
      polled = true;
      return pads.map(snapshot);
    },
    /** @param {VibratePattern} pattern */
    vibrate(pattern) {
      vibrations.push(pattern);
      return true;
    },
  });

  return {
    rumbles,
    vibrations,
    wasPolled: () => polled,
    /** @type {(index: number, state: PadState) => void} */
    plug(index, state) {
      pads[index] = state;
      noteChange();
      const gamepad = snapshot(state, index);
      dispatchEvent(Object.assign(new Event("gamepadconnected"), { gamepad }));
    },
    /** @type {(index: number) => void} */
    unplug(index) {
      const gamepad = { ...snapshot(pads[index], index), connected: false };
      pads[index] = null;
      dispatchEvent(Object.assign(new Event("gamepaddisconnected"), { gamepad }));
    },
    /** @type {(index: number, buttons: object, axes: object) => void} */
    set(index, buttons, axes) {
      const pad = pads[index];
      if (!pad) {
        throw new Error(`Pad ${index} is not plugged in.`);
      }
      Object.assign(pad.buttons, buttons);
      Object.assign(pad.axes, axes);
      noteChange();
    },
  };
}
