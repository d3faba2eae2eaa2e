// The section that lists every paired computer and browser, with its delay.

import { delayGraph } from "./graph.js";
import { icon } from "./icons.js";
import { kickButton, muteButton, openPeerSettings } from "./peer-actions.js";
import { showSection } from "./store.js";
import { h } from "./view.js";
import { badge, button, emptyState } from "./widgets.js";
import { RESTRICTIONS, linkProblem, milliseconds, spanFromNow, tidy } from "./words.js";

/** @import { Peer, Status } from "./protocol.js" */

/** @param {Status} status */
export function peersView(status) {
  const title = h("h1.visually-hidden", {}, "Paired computers and browsers");
  if (status.peers.length === 0) {
    const connect = button("Connect someone", () => showSection("connect"), { look: "primary" });
    const text = "Each computer or phone that you pair with shows here, with a graph of its delay.";
    return [title, emptyState("plus", "Nobody is paired yet", text, connect)];
  }
  const linkedFirst = status.peers.toSorted((one, other) => +other.linked - +one.linked);
  return [title, ...linkedFirst.map((peer) => peerCard(status, peer))];
}

/**
 * @param {Status} status
 * @param {Peer} peer
 */
function peerCard(status, peer) {
  const name = tidy(peer.label);
  const problem = linkProblem(peer);
  const restriction = RESTRICTIONS[peer.access];
  const isRelayed = peer.path === "relay";
  const bringsPads = peer.browser || status.role !== "share";
  return h(
    "article.peer",
    { key: peer.peer, "aria-label": name },
    h(
      "div.stack",
      {},
      h(
        "div.row",
        {},
        icon(peer.browser ? "phone" : "screen"),
        h("div.names", {}, h("h2", {}, name), h("small", {}, particulars(peer))),
      ),
      h(
        "div.badges",
        {},
        problem && badge(problem, peer.linked ? "danger" : "plain"),
        !problem && (isRelayed ? badge("By relay", "warning") : badge("Direct", "good")),
        restriction && badge(restriction, "warning"),
        peer.expiry_unix_s !== null &&
          badge(`Guest, ${spanFromNow(peer.expiry_unix_s)} left`, "accent"),
      ),
      h(
        "div.row",
        {},
        bringsPads && [muteButton(peer), kickButton(peer)],
        button("Settings…", () => openPeerSettings(peer.peer), { "data-options": true }),
      ),
    ),
    problem ? h("p.muted", {}, remedy(peer)) : h("div.delay", {}, figures(peer), delayGraph(peer)),
  );
}

/** @param {Peer} peer */
function particulars(peer) {
  return [program(peer), peer.address].filter(Boolean).join(" · ");
}

/** @param {Peer} peer */
function program({ browser, linked, padlink, version }) {
  if (browser) {
    return "Browser";
  }
  if (!linked) {
    return "Computer";
  }
  return padlink ? `padlink ${version ?? "(older)"}` : "PadForge";
}

/** @param {Peer} peer */
function remedy({ linked, browser, last_seen_unix_s: lastSeen }) {
  if (linked) {
    return "Nothing arrives over UDP. Let it through the firewalls of both computers.";
  }
  const seen = lastSeen === null ? "" : `Last seen ${spanFromNow(lastSeen)} ago. `;
  return `${seen}It joins again when ${browser ? "it opens the pad page" : "padlink runs on it"}.`;
}

/** @param {Peer} peer */
function figures({ round_trip_ms: roundTripMs = 0, jitter_ms: jitterMs = 0, loss = 0 }) {
  const entries = [
    ["Round trip", milliseconds(roundTripMs)],
    ["Jitter", milliseconds(jitterMs)],
    ["Loss", `${(loss * 100).toFixed(1)}%`],
  ];
  const terms = entries.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value)));
  return h("dl", {}, terms);
}
