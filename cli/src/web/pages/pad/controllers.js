// Real controllers, through the Gamepad API. It has no events for buttons, so they are polled.

import { fitName } from "./protocol.js";
import { atRest, BUTTONS, isSame, isSlightChange, isTrigger, press, toAxis } from "./state.js";

/** @import { Roster } from "./roster.js" */
/** @import { PadState } from "./state.js" */

/**
 * A controller that the browser shows. It plays only once the roster knows it.
 * @typedef {object} Controller
 * @property {string} source Tells it from the others, and is the same after a reload.
 * @property {string} name
 * @property {Gamepad} gamepad
 * @property {number} axisCount How many of its axes are taken for sticks.
 * @property {PadState} reading
 * @property {number[]} pressedAtMs When each button last went down.
 * @property {{button: number, atMs: number} | null} knock The press with which it asks to join.
 */

/** Chrome reads controllers this often, and allows no faster timer. */
const POLL_MS = 4;

/** With no controller, look less often, to spare a phone's battery. */
const SCAN_MS = 200;

/**
 * Steam Input and DS4Windows show one controller twice. The copy presses the same button within
 * this time, and must not become a second player.
 */
const ECHO_MS = 50;

const BUTTON_COUNT = Object.keys(BUTTONS).length;

export class Controllers {
  #roster;
  #onState;

  /**
   * By the browser's index.
   * @type {Map<number, Controller>}
   */
  #connected = new Map();
  #timer = 0;
  #intervalMs = 0;
  #isPaused = false;
  #isBarred = false;

  /**
   * @param {Roster} roster
   * @param {(source: string, state: PadState) => void} onState
   */
  constructor(roster, onState) {
    this.#roster = roster;
    this.#onState = onState;
  }

  /** Whether this browser lets the page read controllers at all. */
  static get isSupported() {
    return listGamepads() !== null;
  }

  get isBarred() {
    return this.#isBarred;
  }

  start() {
    window.addEventListener("gamepadconnected", () => this.#poll());
    this.#pollEvery(SCAN_MS);
  }

  /**
   * The browser's latest view of a controller, if it is plugged in.
   * @param {string} source
   * @returns {Gamepad | undefined}
   */
  gamepadOf(source) {
    return [...this.#connected.values()].find((each) => each.source === source)?.gamepad;
  }

  /**
   * Keeps every controller at rest while paused, and afterwards passes on what each then holds.
   * Some browsers freeze the readings of a page without the focus, which would hold a button down.
   * @param {boolean} isPaused
   */
  setPaused(isPaused) {
    if (isPaused === this.#isPaused) {
      return;
    }
    this.#isPaused = isPaused;
    this.#poll();
    for (const { source, reading } of this.#seated()) {
      this.#onState(source, isPaused ? atRest() : reading);
    }
  }

  /**
   * On the computer with the game, the browser takes padlink's virtual pads for controllers. If the
   * page passed its own on, each press would come back to it and stay down. Nothing tells those
   * from real ones, so while barred it passes on none, and drops those that have joined.
   * @param {boolean} isBarred
   */
  setBarred(isBarred) {
    if (isBarred === this.#isBarred) {
      return;
    }
    this.#isBarred = isBarred;
    if (isBarred) {
      for (const { source } of this.#connected.values()) {
        this.#onState(source, atRest());
      }
      this.#connected.clear();
      this.#roster.forgetControllers();
      this.#pollEvery(SCAN_MS);
    }
  }

  /** @param {number} intervalMs */
  #pollEvery(intervalMs) {
    if (intervalMs !== this.#intervalMs) {
      clearInterval(this.#timer);
      this.#intervalMs = intervalMs;
      this.#timer = setInterval(() => this.#poll(), intervalMs);
    }
  }

  #poll() {
    if (document.hidden || this.#isPaused || this.#isBarred) {
      return;
    }
    const gamepads = listGamepads() ?? [];
    for (const [index, controller] of this.#connected) {
      if (!gamepads.some((each) => each.index === index && each.id === controller.gamepad.id)) {
        this.#connected.delete(index);
        this.#onState(controller.source, atRest());
        this.#roster.depart(controller.source);
      }
    }
    const nowMs = performance.now();
    for (const gamepad of gamepads) {
      this.#read(this.#connected.get(gamepad.index) ?? this.#add(gamepad), gamepad, nowMs);
    }
    for (const controller of this.#connected.values()) {
      this.#answerKnock(controller, nowMs);
    }
    this.#pollEvery(gamepads.length > 0 ? POLL_MS : SCAN_MS);
  }

  /** @param {Gamepad} gamepad */
  #add(gamepad) {
    // Browsers give no serial number, so identical controllers are told apart by their order.
    let ordinal = 1;
    while (this.gamepadOf(`${gamepad.id} #${ordinal}`)) {
      ordinal += 1;
    }
    const axisCount = countStickAxes(gamepad);
    /** @type {Controller} */
    const controller = {
      source: `${gamepad.id} #${ordinal}`,
      name: ordinal === 1 ? modelName(gamepad.id) : `${modelName(gamepad.id)} (${ordinal})`,
      gamepad,
      axisCount,
      reading: { ...atRest(), sticks: readGamepad(gamepad, axisCount).sticks },
      pressedAtMs: [],
      knock: null,
    };
    this.#connected.set(gamepad.index, controller);
    if (this.#roster.knows(controller.source)) {
      this.#seat(controller);
    }
    return controller;
  }

  /**
   * @param {Controller} controller
   * @param {Gamepad} gamepad
   * @param {number} nowMs
   */
  #read(controller, gamepad, nowMs) {
    const before = controller.reading;
    const reading = readGamepad(gamepad, controller.axisCount);
    controller.gamepad = gamepad;
    if (isSame(reading, before)) {
      return;
    }
    controller.reading = reading;

    // One press shows the page every controller, so only the one that is used may take a seat.
    const isSeated = this.#roster.knows(controller.source);
    if (isSeated) {
      this.#onState(controller.source, reading);
    } else if (this.#seated().length === 0 && !isSlightChange(reading, before)) {
      this.#seat(controller);
    }
    for (const button of buttonsIn(reading.buttons & ~before.buttons)) {
      controller.pressedAtMs[button] = nowMs;
      if (!this.#roster.knows(controller.source)) {
        controller.knock ??= { button, atMs: nowMs };
      }
    }
  }

  /**
   * Seats a further controller, once it is clear that its press was not an echo of another's.
   * @param {Controller} controller
   * @param {number} nowMs
   */
  #answerKnock(controller, nowMs) {
    const { knock } = controller;
    if (knock === null || nowMs - knock.atMs < ECHO_MS) {
      return;
    }
    controller.knock = null;
    const isEcho = this.#seated().some(
      (other) => (other.pressedAtMs[knock.button] ?? -Infinity) >= knock.atMs - ECHO_MS,
    );
    if (!isEcho) {
      this.#seat(controller);
    }
  }

  /** @param {Controller} controller */
  #seat(controller) {
    this.#roster.arrive(controller.source, controller.name);
    this.#onState(controller.source, controller.reading);
  }

  #seated() {
    return [...this.#connected.values()].filter(({ source }) => this.#roster.knows(source));
  }
}

/** @returns {Gamepad[] | null} `null` if the browser lacks the API, or forbids it. */
function listGamepads() {
  try {
    return [...navigator.getGamepads()].filter((gamepad) => gamepad !== null);
  } catch {
    return null;
  }
}

/**
 * @param {Gamepad} gamepad
 * @param {number} axisCount
 * @returns {PadState}
 */
function readGamepad(gamepad, axisCount) {
  const state = atRest();
  for (const [index, button] of gamepad.buttons.slice(0, BUTTON_COUNT).entries()) {
    if (button.pressed || isTrigger(index)) {
      press(state, index, toAxis(button.value));
    }
  }
  for (const [index, value] of gamepad.axes.slice(0, axisCount).entries()) {
    state.sticks[index] = toAxis(value);
  }
  return state;
}

/**
 * On a controller that the browser does not know, the third or fourth axis is often a trigger or a
 * throttle, which rests at one end. Taken for the right stick, it would spin the camera for ever.
 * @param {Gamepad} gamepad
 */
function countStickAxes(gamepad) {
  const isCentred = gamepad.axes.slice(2, 4).every((value) => Math.abs(value) < 0.5);
  return gamepad.mapping === "standard" || isCentred ? 4 : 2;
}

/** @param {number} mask */
function buttonsIn(mask) {
  return Object.values(BUTTONS).filter((button) => (mask >> button) & 1);
}

/**
 * A controller's name, without the USB ids that Firefox puts before it and Chrome after.
 * @param {string} id
 */
function modelName(id) {
  const withoutPrefix = id.replace(/^[0-9a-f]{1,4}-[0-9a-f]{1,4}-/i, "");
  const name = fitName(withoutPrefix.replace(/\([^()]*(STANDARD GAMEPAD|Vendor:)[^()]*\)/, ""));
  return name === "" ? "Controller" : name;
}
