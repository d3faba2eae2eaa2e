// The section in which a newcomer starts: what this computer does, and who else takes part.

import { mayBeCode } from "./destination.js";
import { confirmFirst } from "./dialogs.js";
import { icon } from "./icons.js";
import { ask, explain, refresh } from "./node.js";
import { padPageView } from "./pad-page.js";
import { call, chooseStay, closePairing, makeInvitation, openPairing, pairing } from "./pairing.js";
import { redraw, showSection } from "./store.js";
import { h } from "./view.js";
import { badge, button, copyButton, prose, segments, textForm, waiting } from "./widgets.js";
import { findPeer, span, spanFromNow, tidy } from "./words.js";

/**
 * @import { IconName } from "./icons.js"
 * @import { Nearby, Role, Status } from "./protocol.js"
 * @import { Child } from "./view.js"
 */

/** @type {{role: Role, iconName: IconName, title: string, detail: string}[]} */
const ROLES = [
  {
    role: "use",
    iconName: "screen",
    title: "Play here",
    detail: "The game runs on this computer.",
  },
  {
    role: "share",
    iconName: "pad",
    title: "Share my pads",
    detail: "The game runs on another computer.",
  },
  { role: "up", iconName: "both", title: "Both", detail: "Pads go either way." },
];

const WELCOME = "Welcome. padlink lets a pad on one computer play a game on another.";

const GUEST_STAYS_S = [3 * 60 * 60, 24 * 60 * 60];

const INTERNET_WARNING =
  "padlink will contact public servers that help two computers find each other (STUN servers, " +
  "relays and the BitTorrent DHT), and ask your router to open a port. They see this " +
  "computer's address, but cannot read your play.";

/** @type {Role | null} The role that the node is changing to. */
let pendingRole = null;
/** @type {string | null} Why it could not take the last one. */
let roleProblem = null;

/** @param {Status} status */
export function connectView(status) {
  const isFirstRun = status.peers.length === 0;
  return [
    h("h1.visually-hidden", {}, "Connect"),
    h(
      "div.heading",
      {},
      h("h2", {}, h("span.step", {}, "1"), "What does this computer do?"),
      h("p.muted", {}, isFirstRun ? WELCOME : "The choice lasts until padlink stops."),
    ),
    h("div.roles", { role: "group", "aria-label": "What this computer does" }, roleCards(status)),
    roleProblem &&
      problem(
        roleProblem,
        button("Open the check-up", () => showSection("checkup")),
      ),
    h(
      "div.heading",
      {},
      h("h2", {}, h("span.step", {}, "2"), "Who joins?"),
      stayChoice(status),
      pairingWindow(status),
    ),
    callProgress(status),
    h("div.ways", {}, nearbyCard(status), padPageView(status), invitationCard(status)),
  ];
}

/** @param {Status} status */
function roleCards(status) {
  return ROLES.map(({ role, iconName, title, detail }) =>
    h(
      "button.role",
      { key: role, "aria-pressed": role === status.role, onclick: () => chooseRole(role) },
      icon(iconName),
      h("span", {}, h("strong", {}, title), h("small", {}, detail)),
      role === pendingRole ? h("span.spinner") : role === status.role && icon("check"),
    ),
  );
}

/** @param {Role} role */
async function chooseRole(role) {
  if (pendingRole) {
    return;
  }
  pendingRole = role;
  roleProblem = null;
  redraw();
  try {
    await ask("configure", { settings: { role } });
    await refresh();
  } catch (error) {
    roleProblem = explain(error);
  }
  pendingRole = null;
  redraw();
}

/** @param {Status} status */
function stayChoice({ guest_for_s: guestForS }) {
  // A terminal may have chosen some other time, which is then offered too.
  const stays = new Set([null, ...GUEST_STAYS_S, guestForS]);
  const options = [...stays].map((value) => ({
    label: value === null ? "For good" : `Guest for ${span(value)}`,
    value,
  }));
  return segments("How long they stay paired", options, guestForS, chooseStay);
}

/** @param {Status} status */
function pairingWindow({ pairing_open: isOpen }) {
  return h(
    "div.row",
    {},
    isOpen ? badge("Others may ask to pair", "good") : badge("Pairing is closed"),
    isOpen
      ? button("Close pairing", closePairing, { id: "pairing-window" })
      : button("Open pairing", () => openPairing(), { id: "pairing-window", look: "primary" }),
  );
}

/** @param {Status} status */
function callProgress({ notice }) {
  if (!pairing.call) {
    return null;
  }
  const { dial, name, problem: reported, hasFailed } = pairing.call;
  // The node's notice, at the top of the page, often says the same.
  const why = reported === notice ? null : reported;
  if (hasFailed) {
    const text = why ?? `Not paired with ${name}. Is pairing open on its page?`;
    return problem(
      text,
      button("Call again", () => call(dial, name)),
    );
  }
  const words = h("div", {}, waiting(`Calling ${name}…`), why && h("p", {}, prose(why)));
  return h("div.banner", { "data-tone": "accent" }, words, button("Stop calling", closePairing));
}

/**
 * @param {string} text
 * @param {Child} [action]
 */
function problem(text, action) {
  const properties = { role: "alert", "data-tone": "danger" };
  return h("div.banner", properties, icon("warning"), h("p", {}, prose(text)), action);
}

/** @param {Status} status */
function nearbyCard(status) {
  const rows = status.nearby.map((computer) => nearbyRow(status, computer));
  const form = { id: "dial", label: "Its name or address, if it is not listed", action: "Call" };
  return h(
    "section.card",
    { key: "nearby", "aria-label": "A computer nearby" },
    h("h3", {}, icon("nearby"), "A computer nearby"),
    h(
      "p.muted",
      {},
      "Start padlink there too, and open its pairing. This one is ",
      ownName(status),
      ".",
    ),
    rows.length > 0 ? h("ul.rows", {}, rows) : waiting("Looking on your network…"),
    textForm({ ...form, placeholder: "den, or 192.168.1.9" }, dialTyped),
  );
}

/** @param {Status} status */
function ownName(status) {
  return h("strong", {}, h("bdi", {}, tidy(status.name)));
}

/**
 * @param {Status} status
 * @param {Nearby} computer
 */
function nearbyRow(status, { peer, name, address }) {
  // By its address, since anyone can announce any name.
  const pair = () => call(address, tidy(name));
  const label = `Pair with ${tidy(name)} at ${address}`;
  return h(
    "li",
    { key: `${peer}@${address}` },
    h("span.names", {}, h("strong", {}, tidy(name)), h("small", {}, address)),
    findPeer(status, peer)
      ? badge("Paired", "good")
      : button("Pair", pair, { look: "primary", "aria-label": label }),
  );
}

/** @param {string} text */
function dialTyped(text) {
  // The node takes a code here too.
  if (mayBeCode(text)) {
    dialCode(text);
  } else {
    void call(text, tidy(text));
  }
}

/** @param {string} code */
function dialCode(code) {
  warnOfInternet(INTERNET_WARNING, "Call the code", () => call(code, "the code's computer"));
}

/** @param {Status} status */
function invitationCard(status) {
  const form = { id: "code", label: "The code, if they have invited you", action: "Join" };
  return h(
    "section.card",
    { key: "invitation", "aria-label": "A computer far away" },
    h("h3", {}, icon("globe"), "A computer far away"),
    h("p.muted", {}, "One of you invites the other with a code. This contacts the internet."),
    ownInvitation(status),
    textForm({ ...form, placeholder: "041WP-03H19-…" }, dialCode),
  );
}

/** @param {Status} status */
function ownInvitation({ code, code_expiry_unix: expiry, pairing_open: isOpen }) {
  if (code && expiry) {
    const closed = isOpen ? "" : " Open pairing before they use it.";
    return [
      h("p.secret", {}, code),
      h("p.muted", {}, `It runs out in ${spanFromNow(expiry)}.${closed}`),
      copyButton("Copy the code", code),
    ];
  }
  if (pairing.awaitsCode) {
    return [
      waiting("Making a code. If none comes in a minute, this computer may be offline."),
      button("Stop waiting", closePairing),
    ];
  }
  const text = `${INTERNET_WARNING} The code shows your address to whoever has it.`;
  return [button("Make an invitation", () => warnOfInternet(text, "Make a code", makeInvitation))];
}

/**
 * @param {string} text
 * @param {string} action
 * @param {() => unknown} onConfirm
 */
function warnOfInternet(text, action, onConfirm) {
  confirmFirst({ title: "Use the internet?", text, action, look: "primary" }, onConfirm);
}
