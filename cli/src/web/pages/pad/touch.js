// The touch pad: turns pointer events into a pad's state, and keeps the browser's gestures out.

import { Arrangement } from "./arrangement.js";
import { push } from "./directions.js";
import { Fingers } from "./fingers.js";
import { atRest, press } from "./state.js";
import { TouchView } from "./touch-view.js";
import { isZoomedIn } from "./zoom.js";

/** @import { Point } from "./arrangement.js" */
/** @import { LayoutName } from "./layouts.js" */
/** @import { PadState } from "./state.js" */

/**
 * Safari on an iPhone zooms on a double tap or a pinch, and shows its magnifier on a long press,
 * whatever the style sheet says. Cancelling these events stops that, and leaves pointer events be.
 */
const GESTURE_EVENTS = ["touchstart", "touchmove", "gesturestart", "contextmenu", "selectstart"];

export class TouchPad extends EventTarget {
  arrangement = new Arrangement("standard", 1, 1);

  #surface;
  #onState;
  #fingers = new Fingers(this.arrangement);
  #isEnabled = false;

  /** The surface's corner, measured ahead so that a press never waits for a layout. */
  #origin = { x: 0, y: 0 };

  /**
   * It fires `arrange` when its controls have been laid out anew.
   * @param {HTMLElement} area Takes the touches. It reaches the edges of the screen.
   * @param {HTMLElement} surface Holds the controls. It keeps clear of notches and rounded corners.
   * @param {(state: PadState) => void} onState
   */
  constructor(area, surface, onState) {
    super();
    this.#surface = surface;
    this.#onState = onState;
    this.view = new TouchView(surface);

    area.addEventListener("pointerdown", (event) => this.#land(event));
    area.addEventListener("click", (event) => this.#tapForScreenReader(event));
    window.addEventListener("pointermove", (event) => this.#move(event));
    window.addEventListener("pointerup", (event) => this.#lift(event));
    window.addEventListener("pointercancel", (event) => this.#lift(event));
    area.addEventListener("touchend", (event) => this.#releaseIfUntouched(event));
    area.addEventListener("touchcancel", (event) => this.#releaseIfUntouched(event));
    for (const type of GESTURE_EVENTS) {
      area.addEventListener(type, cancelUnlessZoomed, { passive: false });
    }

    // Turning a phone end for end moves the notch, and the surface, without resizing either.
    const observer = new ResizeObserver(() => this.setLayout(this.arrangement.layout));
    observer.observe(surface);
    window.addEventListener("orientationchange", () => this.setLayout(this.arrangement.layout));
  }

  /**
   * Lays the controls out for the surface's present size.
   * @param {LayoutName} layout
   */
  setLayout(layout) {
    const { x, y, width, height } = this.#surface.getBoundingClientRect();
    const old = this.arrangement;
    this.#origin = { x, y };
    if (layout === old.layout && width === old.widthPx && height === old.heightPx) {
      return;
    }
    this.release();
    this.arrangement = new Arrangement(layout, width, height);
    this.#fingers = new Fingers(this.arrangement);
    this.view.place(this.arrangement);
    this.dispatchEvent(new Event("arrange"));
  }

  /** @param {boolean} isEnabled */
  setEnabled(isEnabled) {
    if (this.#isEnabled && !isEnabled) {
      this.release();
    }
    this.#isEnabled = isEnabled;
  }

  release() {
    this.#fingers.liftAll();
    this.#onState(atRest());
  }

  /** @param {PadState} state */
  draw(state) {
    this.view.draw(state, (id) => this.#fingers.centreOf(id));
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  pointOf(event) {
    return { x: event.clientX - this.#origin.x, y: event.clientY - this.#origin.y };
  }

  /** @param {PointerEvent} event */
  #land(event) {
    if (this.#isEnabled && event.button === 0) {
      this.#fingers.land(event.pointerId, this.pointOf(event));
      this.#onState(this.#fingers.state);
    }
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (this.#fingers.move(event.pointerId, this.pointOf(event))) {
      this.#onState(this.#fingers.state);
    }
  }

  /** @param {PointerEvent} event */
  #lift(event) {
    if (this.#fingers.lift(event.pointerId)) {
      this.#onState(this.#fingers.state);
    }
  }

  /**
   * A second guard against a stuck button, in case the browser has lost a finger's `pointerup`.
   * @param {TouchEvent} event
   */
  #releaseIfUntouched(event) {
    if (event.touches.length === 0) {
      this.release();
    }
  }

  /**
   * A screen reader or voice control clicks a button with no pointer, which `detail` shows.
   * @param {MouseEvent} event
   */
  #tapForScreenReader(event) {
    const control = this.arrangement.find(controlIdOf(event));
    if (!this.#isEnabled || event.detail !== 0 || !control) {
      return;
    }
    const tapped = this.#fingers.state;
    if ("button" in control) {
      press(tapped, control.button);
    } else if (event.target instanceof Element) {
      push(tapped, control, event.target.getAttribute("data-direction") ?? "");
    }
    this.#onState(tapped);
    this.#onState(this.#fingers.state);
  }
}

/**
 * The id of the control that an event happened on, or "" if none.
 * @param {Event} event
 */
export function controlIdOf({ target }) {
  const drawn = target instanceof Element ? target.closest("[data-control]") : null;
  return drawn?.getAttribute("data-control") ?? "";
}

/** @param {Event} event */
function cancelUnlessZoomed(event) {
  if (event.cancelable && !isZoomedIn()) {
    event.preventDefault();
  }
}
