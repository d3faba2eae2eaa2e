// What the page says about refusals, seats and the browser's limits.

import { plainName } from "../shared/dom.js";

/** @import { Refusal, Seat } from "./protocol.js" */

/** @typedef {{title: string, advice: string, action: string}} Explanation */

/** @type {Map<string, Explanation>} */
const REFUSALS = new Map(
  Object.entries({
    wrong_link: {
      title: "This link does not work",
      advice:
        "It is incomplete, or the host has replaced it. Scan the host's QR code again. " +
        "They can show it with “padlink web”.",
      action: "Try again",
    },
    declined: {
      title: "The host said no",
      advice: "If that was a mistake, tell them that it is you, and ask again.",
      action: "Ask again",
    },
    unanswered: {
      title: "The host did not answer",
      advice: "Ask them to look at padlink on their computer, and then ask again.",
      action: "Ask again",
    },
    revoked: {
      title: "The host has removed this browser",
      advice: "To play again, you need their current link and their approval.",
      action: "Ask again",
    },
    replaced: {
      title: "You are playing in another tab",
      advice: "A browser plays from one tab at a time. Close this one, or carry on here.",
      action: "Play here",
    },
    full: {
      title: "There is no room just now",
      advice: "The host has as many browsers as it can take. Try again when someone has left.",
      action: "Try again",
    },
    not_saved: {
      title: "The host could not save your approval",
      advice: "Their disk may be full. Ask them to look at padlink's messages, and then ask again.",
      action: "Ask again",
    },
    bad_message: {
      title: "The host could not understand this page",
      advice: "Reload the page. If it happens again, that is a fault in padlink: please report it.",
      action: "Try again",
    },
    too_fast: {
      title: "This page sent too much at once",
      advice: "A faulty controller can cause that. Unplug any that you do not need.",
      action: "Join again",
    },
    version: {
      title: "This page is out of date",
      advice: "The host's padlink has changed. Close this tab, and open the link again.",
      action: "Try again",
    },
  }),
);

/** @type {Record<import("./tilt.js").TiltStatus, string>} */
export const TILT_NOTES = {
  insecure: "Not available: browsers do not give tilt to a plain HTTP page such as this one.",
  unsupported: "Not available: this browser has no motion sensors.",
  denied:
    "The browser has not allowed it. Choose it again, or allow motion in the site's settings.",
  off: "Steering moves the left stick, and works in any game. Gyro needs a game that reads one.",
  silent: "No readings yet. This device may have no motion sensors.",
  working: "Tilt is on. Lock the screen's rotation, so that it does not flip in a sharp turn.",
};

const MAY_LOCK = "If it locks, unlock it and you are back in your seat.";

/** @type {Record<import("./screen.js").WakeStatus, string>} */
export const WAKE_NOTES = {
  insecure: `A plain HTTP page cannot keep the screen on. ${MAY_LOCK}`,
  unsupported: `This browser cannot keep the screen on. ${MAY_LOCK}`,
  refused: `The browser would not keep the screen on, perhaps to save power. ${MAY_LOCK}`,
  off: "The screen is kept on while you play.",
  held: "The screen stays on while you play.",
};

/**
 * @param {Refusal} refusal
 * @returns {Explanation}
 */
export function explainRefusal({ reason, message }) {
  const unknown = { title: "You cannot join", advice: plainName(message), action: "Try again" };
  return REFUSALS.get(reason) ?? unknown;
}

/**
 * A seat in a word or two.
 * @param {Seat | undefined} seat
 */
export function seatTitle(seat) {
  if (!seat) {
    return "Joining…";
  }
  if (seat.access === "kicked") {
    return "Kicked";
  }
  if (seat.access === "not_chosen") {
    return "No seat";
  }
  if (seat.player === null) {
    // A computer that is passed the pad does not always say which player it is.
    return seat.at === null ? "No seat" : "Connected";
  }
  return seat.access === "muted" ? `Player ${seat.player}, muted` : `Player ${seat.player}`;
}

/**
 * Why the game does not see a pad, or "" if it does.
 * @param {Seat | undefined} seat
 */
export function seatProblem(seat) {
  switch (seat?.access) {
    case "muted":
      return "The host has muted you. You keep your seat, but the game ignores your presses.";
    case "kicked":
      return "The host has kicked you out. Stay on this page, and they can let you back in.";
    case "not_chosen":
      return "The host is playing with one other computer only. Ask them to let everyone in.";
    case "allowed":
      return seat.player === null && seat.at === null
        ? "No game has a seat for you yet. You get one as soon as it does, or ask the host."
        : "";
    default:
      return "";
  }
}

/** @param {number | null} roundTripMs */
export function delayText(roundTripMs) {
  if (roundTripMs === null) {
    return "– ms";
  }
  return roundTripMs < 1 ? "<1 ms" : `${Math.round(roundTripMs)} ms`;
}

/**
 * What a person should know about a controller, or "" if nothing.
 * @param {Gamepad | undefined} gamepad `undefined` if the browser does not show it now.
 */
export function controllerNote(gamepad) {
  if (!gamepad) {
    return "Not seen just now. Press one of its buttons, or plug it back in.";
  }
  if (gamepad.mapping !== "standard") {
    return (
      "This browser does not know its layout, so buttons may be mixed up or missing. Try its " +
      "XInput mode or another browser, or ask the host to swap them with “padlink map”."
    );
  }
  return "";
}
