// The touch layouts: which controls each has, and where they lie until the person moves them.
//
// Lengths are in units that scale with the screen. Controls are measured from the bottom corners,
// where the thumbs are, so a wider or taller screen only adds room in the middle and at the top.

import { BUTTON_TITLES, BUTTONS } from "./state.js";

/** @typedef {"landscape" | "portrait"} Orientation */

/**
 * What a control does. A `pedal` is a trigger that is pulled further toward its top, and a `wheel`
 * is a stick that only goes sideways. A `menu` button ignores a thumb that slides onto it.
 * @typedef {{kind: "button" | "menu" | "pedal", button: number}
 *   | {kind: "stick" | "wheel", xAxis: number}
 *   | {kind: "dpad"}} Behaviour
 */

/** @typedef {Behaviour & {title: string, label: string}} Control */

/**
 * A control's centre and size. `across` counts inward from the left or right edge, or rightward
 * from the middle. `up` counts from the bottom. Without a height, the control is a circle.
 * @typedef {[from: "left" | "middle" | "right", across: number, up: number, width: number,
 *   height?: number]} Spot
 */

/** @typedef {Partial<Record<ControlId, Spot>>} Spots */
/** @typedef {keyof typeof CONTROLS} ControlId */
/** @typedef {keyof typeof LAYOUTS} LayoutName */

/** The room that a layout needs, in units. */
export const EXTENTS = Object.freeze({
  landscape: { width: 200, height: 96 },
  portrait: { width: 100, height: 168 },
});

/** @satisfies {Record<string, Control>} */
export const CONTROLS = {
  left_stick: { kind: "stick", xAxis: 0, title: "Left stick", label: "" },
  right_stick: { kind: "stick", xAxis: 2, title: "Right stick", label: "" },
  wheel: { kind: "wheel", xAxis: 0, title: "Steering", label: "" },
  dpad: { kind: "dpad", title: "D-pad", label: "" },
  south: button("south", "A"),
  east: button("east", "B"),
  west: button("west", "X"),
  north: button("north", "Y"),
  left_shoulder: button("left_shoulder", "LB"),
  right_shoulder: button("right_shoulder", "RB"),
  left_trigger: button("left_trigger", "LT"),
  right_trigger: button("right_trigger", "RT"),
  left_stick_click: button("left_stick_click", "L3"),
  right_stick_click: button("right_stick_click", "R3"),
  back: button("back", "Back", "menu"),
  start: button("start", "Start", "menu"),
  guide: button("guide", "", "menu"),
  brake: { ...button("left_trigger", "Brake", "pedal"), title: "Brake" },
  throttle: { ...button("right_trigger", "Go", "pedal"), title: "Go" },
};

/** @satisfies {Record<string, Record<Orientation, Spots>>} */
export const LAYOUTS = {
  standard: {
    landscape: {
      left_trigger: ["left", 16, 86, 24, 14],
      left_shoulder: ["left", 43, 86, 24, 14],
      right_shoulder: ["right", 43, 86, 24, 14],
      right_trigger: ["right", 16, 86, 24, 14],
      ...menuRow(64),
      left_stick: ["left", 29, 49, 42],
      left_stick_click: ["left", 13, 13, 14],
      dpad: ["left", 70, 24, 38],
      right_stick: ["right", 70, 24, 38],
      right_stick_click: ["right", 13, 13, 14],
      ...faceButtons(29, 49, 18),
    },
    portrait: {
      left_trigger: ["left", 17, 141, 26, 14],
      left_shoulder: ["left", 17, 123, 26, 14],
      right_shoulder: ["right", 17, 123, 26, 14],
      right_trigger: ["right", 17, 141, 26, 14],
      back: ["middle", 0, 119, 19, 9],
      guide: ["middle", 0, 132, 11],
      start: ["middle", 0, 145, 19, 9],
      left_stick: ["left", 24, 84, 40],
      left_stick_click: ["middle", -9, 54, 12],
      dpad: ["left", 25, 26, 40],
      right_stick: ["right", 25, 26, 40],
      right_stick_click: ["middle", 9, 54, 12],
      ...faceButtons(26, 84, 16.5),
    },
  },
  retro: {
    landscape: {
      left_shoulder: ["left", 29, 86, 48, 14],
      right_shoulder: ["right", 29, 86, 48, 14],
      ...menuRow(13),
      dpad: ["left", 36, 42, 58],
      ...faceButtons(37, 42, 23),
    },
    portrait: {
      left_shoulder: ["left", 24, 100, 40, 15],
      right_shoulder: ["right", 24, 100, 40, 15],
      ...menuRow(14),
      dpad: ["left", 24, 56, 44],
      ...faceButtons(26, 56, 17),
    },
  },
  racing: {
    landscape: {
      left_shoulder: ["left", 22, 86, 36, 14],
      right_shoulder: ["right", 22, 86, 36, 14],
      ...menuRow(66),
      wheel: ["left", 42, 24, 74, 30],
      dpad: ["left", 24, 59, 30],
      ...faceButtons(84, 28, 15),
      brake: ["right", 45, 31, 24, 50],
      throttle: ["right", 17, 39, 26, 66],
    },
    portrait: {
      left_shoulder: ["left", 22, 124, 36, 14],
      right_shoulder: ["right", 22, 124, 36, 14],
      ...menuRow(143),
      wheel: ["left", 27, 32, 48, 26],
      dpad: ["left", 24, 90, 36],
      ...faceButtons(26, 90, 15),
      brake: ["right", 35, 28, 18, 42],
      throttle: ["right", 13, 34, 20, 54],
    },
  },
};

/**
 * @param {import("./state.js").ButtonName} name
 * @param {string} label
 * @param {"button" | "menu" | "pedal"} [kind]
 * @returns {Control}
 */
function button(name, label, kind = "button") {
  return { kind, button: BUTTONS[name], title: BUTTON_TITLES[name], label };
}

/**
 * The diamond of four, close enough together that a thumb between two presses both.
 * @param {number} across From the right edge to its centre.
 * @param {number} up
 * @param {number} size Of each button.
 * @returns {Spots}
 */
function faceButtons(across, up, size) {
  const reach = size * 0.88;
  return {
    north: ["right", across, up + reach, size],
    west: ["right", across + reach, up, size],
    east: ["right", across - reach, up, size],
    south: ["right", across, up - reach, size],
  };
}

/**
 * @param {number} up
 * @returns {Spots}
 */
function menuRow(up) {
  return {
    back: ["middle", -22, up, 19, 10],
    guide: ["middle", 0, up, 12],
    start: ["middle", 22, up, 19, 10],
  };
}
