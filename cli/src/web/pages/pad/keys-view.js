// Shows the keys: as a reminder during play, and as a dialog in which they are changed.

import { byId, element, setText } from "../shared/dom.js";
import { ACTION_GROUPS, canBind, keyCap } from "./keymap.js";

/** @import { Action, Keymap } from "./keymap.js" */

const INSTRUCTIONS = "Choose a control, then press the key that you want for it.";

export class KeysView {
  dialog = byId("keys", HTMLDialogElement);

  #keymap;
  #legend = byId("legend", HTMLElement);
  #message = byId("keys-message", HTMLElement);

  /** @type {Map<Action, HTMLButtonElement>} */
  #buttons = new Map();

  /**
   * The action that gets the next key.
   * @type {Action | null}
   */
  #choosing = null;

  /** @param {Keymap} keymap */
  constructor(keymap) {
    this.#keymap = keymap;
    const groups = ACTION_GROUPS.map(({ title, actions }) =>
      element(
        "div",
        { role: "group", "aria-label": title },
        ...actions.map((action) => this.#buildButton(action)),
      ),
    );
    byId("key-list", HTMLElement).append(...groups);
    byId("keys-reset", HTMLButtonElement).addEventListener("click", () => {
      keymap.reset();
      this.#choose(null, "The keys are back as they were at first.");
    });
    byId("keys-done", HTMLButtonElement).addEventListener("click", () => this.dialog.close());
    // Safari does not focus a button that is clicked, so the key may arrive anywhere.
    window.addEventListener("keydown", (event) => this.#keyDown(event), { capture: true });
    this.dialog.addEventListener("close", () => this.#choose(null, INSTRUCTIONS));
    this.#choose(null, INSTRUCTIONS);
  }

  /** @param {Action} action */
  #buildButton(action) {
    const button = element("button", { type: "button", class: "key", "data-action": action.id });
    button.addEventListener("click", () => {
      this.#choose(action, `Press the key for ${action.title}, or Escape to leave it.`);
    });
    this.#buttons.set(action, button);
    return button;
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const action = this.#choosing;
    if (action === null) {
      return;
    }
    if (event.code === "Tab") {
      this.#choose(null, INSTRUCTIONS);
      return;
    }
    event.preventDefault();
    if (event.repeat) {
      return;
    }
    if (event.code === "Escape") {
      this.#choose(null, INSTRUCTIONS);
    } else if (canBind(event.code)) {
      this.#bind(action, event.code);
    } else {
      this.#choose(action, `The browser needs that key. Press another for ${action.title}.`);
    }
  }

  /**
   * @param {Action} action
   * @param {string} code
   */
  #bind(action, code) {
    const displaced = this.#keymap.bind(action, code);
    const changed = displaced ? [action, displaced] : [action];
    const sentences = changed.map((each) => `${each.title} is now ${this.#capOf(each)}.`);
    // Firefox clicks the focused button when Space comes up, which would start choosing again.
    window.addEventListener("keyup", (event) => event.preventDefault(), { once: true });
    this.#choose(null, sentences.join(" "));
  }

  /**
   * @param {Action | null} choosing
   * @param {string} message
   */
  #choose(choosing, message) {
    this.#choosing = choosing;
    setText(this.#message, message);
    for (const [action, button] of this.#buttons) {
      const cap = action === choosing ? "…" : this.#capOf(action);
      button.replaceChildren(`${action.title} `, element("kbd", {}, cap));
      button.setAttribute("aria-pressed", String(action === choosing));
    }
    this.#legend.replaceChildren(...ACTION_GROUPS.map((group) => this.#buildReminder(group)));
  }

  /** @param {{title: string, actions: Action[]}} group */
  #buildReminder({ title, actions }) {
    const keys = actions.map((action) =>
      element("dd", {}, element("kbd", {}, this.#capOf(action)), ` ${shortTitle(action, title)}`),
    );
    return element("div", {}, element("dt", {}, title), ...keys);
  }

  /** @param {Action} action */
  #capOf(action) {
    return keyCap(this.#keymap.codeOf(action));
  }
}

/**
 * An action's title without its group's: "up" for "Left stick up".
 * @param {Action} action
 * @param {string} groupTitle
 */
function shortTitle(action, groupTitle) {
  return action.title.replace(`${groupTitle} `, "");
}
