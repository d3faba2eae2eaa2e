// The screen on which one plays: which of its parts is in view, and which has the fingers and keys.

import { byId } from "../shared/dom.js";
import { Cards } from "./cards.js";
import { Editor } from "./editor.js";
import { KeysView } from "./keys-view.js";
import { Menu } from "./menu.js";
import { PlayersView } from "./players-view.js";
import { KEYBOARD } from "./roster.js";
import { StatusBar } from "./status-bar.js";

/** @import { Status } from "./connection.js" */

/**
 * What the stage shows and works.
 * @typedef {object} Parts
 * @property {import("./controllers.js").Controllers} controllers
 * @property {import("./keyboard.js").Keyboard} keyboard
 * @property {import("./keymap.js").Keymap} keymap
 * @property {import("./mixer.js").Mixer} mixer
 * @property {import("./roster.js").Roster} roster
 * @property {import("./rumble.js").Rumbler} rumbler
 * @property {import("./tilt.js").Tilt} tilt
 * @property {import("./touch.js").TouchPad} touch
 * @property {import("./screen.js").WakeLock} wakeLock
 */

export class Stage {
  statusBar = new StatusBar();

  #root = byId("stage", HTMLElement);
  #touchArea = byId("touch-area", HTMLElement);
  #desk = byId("desk", HTMLElement);
  #parts;
  #menu;
  #keys;
  #editor;
  #cards;
  #players;
  #shownStatus = "";
  #isDrawDue = false;

  /** Whether the person has turned to another tab, window or app. */
  #isAway = false;

  /** @type {import("./protocol.js").Seat[]} */
  #seats = [];

  /** @param {Parts} parts */
  constructor(parts) {
    this.#parts = parts;
    this.#menu = new Menu(parts, () => this.refresh());
    this.#keys = new KeysView(parts.keymap);
    this.#editor = new Editor(parts.touch, byId("surface", HTMLElement), () => this.#resume());
    this.#cards = new Cards(parts.roster, parts.controllers);
    this.#players = new PlayersView(parts.roster, parts.controllers);

    onClick("open-menu", () => this.#open(this.#menu.dialog));
    onClick("desk-players", () => this.#open(this.#menu.dialog));
    onClick("desk-keys", () => this.#open(this.#keys.dialog));
    onClick("menu-keys", () => this.#open(this.#keys.dialog));
    onClick("edit", () => {
      this.#menu.dialog.close();
      this.#editor.setOpen(true);
    });
    this.#menu.dialog.addEventListener("close", () => this.#resume());
    this.#keys.dialog.addEventListener("close", () => this.#resume());
    window.addEventListener("keydown", (event) => this.#handleEscape(event));
    window.addEventListener("blur", () => this.#stepAway());
    window.addEventListener("pagehide", () => this.#stepAway());
    window.addEventListener("focus", () => this.#comeBack());
    window.addEventListener("pointerup", () => this.#comeBack());
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) {
        this.#stepAway();
      } else {
        this.#comeBack();
      }
    });
    // After a reload, Safari gives tilt back only during a tap.
    this.#root.addEventListener("pointerup", () => this.#menu.applyTilt(), { once: true });
    // A click on a control must not leave it with the focus, where it would take Enter and Space.
    this.#touchArea.addEventListener("mousedown", (event) => event.preventDefault());
  }

  get isShown() {
    return !this.#root.hidden;
  }

  /** @param {Status} status */
  show(status) {
    // Rumble can change many times a second, and needs nothing but drawing.
    const shown = JSON.stringify(status, (key, value) => (key === "rumble" ? undefined : value));
    if (this.isShown && shown === this.#shownStatus) {
      return;
    }
    this.#shownStatus = shown;
    if (status.phase === "playing") {
      this.#seats = status.playing.pads;
    }
    this.statusBar.show(status);
    if (!this.isShown) {
      this.#root.hidden = false;
      this.#root.focus();
      this.#menu.applyTilt();
    }
    this.refresh();
  }

  hide() {
    this.#root.hidden = true;
    this.#menu.dialog.close();
    this.#keys.dialog.close();
    this.#editor.setOpen(false);
    this.refresh();
  }

  /** Brings everything up to date, after any change but a press. */
  refresh() {
    const { keyboard, roster, tilt, touch, wakeLock } = this.#parts;
    const { layout } = this.#menu;
    const isInPlay = this.isShown && !this.#isDialogOpen && !this.#editor.isOpen;
    this.#touchArea.hidden = layout === "none";
    this.#desk.hidden = layout !== "none";
    this.#root.classList.toggle("editing", this.#editor.isOpen);
    byId("desk-legend", HTMLElement).hidden = roster.padOf(KEYBOARD) === null;
    if (layout !== "none") {
      touch.setLayout(layout);
    }
    touch.setEnabled(isInPlay && layout !== "none");
    keyboard.setEnabled(isInPlay);
    tilt.setPaused(!isInPlay || this.#isAway);
    wakeLock.setWanted(this.isShown);
    this.statusBar.showPause(this.#isAway && roster.controllers.length > 0);
    this.#menu.show();
    this.#cards.show(this.#seats);
    this.#players.show(this.#seats);
    this.drawSoon();
  }

  /** Draws the pads at the next frame, so that drawing never holds up a press. */
  drawSoon() {
    if (!this.#isDrawDue) {
      this.#isDrawDue = true;
      requestAnimationFrame(() => this.#draw());
    }
  }

  /**
   * Says where a controller that has just joined went, unless its card is in view to say so.
   * @param {string} news
   */
  announceOverTouch(news) {
    if (this.#menu.layout !== "none") {
      this.statusBar.announce(news);
    }
  }

  get #isDialogOpen() {
    return this.#menu.dialog.open || this.#keys.dialog.open;
  }

  /** The page will not hear of a key or a finger that comes up elsewhere, so it lets go now. */
  #stepAway() {
    const { controllers, keyboard, touch } = this.#parts;
    touch.release();
    keyboard.release();
    controllers.setPaused(true);
    this.#isAway = true;
    this.refresh();
  }

  #comeBack() {
    if (this.#isAway) {
      this.#isAway = false;
      this.#parts.controllers.setPaused(false);
      this.refresh();
    }
  }

  #draw() {
    const { mixer, rumbler, touch } = this.#parts;
    this.#isDrawDue = false;
    if (this.#menu.layout === "none") {
      this.statusBar.showRumble(0);
      this.#cards.draw(
        (pad) => mixer.stateOf(pad),
        (pad) => rumbler.strengthOn(pad),
      );
    } else {
      this.statusBar.showRumble(rumbler.strengthOn(0));
      touch.draw(mixer.stateOf(0));
    }
  }

  /** @param {HTMLDialogElement} dialog */
  #open(dialog) {
    this.#menu.dialog.close();
    dialog.showModal();
    this.refresh();
  }

  /** Takes the focus off the button that opened a dialog, so that Enter is the game's again. */
  #resume() {
    this.refresh();
    if (this.isShown && !this.#isDialogOpen && !this.#editor.isOpen) {
      this.#root.focus();
    }
  }

  /** @param {KeyboardEvent} event */
  #handleEscape(event) {
    if (event.key !== "Escape" || event.repeat || !this.isShown || this.#isDialogOpen) {
      return;
    }
    event.preventDefault();
    if (this.#editor.isOpen) {
      this.#editor.setOpen(false);
    } else {
      this.#open(this.#menu.dialog);
    }
  }
}

/**
 * @param {string} id
 * @param {() => void} action
 */
function onClick(id, action) {
  byId(id, HTMLButtonElement).addEventListener("click", action);
}
