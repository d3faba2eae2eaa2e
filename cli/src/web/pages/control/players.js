// The section that shows every pad: the 16 seats, the pads without one, and those shared from here.

import { NO_SEAT, carriedDevice, carry, handleId, putBack, putDown } from "./carry.js";
import { icon } from "./icons.js";
import { liveFigure } from "./live.js";
import { PLAYERS, chooseRecipient } from "./pad-actions.js";
import { ownPadCard, remotePadCard } from "./pad-card.js";
import { showSection } from "./store.js";
import { h } from "./view.js";
import { button, emptyState } from "./widgets.js";
import { deviceName, peerName, tidy } from "./words.js";

/** @import { Device, Status } from "./protocol.js" */

/** @param {Status} status */
export function playersView(status) {
  const remote = status.devices.filter((device) => device.peer !== null);
  const own = status.devices.filter((device) => device.peer === null);
  const hasSeats = status.role !== "share";
  const carried = carriedDevice();
  return [
    h("h1.visually-hidden", {}, "Players"),
    advice(status),
    ...(hasSeats ? seatsView(status, remote, carried) : []),
    own.length > 0 && ownPadsView(status, own, carried),
    carried && carry.isDragging && h("div.ghost", {}, liveFigure(carried)),
  ];
}

/**
 * What to do next, while there is nothing to see.
 * @param {Status} status
 */
function advice({ peers, devices, role }) {
  const connect = button("Connect someone", () => showSection("connect"), { look: "primary" });
  if (peers.length === 0) {
    const text = "Pair with another computer, or let a friend's phone be a pad.";
    return emptyState("plus", "Nobody is paired yet", text, connect);
  }
  if (devices.length > 0) {
    return null;
  }
  if (role === "share") {
    const checkup = button("Open the check-up", () => showSection("checkup"));
    const text = "Plug a pad into this computer. If one is plugged in, the check-up may say more.";
    return emptyState("pad", "No pads yet", text, checkup);
  }
  const text = peers.some((peer) => peer.linked)
    ? "Plug a pad into a computer that is sharing, and it takes the first free seat."
    : "Nobody is connected. Start padlink on a paired computer, and it joins by itself.";
  return emptyState("pad", "No pads yet", text, connect);
}

/**
 * @param {Status} status
 * @param {Device[]} remote
 * @param {Device | undefined} carried
 */
function seatsView(status, remote, carried) {
  const unseated = remote.filter((device) => !device.players?.length);
  const help = carried
    ? `Choose a seat for ${deviceName(status, carried)}.`
    : remote.length > 0 && "Drag a pad to another seat, or press it and then the seat.";
  const seats = PLAYERS.map((player) => seatView(status, player, remote, carried));
  return [
    h(
      "div.heading",
      {},
      h("h2", {}, "Seats"),
      h("p.muted", { role: "status" }, help),
      carried && !carry.isDragging && button("Cancel", putBack, { look: "small" }),
    ),
    h("ol.seats", {}, seats),
    remote.length > 0 && benchView(status, unseated, carried),
  ];
}

/**
 * @param {Status} status
 * @param {number} player
 * @param {Device[]} remote
 * @param {Device | undefined} carried
 */
function seatView(status, player, remote, carried) {
  const devices = remote.filter((device) => device.players?.includes(player));
  const local = status.local.filter((pad) => pad.player === player);
  const isFree = devices.length + local.length === 0;
  const localViews = local.map(({ name }) =>
    h(
      "div.local-pad",
      {},
      h("span.names", {}, h("strong", {}, tidy(name)), h("small", {}, "Plugged in here")),
      icon("pad"),
      h("small", {}, "The game reads it directly."),
    ),
  );
  const owners = devices.map((device) => peerName(status, device.peer)).join(" and ");
  const verb = owners ? `Swap with ${owners}` : "Put here";
  return h(
    "li.seat",
    { key: player, "data-seat": player, "data-free": isFree, "aria-label": `Player ${player}` },
    h("span.number", { "aria-hidden": true }, String(player)),
    isFree && h("span.muted", {}, "Free"),
    localViews,
    devices.map((device) => remotePadCard(status, device, player)),
    carried && target(String(player), verb, carried, devices),
  );
}

/**
 * The place for pads that are no player.
 * @param {Status} status
 * @param {Device[]} devices
 * @param {Device | undefined} carried
 */
function benchView(status, devices, carried) {
  const cards = devices.map((device) => remotePadCard(status, device, null));
  const words = devices.length > 0 ? "Without a seat" : "Put a pad here to unplug it from the game";
  return h(
    "section.bench",
    { "data-seat": NO_SEAT, "aria-label": "Without a seat" },
    h("p.muted", {}, words),
    cards.length > 0 && h("div.pads", {}, cards),
    carried && target(NO_SEAT, "Take out of the game", carried, devices),
  );
}

/**
 * The button that covers a seat while a pad is carried.
 * @param {string} seat
 * @param {string} verb
 * @param {Device} carried
 * @param {Device[]} occupants
 */
function target(seat, verb, carried, occupants) {
  const isOrigin = occupants.includes(carried);
  const isFirstOrigin = isOrigin && String(carried.players?.[0] ?? NO_SEAT) === seat;
  const label = isOrigin ? "Leave here" : verb;
  const properties = {
    id: isFirstOrigin ? handleId(carried) : `target-${seat}`,
    "aria-label": seat === NO_SEAT ? label : `Player ${seat}: ${label}`,
    "data-over": carry.over === seat,
    "data-hint": "Put down",
    onclick: isOrigin ? putBack : () => putDown(seat),
  };
  return h("button.target", properties, h("span", {}, label));
}

/**
 * @param {Status} status
 * @param {Device[]} devices
 * @param {Device | undefined} carried
 */
function ownPadsView(status, devices, carried) {
  const cards = devices.map((device) => ownPadCard(status, device));
  const sendAll = () => chooseRecipient(status, null);
  return h(
    "section.stack",
    { inert: carried !== undefined },
    h(
      "div.heading",
      {},
      h("h2", {}, "Shared from this computer"),
      devices.length > 1 && button("Send all to…", sendAll, { look: "small" }),
    ),
    h("div.pads", {}, cards),
  );
}
