// The menu's settings: the layout, tilt, vibration and the screen. Each is remembered.

import { byId, setText } from "../shared/dom.js";
import { isAppleTouchDevice, isTouchDevice } from "./platform.js";
import { Rumbler } from "./rumble.js";
import { canFillScreen, isFullScreen, toggleFullScreen } from "./screen.js";
import { browserStore, oneOf } from "./storage.js";
import { TILT_MODES } from "./tilt.js";
import { TILT_NOTES, WAKE_NOTES } from "./words.js";

/** @import { WakeLock } from "./screen.js" */
/** @import { Tilt } from "./tilt.js" */

const LAYOUT_CHOICES = /** @type {const} */ (["standard", "retro", "racing", "none"]);

export class Menu {
  dialog = byId("menu", HTMLDialogElement);

  /** The touch layout, or `none` for a person with keys or a controller. */
  layout = oneOf(
    browserStore.load("layout"),
    LAYOUT_CHOICES,
    isTouchDevice() ? "standard" : "none",
  );

  #tilt;
  #wakeLock;
  #layouts = byId("layouts", HTMLFieldSetElement);
  #tiltModes = byId("tilt-modes", HTMLFieldSetElement);
  #fullScreen = byId("full-screen", HTMLButtonElement);
  #fullScreenNote = byId("full-screen-note", HTMLElement);

  /**
   * @param {{tilt: Tilt, wakeLock: WakeLock, rumbler: Rumbler}} devices
   * @param {() => void} onChange
   */
  constructor({ tilt, wakeLock, rumbler }, onChange) {
    this.#tilt = tilt;
    this.#wakeLock = wakeLock;
    this.#layouts.addEventListener("change", () => {
      this.layout = oneOf(chosenIn(this.#layouts), LAYOUT_CHOICES, "standard");
      browserStore.save("layout", this.layout);
      onChange();
    });
    // A click and not a change, so that choosing it again asks for permission again.
    this.#tiltModes.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLInputElement) {
        browserStore.save("tilt", target.value);
        this.applyTilt();
      }
    });
    this.#setUpVibration(rumbler);
    this.#setUpFullScreen();
    byId("menu-close", HTMLButtonElement).addEventListener("click", () => this.dialog.close());
  }

  /** Starts or stops tilt, as the person last chose. */
  applyTilt() {
    void this.#tilt.setMode(oneOf(browserStore.load("tilt"), TILT_MODES, "off"));
  }

  show() {
    const { mode, status } = this.#tilt;
    choose(this.#layouts, this.layout);
    choose(this.#tiltModes, mode);
    this.#tiltModes.disabled = status === "insecure" || status === "unsupported";
    byId("edit", HTMLButtonElement).disabled = this.layout === "none";
    setText(byId("tilt-note", HTMLElement), TILT_NOTES[status]);
    setText(byId("wake-note", HTMLElement), WAKE_NOTES[this.#wakeLock.status]);
  }

  /** @param {Rumbler} rumbler */
  #setUpVibration(rumbler) {
    const checkbox = byId("vibration", HTMLInputElement);
    rumbler.isEnabled = browserStore.load("vibration") !== false;
    checkbox.checked = rumbler.isEnabled;
    checkbox.addEventListener("change", () => {
      rumbler.isEnabled = checkbox.checked;
      browserStore.save("vibration", checkbox.checked);
    });
    byId("vibration-note", HTMLElement).hidden = Rumbler.canVibrate || !isTouchDevice();
  }

  #setUpFullScreen() {
    if (!canFillScreen()) {
      this.#fullScreen.disabled = true;
      const tip = isAppleTouchDevice() ? " Share, then Add to Home Screen, hides its bars." : "";
      setText(this.#fullScreenNote, `This browser has no full screen for pages.${tip}`);
    }
    this.#fullScreen.addEventListener("click", () => void this.#toggleFullScreen());
    document.addEventListener("fullscreenchange", () => {
      setText(this.#fullScreen, isFullScreen() ? "Leave full screen" : "Full screen");
    });
  }

  async #toggleFullScreen() {
    const agreed = await toggleFullScreen();
    setText(this.#fullScreenNote, agreed ? "" : "The browser refused full screen.");
    if (agreed) {
      this.dialog.close();
    }
  }
}

/** @param {HTMLFieldSetElement} group */
function chosenIn(group) {
  return [...group.querySelectorAll("input")].find((radio) => radio.checked)?.value;
}

/**
 * @param {HTMLFieldSetElement} group
 * @param {string} value
 */
function choose(group, value) {
  for (const radio of group.querySelectorAll("input")) {
    radio.checked = radio.value === value;
  }
}
