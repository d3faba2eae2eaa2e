// Everything before and after play: giving a name, the six digits, and being refused.

import { byId, plainName, setText } from "../shared/dom.js";
import { isRemembered, linkSecret, ownName, setOwnName } from "./identity.js";
import { explainRefusal } from "./words.js";

/** @import { Connection, Status } from "./connection.js" */

/**
 * @typedef {object} Screen
 * @property {string} title
 * @property {string} advice
 * @property {string} [action] The button that joins. Without one, the page is busy joining.
 * @property {string} [digits]
 */

/** By this many failed attempts it is no hiccup, and the person should check something. */
export const FAILURES_WORTH_ADVICE = 4;

export class Lobby {
  #root = byId("lobby", HTMLElement);
  #title = byId("lobby-title", HTMLElement);
  #advice = byId("lobby-advice", HTMLElement);
  #digits = byId("digits", HTMLElement);
  #form = byId("join-form", HTMLFormElement);
  #name = byId("name", HTMLInputElement);
  #join = byId("join", HTMLButtonElement);
  #busy = byId("lobby-busy", HTMLElement);

  /** @param {Connection} connection */
  constructor(connection) {
    this.#name.value = ownName();
    this.#name.addEventListener("focus", () => this.#name.select());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      setOwnName(this.#name.value);
      this.#name.value = ownName();
      connection.join();
    });
    byId("cancel", HTMLButtonElement).addEventListener("click", () => connection.cancel());
    byId("forgetful", HTMLElement).hidden = isRemembered();
  }

  hide() {
    this.#root.hidden = true;
  }

  /** @param {Status} status */
  show(status) {
    const { title, advice, action, digits = "" } = screenFor(status);
    const isNews = this.#root.hidden || this.#title.textContent !== title;
    this.#root.hidden = false;
    setText(this.#title, title);
    setText(this.#advice, advice);
    setText(this.#digits, `${digits.slice(0, 3)} ${digits.slice(3)}`);
    setText(this.#join, action ?? "");
    this.#digits.hidden = digits === "";
    this.#form.hidden = action === undefined;
    this.#busy.hidden = action !== undefined;
    if (isNews) {
      // A screen reader then reads the news, and Tab goes on from here.
      this.#title.focus();
    }
  }
}

/**
 * @param {Status} status
 * @returns {Screen}
 */
function screenFor(status) {
  switch (status.phase) {
    case "connecting":
      return connectingScreen(status.failures);
    case "waiting":
      return {
        title: `Waiting for ${plainName(status.waiting.host)}`,
        advice: "Tell the host these digits. They let you in if their screen shows the same.",
        digits: status.waiting.digits,
      };
    case "refused":
      return explainRefusal(status.refusal);
    case "left":
      return {
        title: "You have left the game",
        advice: "You can close this page, or come back without asking the host again.",
        action: "Join again",
      };
    default:
      return {
        title: "Join the game",
        advice:
          linkSecret() === ""
            ? "This address lacks the end of the host's link. If you are new, scan their QR code."
            : "Play with this screen, a controller or a keyboard. There is nothing to install.",
        action: "Join",
      };
  }
}

/**
 * @param {number} failures
 * @returns {Screen}
 */
function connectingScreen(failures) {
  if (failures < FAILURES_WORTH_ADVICE) {
    return { title: "Connecting…", advice: "Calling the host's computer." };
  }
  return {
    title: "Cannot reach the host",
    advice: "Check that you are on the same Wi-Fi, and that padlink is running. Still trying.",
  };
}
