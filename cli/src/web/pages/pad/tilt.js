// This device's own motion, as a pad's gyro and as a steering wheel.

import { isAppleTouchDevice } from "./platform.js";
import { atRest, toAxis } from "./state.js";

/** @import { Motion, PadState, Vector } from "./state.js" */

export const TILT_MODES = /** @type {const} */ (["off", "steer", "motion"]);

/** @typedef {typeof TILT_MODES[number]} TiltMode */

/**
 * Why tilt does not work, or that it does. `silent` is a device that has given no reading yet.
 * @typedef {"insecure" | "unsupported" | "denied" | "off" | "silent" | "working"} TiltStatus
 */

const RADIANS_PER_DEGREE = Math.PI / 180;

/** Steering starts beyond the first angle, and is at full lock at the second. */
const STEERING_SLACK_DEGREES = 2;
const STEERING_LOCK_DEGREES = 35;

/** The share of each new reading in the steering angle. The rest smooths out a shaking hand. */
const STEERING_RESPONSE = 0.4;

export class Tilt {
  /** @type {TiltMode} */
  mode = "off";

  /** @type {TiltStatus} */
  status = obstacle() ?? "off";

  #onState;
  #onStatus;
  #rollDegrees = 0;
  #isPaused = false;

  /**
   * @param {(state: PadState) => void} onState
   * @param {() => void} onStatus
   */
  constructor(onState, onStatus) {
    this.#onState = onState;
    this.#onStatus = onStatus;
  }

  /** Whether a pad should say that it has motion. It does so ahead of the first reading. */
  get isOn() {
    return this.status === "silent" || this.status === "working";
  }

  /**
   * Browsers that ask for permission do so only during a tap or a click.
   * @param {TiltMode} mode
   */
  async setMode(mode) {
    if (obstacle() !== null) {
      return;
    }
    this.mode = mode;
    if (mode === "off") {
      window.removeEventListener("devicemotion", this.#read);
      this.#onState(atRest());
      this.#setStatus("off");
      return;
    }
    if (this.status === "working") {
      return;
    }
    this.#setStatus("silent");
    window.addEventListener("devicemotion", this.#read);
    if (!(await askPermission()) && this.status === "silent") {
      this.#setStatus("denied");
    }
  }

  /** @param {boolean} isPaused */
  setPaused(isPaused) {
    this.#isPaused = isPaused;
    if (isPaused) {
      this.#onState(atRest());
    }
  }

  /** @param {DeviceMotionEvent} event */
  #read = (event) => {
    const motion = toMotion(event);
    if (motion === null) {
      return;
    }
    this.#setStatus("working");
    if (this.#isPaused) {
      return;
    }
    const state = { ...atRest(), motion };
    if (this.mode === "steer") {
      state.sticks[0] = this.#steer(motion.accel);
    }
    this.#onState(state);
  };

  /**
   * Steers by how far the screen's right edge has dipped, which works held upright or flat.
   * @param {Vector} accel
   */
  #steer([x, y, z]) {
    const rollDegrees = Math.atan2(-x, Math.hypot(y, z)) / RADIANS_PER_DEGREE;
    this.#rollDegrees += (rollDegrees - this.#rollDegrees) * STEERING_RESPONSE;
    const beyondSlack = Math.max(Math.abs(this.#rollDegrees) - STEERING_SLACK_DEGREES, 0);
    const lock = beyondSlack / (STEERING_LOCK_DEGREES - STEERING_SLACK_DEGREES);
    return toAxis(Math.sign(this.#rollDegrees) * lock);
  }

  /** @param {TiltStatus} status */
  #setStatus(status) {
    if (status !== this.status) {
      this.status = status;
      this.#onStatus();
    }
  }
}

/** @returns {TiltStatus | null} */
function obstacle() {
  if (!window.isSecureContext) {
    return "insecure";
  }
  return "DeviceMotionEvent" in window ? null : "unsupported";
}

async function askPermission() {
  const gate = /** @type {{requestPermission?: () => Promise<string>}} */ (DeviceMotionEvent);
  try {
    return gate.requestPermission === undefined || (await gate.requestPermission()) === "granted";
  } catch {
    return false;
  }
}

/**
 * @param {DeviceMotionEvent} event
 * @returns {Motion | null} `null` for the one empty event of a device with no sensors.
 */
function toMotion({ accelerationIncludingGravity: force, rotationRate: rate }) {
  if (force === null || force.x === null) {
    return null;
  }
  // Apple gives the pull of gravity, where the standard gives the push that resists it.
  const sign = isAppleTouchDevice() ? -1 : 1;
  return {
    gyro: toPadFrame([rate?.alpha ?? 0, rate?.beta ?? 0, rate?.gamma ?? 0], RADIANS_PER_DEGREE),
    accel: toPadFrame([force.x, force.y ?? 0, force.z ?? 0], sign),
  };
}

/**
 * Sensors are fixed to the device: x to its right, y to its top and z out of its screen. A pad's
 * frame turns with the picture, and has the screen for its face.
 * @param {Vector} vector
 * @param {number} scale
 * @returns {Vector}
 */
function toPadFrame([x, y, z], scale) {
  const angle = screenAngleDegrees() * RADIANS_PER_DEGREE;
  const right = x * Math.cos(angle) - y * Math.sin(angle);
  const top = x * Math.sin(angle) + y * Math.cos(angle);
  /** @param {number} value */
  const scaled = (value) => Math.round(value * scale * 1e4) / 1e4;
  return [scaled(right), scaled(z), scaled(-top)];
}

/** An iPad's `screen.orientation` may count from landscape, though its sensors do not. */
function screenAngleDegrees() {
  /** @type {unknown} */
  const fromPortrait = Reflect.get(window, "orientation");
  if (isAppleTouchDevice() && typeof fromPortrait === "number") {
    return fromPortrait;
  }
  return screen.orientation.angle;
}
