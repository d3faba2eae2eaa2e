// The part of the menu that says who plays as whom, and lets the person change it.

import { byId, element, plainName, setText } from "../shared/dom.js";
import { Controllers } from "./controllers.js";
import { KEYBOARD } from "./roster.js";
import { hasMotors } from "./rumble.js";
import { controllerNote } from "./words.js";

/** @import { Seat } from "./protocol.js" */
/** @import { Roster } from "./roster.js" */

/** @typedef {{source: string, name: string, note: string}} Row */

const OFF = "off";

export class PlayersView {
  #list = byId("sources", HTMLElement);
  #roster;
  #controllers;

  /** What the list shows. Building it anew would close a choice that is open. */
  #shown = "";

  /**
   * @param {Roster} roster
   * @param {Controllers} controllers
   */
  constructor(roster, controllers) {
    this.#roster = roster;
    this.#controllers = controllers;
  }

  /** @param {Seat[]} seats */
  show(seats) {
    const hint = this.#hint();
    setText(byId("sources-hint", HTMLElement), hint);
    setText(byId("desk-hint", HTMLElement), hint);

    /** @type {Row[]} */
    const rows = [{ source: KEYBOARD, name: "Keyboard", note: "" }];
    for (const { source, name } of this.#roster.controllers) {
      rows.push({ source, name: plainName(name), note: this.#noteFor(source) });
    }
    const choices = this.#choices(seats);
    const shown = JSON.stringify([rows, choices, rows.map((row) => this.#valueOf(row))]);
    if (shown === this.#shown) {
      return;
    }
    this.#shown = shown;
    const focused = this.#selects().findIndex((select) => select === document.activeElement);
    this.#list.replaceChildren(...rows.map((row) => this.#buildRow(row, choices)));
    this.#selects()[focused]?.focus();
  }

  #hint() {
    if (this.#controllers.isBarred) {
      return "The game is on this computer and sees controllers directly, so the page skips them.";
    }
    return Controllers.isSupported
      ? "To add a controller, connect it to this device and press one of its buttons."
      : "This browser does not let the page read controllers.";
  }

  /** @param {Seat[]} seats */
  #choices(seats) {
    const choices = this.#roster.pads.map((pad) => {
      const player = seats.find((seat) => seat.pad === pad)?.player;
      return { value: String(pad), title: player ? `Player ${player}` : `Pad ${pad + 1}` };
    });
    const { freePad } = this.#roster;
    if (freePad !== null) {
      choices.push({ value: String(freePad), title: "A new player" });
    }
    return [...choices, { value: OFF, title: "Not used" }];
  }

  /**
   * @param {Row} row
   * @param {{value: string, title: string}[]} choices
   */
  #buildRow(row, choices) {
    const options = choices.map(({ value, title }) => element("option", { value }, title));
    const select = element("select", { "aria-label": `${row.name} plays as` }, ...options);
    select.value = this.#valueOf(row);
    select.addEventListener("change", () => {
      this.#roster.move(row.source, select.value === OFF ? null : Number(select.value));
    });
    return element(
      "li",
      {},
      element("label", { class: "setting" }, element("span", {}, row.name), select),
      element("p", { class: "note" }, row.note),
    );
  }

  /** @param {Row} row */
  #valueOf(row) {
    return String(this.#roster.padOf(row.source) ?? OFF);
  }

  /** @param {string} source */
  #noteFor(source) {
    const gamepad = this.#controllers.gamepadOf(source);
    const note = controllerNote(gamepad);
    if (note === "" && gamepad && !hasMotors(gamepad)) {
      return "This browser cannot make it rumble.";
    }
    return note;
  }

  #selects() {
    return [...this.#list.querySelectorAll("select")];
  }
}
