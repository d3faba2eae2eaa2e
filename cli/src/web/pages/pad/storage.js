// Remembers things between visits. A browser may forbid storage, run out of it, or hold anything at
// all in it, so values come back as `unknown` and each reader checks its own.

const PREFIX = "padlink.";

export class Store {
  /** @type {() => Storage} */
  #open;

  /**
   * What the browser would not keep. It lasts until the page is closed.
   * @type {Map<string, unknown>}
   */
  #unsaved = new Map();

  /** @param {() => Storage} open Even naming the storage throws where it is forbidden. */
  constructor(open) {
    this.#open = open;
  }

  /**
   * @param {string} name
   * @returns {unknown} `null` if nothing readable is there.
   */
  load(name) {
    if (this.#unsaved.has(name)) {
      return this.#unsaved.get(name);
    }
    try {
      return JSON.parse(this.#open().getItem(PREFIX + name) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  save(name, value) {
    try {
      this.#open().setItem(PREFIX + name, JSON.stringify(value));
      this.#unsaved.delete(name);
    } catch {
      this.#unsaved.set(name, value);
    }
  }

  /**
   * Whether what was saved under a name will be gone after a reload.
   * @param {string} name
   * @returns {boolean}
   */
  willForget(name) {
    return this.#unsaved.has(name);
  }
}

/** Lasts until the person clears it. */
export const browserStore = new Store(() => window.localStorage);

/** Lasts through reloads, until the tab is closed. */
export const tabStore = new Store(() => window.sessionStorage);

/**
 * The fields of a stored object, or none if it is anything else.
 * @param {unknown} value
 * @returns {Record<string, unknown>}
 */
export function fieldsOf(value) {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

/**
 * A stored number if it is within a range, and otherwise `null`.
 * @param {unknown} value
 * @param {number} lowest
 * @param {number} highest
 * @returns {number | null}
 */
export function numberWithin(value, lowest, highest) {
  return typeof value === "number" && value >= lowest && value <= highest ? value : null;
}

/**
 * A stored choice if it is one of those on offer, and otherwise the default.
 * @template {string} Choice
 * @param {unknown} value
 * @param {readonly Choice[]} choices
 * @param {Choice} fallback
 * @returns {Choice}
 */
export function oneOf(value, choices, fallback) {
  return choices.find((choice) => choice === value) ?? fallback;
}
