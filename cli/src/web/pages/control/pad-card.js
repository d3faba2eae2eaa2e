// One device's card: whose it is, its moving picture, its state, and what can be done with it.

import { carriedDevice, handleId, pickUp, watchForDrag } from "./carry.js";
import { batteryIcon, icon } from "./icons.js";
import { liveFigure } from "./live.js";
import { buzz, choosePlayerThere, chooseRecipient, isController } from "./pad-actions.js";
import { openPadOptions, toggleMute } from "./pad-actions.js";
import { h } from "./view.js";
import { badge, button } from "./widgets.js";
import { RESTRICTIONS, deviceName, findPeer, keyOf, linkProblem } from "./words.js";
import { milliseconds, peerName, tidy } from "./words.js";

/** @import { Device, Placement, Status } from "./protocol.js" */

const LOW_BATTERY_PERCENT = 20;

/** @type {Record<Placement, string | null>} */
const PLACEMENTS = {
  seated: null,
  desktop: "Works the desktop",
  waiting: "Waiting for a free seat",
  unassigned: null,
  offline: "Unplugged or silent",
  unsupported: "Cannot be used here",
  failed: "No virtual pad: see Check-up",
};

/**
 * A peer's device.
 * @param {Status} status
 * @param {Device} device
 * @param {number | null} player The seat that this card is in. A device can be in several.
 */
export function remotePadCard(status, device, player) {
  const name = deviceName(status, device);
  const carried = carriedDevice();
  const face = [
    header(peerName(status, device.peer), tidy(device.name), device),
    liveFigure(device),
  ];
  const handle = {
    id: player === (device.players?.[0] ?? null) && !carried ? handleId(device) : undefined,
    "aria-label": `Move ${name}`,
    "data-hint": "Pick up",
    onclick: () => pickUp(device),
    /** @param {Event} event */
    onpointerdown: (event) => watchForDrag(device, event),
  };
  const muteLabel = device.muted ? "Unmute" : "Mute";
  return h(
    "article.pad",
    {
      key: keyOf(device),
      "aria-label": name,
      "data-idle": device.muted || device.state === "offline",
      "data-carried": device === carried,
      inert: carried !== undefined,
    },
    isController(device) ? h("button.face", handle, face) : h("div.face", {}, face),
    h("div.badges", {}, remoteBadges(status, device), effectBadges(device)),
    h(
      "div.pad-buttons",
      {},
      isController(device) && button("Buzz", () => buzz(device), { look: "small" }),
      button(muteLabel, () => toggleMute(device), { look: "small", key: "mute" }),
      button("More…", () => openPadOptions(device), { look: "small", "data-options": true }),
    ),
  );
}

/**
 * A device that this computer shares: one that is plugged in here, or a browser's.
 * @param {Status} status
 * @param {Device} device
 */
export function ownPadCard(status, device) {
  const name = tidy(device.name);
  const canAsk = isController(device) && device.consumers.length > 0;
  const sendTo = () => chooseRecipient(status, device);
  const browser = browserOf(status, device);
  const origin = browser ? "From a browser" : "Shared from here";
  const muted = browser?.access === "muted" && badge("Muted here", "warning");
  return h(
    "article.pad",
    { key: keyOf(device), "aria-label": name, "data-idle": muted !== false },
    h("div.face", {}, header(name, origin, device), liveFigure(device)),
    h("div.badges", {}, muted, userBadges(status, device), effectBadges(device)),
    h(
      "div.pad-buttons",
      {},
      isController(device) && button("Buzz", () => buzz(device), { look: "small" }),
      button("Send to…", sendTo, { look: "small", "data-options": true }),
      canAsk && button("Player…", () => choosePlayerThere(status, device), { look: "small" }),
    ),
  );
}

/**
 * The browser whose pad a shared device is. The node makes such an id from its fingerprint.
 * @param {Status} status
 * @param {Device} device
 */
function browserOf(status, { id }) {
  return status.peers.find(
    ({ peer, browser }) => browser && id.startsWith(`browser-${peer.slice(0, 16)}-`),
  );
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {Device} device
 */
function header(title, subtitle, device) {
  const names = h("span.names", {}, h("strong", {}, title), h("small", {}, subtitle));
  return h("span.pad-header", {}, names, battery(device));
}

/** @param {Device} device */
function battery({ battery_percent: percent, charging }) {
  if (percent === null && !charging) {
    return null;
  }
  const isLow = percent !== null && percent <= LOW_BATTERY_PERCENT && !charging;
  return h(
    "span.battery",
    { "data-low": isLow },
    charging ? icon("bolt") : batteryIcon(percent ?? 0),
    h("span.visually-hidden", {}, charging ? "Charging " : "Battery "),
    percent !== null && `${percent}%`,
  );
}

/**
 * @param {Status} status
 * @param {Device} device
 */
function remoteBadges(status, device) {
  const peer = findPeer(status, device.peer);
  const delayMs = peer && !linkProblem(peer) ? peer.round_trip_ms : undefined;
  const restriction = device.muted ? "Muted" : peer && RESTRICTIONS[peer.access];
  const placement = device.state && PLACEMENTS[device.state];
  return [
    delayMs !== undefined && badge(milliseconds(delayMs)),
    peer?.path === "relay" && badge("By relay", "warning"),
    restriction && badge(restriction, "warning"),
    placement && badge(placement, device.state === "desktop" ? "plain" : "danger"),
    device.map && badge("Mapped", "accent"),
  ];
}

/**
 * Who uses one of this computer's devices.
 * @param {Status} status
 * @param {Device} device
 */
function userBadges(status, { consumers, taken_back: isTakenBack, exclusive }) {
  const users = consumers.map(({ peer, player, access }) => {
    const name = peerName(status, peer);
    const restriction = RESTRICTIONS[access];
    const place = player === null ? "Used by" : `Player ${player} at`;
    return restriction
      ? badge(`${restriction} at ${name}`, "warning")
      : badge(`${place} ${name}`, "good");
  });
  const games = consumers.filter(({ access }) => access === "allowed").length;
  return [
    ...(isTakenBack ? [badge("Kept here", "accent")] : users),
    !isTakenBack && users.length === 0 && badge("Nobody uses it yet"),
    !isTakenBack && games > 1 && badge(`In ${games} games at once`, "warning"),
    exclusive && exclusive.hidden !== "yes" && badge("Programs here see it too", "warning"),
  ];
}

/** @param {Device} device */
function effectBadges({ playing }) {
  const isRumbling = [...playing.motors, ...playing.trigger_motors].some((level) => level > 0);
  const effects = [
    isRumbling && "Rumble",
    playing.force && "Force",
    playing.adaptive_triggers && "Triggers",
    playing.tone && "Tone",
  ];
  return effects.map((effect) => effect && badge(effect, "accent"));
}
