// The controls that the sections are made of. A mouse, a keyboard and a gamepad can work each one,
// which is why there is no <select>: a page cannot open one for a gamepad.

import { plainName } from "../shared/dom.js";
import { icon } from "./icons.js";
import { redraw, say, store } from "./store.js";
import { h } from "./view.js";

/**
 * @import { IconName } from "./icons.js"
 * @import { Child, Properties } from "./view.js"
 */

/** @type {Map<string, string>} What has been typed into each field, by its id. */
const drafts = new Map();

/**
 * @param {string} label
 * @param {() => unknown} onPress
 * @param {Properties & {look?: "primary" | "danger" | "small"}} [properties] Give an `id` or a
 *   `key` if the label changes.
 */
export function button(label, onPress, { look, ...properties } = {}) {
  // `aria-disabled` and not `disabled`, which would take the focus away.
  const onclick = () => properties["aria-disabled"] || onPress();
  const selector = look ? `button.button.${look}` : "button.button";
  return h(selector, { type: "button", key: label, onclick, ...properties }, label);
}

/**
 * An on-off switch. It moves once the node says that the change is made.
 * @param {{label: string, detail?: string, isOn: boolean, key?: string}} options
 * @param {(isOn: boolean) => unknown} onChange
 */
export function toggle({ label, detail, isOn, key = label }, onChange) {
  return h(
    "button.toggle",
    { type: "button", role: "switch", key, "aria-checked": isOn, onclick: () => onChange(!isOn) },
    h("span", {}, h("strong", {}, label), detail && h("small", {}, detail)),
    h("span.track"),
  );
}

/**
 * A row of alternatives, of which one is chosen.
 * @template Value
 * @param {string} label
 * @param {{label: string, value: Value}[]} options
 * @param {Value} chosen
 * @param {(value: Value) => unknown} onChoose
 */
export function segments(label, options, chosen, onChoose) {
  const buttons = options.map(({ label: text, value }) =>
    button(text, () => onChoose(value), { "aria-pressed": value === chosen }),
  );
  return h("div.segments", { role: "group", "aria-label": label }, buttons);
}

/**
 * A slider from 0 to 100%.
 * @param {string} label
 * @param {number} percent
 * @param {{onSlide: (percent: number) => unknown, onSettle: (percent: number) => unknown}} on
 */
export function slider(label, percent, { onSlide, onSettle }) {
  return h(
    "label.slider",
    { key: label },
    h("span", {}, label),
    h("input", {
      type: "range",
      value: percent,
      "aria-label": label,
      "aria-valuetext": `${percent}%`,
      oninput: (event) => onSlide(Number(valueOf(event))),
      onchange: (event) => onSettle(Number(valueOf(event))),
    }),
    h("span.amount", { "aria-hidden": true }, `${percent}%`),
  );
}

/**
 * A text field with its button. What is typed outlives the field, until it is submitted.
 * @param {{id: string, label: string, action: string, initial?: string,
 *   placeholder?: string}} options
 * @param {(text: string) => unknown} onSubmit
 */
export function textForm({ id, label, action, initial = "", placeholder }, onSubmit) {
  const text = drafts.get(id) ?? initial;
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    if (text.trim()) {
      onSubmit(text.trim());
    } else {
      document.getElementById(id)?.focus();
    }
  };
  /** @param {Event} event */
  const oninput = (event) => {
    drafts.set(id, valueOf(event));
    redraw();
  };
  const unassisted = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h(
    "form.text-form",
    { key: id, onsubmit },
    h("label", { for: id }, label),
    h("input", { id, type: "text", value: text, placeholder, oninput, ...unassisted }),
    h("button.button", { type: "submit" }, action),
  );
}

/** @param {string} id */
export function discardDraft(id) {
  drafts.delete(id);
}

/**
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  return button(label, async () => {
    try {
      await navigator.clipboard.writeText(text);
      say("Copied.");
    } catch {
      say("The browser would not copy it. Select the text and copy that.", { isError: true });
    }
  });
}

/**
 * @param {string} text
 * @param {"plain" | "good" | "warning" | "danger" | "accent"} [tone]
 */
export function badge(text, tone = "plain") {
  return h("span.badge", { "data-tone": tone }, text);
}

/**
 * Says why there is nothing here, and what to do about it.
 * @param {IconName} iconName
 * @param {string} title
 * @param {string} advice
 * @param {Child} [action]
 */
export function emptyState(iconName, title, advice, action) {
  const words = h("div", {}, h("h2", {}, title), h("p.muted", {}, prose(advice)));
  return h("div.empty", {}, icon(iconName), words, action);
}

/** @param {string} text */
export function waiting(text) {
  return h("p.waiting", { role: "status" }, h("span.spinner"), h("span", {}, text));
}

/**
 * A sentence, with whatever is between backticks set as a command.
 * @param {string} text
 * @returns {Child[]}
 */
export function prose(text) {
  const parts = text
    .split("\n")
    .map(plainName)
    .join("\n")
    .split(/`([^`]+)`/u);
  return parts.map((part, index) => (index % 2 === 1 ? h("code", {}, part) : part));
}

/**
 * The place for `say`'s messages. It is always there, so that screen readers notice a change.
 * @param {boolean} isInFront Only the page or dialog that is in front shows the message.
 */
export function messageLine(isInFront) {
  const message = isInFront ? store.message : null;
  const tone = message?.isError ? "danger" : "plain";
  const line = message && h("p", { "data-tone": tone }, prose(message.text));
  return h("div.message", { role: "status" }, line);
}

/** @param {Event} event */
function valueOf({ target }) {
  return target instanceof HTMLInputElement ? target.value : "";
}
