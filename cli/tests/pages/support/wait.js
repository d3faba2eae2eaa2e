// Waiting for something to happen, with a limit that only a failure reaches.

import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for a machine that is busy with other work. */
export const PATIENCE_MS = 30_000;

const POLL_MS = 25;

/** How many of the latest items a failed wait shows. */
const ITEMS_SHOWN = 20;

/**
 * Repeats `check` until it no longer throws, and returns its result. This is for state that
 * announces no change.
 * @template T
 * @param {() => T | Promise<T>} check
 * @returns {Promise<T>}
 */
export async function eventually(check) {
  const deadlineMs = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadlineMs) {
        throw error;
      }
    }
    await sleep(POLL_MS);
  }
}

/**
 * Everything that a process or a socket has said, so that a wait cannot start too late.
 * @template Item
 */
export class History {
  /** @type {Item[]} */
  items = [];
  #changes = new EventEmitter().setMaxListeners(0);
  /** @type {string | null} */
  #ending = null;

  /** @param {Item} item */
  add(item) {
    this.items.push(item);
    this.#changes.emit("change");
  }

  /**
   * Fails every wait that the items so far do not satisfy.
   * @param {string} reason
   */
  end(reason) {
    this.#ending = reason;
    this.#changes.emit("change");
  }

  /**
   * Waits for the first item from index `from` on that is `wanted`, and returns its index.
   * @param {string} description Names the item in a failure.
   * @param {(item: Item) => unknown} wanted
   */
  async find(description, wanted, from = 0, patienceMs = PATIENCE_MS) {
    const signal = AbortSignal.timeout(patienceMs);
    for (let index = from; ; index += 1) {
      while (index >= this.items.length) {
        if (this.#ending !== null || signal.aborted) {
          throw this.#failure(description, this.#ending ?? `${patienceMs} ms passed`);
        }
        await once(this.#changes, "change", { signal }).catch(() => {});
      }
      if (wanted(this.items[index])) {
        return index;
      }
    }
  }

  /**
   * @param {string} description
   * @param {string} reason
   */
  #failure(description, reason) {
    const latest = this.items.slice(-ITEMS_SHOWN).map((item) => JSON.stringify(item));
    return new Error([`Waited for ${description}, but ${reason}. Last:`, ...latest].join("\n"));
  }
}
