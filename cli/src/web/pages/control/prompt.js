// The question whether the six digits match. It comes unbidden, in front of everything, so a press
// that was meant for something else must not answer it:
//
// - The focus starts on the digits, and on neither button.
// - The buttons work only after a second without a click, Enter, Space or A.
// - A gamepad's A has to be held to approve.

import { dialogView } from "./dialogs.js";
import { act } from "./node.js";
import { redraw } from "./store.js";
import { h } from "./view.js";
import { button } from "./widgets.js";
import { findPeer, span, tidy } from "./words.js";

/** @import { Prompt, Status } from "./protocol.js" */

const QUIET_MS = 1000;

/** How long the node gives the other side to answer. */
const ANSWER_MS = 180_000;

/** @type {string | null} The digits on the screen. */
let shownDigits = null;
let isArmed = false;
let armingTimer = 0;

/** @type {{prompt: Prompt, atMs: number} | null} What was approved here, and not yet there. */
let approved = null;

/**
 * Notices a new prompt, which starts disarmed even if it takes another's place.
 * @param {Status} status
 * @param {Status | null} before
 */
export function followPrompt(status, before) {
  const digits = status.confirm?.sas ?? null;
  if (digits !== shownDigits || !before) {
    shownDigits = digits;
    disarmPrompt();
  }
  if (approved) {
    const isPaired = findPeer(status, approved.prompt.peer) !== undefined;
    const isOverdue = performance.now() - approved.atMs > ANSWER_MS;
    const wasClosed = before?.pairing_open && !status.pairing_open;
    // A notice tells of a failure, or says itself what is being waited for.
    if (isPaired || isOverdue || wasClosed || status.notice) {
      approved = null;
    }
  }
}

/**
 * Keeps the digits in sight for whoever answered first, who may have to read them out.
 * @param {Status} status
 */
export function awaitedApproval(status) {
  if (!approved || findPeer(status, approved.prompt.peer)) {
    return null;
  }
  const { name, sas } = approved.prompt;
  return `Waiting for ${tidy(name)} to confirm ${spaced(sas)}.`;
}

/** Starts the second of quiet. Also called when the page gains the focus, as by a click. */
export function disarmPrompt() {
  isArmed = false;
  window.clearTimeout(armingTimer);
  armingTimer = window.setTimeout(() => {
    isArmed = true;
    redraw();
  }, QUIET_MS);
  redraw();
}

/**
 * @param {Status} status
 * @param {Prompt} prompt
 */
export function promptView(status, prompt) {
  const { sas, name, browser } = prompt;
  /** @param {boolean} approve */
  const answer = async (approve) => {
    if (isArmed && (await act("answer", { sas, approve }))) {
      approved = approve && !browser ? { prompt, atMs: performance.now() } : null;
      redraw();
    }
  };
  const who = h("bdi", {}, tidy(name));
  const stay = status.guest_for_s ? `as a guest for ${span(status.guest_for_s)}` : "for good";
  const id = `prompt-${sas}`;
  const content = {
    title: browser ? "A browser wants to play" : "A computer wants to pair",
    body: [
      h("p", { id: `${id}-who` }, "Does ", h("strong", {}, who), " show these digits?"),
      h("p.digits", { tabindex: -1, autofocus: true }, spaced(sas)),
      h(
        "p.muted",
        { id: `${id}-stay` },
        "Compare all six on its own screen, or have its owner read them out. ",
        `If you say yes, it is paired ${stay}.`,
      ),
    ],
    actions: [
      button("No, decline", () => answer(false), { "aria-disabled": !isArmed }),
      button("Yes, they match", () => answer(true), {
        look: "primary",
        "aria-disabled": !isArmed,
        "data-hold": true,
      }),
    ],
    properties: {
      role: "alertdialog",
      "aria-describedby": `${id}-who ${id}-stay`,
      "data-prompt": isArmed ? "armed" : "disarmed",
      onpointerdown: prolongQuiet,
      onclick: prolongQuiet,
      onkeydown: prolongQuiet,
    },
  };
  return dialogView(id, content, () => answer(false), true);
}

/** @param {string} digits */
function spaced(digits) {
  return `${digits.slice(0, 3)} ${digits.slice(3)}`;
}

/** @param {Event} event */
function prolongQuiet(event) {
  const isPress = !(event instanceof KeyboardEvent) || event.key === "Enter" || event.key === " ";
  if (isPress && !isArmed) {
    disarmPrompt();
  }
}
