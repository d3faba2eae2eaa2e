// What is always in view during play: the player, the delay, the rumble and any trouble.

import { byId, plainName, setText } from "../shared/dom.js";
import { FAILURES_WORTH_ADVICE } from "./lobby.js";
import { delayText, seatProblem, seatTitle } from "./words.js";

/** @import { Status } from "./connection.js" */

/** A round trip longer than this can be felt. */
const SLOW_ROUND_TRIP_MS = 60;

/** The delay is shown no more often than it can be read. */
const DELAY_REFRESH_MS = 1000;

const NEWS_MS = 8000;

export class StatusBar {
  #stage = byId("stage", HTMLElement);
  #player = byId("player", HTMLElement);
  #host = byId("host", HTMLElement);
  #delay = byId("delay", HTMLElement);
  #notice = byId("notice", HTMLElement);
  #delayShownAtMs = -Infinity;
  #problem = "";
  #pause = "";
  #news = "";
  #newsTimer = 0;

  /** @param {Status} status */
  show(status) {
    if (status.phase === "playing") {
      const seat = status.playing.pads.find(({ pad }) => pad === 0);
      setText(this.#player, seatTitle(seat));
      setText(this.#host, plainName(seat?.at ?? status.playing.host));
      this.#problem = seatProblem(seat);
    } else {
      const isLong = status.phase === "connecting" && status.failures >= FAILURES_WORTH_ADVICE;
      setText(this.#player, "Reconnecting…");
      this.showDelay(null);
      this.#problem = isLong
        ? "Cannot reach the host. Check your Wi-Fi, and that padlink is running. Still trying."
        : "The connection was lost. Coming back to your seat…";
    }
    this.#showNotice();
  }

  /** @param {number | null} roundTripMs */
  showDelay(roundTripMs) {
    const nowMs = performance.now();
    if (roundTripMs !== null && nowMs - this.#delayShownAtMs < DELAY_REFRESH_MS) {
      return;
    }
    this.#delayShownAtMs = roundTripMs === null ? -Infinity : nowMs;
    setText(this.#delay, delayText(roundTripMs));
    this.#delay.classList.toggle("slow", (roundTripMs ?? 0) > SLOW_ROUND_TRIP_MS);
  }

  /** @param {boolean} isPaused */
  showPause(isPaused) {
    this.#pause = isPaused ? "Controllers are paused. Click or tap this page to play on." : "";
    this.#showNotice();
  }

  /** @param {number} strength From 0 to 1. */
  showRumble(strength) {
    showRumble(this.#stage, strength);
  }

  /**
   * Says something for a few seconds, unless there is trouble to report.
   * @param {string} news
   */
  announce(news) {
    this.#news = news;
    clearTimeout(this.#newsTimer);
    if (news !== "") {
      this.#newsTimer = setTimeout(() => this.announce(""), NEWS_MS);
    }
    this.#showNotice();
  }

  #showNotice() {
    const trouble = this.#problem || this.#pause;
    setText(this.#notice, trouble || this.#news);
    this.#stage.classList.toggle("troubled", trouble !== "");
  }
}

/**
 * @param {HTMLElement} target
 * @param {number} strength From 0 to 1.
 */
export function showRumble(target, strength) {
  target.classList.toggle("rumbling", strength > 0);
  target.style.setProperty("--rumble", strength.toFixed(2));
}
