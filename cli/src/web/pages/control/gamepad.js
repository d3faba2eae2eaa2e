// Turns the presses of the pad that has the page into moves, clicks and scrolling.

import { goBack, goToward, openOptions, pressFocused, turnTo } from "./commands.js";
import { scrollingPart } from "./focus.js";
import { forgetPads, noteUse, steeringPad } from "./steering.js";

const POLL_MS = 16;
const REPEAT_DELAY_MS = 400;
const REPEAT_INTERVAL_MS = 110;

/** How long A is held for a control that must not be pressed by accident. Also in widgets.css. */
const HOLD_MS = 800;

const STICK_THRESHOLD = 0.6;
const SCROLL_DEAD_ZONE = 0.25;
const SCROLL_PX_PER_POLL = 18;

/**
 * What each of the standard gamepad's buttons does. A direction also names the way in which the
 * left stick does the same, and repeats while it is held.
 * @type {{button: number, run: () => void, stick?: {axis: number, sign: number}}[]}
 */
const BINDINGS = [
  { button: 0, run: pressA },
  { button: 1, run: goBack },
  { button: 2, run: openOptions },
  { button: 4, run: () => turnTo(-1) },
  { button: 5, run: () => turnTo(1) },
  { button: 12, run: () => goToward("up"), stick: { axis: 1, sign: -1 } },
  { button: 13, run: () => goToward("down"), stick: { axis: 1, sign: 1 } },
  { button: 14, run: () => goToward("left"), stick: { axis: 0, sign: -1 } },
  { button: 15, run: () => goToward("right"), stick: { axis: 0, sign: 1 } },
];

/** @type {Map<number, number>} When each button that is down acts again. */
const repeatAtMs = new Map();

/** @type {{control: HTMLElement, sinceMs: number} | null} What A is being held on. */
let holding = null;
let hadPad = false;

/** A browser has no events for a pad's buttons, so they are polled. */
export function watchGamepads() {
  setInterval(poll, POLL_MS);
  window.addEventListener("gamepaddisconnected", forgetPads);
}

function poll() {
  const all = document.hasFocus() ? navigator.getGamepads() : [];
  const pad = steeringPad(all.flatMap((each) => (each?.mapping === "standard" ? [each] : [])));
  const isNew = pad && !hadPad;
  hadPad = pad !== undefined;
  continueHold(pad);
  if (!pad) {
    return;
  }
  if (isNew) {
    // Whatever is down already was not meant for the page.
    for (const { button } of BINDINGS) {
      repeatAtMs.set(button, Infinity);
    }
  }
  runBindings(pad);
  scrollBy(pad.axes[3]);
}

/** @param {Gamepad} pad */
function runBindings(pad) {
  const nowMs = performance.now();
  for (const { button, run, stick } of BINDINGS) {
    const isPushed = stick && pad.axes[stick.axis] * stick.sign > STICK_THRESHOLD;
    const dueMs = repeatAtMs.get(button);
    if (!pad.buttons[button]?.pressed && !isPushed) {
      repeatAtMs.delete(button);
    } else if (dueMs === undefined || nowMs >= dueMs) {
      const waitMs = dueMs === undefined ? REPEAT_DELAY_MS : REPEAT_INTERVAL_MS;
      repeatAtMs.set(button, stick ? nowMs + waitMs : Infinity);
      noteUse();
      run();
    }
  }
}

function pressA() {
  const control = document.activeElement;
  if (control instanceof HTMLElement && control.matches("[data-hold]:not([aria-disabled=true])")) {
    holding = { control, sinceMs: performance.now() };
    control.classList.add("holding");
  } else {
    pressFocused();
  }
}

/** @param {Gamepad | undefined} pad */
function continueHold(pad) {
  if (!holding) {
    return;
  }
  const { control, sinceMs } = holding;
  const isKept = pad?.buttons[0].pressed && control === document.activeElement;
  if (isKept && performance.now() - sinceMs < HOLD_MS) {
    return;
  }
  holding = null;
  control.classList.remove("holding");
  if (isKept) {
    control.click();
  }
}

/** @param {number} deflection Of the right stick, from -1 to 1. */
function scrollBy(deflection) {
  if (Math.abs(deflection) > SCROLL_DEAD_ZONE) {
    scrollingPart()?.scrollBy(0, deflection * SCROLL_PX_PER_POLL);
    noteUse();
  }
}
