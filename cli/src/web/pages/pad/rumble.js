// Plays the game's rumble on a controller's motors, or else on the phone's vibrator.
//
// The node sends a strength that lasts until it changes. Browsers play only effects of a fixed
// length, so each message from the node renews a short one. If the node falls silent, or this page
// freezes, the motors stop by themselves.

/** @import { Rumble, Seat } from "./protocol.js" */

const LEASE_MS = 500;
const FULL_STRENGTH = 65535;

/** A phone's vibrator is only on or off, so a weaker rumble is pulses within this period. */
const PULSE_PERIOD_MS = 50;

/** A vibrator does not spin up in less. */
const SHORTEST_PULSE_MS = 12;

export class Rumbler {
  /** The person may turn the motors off. The rumble is still shown. */
  isEnabled = true;

  #gamepadsOn;
  #onChange;

  /** @type {Seat[]} */
  #seats = [];

  /**
   * The motors that are on, by their controller's index.
   * @type {Map<number, GamepadHapticActuator>}
   */
  #running = new Map();
  #isVibrating = false;
  #isLeased = false;
  #leaseTimer = 0;

  /**
   * @param {(pad: number) => Gamepad[]} gamepadsOn
   * @param {() => void} onChange Called when `strengthOn` may have changed.
   */
  constructor(gamepadsOn, onChange) {
    this.#gamepadsOn = gamepadsOn;
    this.#onChange = onChange;
  }

  /** Whether the browser has a way to shake this device. */
  static get canVibrate() {
    return "vibrate" in navigator;
  }

  /**
   * How hard a pad is rumbling now, from 0 to 1.
   * @param {number} pad
   */
  strengthOn(pad) {
    const seat = this.#seats.find((each) => each.pad === pad);
    return seat && this.#isLeased ? Math.max(...seat.rumble) / FULL_STRENGTH : 0;
  }

  /** @param {Seat[]} seats */
  setSeats(seats) {
    this.#seats = seats;
    this.renew();
    this.#onChange();
  }

  /** Plays on for another half second. */
  renew() {
    clearTimeout(this.#leaseTimer);
    this.#leaseTimer = setTimeout(() => this.#setLeased(false), LEASE_MS);
    this.#setLeased(!document.hidden);
  }

  /** @param {boolean} isLeased */
  #setLeased(isLeased) {
    const hasChanged = isLeased !== this.#isLeased;
    this.#isLeased = isLeased;
    this.#play();
    if (hasChanged) {
      this.#onChange();
    }
  }

  #play() {
    const stopping = this.#running;
    this.#running = new Map();
    let phoneStrength = 0;
    const seats = this.isEnabled ? this.#seats.filter(({ pad }) => this.strengthOn(pad) > 0) : [];
    for (const { pad, rumble } of seats) {
      const motorised = this.#gamepadsOn(pad).filter(hasMotors);
      for (const { index, vibrationActuator } of motorised) {
        playEffect(vibrationActuator, rumble);
        this.#running.set(index, vibrationActuator);
        stopping.delete(index);
      }
      if (pad === 0 && motorised.length === 0) {
        phoneStrength = this.strengthOn(pad);
      }
    }
    for (const actuator of stopping.values()) {
      actuator.reset().catch(ignoreRefusal);
    }
    this.#vibrate(phoneStrength);
  }

  /** @param {number} strength */
  #vibrate(strength) {
    // Before the first tap a browser refuses, and complains each time.
    const isTooEarly = "userActivation" in navigator && !navigator.userActivation.hasBeenActive;
    if (!Rumbler.canVibrate || isTooEarly || (strength === 0 && !this.#isVibrating)) {
      return;
    }
    this.#isVibrating = strength > 0;
    navigator.vibrate(strength > 0 ? pulses(strength) : 0);
  }
}

/**
 * Whether a controller has motors that this browser can drive.
 * @param {Gamepad} gamepad
 */
export function hasMotors(gamepad) {
  return Boolean(gamepad.vibrationActuator);
}

/**
 * @param {GamepadHapticActuator & {effects?: string[]}} actuator
 * @param {Rumble} rumble
 */
function playEffect(actuator, [strong, weak, left, right]) {
  const usesTriggers = left + right > 0 && actuator.effects?.includes("trigger-rumble");
  const playing = actuator.playEffect(usesTriggers ? "trigger-rumble" : "dual-rumble", {
    duration: LEASE_MS,
    strongMagnitude: strong / FULL_STRENGTH,
    weakMagnitude: weak / FULL_STRENGTH,
    leftTrigger: left / FULL_STRENGTH,
    rightTrigger: right / FULL_STRENGTH,
  });
  playing.catch(ignoreRefusal);
}

/**
 * Times on and off, in milliseconds, that fill one lease.
 * @param {number} strength
 */
function pulses(strength) {
  const onMs = Math.round(SHORTEST_PULSE_MS + strength * (PULSE_PERIOD_MS - SHORTEST_PULSE_MS));
  if (onMs === PULSE_PERIOD_MS) {
    return [LEASE_MS];
  }
  const periods = Array.from({ length: LEASE_MS / PULSE_PERIOD_MS });
  return periods.flatMap(() => [onMs, PULSE_PERIOD_MS - onMs]);
}

function ignoreRefusal() {
  // The controller has just been unplugged, or the page hidden. The rumble is still shown.
}
