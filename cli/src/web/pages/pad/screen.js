// Keeps the screen on and fills it, where the browser allows.

/** @typedef {"insecure" | "unsupported" | "refused" | "off" | "held"} WakeStatus */

export class WakeLock {
  /** @type {WakeStatus} */
  status = obstacle() ?? "off";

  #onStatus;
  #isWanted = false;
  #isAsking = false;

  /** @type {WakeLockSentinel | null} */
  #sentinel = null;

  /** @param {() => void} onStatus */
  constructor(onStatus) {
    this.#onStatus = onStatus;
    // A browser takes the lock away from a hidden page, and Safari may grant it only after a tap.
    document.addEventListener("visibilitychange", () => void this.#apply());
    document.addEventListener("pointerup", () => void this.#apply());
  }

  /** @param {boolean} isWanted */
  setWanted(isWanted) {
    if (isWanted !== this.#isWanted) {
      this.#isWanted = isWanted;
      void this.#apply();
    }
  }

  async #apply() {
    const isHeld = this.#sentinel?.released === false;
    const shouldHold = this.#isWanted && !document.hidden;
    if (obstacle() !== null || this.#isAsking || isHeld === shouldHold) {
      return;
    }
    this.#isAsking = true;
    try {
      if (shouldHold) {
        this.#sentinel = await navigator.wakeLock.request("screen");
      } else {
        await this.#sentinel?.release();
      }
      this.status = shouldHold ? "held" : "off";
    } catch {
      this.status = "refused";
    }
    this.#isAsking = false;
    this.#onStatus();
    if (shouldHold !== (this.#isWanted && !document.hidden)) {
      await this.#apply();
    }
  }
}

/** An iPhone has no full screen for pages. */
export function canFillScreen() {
  return Boolean(document.fullscreenEnabled);
}

export function isFullScreen() {
  return Boolean(document.fullscreenElement);
}

/** @returns {Promise<boolean>} Whether the browser agreed. */
export async function toggleFullScreen() {
  try {
    if (isFullScreen()) {
      await document.exitFullscreen();
    } else {
      await document.documentElement.requestFullscreen({ navigationUI: "hide" });
    }
    return true;
  } catch {
    return false;
  }
}

/** @returns {WakeStatus | null} */
function obstacle() {
  if (!window.isSecureContext) {
    return "insecure";
  }
  return "wakeLock" in navigator ? null : "unsupported";
}
