// The pad page: makes its parts, and wires them together.
//
//   touch, keyboard, controllers, tilt -> mixer -> sender -> connection -> the node
//                 motors <- rumbler, and lobby or stage <- connection <- the node
//
// The first line runs within the browser's event, with nothing drawn until it has finished.

import { byId, plainName } from "../shared/dom.js";
import { Connection } from "./connection.js";
import { Controllers } from "./controllers.js";
import { hello, joinsByItself, setJoinsByItself } from "./identity.js";
import { Keyboard } from "./keyboard.js";
import { Keymap } from "./keymap.js";
import { Lobby } from "./lobby.js";
import { Mixer } from "./mixer.js";
import { KEYBOARD, Roster, TILT, TOUCH } from "./roster.js";
import { Rumbler } from "./rumble.js";
import { WakeLock } from "./screen.js";
import { Sender } from "./sender.js";
import { Stage } from "./stage.js";
import { tabStore } from "./storage.js";
import { Tilt } from "./tilt.js";
import { TouchPad } from "./touch.js";
import { controllerNote } from "./words.js";
import { watchZoom } from "./zoom.js";

/** After these, the next visit starts at the name and does not bother the host unasked. */
const FORGETTING_REFUSALS = ["revoked", "declined", "unanswered"];

const connection = new Connection(hello, { onStatus, onPing });
const sender = new Sender(connection);
const roster = new Roster(tabStore, rearrange, announceController);
const mixer = new Mixer(roster, sender);

const keymap = new Keymap();
const keyboard = new Keyboard(keymap, (state) => onInput(KEYBOARD, state));
const controllers = new Controllers(roster, onInput);
const tilt = new Tilt((state) => onInput(TILT, state), rearrange);
const touch = new TouchPad(byId("touch-area", HTMLElement), byId("surface", HTMLElement), (state) =>
  onInput(TOUCH, state),
);

const rumbler = new Rumbler(gamepadsOn, () => stage.drawSoon());
const wakeLock = new WakeLock(() => stage.refresh());
const lobby = new Lobby(connection);
const stage = new Stage({
  controllers,
  keyboard,
  keymap,
  mixer,
  roster,
  rumbler,
  tilt,
  touch,
  wakeLock,
});

byId("leave", HTMLButtonElement).addEventListener("click", () => connection.leave());
// A renewed link differs only after the `#`, so opening it in this tab loads nothing.
window.addEventListener("hashchange", () => {
  if (connection.status.phase === "refused") {
    connection.join();
  } else {
    onStatus(connection.status);
  }
});

rearrange();
controllers.start();
watchZoom();
if (joinsByItself()) {
  connection.join();
} else {
  onStatus(connection.status);
}

/**
 * @param {string} source
 * @param {import("./state.js").PadState} state
 */
function onInput(source, state) {
  mixer.set(source, state);
  stage.drawSoon();
}

/** @param {import("./connection.js").Status} status */
function onStatus(status) {
  rememberOutcome(status);
  if (status.phase === "playing") {
    controllers.setBarred(status.playing.sees_virtual_pads);
  }

  // The controls stay under the thumbs through a dropout.
  if (status.phase === "playing" || (status.phase === "connecting" && stage.isShown)) {
    lobby.hide();
    stage.show(status);
  } else {
    stage.hide();
    lobby.show(status);
  }
  document.body.setAttribute("data-phase", status.phase);

  if (status.phase === "playing") {
    sender.start();
    rumbler.setSeats(status.playing.pads);
  } else {
    sender.stop();
    rumbler.setSeats([]);
  }
}

/** @param {number | null} roundTripMs */
function onPing(roundTripMs) {
  rumbler.renew();
  stage.statusBar.showDelay(roundTripMs);
}

/** @param {import("./connection.js").Status} status */
function rememberOutcome(status) {
  const isForgotten =
    status.phase === "refused" && FORGETTING_REFUSALS.includes(status.refusal.reason);
  if (status.phase === "playing" && !stage.isShown) {
    setJoinsByItself(true);
  } else if (status.phase === "left" || isForgotten) {
    setJoinsByItself(false);
  }
}

function rearrange() {
  mixer.rearrange(tilt.isOn);
  stage.refresh();
}

/** @param {number} pad */
function gamepadsOn(pad) {
  const members = roster.controllers.filter((member) => member.pad === pad);
  return members.flatMap((member) => controllers.gamepadOf(member.source) ?? []);
}

/** @param {import("./roster.js").Member} member */
function announceController({ source, name, pad }) {
  const role = pad === 0 ? "plays as you" : "is another player";
  const news = `${plainName(name)} ${pad === null ? "is not used" : role}. The menu changes that.`;
  const note = controllerNote(controllers.gamepadOf(source));
  stage.announceOverTouch(note === "" ? news : `${plainName(name)}: ${note}`);
}
