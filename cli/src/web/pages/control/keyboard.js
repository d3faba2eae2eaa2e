// A keyboard on the screen, for typing with a gamepad.

import { openDialog } from "./dialogs.js";
import { redraw } from "./store.js";
import { h } from "./view.js";
import { button } from "./widgets.js";

/** All that a name, an address or an invitation code needs. */
const ROWS = ["1234567890-", "qwertyuiop_", "asdfghjkl':", "zxcvbnm[]/."];

/** @param {HTMLInputElement} field It gets each letter as it is typed. */
export function openKeyboard(field) {
  let isCapital = false;

  /** @param {string} text */
  const setText = (text) => {
    field.value = text;
    field.dispatchEvent(new Event("input"));
  };
  const erase = () => setText(Array.from(field.value).slice(0, -1).join(""));
  const shift = () => {
    isCapital = !isCapital;
    redraw();
  };
  /** @param {string} key */
  const keyButton = (key) => {
    const letter = isCapital ? key.toUpperCase() : key;
    const properties = { key, autofocus: key === "g", "data-hint": "Type" };
    return button(letter, () => setText(field.value + letter), properties);
  };

  openDialog((_status, close) => {
    if (!field.isConnected) {
      return null;
    }
    const keys = ROWS.flatMap((row) => Array.from(row, keyButton));
    return {
      title: field.labels?.[0]?.textContent ?? "Type",
      body: [h("p.typed", { role: "status" }, field.value), h("div.keyboard", {}, keys)],
      actions: [
        button("Capitals", shift, { "aria-pressed": isCapital }),
        button("Space", () => setText(`${field.value} `)),
        button("Delete", erase, { "data-options": "Delete" }),
        button("Clear", () => setText("")),
        button("Done", close, { look: "primary" }),
      ],
      properties: { "data-wide": true, "data-keyboard": true },
    };
  });
}
