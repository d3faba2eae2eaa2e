// The names of a device's controls, as `padlink map` takes them, and their values in an input.

import { liveDevices } from "./traffic.js";
import { keyOf } from "./words.js";

/** @import { Device, Input } from "./protocol.js" */

export const FULL_SCALE = 65535;
const CENTRE = 32768;

/** A gamepad's buttons, each at its number. */
export const GAMEPAD_BUTTONS = [
  ...["south", "east", "west", "north", "left_shoulder", "right_shoulder", "back", "start"],
  ...["left_stick", "right_stick", "guide", "misc_1"],
  ...["right_paddle_1", "left_paddle_1", "right_paddle_2", "left_paddle_2", "touchpad"],
  ...["misc_2", "misc_3", "misc_4", "misc_5", "misc_6"],
];

/** A gamepad's axes, each at its number. */
export const GAMEPAD_AXES = [
  ...["left_x", "left_y", "left_trigger"],
  ...["right_x", "right_y", "right_trigger"],
];

/** Clockwise. */
export const DPAD = ["dpad_up", "dpad_right", "dpad_down", "dpad_left"];

const STICK_AXES = ["left_x", "left_y", "right_x", "right_y"];

/** @type {Record<string, string | undefined>} For names that say little when spelled out. */
const LABELS = {
  south: "South (A)",
  east: "East (B)",
  west: "West (X)",
  north: "North (Y)",
  left_stick: "Left stick click",
  right_stick: "Right stick click",
  left_x: "Left stick X",
  left_y: "Left stick Y",
  right_x: "Right stick X",
  right_y: "Right stick Y",
};

/**
 * "left_shoulder" as "Left shoulder".
 * @param {string} name
 */
export function spelledOut(name) {
  const words = name.replace("dpad", "D-pad").replaceAll("_", " ");
  return LABELS[name] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * An axis from 0 to 1. An input leaves out one that is where a gamepad's would rest.
 * @param {Input} input
 * @param {number} index
 */
export function axisLevel(input, index) {
  const rest = STICK_AXES.includes(GAMEPAD_AXES[index] ?? "") ? CENTRE : 0;
  return (input.axes?.[index] ?? rest) / FULL_SCALE;
}

/**
 * The directions that are held on the first hat, which is an angle in hundredths of a degree.
 * @param {Input} input
 */
export function heldDirections(input) {
  const angle = input.povs?.[0];
  if (angle === undefined) {
    return [];
  }
  const quarterTurns = angle / 9000;
  const eighth = Math.round(quarterTurns * 2) / 2;
  const held = [Math.floor(eighth) % DPAD.length, Math.ceil(eighth) % DPAD.length];
  return DPAD.filter((_name, index) => held.includes(index));
}

/**
 * How many axes and buttons a device has.
 * @param {Device} device
 */
export function controlCounts(device) {
  const has = liveDevices.get(keyOf(device))?.description ?? {};
  return {
    axes: Math.max(has.axes ?? 0, has.raw_axes ?? 0),
    buttons: Math.max(has.buttons ?? 0, has.raw_buttons ?? 0),
  };
}

/**
 * The controls to offer for a map. `pressed` swap with each other, as do `axes`, which also invert.
 * @param {Device | undefined} device None stands for all of a peer's pads.
 */
export function mappableControls(device) {
  if (device?.class !== "controller") {
    const everyday = GAMEPAD_BUTTONS.slice(0, GAMEPAD_BUTTONS.indexOf("misc_1"));
    const rare = GAMEPAD_BUTTONS.slice(everyday.length);
    const pressed = [...everyday, "left_trigger", "right_trigger", ...DPAD, ...rare];
    return { pressed, axes: STICK_AXES };
  }
  const { axes, buttons } = controlCounts(device);
  return {
    pressed: [...Array.from({ length: buttons }, (_, index) => `button_${index}`), ...DPAD],
    axes: Array.from({ length: axes }, (_, index) => `axis_${index}`),
  };
}
