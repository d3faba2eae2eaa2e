// Moves the focus by direction, for arrow keys and gamepads, and keeps it across a redraw.

/** @typedef {"up" | "down" | "left" | "right"} Direction */

const SCROLL_STEP_PX = 160;

/** How much more a step sideways counts than one ahead, when choosing the nearest control. */
const SIDEWAYS_WEIGHT = 3;

/** @type {WeakMap<Element, {text: string, start: number | null, end: number | null}>} */
const carets = new WeakMap();

/** The dialog that is in front, if any. */
export function frontDialog() {
  return [...document.querySelectorAll("dialog")].at(-1) ?? null;
}

/** The part of the page, or of the dialog in front, that scrolls. */
export function scrollingPart() {
  return (frontDialog() ?? document).querySelector("[data-scrolls]");
}

/** Focuses where work starts in a section. */
export function focusFirst() {
  const first = controls().find((control) => scrollingPart()?.contains(control));
  (first ?? document.querySelector("main"))?.focus({ preventScroll: true });
}

/**
 * Focuses the nearest control that way. It scrolls instead if that is far out of sight or there
 * is none, so that text without controls can be read too.
 * @param {Direction} direction
 */
export function moveFocus(direction) {
  const current = document.activeElement;
  const candidates = controls().filter((control) => control !== current);
  if (!current || current === document.body) {
    focusFirst();
    return;
  }
  // The bar of sections stays put, so scrolled-away controls can lie behind or beyond it.
  const scroller = scrollingPart();
  const from = startingBox(current);
  const cost = (/** @type {DOMRect} */ box) => distanceAhead(from, box, direction);
  const inside = candidates.filter((control) => scroller?.contains(control));
  const outside = candidates.filter((control) => !scroller?.contains(control));
  const isInside = scroller?.contains(current) ?? false;
  const next = cheapest(isInside ? inside : candidates, cost);

  if (isInside && scroller && !isWithinReach(next, scroller) && scroll(scroller, direction)) {
    return;
  }
  const isVertical = direction === "up" || direction === "down";
  const target = next ?? (isVertical ? cheapest(outside, cost) : undefined);
  if (target) {
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: "nearest" });
  } else if (scroller) {
    scroll(scroller, direction);
  }
}

/**
 * Runs `change`. If that removes the focused element, the focus goes to the one that now has its
 * id, or else to the control nearest to where it was.
 * @param {() => void} change
 */
export function keepingFocus(change) {
  const before = document.activeElement;
  const box = before?.getBoundingClientRect();
  noteCaret(before);
  change();
  restoreCaret(before);
  if (!before || !box || before === document.body || document.activeElement !== document.body) {
    return;
  }
  const same = controls().find((control) => control === before || sameId(control, before));
  const target = same ?? cheapest(controls(), (other) => distanceBetween(box, other));
  target?.focus({ preventScroll: true });
}

/**
 * Chromium gives a field the focus back when a dialog closes, but may have lost its caret.
 * @param {Element | null} before What had the focus until now.
 */
function restoreCaret(before) {
  const field = document.activeElement;
  if (field === before || !(field instanceof HTMLInputElement) || field.type !== "text") {
    return;
  }
  const noted = carets.get(field);
  const end = field.value.length;
  const caret = noted?.text === field.value ? noted : { start: end, end };
  field.setSelectionRange(caret.start, caret.end);
}

/** @param {Element | null} field */
function noteCaret(field) {
  if (field instanceof HTMLInputElement) {
    carets.set(field, { text: field.value, start: field.selectionStart, end: field.selectionEnd });
  }
}

/** Every control that can be used now. */
function controls() {
  const all = (frontDialog() ?? document).querySelectorAll("button, input");
  return [...all]
    .filter((control) => control instanceof HTMLElement)
    .filter((control) => !control.closest("[inert]") && control.getClientRects().length > 0);
}

/**
 * @param {Element} one
 * @param {Element} other
 */
function sameId(one, other) {
  return one.id !== "" && one.id === other.id;
}

/**
 * Where a move starts from. From the whole section, which has the focus when it has no control,
 * that is its top edge.
 * @param {Element} element
 */
function startingBox(element) {
  const box = element.getBoundingClientRect();
  return element.matches("main") ? new DOMRect(box.x, box.y, box.width, 0) : box;
}

/**
 * @param {HTMLElement[]} candidates
 * @param {(box: DOMRect) => number} cost Infinite for one that will not do.
 */
function cheapest(candidates, cost) {
  let best;
  let lowestCost = Infinity;
  for (const candidate of candidates) {
    const itsCost = cost(candidate.getBoundingClientRect());
    if (itsCost < lowestCost) {
      best = candidate;
      lowestCost = itsCost;
    }
  }
  return best;
}

/**
 * How far `to` is from `from`, or infinity if it does not lie in that direction.
 * @param {DOMRect} from
 * @param {DOMRect} to
 * @param {Direction} direction
 */
function distanceAhead(from, to, direction) {
  const gaps = {
    up: from.top - to.bottom,
    down: to.top - from.bottom,
    left: from.left - to.right,
    right: to.left - from.right,
  };
  const ahead = gaps[direction];
  // Neighbours may overlap by a border.
  if (ahead < -2) {
    return Infinity;
  }
  const isVertical = direction === "up" || direction === "down";
  const sideways = isVertical ? Math.max(gaps.left, gaps.right) : Math.max(gaps.up, gaps.down);
  // Of several that are straight ahead, this prefers the one in line with the middle.
  const tieBreak = distanceBetween(from, to) / 100;
  return ahead + SIDEWAYS_WEIGHT * Math.max(0, sideways) + tieBreak;
}

/**
 * The distance between two boxes' middles.
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
function distanceBetween(one, other) {
  const across = one.x + one.width / 2 - (other.x + other.width / 2);
  const down = one.y + one.height / 2 - (other.y + other.height / 2);
  return Math.hypot(across, down);
}

/**
 * Whether a control is in sight, or little more than a step of scrolling away.
 * @param {Element | undefined} control
 * @param {Element} scroller
 */
function isWithinReach(control, scroller) {
  if (!control) {
    return false;
  }
  const box = control.getBoundingClientRect();
  const visible = scroller.getBoundingClientRect();
  const reach = 2 * SCROLL_STEP_PX;
  return box.bottom > visible.top - reach && box.top < visible.bottom + reach;
}

/**
 * @param {Element} scroller
 * @param {Direction} direction
 * @returns {boolean} Whether it moved.
 */
function scroll(scroller, direction) {
  const before = scroller.scrollTop;
  const steps = { up: -1, down: 1, left: 0, right: 0 };
  scroller.scrollTop += steps[direction] * SCROLL_STEP_PX;
  return scroller.scrollTop !== before;
}
