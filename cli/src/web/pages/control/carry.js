// Moves a pad to another seat. It is picked up and then put down: by two presses of a mouse button,
// Enter or a gamepad's A, or by one drag.

import { act } from "./node.js";
import { redraw, say, store } from "./store.js";
import { deviceName, keyOf } from "./words.js";

/** @import { Device } from "./protocol.js" */

/** A pointer that moves less than this is clicking, and not dragging. */
const DRAG_THRESHOLD_PX = 8;

/** What stands for a seat's number in the place for pads that have no seat. */
export const NO_SEAT = "none";

export const carry = {
  /** @type {string | null} The `keyOf` the pad that has been picked up. */
  key: null,
  /** Whether a pointer is dragging it. */
  isDragging: false,
  /** @type {string | null} The seat that it is being dragged over. */
  over: null,
};

/** The pad that has been picked up, unless it has gone meanwhile. */
export function carriedDevice() {
  return store.status?.devices.find((device) => keyOf(device) === carry.key);
}

/**
 * The id of a pad's handle, or of the target that covers it, so that the focus passes between them.
 * @param {Device} device
 */
export function handleId(device) {
  return `handle-${encodeURIComponent(keyOf(device))}`;
}

/** @param {Device} device */
export function pickUp(device) {
  carry.key = keyOf(device);
  redraw();
}

export function putBack() {
  Object.assign(carry, { key: null, isDragging: false, over: null });
  redraw();
}

/** A pad that goes while it is carried must not be in hand again when it returns. */
export function dropIfGone() {
  if (carry.key !== null && !carriedDevice()) {
    putBack();
  }
}

/** @param {string} seat A player's number, or `NO_SEAT`. Whoever has it changes places. */
export async function putDown(seat) {
  const device = carriedDevice();
  putBack();
  const player = seat === NO_SEAT ? null : Number(seat);
  if (!device || (player !== null && device.players?.includes(player))) {
    return;
  }
  const ifTaken = player === null ? "merge" : "swap";
  const request = { device: device.id, peer: device.peer, player };
  if ((await act("assign", { ...request, if_taken: ifTaken })) && store.status) {
    const name = deviceName(store.status, device);
    say(player === null ? `${name} is out of the game.` : `${name} is player ${player}.`);
    document.getElementById(handleId(device))?.focus();
  }
}

/**
 * Follows a pointer that has gone down on a pad's handle, in case it drags.
 * @param {Device} device
 * @param {Event} down
 */
export function watchForDrag(device, down) {
  if (!(down instanceof PointerEvent) || down.button !== 0 || !down.isPrimary) {
    return;
  }
  const listening = new AbortController();
  let hasStarted = false;

  /** @param {PointerEvent} move */
  const onMove = (move) => {
    const distance = Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY);
    if (!hasStarted && distance >= DRAG_THRESHOLD_PX) {
      hasStarted = true;
      carry.isDragging = true;
      pickUp(device);
    }
    if (carry.isDragging) {
      dragTo(move);
    }
  };
  /** @param {PointerEvent} end */
  const onEnd = (end) => {
    listening.abort();
    if (!carry.isDragging) {
      return;
    }
    const seat = end.type === "pointerup" ? seatAt(end) : null;
    if (seat === null) {
      putBack();
    } else {
      void putDown(seat);
    }
  };

  const { signal } = listening;
  window.addEventListener("pointermove", onMove, { signal });
  window.addEventListener("pointerup", onEnd, { signal });
  window.addEventListener("pointercancel", onEnd, { signal });
}

/** @param {PointerEvent} pointer */
function dragTo(pointer) {
  const { style } = document.documentElement;
  style.setProperty("--pointer-x", `${pointer.clientX}px`);
  style.setProperty("--pointer-y", `${pointer.clientY}px`);
  const seat = seatAt(pointer);
  if (seat !== carry.over) {
    carry.over = seat;
    redraw();
  }
}

/** @param {PointerEvent} pointer */
function seatAt({ clientX, clientY }) {
  const seat = document.elementFromPoint(clientX, clientY)?.closest("[data-seat]");
  return seat?.getAttribute("data-seat") ?? null;
}
