// Draws the touch controls.

import { element, svg } from "../shared/dom.js";
import { directionsOf } from "./directions.js";
import { travelOf } from "./fingers.js";
import { BUTTONS, depthOf } from "./state.js";

/** @import { Arrangement, Placed, Point } from "./arrangement.js" */
/** @import { PadState } from "./state.js" */

/** The D-pad's arms, by how far each is turned from pointing up. */
const DPAD_ARMS = [
  { button: BUTTONS.dpad_up, degrees: 0 },
  { button: BUTTONS.dpad_right, degrees: 90 },
  { button: BUTTONS.dpad_down, degrees: 180 },
  { button: BUTTONS.dpad_left, degrees: 270 },
];

export class TouchView {
  #surface;

  /** @type {Map<string, HTMLElement>} */
  #elements = new Map();

  /** @type {Placed[]} */
  #controls = [];

  /** @param {HTMLElement} surface */
  constructor(surface) {
    this.#surface = surface;
  }

  /**
   * Puts each control in its place. Elements are kept, so one that has the focus does not lose it.
   * @param {Arrangement} arrangement
   */
  place(arrangement) {
    this.#controls = arrangement.controls;
    const ids = this.#controls.map((control) => control.id);
    if (ids.join() !== [...this.#elements.keys()].join()) {
      this.#elements = new Map(this.#controls.map((control) => [control.id, build(control)]));
      this.#surface.replaceChildren(...this.#elements.values());
    }
    for (const control of this.#controls) {
      const style = this.#elements.get(control.id)?.style;
      style?.setProperty("left", `${control.x - control.width / 2}px`);
      style?.setProperty("top", `${control.y - control.height / 2}px`);
      style?.setProperty("width", `${control.width}px`);
      style?.setProperty("height", `${control.height}px`);
      style?.setProperty("--unit", `${arrangement.unitPx * control.scale}px`);
    }
  }

  /**
   * Shows a pad's state, whichever source it comes from.
   * @param {PadState} state
   * @param {(id: string) => Point | undefined} centreOf Where a stick that is held has its centre.
   */
  draw(state, centreOf) {
    for (const control of this.#controls) {
      const drawn = this.#elements.get(control.id);
      if (!drawn) {
        continue;
      }
      if ("button" in control) {
        const depth = depthOf(state, control.button);
        drawn.classList.toggle("down", depth > 0);
        drawn.style.setProperty("--depth", String(depth));
      } else if ("xAxis" in control) {
        drawStick(drawn, control, state, centreOf(control.id));
      } else {
        drawDpad(drawn, state);
      }
    }
  }

  /**
   * While they are edited, Tab reaches the controls. In play, a keyboard has keys of its own.
   * @param {string | null} selectedId `null` when not editing.
   */
  markEditing(selectedId) {
    for (const [id, drawn] of this.#elements) {
      drawn.tabIndex = selectedId === null ? -1 : 0;
      drawn.classList.toggle("selected", id === selectedId);
    }
  }
}

/** @param {Placed} control */
function build(control) {
  const attributes = {
    class: `control ${control.kind}-control ${control.isRound ? "round" : ""}`,
    "data-control": control.id,
    "aria-label": control.title,
    tabindex: -1,
  };
  if ("button" in control) {
    return element("button", { type: "button", ...attributes }, buildFace(control));
  }
  const directions = directionsOf(control).map(({ name }) => buildDirection(control, name));
  return element("div", { role: "group", ...attributes }, buildFace(control), ...directions);
}

/**
 * @param {Placed} control
 * @param {string} direction
 */
function buildDirection(control, direction) {
  return element("button", {
    type: "button",
    class: "direction",
    "data-direction": direction,
    "aria-label": `${control.title} ${direction}`,
    tabindex: -1,
  });
}

/** @param {Placed} control */
function buildFace(control) {
  if ("xAxis" in control) {
    return element("span", { class: "knob" });
  }
  if (control.kind === "dpad") {
    const arms = DPAD_ARMS.map(({ degrees }) =>
      svg(
        "g",
        { transform: `rotate(${degrees})` },
        svg("path", { class: "arm", d: "M0-3l-15-15v-23q0-8 8-8h14q8 0 8 8v23z" }),
        svg("path", { class: "arrow", d: "M-6-29l6-7 6 7" }),
      ),
    );
    return svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": "true" }, ...arms);
  }
  if (control.id === "guide") {
    const house = svg("path", { class: "arrow", d: "M-20 0l20-18 20 18M-14-3v21h28v-21" });
    return svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": "true" }, house);
  }
  return element("span", {}, control.label);
}

/**
 * @param {HTMLElement} drawn
 * @param {Placed & {xAxis: number}} stick
 * @param {PadState} state
 * @param {Point | undefined} heldAt
 */
function drawStick(drawn, stick, state, heldAt) {
  const centre = heldAt ?? stick;
  const x = state.sticks[stick.xAxis] ?? 0;
  const y = stick.kind === "wheel" ? 0 : (state.sticks[stick.xAxis + 1] ?? 0);
  drawn.classList.toggle("down", heldAt !== undefined);
  drawn.style.transform = `translate(${centre.x - stick.x}px, ${centre.y - stick.y}px)`;
  drawn.style.setProperty("--knob-x", `${x * travelOf(stick)}px`);
  drawn.style.setProperty("--knob-y", `${y * travelOf(stick)}px`);
}

/**
 * @param {HTMLElement} drawn
 * @param {PadState} state
 */
function drawDpad(drawn, state) {
  const arms = drawn.querySelectorAll("g");
  for (const [index, { button }] of DPAD_ARMS.entries()) {
    arms[index]?.classList.toggle("down", depthOf(state, button) > 0);
  }
}
