// Which key stands for which control. Keys go by their place on the keyboard (`code`), so the
// defaults lie under the same fingers on AZERTY as on QWERTY.

import { BUTTON_TITLES, BUTTONS } from "./state.js";
import { browserStore, fieldsOf } from "./storage.js";

/**
 * Something that a key can do: press a button, or push one of the four stick axes one way.
 * @typedef {{id: string, title: string, defaultCode: string}
 *   & ({button: number} | {axis: number, sign: number})} Action
 */

/** @type {{title: string, actions: Action[]}[]} */
export const ACTION_GROUPS = [
  { title: "Left stick", actions: stickActions("Left", 0, ["KeyW", "KeyA", "KeyS", "KeyD"]) },
  {
    title: "Buttons",
    actions: [
      buttonAction("south", "KeyK"),
      buttonAction("east", "KeyL"),
      buttonAction("west", "KeyJ"),
      buttonAction("north", "KeyI"),
    ],
  },
  {
    title: "D-pad",
    actions: [
      buttonAction("dpad_up", "ArrowUp"),
      buttonAction("dpad_left", "ArrowLeft"),
      buttonAction("dpad_down", "ArrowDown"),
      buttonAction("dpad_right", "ArrowRight"),
    ],
  },
  { title: "Right stick", actions: stickActions("Right", 2, ["KeyT", "KeyF", "KeyG", "KeyH"]) },
  {
    title: "Shoulders and triggers",
    actions: [
      buttonAction("left_shoulder", "KeyQ"),
      buttonAction("right_shoulder", "KeyE"),
      buttonAction("left_trigger", "KeyU"),
      buttonAction("right_trigger", "KeyO"),
    ],
  },
  {
    title: "Others",
    actions: [
      buttonAction("start", "Enter"),
      buttonAction("back", "Backspace"),
      buttonAction("guide", "Home"),
      buttonAction("left_stick_click", "KeyC"),
      buttonAction("right_stick_click", "KeyN"),
    ],
  },
];

const ACTIONS = ACTION_GROUPS.flatMap((group) => group.actions);

/**
 * Escape and Tab work the page. The others belong to the browser or the system, as in Ctrl+W, or do
 * not say when they are let go.
 */
const RESERVED = /^(Escape|Tab|CapsLock|Unidentified|(Control|Alt|Meta|OS)(Left|Right)|F\d+|)$/;

/** @type {Record<string, string>} */
const KEY_CAPS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Backquote: "`",
  Backslash: "\\",
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Equal: "=",
  Minus: "-",
  Period: ".",
  Quote: "'",
  Semicolon: ";",
  ShiftLeft: "Left Shift",
  ShiftRight: "Right Shift",
  Slash: "/",
};

export class Keymap {
  /** @type {Map<string, Action>} */
  #actionByCode = restore(fieldsOf(browserStore.load("keys")));

  /** @param {string} code */
  actionOf(code) {
    return this.#actionByCode.get(code);
  }

  /** @param {Action} action */
  codeOf(action) {
    return [...this.#actionByCode].find(([, each]) => each === action)?.[0] ?? "";
  }

  /**
   * Gives an action a key. An action that had that key gets the old one, so none is left without.
   * @param {Action} action
   * @param {string} code
   * @returns {Action | undefined} The action that it swapped with.
   */
  bind(action, code) {
    const oldCode = this.codeOf(action);
    const displaced = this.#actionByCode.get(code);
    this.#actionByCode.delete(oldCode);
    if (displaced) {
      this.#actionByCode.set(oldCode, displaced);
    }
    this.#actionByCode.set(code, action);
    const entries = ACTIONS.map((each) => [each.id, this.codeOf(each)]);
    browserStore.save("keys", Object.fromEntries(entries));
    return displaced === action ? undefined : displaced;
  }

  reset() {
    this.#actionByCode = defaults();
    browserStore.save("keys", {});
  }
}

/** @param {string} code */
export function canBind(code) {
  return !RESERVED.test(code);
}

/**
 * What a key says on a US keyboard. A plain HTTP page is not told what it says on this one.
 * @param {string} code
 */
export function keyCap(code) {
  const spaced = code.replace(/^(Key|Digit)/, "").replace(/([a-z])([A-Z0-9])/g, "$1 $2");
  return Object.hasOwn(KEY_CAPS, code) ? (KEY_CAPS[code] ?? spaced) : spaced;
}

function defaults() {
  return new Map(ACTIONS.map((action) => [action.defaultCode, action]));
}

/**
 * The stored keys, unless they would leave an action without one.
 * @param {Record<string, unknown>} stored
 */
function restore(stored) {
  /** @type {Map<string, Action>} */
  const actionByCode = new Map();
  for (const action of ACTIONS) {
    const code = stored[action.id];
    actionByCode.set(typeof code === "string" && canBind(code) ? code : action.defaultCode, action);
  }
  return actionByCode.size === ACTIONS.length ? actionByCode : defaults();
}

/**
 * @param {import("./state.js").ButtonName} name
 * @param {string} defaultCode
 * @returns {Action}
 */
function buttonAction(name, defaultCode) {
  // A lone letter would be taken for a key.
  const title = BUTTON_TITLES[name].replace(/^.$/, "$& button");
  return { id: name, title, defaultCode, button: BUTTONS[name] };
}

/**
 * @param {"Left" | "Right"} side
 * @param {number} xAxis
 * @param {[up: string, left: string, down: string, right: string]} codes
 * @returns {Action[]}
 */
function stickActions(side, xAxis, [up, left, down, right]) {
  const ways = [
    { way: "up", defaultCode: up, axis: xAxis + 1, sign: -1 },
    { way: "left", defaultCode: left, axis: xAxis, sign: -1 },
    { way: "down", defaultCode: down, axis: xAxis + 1, sign: 1 },
    { way: "right", defaultCode: right, axis: xAxis, sign: 1 },
  ];
  return ways.map(({ way, ...push }) => ({
    id: `${side.toLowerCase()}_stick_${way}`,
    title: `${side} stick ${way}`,
    ...push,
  }));
}
