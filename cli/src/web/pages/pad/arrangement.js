// One layout on one screen: where each control is in pixels, with the person's own changes.

import { CONTROLS, EXTENTS, LAYOUTS } from "./layouts.js";
import { clamp } from "./state.js";
import { browserStore, fieldsOf, numberWithin } from "./storage.js";

/** @import { Control, ControlId, LayoutName, Orientation, Spot } from "./layouts.js" */

/** @typedef {{x: number, y: number}} Point */

/**
 * A control in its place. `x` and `y` are its centre, in pixels from the surface's top left corner.
 * @typedef {Control & Point & {id: string, width: number, height: number, scale: number,
 *   isRound: boolean}} Placed
 */

/**
 * What the person did to a control. The place is a share of the surface's width and height, so it
 * holds when the browser's bars come and go.
 * @typedef {{x: number, y: number, scale: number}} Change
 */

export const SMALLEST_SCALE = 0.6;
export const LARGEST_SCALE = 2;

/** Thumbs are no bigger on a tablet. */
const LARGEST_UNIT_PX = 5;

export class Arrangement {
  /** @type {Placed[]} */
  controls = [];

  /** @type {Map<string, Change>} */
  #changes;
  #storageName;
  #spots;

  /**
   * @param {LayoutName} layout
   * @param {number} widthPx
   * @param {number} heightPx
   */
  constructor(layout, widthPx, heightPx) {
    /** @type {Orientation} */
    this.orientation = widthPx >= heightPx ? "landscape" : "portrait";
    this.layout = layout;
    this.widthPx = widthPx;
    this.heightPx = heightPx;

    const extent = EXTENTS[this.orientation];
    this.unitPx = Math.min(widthPx / extent.width, heightPx / extent.height, LARGEST_UNIT_PX);
    this.#spots = /** @type {[ControlId, Spot][]} */ (
      Object.entries(LAYOUTS[layout][this.orientation])
    );
    this.#storageName = `controls.${layout}.${this.orientation}`;
    this.#changes = restore(fieldsOf(browserStore.load(this.#storageName)));
    this.#placeAll();
  }

  /** @param {string} id */
  find(id) {
    return this.controls.find((control) => control.id === id);
  }

  /**
   * Moves or resizes a control, and remembers that.
   * @param {Placed} control
   * @param {{x?: number, y?: number, scale?: number}} change In pixels.
   */
  change(control, { x = control.x, y = control.y, scale = control.scale }) {
    this.#changes.set(control.id, {
      x: clamp(x / this.widthPx, 0, 1),
      y: clamp(y / this.heightPx, 0, 1),
      scale: clamp(scale, SMALLEST_SCALE, LARGEST_SCALE),
    });
    this.#save();
  }

  reset() {
    this.#changes.clear();
    this.#save();
  }

  #save() {
    browserStore.save(this.#storageName, Object.fromEntries(this.#changes));
    this.#placeAll();
  }

  #placeAll() {
    this.controls = this.#spots.map(([id, spot]) => this.#place(id, spot));
  }

  /**
   * @param {ControlId} id
   * @param {Spot} spot
   * @returns {Placed}
   */
  #place(id, [from, across, up, widthUnits, heightUnits]) {
    const change = this.#changes.get(id);
    const scale = change?.scale ?? 1;
    const width = widthUnits * this.unitPx * scale;
    const height = (heightUnits ?? widthUnits) * this.unitPx * scale;
    const defaultX = {
      left: across * this.unitPx,
      middle: this.widthPx / 2 + across * this.unitPx,
      right: this.widthPx - across * this.unitPx,
    }[from];
    const x = change ? change.x * this.widthPx : defaultX;
    const y = change ? change.y * this.heightPx : this.heightPx - up * this.unitPx;
    return {
      ...CONTROLS[id],
      id,
      x: clamp(x, width / 2, this.widthPx - width / 2),
      y: clamp(y, height / 2, this.heightPx - height / 2),
      width,
      height,
      scale,
      isRound: heightUnits === undefined,
    };
  }
}

/**
 * How far a point is outside a control, in pixels. It is 0 or less inside.
 * @param {Placed} control
 * @param {Point} point
 */
export function distanceTo(control, point) {
  const across = Math.abs(point.x - control.x);
  const down = Math.abs(point.y - control.y);
  if (control.isRound) {
    return Math.hypot(across, down) - control.width / 2;
  }
  const beyondSide = Math.max(across - control.width / 2, 0);
  const beyondEnd = Math.max(down - control.height / 2, 0);
  return Math.hypot(beyondSide, beyondEnd);
}

/** @param {Record<string, unknown>} stored */
function restore(stored) {
  /** @type {Map<string, Change>} */
  const changes = new Map();
  for (const [id, entry] of Object.entries(stored)) {
    const fields = fieldsOf(entry);
    const x = numberWithin(fields["x"], 0, 1);
    const y = numberWithin(fields["y"], 0, 1);
    const scale = numberWithin(fields["scale"], SMALLEST_SCALE, LARGEST_SCALE);
    if (x !== null && y !== null && scale !== null) {
      changes.set(id, { x, y, scale });
    }
  }
  return changes;
}
