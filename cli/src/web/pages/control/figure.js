// Draws a device as it is at this instant: a gamepad as a picture, a wheel or a stick as bars and
// lamps, and anything else in words.

import { FULL_SCALE, GAMEPAD_AXES, GAMEPAD_BUTTONS } from "./controls.js";
import { axisLevel, controlCounts, heldDirections, spelledOut } from "./controls.js";
import { h } from "./view.js";
import { count } from "./words.js";

/**
 * @import { Device, Input, Playing } from "./protocol.js"
 * @import { Properties } from "./view.js"
 */

const WIDTH = 240;
const HEIGHT = 136;
const STICK_TRAVEL = 9;
const MAX_BARS = 12;
const MAX_LAMPS = 32;

const BODY =
  "M70 24h100c20 0 30 10 35 30l13 50c6 26-22 36-36 15l-8-11H66l-8 11c-14 21-42 11-36-15l13-50" +
  "c5-20 15-30 35-30z";

/** @type {Record<string, [string, Properties]>} The shape of each button that is pictured. */
const BUTTON_SHAPES = {
  south: ["circle", { cx: 174, cy: 69, r: 6.5 }],
  east: ["circle", { cx: 187, cy: 56, r: 6.5 }],
  west: ["circle", { cx: 161, cy: 56, r: 6.5 }],
  north: ["circle", { cx: 174, cy: 43, r: 6.5 }],
  left_shoulder: ["rect", { x: 54, y: 14, width: 38, height: 7, rx: 3.5 }],
  right_shoulder: ["rect", { x: 148, y: 14, width: 38, height: 7, rx: 3.5 }],
  back: ["rect", { x: 96, y: 56, width: 12, height: 6, rx: 3 }],
  start: ["rect", { x: 132, y: 56, width: 12, height: 6, rx: 3 }],
  guide: ["circle", { cx: 120, cy: 59, r: 5 }],
  dpad_up: ["rect", { x: 89, y: 72, width: 10, height: 10, rx: 2 }],
  dpad_right: ["rect", { x: 99, y: 82, width: 10, height: 10, rx: 2 }],
  dpad_down: ["rect", { x: 89, y: 92, width: 10, height: 10, rx: 2 }],
  dpad_left: ["rect", { x: 79, y: 82, width: 10, height: 10, rx: 2 }],
};

/** Where fingers on a touchpad are shown. */
const TOUCH_AREA = { x: 98, y: 30, width: 44, height: 20 };

/**
 * @param {Device} device
 * @param {Input} input
 */
export function figure(device, input) {
  const draw = { gamepad, controller, keyboard, mouse, other }[device.class];
  const properties = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true };
  return h("svg", properties, draw(input, device), rumble(device.playing));
}

/**
 * @param {Input} input
 * @param {Device} device
 */
function gamepad(input, device) {
  const names = (input.buttons ?? []).map((index) => GAMEPAD_BUTTONS[index] ?? `button_${index}`);
  const held = new Set([...names, ...heldDirections(input)]);
  const unpictured = names.filter((name) => !(name in BUTTON_SHAPES || name.endsWith("_stick")));
  /** @param {string} name */
  const level = (name) => axisLevel(input, GAMEPAD_AXES.indexOf(name));
  const light = device.playing.lightbar;
  return [
    h("path.body", { d: BODY }),
    light &&
      h("rect", { x: 100, y: 22, width: 40, height: 4, rx: 2, fill: `rgb(${light.join()})` }),
    ...Object.entries(BUTTON_SHAPES).map(([name, [tag, shape]]) =>
      h(`${tag}.part`, { ...shape, "data-control": name, "data-held": held.has(name) }),
    ),
    bar("left_trigger", { x: 56, y: 3, width: 34 }, level("left_trigger")),
    bar("right_trigger", { x: 150, y: 3, width: 34 }, level("right_trigger")),
    stick("left_stick", [66, 56], [level("left_x"), level("left_y")], held),
    stick("right_stick", [146, 87], [level("right_x"), level("right_y")], held),
    ...fingers(input, TOUCH_AREA),
    caption(unpictured.map(spelledOut).join(", ")),
  ];
}

/**
 * @param {string} name
 * @param {[number, number]} centre
 * @param {[number, number]} levels Each from 0 to 1.
 * @param {Set<string>} held
 */
function stick(name, [cx, cy], levels, held) {
  const [dx, dy] = levels.map((level) => Math.round((level - 0.5) * 2 * STICK_TRAVEL * 10) / 10);
  const isMoved = Math.hypot(dx, dy) > STICK_TRAVEL / 10;
  const state = { "data-control": name, "data-held": held.has(name), "data-moved": isMoved };
  return h(
    "g",
    {},
    h("circle.well", { cx, cy, r: 17 }),
    h("circle.part", { cx: cx + dx, cy: cy + dy, r: 10, ...state }),
  );
}

/**
 * @param {string} name
 * @param {{x: number, y: number, width: number}} box
 * @param {number} level From 0 to 1.
 */
function bar(name, box, level) {
  const shape = { ...box, height: 7, rx: 3.5 };
  const width = Math.round(box.width * level * 10) / 10;
  return h(
    "g",
    {},
    h("rect.well", shape),
    h("rect.level", { ...shape, width, "data-control": name }),
  );
}

/**
 * @param {Input} input
 * @param {{x: number, y: number, width: number, height: number}} area
 */
function fingers(input, area) {
  const all = (input.touchpads ?? []).flatMap((touchpad) => touchpad.fingers);
  return all
    .filter((finger) => finger.down)
    .map(({ x = 0, y = 0 }) => {
      const cx = area.x + (area.width * x) / FULL_SCALE;
      const cy = area.y + (area.height * y) / FULL_SCALE;
      return h("circle.level", { cx, cy, r: 3.5 });
    });
}

/**
 * @param {Input} input
 * @param {Device} device
 */
function controller(input, device) {
  const counts = controlCounts(device);
  const held = input.buttons ?? [];
  const axisLevels = Array.from({ length: counts.axes }, (_, index) => axisLevel(input, index));
  const sliderLevels = Object.values(input.sliders ?? {}).map((value) => value / FULL_SCALE);
  const levels = [...axisLevels, ...sliderLevels].slice(0, MAX_BARS);
  const barsHeight = Math.ceil(levels.length / 2) * 12;
  const top = (HEIGHT - barsHeight - 52) / 2;
  const bars = levels.map((level, index) => {
    const box = { x: 26 + (index % 2) * 98, y: top + Math.floor(index / 2) * 12, width: 90 };
    return bar(`axis_${index}`, box, level);
  });
  const lampsTop = top + barsHeight + 14;
  const lamps = Array.from({ length: Math.min(counts.buttons, MAX_LAMPS) }, (_, index) => {
    const place = { cx: 31 + (index % 16) * 11.9, cy: lampsTop + Math.floor(index / 16) * 13 };
    const state = { "data-control": `button_${index}`, "data-held": held.includes(index) };
    return h("circle.part", { ...place, r: 4.7, ...state });
  });
  const names = [...heldDirections(input), ...held.map((index) => `button_${index}`)];
  return [...bars, ...lamps, caption(names.slice(0, 3).map(spelledOut).join(", "))];
}

/**
 * It shows how many keys are down and not which, since someone may be typing a password.
 * @param {Input} input
 */
function keyboard(input) {
  const down = input.buttons?.length ?? 0;
  const rows = [0, 1, 2].map((row) =>
    h("path.keys", { d: `M52 ${42 + row * 18}h136`, "data-held": down > 0 }),
  );
  return [
    h("rect.body", { x: 38, y: 22, width: 164, height: 76, rx: 10 }),
    ...rows,
    caption(down > 0 ? `${count(down, "key")} down` : ""),
  ];
}

/** @param {Input} input */
function mouse(input) {
  const held = input.buttons ?? [];
  const [dx, dy] = (input.mouse_raw ?? [0, 0]).map((moved) => Math.max(-14, Math.min(14, moved)));
  const isScrolling = input.mouse_wheel !== undefined;
  return [
    h("rect.body", { x: 86, y: 8, width: 68, height: 104, rx: 32 }),
    h("rect.part", { x: 115, y: 22, width: 10, height: 22, rx: 5, "data-held": isScrolling }),
    h("circle.part", { cx: 120 + dx, cy: 78 + dy, r: 8, "data-held": held.length > 0 }),
    caption(held.length > 0 ? `${count(held.length, "button")} down` : ""),
  ];
}

/**
 * A touchpad, a pen, a MIDI instrument or a remote control.
 * @param {Input} input
 */
function other(input) {
  const area = { x: 48, y: 14, width: 144, height: 90 };
  const notes = input.midi?.notes?.length ?? 0;
  const buttons = input.buttons?.length ?? 0;
  const down = [notes > 0 && count(notes, "note"), buttons > 0 && count(buttons, "button")];
  const words = down.filter(Boolean).join(" and ");
  return [
    h("rect.body", { ...area, rx: 10 }),
    words && h("circle.level", { cx: 120, cy: 59, r: 12 }),
    ...fingers(input, area),
    caption(words && `${words} down`),
  ];
}

/**
 * Waves beside the device, as strong as each motor runs.
 * @param {Playing} playing
 */
function rumble({ motors, trigger_motors: triggerMotors }) {
  const waves = ["M16 62q-6 16-5 32M7 64q-5 14-4 27", "M224 62q6 16 5 32M233 64q5 14 4 27"];
  return waves.map((d, side) => {
    const strength = Math.max(motors[side], triggerMotors[side]) / FULL_SCALE;
    return strength > 0 && h("path.rumble", { key: side, d, opacity: 0.4 + 0.6 * strength });
  });
}

/** @param {string} text */
function caption(text) {
  return text && h("text", { x: WIDTH / 2, y: HEIGHT - 8, "text-anchor": "middle" }, text);
}
