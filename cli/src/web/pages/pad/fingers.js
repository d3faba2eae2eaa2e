// What fingers on the touch controls mean. It is only geometry: it knows no events and no elements.
//
// Where a finger lands decides what it is for. One that lands on a stick or the D-pad keeps it
// until it lifts, however far it strays. Any other presses the buttons that it slides over.

import { distanceTo } from "./arrangement.js";
import { atRest, BUTTONS, clamp, press, toAxis } from "./state.js";

/** @import { Arrangement, Placed, Point } from "./arrangement.js" */
/** @import { PadState } from "./state.js" */

/** @typedef {Placed & {xAxis: number}} Stick */
/** @typedef {Placed & {button: number}} Button */

/**
 * @typedef {{role: "stick", at: Point, stick: Stick, centre: Point}
 *   | {role: "dpad", at: Point, dpad: Placed}
 *   | {role: "buttons", at: Point, held: Button[]}} Finger
 */

/** A finger this near a button presses it. In the gap between two, it presses both. */
const NEAR_UNITS = 3;

/** A thumb cannot feel a button's edge, so it may drift this far off before the button comes up. */
const DRIFT_UNITS = 7;

/** A finger that lands on nothing takes a stick or the D-pad within this distance. */
const CATCH_UNITS = Object.freeze({ stick: 22, dpad: 6 });

/** The share of the D-pad's radius, at its centre, that presses nothing. */
const DPAD_DEAD_SHARE = 0.18;

/**
 * A direction is pressed within this angle of it. Each straight direction then has 54 degrees to
 * itself and each diagonal 36, so that walking right does not crouch by accident.
 */
const DPAD_SPREAD_COSINE = Math.cos((63 * Math.PI) / 180);

/** A pedal is pulled this far at its bottom edge, and fully from half-way up. */
const LIGHTEST_PEDAL = 0.2;

export class Fingers {
  #arrangement;

  /** @type {Map<number, Finger>} */
  #fingers = new Map();

  /** @param {Arrangement} arrangement */
  constructor(arrangement) {
    this.#arrangement = arrangement;
  }

  /**
   * @param {number} id
   * @param {Point} at
   */
  land(id, at) {
    this.#fingers.delete(id);
    const held = this.#buttonsAt(at, ["button", "pedal", "menu"]);
    const steerable = this.#steerableAt(at);
    const isOnSteerable = steerable !== undefined && distanceTo(steerable, at) <= 0;
    const isOnButton = held.some((button) => distanceTo(button, at) <= 0);
    if (!steerable || isOnButton || (held.length > 0 && !isOnSteerable)) {
      this.#fingers.set(id, { role: "buttons", at, held });
    } else if ("xAxis" in steerable) {
      this.#fingers.set(id, { role: "stick", at, stick: steerable, centre: at });
    } else {
      this.#fingers.set(id, { role: "dpad", at, dpad: steerable });
    }
  }

  /**
   * @param {number} id
   * @param {Point} at
   * @returns {boolean} Whether that finger is down.
   */
  move(id, at) {
    const finger = this.#fingers.get(id);
    if (!finger) {
      return false;
    }
    finger.at = at;
    if (finger.role === "stick") {
      finger.centre = follow(finger.stick, finger.centre, at);
    } else if (finger.role === "buttons") {
      finger.held = this.#slide(finger.held, at);
    }
    return true;
  }

  /**
   * @param {number} id
   * @returns {boolean} Whether that finger was down.
   */
  lift(id) {
    return this.#fingers.delete(id);
  }

  liftAll() {
    this.#fingers.clear();
  }

  /**
   * Where a stick has its centre, if a finger holds it.
   * @param {string} id
   * @returns {Point | undefined}
   */
  centreOf(id) {
    for (const finger of this.#fingers.values()) {
      if (finger.role === "stick" && finger.stick.id === id) {
        return finger.centre;
      }
    }
    return undefined;
  }

  /** @returns {PadState} */
  get state() {
    const state = atRest();
    for (const finger of this.#fingers.values()) {
      if (finger.role === "stick") {
        pushStick(state, finger.stick, finger.centre, finger.at);
      } else if (finger.role === "dpad") {
        pressDpad(state, finger.dpad, finger.at);
      } else {
        for (const control of finger.held) {
          press(state, control.button, depthAt(control, finger.at));
        }
      }
    }
    return state;
  }

  /**
   * @param {Button[]} held
   * @param {Point} at
   */
  #slide(held, at) {
    const driftPx = DRIFT_UNITS * this.#arrangement.unitPx;
    const kept = held.filter((button) => distanceTo(button, at) <= driftPx);
    const reached = this.#buttonsAt(at, ["button", "pedal"]);
    return reached.length > 0 ? reached : kept;
  }

  /**
   * The buttons under a point, or else those near it.
   * @param {Point} at
   * @param {string[]} kinds
   * @returns {Button[]}
   */
  #buttonsAt(at, kinds) {
    const nearPx = NEAR_UNITS * this.#arrangement.unitPx;
    const near = this.#arrangement.controls
      .filter((control) => "button" in control)
      .filter((button) => kinds.includes(button.kind) && distanceTo(button, at) <= nearPx);
    const under = near.filter((button) => distanceTo(button, at) <= 0);
    return under.length > 0 ? under : near;
  }

  /**
   * The nearest D-pad or free stick within reach.
   * @param {Point} at
   * @returns {Placed | undefined}
   */
  #steerableAt(at) {
    const { controls, unitPx } = this.#arrangement;
    const inReach = controls.filter((control) => {
      if ("button" in control || this.centreOf(control.id)) {
        return false;
      }
      const catchUnits = control.kind === "dpad" ? CATCH_UNITS.dpad : CATCH_UNITS.stick;
      return distanceTo(control, at) <= catchUnits * unitPx;
    });
    return inReach.sort((a, b) => distanceTo(a, at) - distanceTo(b, at))[0];
  }
}

/**
 * How far a thumb goes from a stick's centre for full deflection, in pixels.
 * @param {Placed} stick
 */
export function travelOf(stick) {
  return stick.width * 0.32;
}

/**
 * Drags a stick's centre behind a thumb that has gone past the rim, so that turning back takes
 * effect at once.
 * @param {Stick} stick
 * @param {Point} centre
 * @param {Point} at
 * @returns {Point}
 */
function follow(stick, centre, at) {
  const across = at.x - centre.x;
  const down = stick.kind === "wheel" ? 0 : at.y - centre.y;
  const excess = 1 - travelOf(stick) / Math.hypot(across, down);
  return excess > 0 ? { x: centre.x + across * excess, y: centre.y + down * excess } : centre;
}

/**
 * @param {PadState} state
 * @param {Stick} stick
 * @param {Point} centre
 * @param {Point} at
 */
function pushStick(state, stick, centre, at) {
  state.sticks[stick.xAxis] = toAxis((at.x - centre.x) / travelOf(stick));
  if (stick.kind === "stick") {
    state.sticks[stick.xAxis + 1] = toAxis((at.y - centre.y) / travelOf(stick));
  }
}

/**
 * @param {PadState} state
 * @param {Placed} dpad
 * @param {Point} at
 */
function pressDpad(state, dpad, at) {
  const across = at.x - dpad.x;
  const down = at.y - dpad.y;
  const distance = Math.hypot(across, down);
  if (distance < (DPAD_DEAD_SHARE * dpad.width) / 2) {
    return;
  }
  if (Math.abs(across) / distance > DPAD_SPREAD_COSINE) {
    press(state, across > 0 ? BUTTONS.dpad_right : BUTTONS.dpad_left);
  }
  if (Math.abs(down) / distance > DPAD_SPREAD_COSINE) {
    press(state, down > 0 ? BUTTONS.dpad_down : BUTTONS.dpad_up);
  }
}

/**
 * @param {Button} control
 * @param {Point} at
 */
function depthAt(control, at) {
  if (control.kind !== "pedal") {
    return 1;
  }
  const belowMiddle = clamp((at.y - control.y) / (control.height / 2), 0, 1);
  return toAxis(1 - belowMiddle * (1 - LIGHTEST_PEDAL));
}
