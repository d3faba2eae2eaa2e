// The ways in which a D-pad or a stick can be pushed, for someone who clicks and cannot drag: a
// user of a screen reader or of voice control.

import { BUTTONS, press } from "./state.js";

/** @import { Placed } from "./arrangement.js" */
/** @import { PadState } from "./state.js" */

/** A stick's y axis comes straight after its x axis. */
const DIRECTIONS = [
  { name: "up", button: BUTTONS.dpad_up, axisOffset: 1, deflection: -1 },
  { name: "down", button: BUTTONS.dpad_down, axisOffset: 1, deflection: 1 },
  { name: "left", button: BUTTONS.dpad_left, axisOffset: 0, deflection: -1 },
  { name: "right", button: BUTTONS.dpad_right, axisOffset: 0, deflection: 1 },
];

/** @param {Placed} control A D-pad, a stick or the wheel. */
export function directionsOf(control) {
  return DIRECTIONS.filter(({ axisOffset }) => control.kind !== "wheel" || axisOffset === 0);
}

/**
 * Pushes a control all the way in one direction.
 * @param {PadState} state
 * @param {Placed} control
 * @param {string} name Anything but one of its directions does nothing.
 */
export function push(state, control, name) {
  const direction = directionsOf(control).find((each) => each.name === name);
  if (!direction) {
    return;
  }
  if ("xAxis" in control) {
    state.sticks[control.xAxis + direction.axisOffset] = direction.deflection;
  } else {
    press(state, direction.button);
  }
}
