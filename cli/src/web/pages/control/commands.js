// What a gamepad's buttons and the arrow keys do, given what has the focus.

import { carriedDevice, handleId, putBack } from "./carry.js";
import { focusFirst, frontDialog, moveFocus } from "./focus.js";
import { openKeyboard } from "./keyboard.js";
import { turnSection } from "./sections.js";
import { clearMessage } from "./store.js";

/** @import { Direction } from "./focus.js" */

const SLIDER_STEP = 5;

/** @type {Record<string, Direction | undefined>} */
const ARROWS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };

/** @param {KeyboardEvent} event */
export function takeKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.isComposing) {
    return;
  }
  const direction = ARROWS[event.key];
  const isSideways = direction === "left" || direction === "right";
  if (event.key === "Escape") {
    event.preventDefault();
    goBack();
  } else if (direction && !(isSideways && usesArrow(event.target, direction))) {
    event.preventDefault();
    moveFocus(direction);
  }
}

/**
 * Whether a field has a use of its own for an arrow key: to slide, or to move the caret.
 * @param {EventTarget | null} field
 * @param {"left" | "right"} direction
 */
function usesArrow(field, direction) {
  if (!(field instanceof HTMLInputElement)) {
    return false;
  }
  const edge = direction === "left" ? 0 : field.value.length;
  return field.selectionStart !== edge || field.selectionEnd !== edge;
}

/** @param {Direction} direction */
export function goToward(direction) {
  const control = document.activeElement;
  const isSlider = control instanceof HTMLInputElement && control.type === "range";
  if (isSlider && (direction === "left" || direction === "right")) {
    control.stepUp(direction === "left" ? -SLIDER_STEP : SLIDER_STEP);
    control.dispatchEvent(new Event("input"));
    control.dispatchEvent(new Event("change"));
  } else {
    moveFocus(direction);
  }
}

export function pressFocused() {
  const control = document.activeElement;
  if (control instanceof HTMLInputElement && control.type === "text") {
    openKeyboard(control);
  } else if (control instanceof HTMLElement) {
    control.click();
  }
}

/** Closes the dialog in front, or else puts back what was picked up. */
export function goBack() {
  const dialog = frontDialog();
  const carried = carriedDevice();
  if (dialog) {
    dialog.dispatchEvent(new Event("cancel"));
  } else if (carried) {
    document.getElementById(handleId(carried))?.focus();
    putBack();
  } else {
    clearMessage();
    focusFirst();
  }
}

/** The button that X presses: the one marked as such in the card or dialog that has the focus. */
export function optionsButton() {
  const found = document.activeElement?.closest("article, dialog")?.querySelector("[data-options]");
  return found instanceof HTMLElement ? found : null;
}

export function openOptions() {
  optionsButton()?.click();
}

/** @param {1 | -1} step To the next section, or the one before. */
export function turnTo(step) {
  if (!frontDialog()) {
    turnSection(step);
  }
}
