// The view without touch controls: a card for each player here, with a pad that shows their input.

import { byId, element, plainName, setText, svg } from "../shared/dom.js";
import { KEYBOARD } from "./roster.js";
import { BUTTONS, depthOf } from "./state.js";
import { showRumble } from "./status-bar.js";
import { controllerNote, seatProblem, seatTitle } from "./words.js";

/** @import { Controllers } from "./controllers.js" */
/** @import { Seat } from "./protocol.js" */
/** @import { Roster } from "./roster.js" */
/** @import { PadState } from "./state.js" */

const OUTLINE =
  "M52 24h96c22 0 31 14 35 32l10 46c5 24-21 34-35 15l-13-17H55l-13 17c-14 19-40 9-35-15l10-46" +
  "c4-18 13-32 35-32z";

/**
 * Each button of the drawing, by its centre and size.
 * @type {[button: number, x: number, y: number, width: number, height: number][]}
 */
const DRAWN_BUTTONS = [
  [BUTTONS.left_trigger, 54, 6, 22, 8],
  [BUTTONS.right_trigger, 146, 6, 22, 8],
  [BUTTONS.left_shoulder, 54, 17, 34, 7],
  [BUTTONS.right_shoulder, 146, 17, 34, 7],
  [BUTTONS.back, 84, 47, 10, 6],
  [BUTTONS.guide, 100, 40, 11, 11],
  [BUTTONS.start, 116, 47, 10, 6],
  [BUTTONS.north, 150, 41, 12, 12],
  [BUTTONS.west, 138, 53, 12, 12],
  [BUTTONS.east, 162, 53, 12, 12],
  [BUTTONS.south, 150, 65, 12, 12],
  [BUTTONS.dpad_up, 76, 71, 8, 10],
  [BUTTONS.dpad_left, 67, 80, 10, 8],
  [BUTTONS.dpad_right, 85, 80, 10, 8],
  [BUTTONS.dpad_down, 76, 89, 8, 10],
];

const DRAWN_STICKS = [
  { xAxis: 0, click: BUTTONS.left_stick_click, x: 50, y: 53 },
  { xAxis: 2, click: BUTTONS.right_stick_click, x: 124, y: 80 },
];

const DRAWN_STICK_TRAVEL = 7;

export class Cards {
  #list = byId("cards", HTMLElement);
  #roster;
  #controllers;

  /** @type {Map<number, Card>} */
  #cards = new Map();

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
    const { pads } = this.#roster;
    if (pads.join() !== [...this.#cards.keys()].join()) {
      this.#cards = new Map(pads.map((pad) => [pad, new Card()]));
      this.#list.replaceChildren(...[...this.#cards.values()].map((card) => card.root));
    }
    for (const [pad, card] of this.#cards) {
      const seat = seats.find((each) => each.pad === pad);
      const members = this.#roster.controllers.filter((member) => member.pad === pad);
      const names = members.map((member) => plainName(member.name));
      if (this.#roster.padOf(KEYBOARD) === pad) {
        names.push("Keyboard");
      }
      const notes = members.map(({ source }) =>
        controllerNote(this.#controllers.gamepadOf(source)),
      );
      // The status bar already tells of pad 0.
      const problem = pad === 0 ? "" : seatProblem(seat);
      card.show(seat, names, [problem, ...notes].find((note) => note !== "") ?? "");
    }
  }

  /**
   * @param {(pad: number) => PadState} stateOf
   * @param {(pad: number) => number} rumbleOf
   */
  draw(stateOf, rumbleOf) {
    for (const [pad, card] of this.#cards) {
      card.draw(stateOf(pad));
      showRumble(card.root, rumbleOf(pad));
    }
  }
}

class Card {
  #title = element("h2");
  #sources = element("p", { class: "muted" });
  #note = element("p", { class: "note" });

  #buttons = DRAWN_BUTTONS.map(([button, x, y, width, height]) => {
    const corner = { x: x - width / 2, y: y - height / 2, rx: Math.min(width, height) / 2 };
    return { button, shape: svg("rect", { class: "part", width, height, ...corner }) };
  });

  #sticks = DRAWN_STICKS.map((stick) => ({
    ...stick,
    knob: svg("circle", { class: "part", cx: stick.x, cy: stick.y, r: 9 }),
  }));

  root = element(
    "li",
    { class: "card" },
    svg(
      "svg",
      { viewBox: "0 0 200 130", "aria-hidden": "true" },
      svg("path", { class: "outline", d: OUTLINE }),
      ...this.#sticks.map(({ x, y }) => svg("circle", { class: "well", cx: x, cy: y, r: 15 })),
      ...this.#sticks.map(({ knob }) => knob),
      ...this.#buttons.map(({ shape }) => shape),
    ),
    this.#title,
    this.#sources,
    this.#note,
  );

  /**
   * @param {Seat | undefined} seat
   * @param {string[]} sourceNames
   * @param {string} note
   */
  show(seat, sourceNames, note) {
    setText(this.#title, seatTitle(seat));
    setText(this.#sources, sourceNames.length > 0 ? sourceNames.join(" + ") : "Nothing plays here");
    setText(this.#note, note);
  }

  /** @param {PadState} state */
  draw(state) {
    for (const { button, shape } of this.#buttons) {
      shape.classList.toggle("down", depthOf(state, button) > 0);
    }
    for (const { xAxis, click, knob } of this.#sticks) {
      const x = state.sticks[xAxis] ?? 0;
      const y = state.sticks[xAxis + 1] ?? 0;
      const shift = `${x * DRAWN_STICK_TRAVEL} ${y * DRAWN_STICK_TRAVEL}`;
      knob.setAttribute("transform", `translate(${shift})`);
      knob.classList.toggle("down", depthOf(state, click) > 0);
    }
  }
}
