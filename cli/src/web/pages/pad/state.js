// The state of a pad, and how the states of several sources add up to one.

/** @typedef {[x: number, y: number, z: number]} Vector */

/**
 * In SDL's frame: x to the right, y out of the pad's face, and z toward the player.
 * @typedef {object} Motion
 * @property {Vector} gyro Radians a second.
 * @property {Vector} accel Metres a second squared, with gravity.
 */

/**
 * @typedef {object} PadState
 * @property {number} buttons Bit N is button N of the standard gamepad.
 * @property {number[]} sticks Left x and y, then right x and y: -1 to 1, right and down positive.
 * @property {number[]} triggers Left and right: 0 to 1.
 * @property {Motion} [motion]
 */

/** The buttons of the W3C standard gamepad, by number. */
export const BUTTONS = Object.freeze({
  south: 0,
  east: 1,
  west: 2,
  north: 3,
  left_shoulder: 4,
  right_shoulder: 5,
  left_trigger: 6,
  right_trigger: 7,
  back: 8,
  start: 9,
  left_stick_click: 10,
  right_stick_click: 11,
  dpad_up: 12,
  dpad_down: 13,
  dpad_left: 14,
  dpad_right: 15,
  guide: 16,
});

/** @typedef {keyof typeof BUTTONS} ButtonName */

/** What people call each button. The names are an Xbox pad's, since most games see one. */
export const BUTTON_TITLES = Object.freeze({
  south: "A",
  east: "B",
  west: "X",
  north: "Y",
  left_shoulder: "Left shoulder",
  right_shoulder: "Right shoulder",
  left_trigger: "Left trigger",
  right_trigger: "Right trigger",
  back: "Back",
  start: "Start",
  left_stick_click: "Left stick click",
  right_stick_click: "Right stick click",
  dpad_up: "D-pad up",
  dpad_down: "D-pad down",
  dpad_left: "D-pad left",
  dpad_right: "D-pad right",
  guide: "Guide",
});

/** How far a stick must lean to count as pushed one way, as in a menu. */
const PUSHED = 0.5;

/**
 * A pad that nobody touches.
 * @returns {PadState}
 */
export function atRest() {
  return { buttons: 0, sticks: [0, 0, 0, 0], triggers: [0, 0] };
}

/**
 * Presses a button, or pulls a trigger.
 * @param {PadState} state
 * @param {number} button One of `BUTTONS`.
 * @param {number} [depth] How far, from 0 to 1, if it is a trigger.
 */
export function press(state, button, depth = 1) {
  if (isTrigger(button)) {
    const side = button - BUTTONS.left_trigger;
    state.triggers[side] = Math.max(state.triggers[side] ?? 0, depth);
  } else {
    state.buttons |= 1 << button;
  }
}

/**
 * How far a button or trigger is down, from 0 to 1.
 * @param {PadState} state
 * @param {number} button
 * @returns {number}
 */
export function depthOf(state, button) {
  if (isTrigger(button)) {
    return state.triggers[button - BUTTONS.left_trigger] ?? 0;
  }
  return (state.buttons >> button) & 1;
}

/**
 * @param {number} button
 * @returns {boolean}
 */
export function isTrigger(button) {
  return button === BUTTONS.left_trigger || button === BUTTONS.right_trigger;
}

/**
 * Adds states up as the node does for two pads on one player: buttons add, and the larger
 * deflection wins.
 * @param {Iterable<PadState>} states
 * @returns {PadState}
 */
export function merge(states) {
  const sum = atRest();
  for (const state of states) {
    sum.buttons |= state.buttons;
    keepLarger(sum.sticks, state.sticks);
    keepLarger(sum.triggers, state.triggers);
    if (state.motion) {
      sum.motion = state.motion;
    }
  }
  return sum;
}

/**
 * @param {PadState} a
 * @param {PadState} b
 * @returns {boolean}
 */
export function isSame(a, b) {
  return hasSamePresses(a, b) && areEqual(a.sticks, b.sticks) && a.motion === b.motion;
}

/**
 * Whether two states differ by nothing that a player would count: only by motion, or by sticks that
 * still point the same way. A flick of a stick counts, and so does a tap on a stick's key.
 * @param {PadState} a
 * @param {PadState} b
 * @returns {boolean}
 */
export function isSlightChange(a, b) {
  return hasSamePresses(a, b) && areEqual(a.sticks.map(direction), b.sticks.map(direction));
}

/**
 * Limits a deflection to the range from -1 to 1, and drops the digits that no 16-bit axis can show.
 * @param {number} value
 * @returns {number}
 */
export function toAxis(value) {
  if (!Number.isFinite(value)) {
    return 0;
  }
  return Math.round(clamp(value, -1, 1) * 1e5) / 1e5;
}

/**
 * @param {number} value
 * @param {number} lowest
 * @param {number} highest
 * @returns {number}
 */
export function clamp(value, lowest, highest) {
  return Math.min(Math.max(value, lowest), highest);
}

/**
 * @param {PadState} a
 * @param {PadState} b
 */
function hasSamePresses(a, b) {
  return a.buttons === b.buttons && areEqual(a.triggers, b.triggers);
}

/**
 * @param {number[]} a
 * @param {number[]} b
 */
function areEqual(a, b) {
  return a.every((value, index) => value === b[index]);
}

/** @param {number} deflection */
function direction(deflection) {
  return Math.abs(deflection) < PUSHED ? 0 : Math.sign(deflection);
}

/**
 * @param {number[]} kept
 * @param {number[]} others
 */
function keepLarger(kept, others) {
  for (const [index, value] of others.entries()) {
    if (Math.abs(value) > Math.abs(kept[index] ?? 0)) {
      kept[index] = value;
    }
  }
}
