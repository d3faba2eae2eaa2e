// Moving and resizing the touch controls, by finger, mouse or keyboard.

import { byId, setText } from "../shared/dom.js";
import { controlIdOf } from "./touch.js";

/** @import { Point } from "./arrangement.js" */
/** @import { TouchPad } from "./touch.js" */

const SCALE_STEP = 0.1;
const NUDGE_UNITS = 2;

/**
 * What each key does to the selected control.
 * @type {Map<string, {across?: number, down?: number, grow?: number}>}
 */
const KEYS = new Map([
  ["ArrowLeft", { across: -1 }],
  ["ArrowRight", { across: 1 }],
  ["ArrowUp", { down: -1 }],
  ["ArrowDown", { down: 1 }],
  ["+", { grow: 1 }],
  ["=", { grow: 1 }],
  ["-", { grow: -1 }],
]);

export class Editor {
  isOpen = false;

  #touch;
  #onToggle;
  #toolbar = byId("editor", HTMLElement);
  #hint = byId("editor-hint", HTMLElement);
  #smaller = byId("editor-smaller", HTMLButtonElement);
  #larger = byId("editor-larger", HTMLButtonElement);
  #selectedId = "";

  /**
   * The pointer that drags the selected control, and where on the control it took hold.
   * @type {{pointerId: number, grip: Point} | null}
   */
  #drag = null;

  /**
   * @param {TouchPad} touch
   * @param {HTMLElement} surface
   * @param {() => void} onToggle
   */
  constructor(touch, surface, onToggle) {
    this.#touch = touch;
    this.#onToggle = onToggle;
    touch.addEventListener("arrange", () => this.#select(""));
    surface.addEventListener("focusin", (event) => this.#select(controlIdOf(event)));
    surface.addEventListener("pointerdown", (event) => this.#grab(event));
    window.addEventListener("pointermove", (event) => this.#dragTo(event));
    window.addEventListener("pointerup", (event) => this.#drop(event));
    window.addEventListener("pointercancel", (event) => this.#drop(event));
    window.addEventListener("keydown", (event) => this.#keyDown(event));
    this.#smaller.addEventListener("click", () => this.#adjust({ grow: -1 }));
    this.#larger.addEventListener("click", () => this.#adjust({ grow: 1 }));
    byId("editor-reset", HTMLButtonElement).addEventListener("click", () => this.#reset());
    byId("editor-done", HTMLButtonElement).addEventListener("click", () => this.setOpen(false));
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    if (isOpen === this.isOpen) {
      return;
    }
    this.isOpen = isOpen;
    this.#drag = null;
    this.#toolbar.hidden = !isOpen;
    this.#select("");
    this.#onToggle();
    if (isOpen) {
      this.#toolbar.focus();
    }
  }

  /** @param {string} id */
  #select(id) {
    this.#selectedId = this.isOpen ? id : "";
    this.#show();
  }

  /** @param {PointerEvent} event */
  #grab(event) {
    const control = this.#touch.arrangement.find(controlIdOf(event));
    if (!this.isOpen || !control || this.#drag) {
      return;
    }
    const at = this.#touch.pointOf(event);
    this.#drag = { pointerId: event.pointerId, grip: { x: at.x - control.x, y: at.y - control.y } };
    this.#select(control.id);
  }

  /** @param {PointerEvent} event */
  #dragTo(event) {
    const control = this.#touch.arrangement.find(this.#selectedId);
    if (control && this.#drag?.pointerId === event.pointerId) {
      const at = this.#touch.pointOf(event);
      const { grip } = this.#drag;
      this.#touch.arrangement.change(control, { x: at.x - grip.x, y: at.y - grip.y });
      this.#show();
    }
  }

  /** @param {PointerEvent} event */
  #drop(event) {
    if (this.#drag?.pointerId === event.pointerId) {
      this.#drag = null;
    }
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const step = KEYS.get(event.key);
    if (this.isOpen && step && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      this.#adjust(step);
    }
  }

  /** @param {{across?: number, down?: number, grow?: number}} step */
  #adjust({ across = 0, down = 0, grow = 0 }) {
    const { arrangement } = this.#touch;
    const control = arrangement.find(this.#selectedId);
    if (!control) {
      return;
    }
    const nudgePx = NUDGE_UNITS * arrangement.unitPx;
    arrangement.change(control, {
      x: control.x + across * nudgePx,
      y: control.y + down * nudgePx,
      scale: control.scale + grow * SCALE_STEP,
    });
    this.#show();
  }

  #reset() {
    this.#touch.arrangement.reset();
    this.#select("");
  }

  #show() {
    const { arrangement, view } = this.#touch;
    const control = arrangement.find(this.#selectedId);
    view.place(arrangement);
    view.markEditing(this.isOpen ? this.#selectedId : null);
    this.#smaller.disabled = !control;
    this.#larger.disabled = !control;
    const hint = control && `${control.title}, ${Math.round(control.scale * 100)}%`;
    setText(this.#hint, hint ?? "Drag a control to move it");
  }
}
