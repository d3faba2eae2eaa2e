// Keeps the pictures of the devices moving. A pad can report a thousand times a second, so each is
// drawn at most once a frame, and the rest of the page not at all.

import { figure } from "./figure.js";
import { store } from "./store.js";
import { liveDevices } from "./traffic.js";
import { h, patch } from "./view.js";
import { keyOf } from "./words.js";

/** @import { Device } from "./protocol.js" */

let isFrameDue = false;

/**
 * The place for a device's picture, which this module fills.
 * @param {Device} device
 */
export function liveFigure(device) {
  return h("span.figure", { key: keyOf(device), "data-figure": keyOf(device) });
}

/** Draws the devices that have changed, at the next frame. */
export function drawFiguresSoon() {
  if (isFrameDue) {
    return;
  }
  isFrameDue = true;
  requestAnimationFrame(() => {
    isFrameDue = false;
    drawFigures({ onlyChanged: true });
  });
}

/** @param {{onlyChanged: boolean}} options */
export function drawFigures({ onlyChanged }) {
  const places = [...document.querySelectorAll("[data-figure]")];
  for (const device of store.status?.devices ?? []) {
    const key = keyOf(device);
    if (onlyChanged && !liveDevices.get(key)?.hasChanged) {
      continue;
    }
    const input = takeInputToDraw(device);
    for (const place of places.filter((each) => each.getAttribute("data-figure") === key)) {
      patch(place, [figure(device, input)]);
    }
  }
}

/**
 * The device's input, with any button that was pressed and released since the last frame.
 * @param {Device} device
 */
function takeInputToDraw(device) {
  const live = liveDevices.get(keyOf(device));
  if (!live) {
    return device.input;
  }
  const held = live.input.buttons ?? [];
  const buttons = [...new Set([...held, ...live.tapped])];
  live.tapped.clear();
  // A tap that is over is drawn as held in this frame, and as released in the next.
  live.hasChanged = buttons.length > held.length;
  if (live.hasChanged) {
    drawFiguresSoon();
  }
  return { ...live.input, buttons };
}
