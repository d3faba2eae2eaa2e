// What can be done with one device. Each request names it by its whole id and its owner's whole
// fingerprint, so that no name can stand in for them.

import { openDialog, pick } from "./dialogs.js";
import { openMap } from "./map.js";
import { act } from "./node.js";
import { kickButton } from "./peer-actions.js";
import { say } from "./store.js";
import { h } from "./view.js";
import { button } from "./widgets.js";
import { deviceName, findPeer, keyOf, peerName, tidy } from "./words.js";

/** @import { Device, Recipient, Status } from "./protocol.js" */

export const PLAYERS = Array.from({ length: 16 }, (_, index) => index + 1);

/** @type {Set<string>} A buzz takes a second and a connection, so a pad gets one at a time. */
const buzzing = new Set();

/** @param {Device} device */
export function isController(device) {
  return device.class === "gamepad" || device.class === "controller";
}

/** @param {Device} device */
export async function buzz(device) {
  const key = keyOf(device);
  if (buzzing.has(key)) {
    return;
  }
  buzzing.add(key);
  if (await act("identify", { device: device.id, peer: device.peer })) {
    say(`Buzzed ${tidy(device.name)}.`);
  }
  buzzing.delete(key);
}

/** @param {Device} device */
export function toggleMute({ id, peer, muted }) {
  return act("mute", { who: id, peer, muted: !muted });
}

/** @param {Device} chosen A peer's device. */
export function openPadOptions(chosen) {
  openDialog((status, close) => {
    const device = status.devices.find((each) => keyOf(each) === keyOf(chosen));
    const peer = findPeer(status, chosen.peer);
    if (!device || !peer) {
      return null;
    }
    const map = () => openMap(peer.peer, device);
    return {
      title: deviceName(status, device),
      body: [
        isController(device) && button("Dead zones, buttons and rumble…", map),
        isController(device) && playerChoice(status, device),
        h("p.muted", {}, "Kicking takes out all of its owner's pads, until you let them back."),
        kickButton(peer),
      ],
      actions: [button("Done", close, { look: "primary" })],
    };
  });
}

/**
 * The players that a device feeds, which may be several, and may be others' too.
 * @param {Status} status
 * @param {Device} device
 */
function playerChoice(status, { id, peer, players = [] }) {
  const taken = new Set(status.devices.flatMap((other) => other.players ?? []));
  const buttons = PLAYERS.map((number) => {
    const isOn = players.includes(number);
    const wanted = isOn ? players.filter((each) => each !== number) : [...players, number];
    const [player = null, ...also] = wanted;
    const change = () => act("assign", { device: id, peer, player, also, if_taken: "merge" });
    return button(String(number), change, {
      "aria-pressed": isOn,
      "aria-label": `Player ${number}`,
      "data-taken": taken.has(number),
    });
  });
  return h(
    "div.stack",
    {},
    h("h3", {}, "Plays as"),
    h(
      "p.muted",
      {},
      "A dot marks a player that is taken. Choose it, and both pads work that player.",
    ),
    h("div.numbers", { role: "group", "aria-label": "Plays as" }, buttons),
  );
}

/**
 * Asks which computer gets a device of ours.
 * @param {Status} status
 * @param {Device | null} device Null for all of them.
 */
export function chooseRecipient(status, device) {
  const computers = status.peers.filter((peer) => peer.linked && !peer.browser);
  /** @type {{label: string, value: Recipient}[]} */
  const options = [
    ...computers.map(({ peer, label }) => ({ label: `Only ${tidy(label)}`, value: { peer } })),
    { label: "Every connected computer", value: "everyone" },
    { label: "Nobody: keep it here", value: "here" },
  ];
  const title = `Who gets ${device ? tidy(device.name) : "this computer's pads"}?`;
  pick(title, options, (to) => act("switch", { to, device: device?.id ?? null }));
}

/**
 * Asks the computer with the game to make a device of ours another player.
 * @param {Status} status
 * @param {Device} device
 */
export function choosePlayerThere(status, { id, consumers }) {
  const numbers = PLAYERS.map((value) => ({ label: `Player ${value}`, value }));
  /** @param {string} peer */
  const chooseAt = (peer) => {
    pick(`Which player at ${peerName(status, peer)}?`, numbers, (player) =>
      act("assign", { device: id, peer, player, if_taken: "merge" }),
    );
  };
  if (consumers.length === 1) {
    chooseAt(consumers[0].peer);
    return;
  }
  const computers = consumers.map(({ peer }) => ({ label: peerName(status, peer), value: peer }));
  pick("At which computer?", computers, chooseAt);
}
