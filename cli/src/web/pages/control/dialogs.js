// The stack of open dialogs, and the two that anything may need: a question and a list.

import { clearMessage, redraw } from "./store.js";
import { h } from "./view.js";
import { button, messageLine, prose } from "./widgets.js";

/**
 * @import { Status } from "./protocol.js"
 * @import { Child, Properties } from "./view.js"
 */

/**
 * @typedef {object} Content
 * @property {string} title
 * @property {Child[]} body
 * @property {Child[]} actions The buttons along the bottom.
 * @property {Properties} [properties]
 */

/**
 * Describes a dialog as things are now. Null closes it, as when its pad has gone.
 * @typedef {(status: Status, close: () => void) => Content | null} Describe
 */

/** @type {{id: string, describe: Describe}[]} The one in front is last. */
let stack = [];
let dialogsOpened = 0;

/** @param {Describe} describe */
export function openDialog(describe) {
  dialogsOpened += 1;
  stack.push({ id: `dialog-${dialogsOpened}`, describe });
  clearMessage();
}

export function closeAllDialogs() {
  stack = [];
}

/**
 * @param {Status} status
 * @param {boolean} isCovered Whether something else is in front of them all.
 */
export function dialogViews(status, isCovered) {
  return stack.flatMap(({ id, describe }) => {
    const close = () => {
      stack = stack.filter((dialog) => dialog.id !== id);
      redraw();
    };
    const content = describe(status, close);
    if (!content) {
      close();
      return [];
    }
    return [dialogView(id, content, close, !isCovered && id === stack.at(-1)?.id)];
  });
}

/**
 * @param {string} id
 * @param {Content} content
 * @param {() => unknown} onCancel Called for Escape, and for a gamepad's B.
 * @param {boolean} isInFront
 */
export function dialogView(id, { title, body, actions, properties }, onCancel, isInFront) {
  /** @param {Event} event */
  const oncancel = (event) => {
    event.preventDefault();
    onCancel();
  };
  return h(
    "dialog",
    { id, "aria-labelledby": `${id}-title`, oncancel, ...properties },
    h("h2", { id: `${id}-title` }, title),
    h("div.dialog-body", { "data-scrolls": true }, body),
    messageLine(isInFront),
    h("div.dialog-actions", {}, actions),
  );
}

/**
 * Asks before something that cannot be undone. The focus starts on the harmless answer.
 * @param {{title: string, text: string, action: string, look?: "primary" | "danger"}} question
 * @param {() => unknown} onConfirm
 */
export function confirmFirst({ title, text, action, look = "danger" }, onConfirm) {
  openDialog((_status, close) => {
    const confirm = () => {
      close();
      onConfirm();
    };
    return {
      title,
      body: [h("p", {}, prose(text))],
      actions: [button("Cancel", close, { autofocus: true }), button(action, confirm, { look })],
    };
  });
}

/**
 * Has the user pick one thing from a list.
 * @template Value
 * @param {string} title
 * @param {{label: string, value: Value}[]} options
 * @param {(value: Value) => unknown} onPick
 */
export function pick(title, options, onPick) {
  openDialog((_status, close) => {
    const buttons = options.map(({ label, value }, index) => {
      const choose = () => {
        close();
        onPick(value);
      };
      return button(label, choose, { key: index, autofocus: index === 0 });
    });
    const isLong = options.length > 6;
    return {
      title,
      body: [h(isLong ? "div.option-grid" : "div.stack", {}, buttons)],
      actions: [button("Cancel", close)],
      properties: { "data-wide": isLong },
    };
  });
}
