// What can be done with a paired computer or browser. Each request names it by its whole
// fingerprint.

import { confirmFirst, openDialog } from "./dialogs.js";
import { openMap } from "./map.js";
import { act } from "./node.js";
import { say } from "./store.js";
import { h } from "./view.js";
import { button, discardDraft, textForm, toggle } from "./widgets.js";
import { findPeer, tidy } from "./words.js";

/** @import { Peer, PeerChange, Permission, Status } from "./protocol.js" */

/**
 * @type {{permission: Permission, label: string, detail: string,
 *   isOn: (peer: Peer) => boolean}[]}
 */
const PERMISSIONS = [
  {
    permission: "keyboard",
    label: "Keyboards and mice",
    detail: "It can then type and click here, on this page too.",
    isOn: (peer) => !peer.gamepad_only,
  },
  {
    permission: "assignments",
    label: "Choose its own seats",
    detail: "It may say which player its pads are.",
    isOn: (peer) => peer.allow_assignments,
  },
  {
    permission: "reconnect",
    label: "Reconnect by itself",
    detail: "This computer calls it whenever it is away.",
    isOn: (peer) => peer.reconnect,
  },
  {
    permission: "internet",
    label: "Across the internet",
    detail: "Public servers are contacted to look for it.",
    isOn: (peer) => peer.internet,
  },
];

/** @param {Peer} peer */
export function muteButton({ peer, access }) {
  const muted = access !== "muted";
  const change = () => act("mute", { who: peer, peer: null, muted });
  return button(muted ? "Mute" : "Unmute", change, { key: "mute" });
}

/** @param {Peer} peer */
export function kickButton({ peer, access, label }) {
  const kicked = access !== "kicked";
  const change = async () => {
    if (await act("kick", { peer, kicked })) {
      const name = tidy(label);
      say(kicked ? `Kicked ${name}. You can let it back under Paired.` : `${name} is let back.`);
    }
  };
  return button(kicked ? "Kick" : "Let back", change, { key: "kick" });
}

/** @param {string} fingerprint */
export function openPeerSettings(fingerprint) {
  const nameField = `name-${fingerprint}`;
  discardDraft(nameField);
  openDialog((status, close) => {
    const peer = findPeer(status, fingerprint);
    if (!peer) {
      return null;
    }
    const form = { id: nameField, label: "Your name for it", action: "Rename", initial: peer.name };
    const map = () => openMap(fingerprint);
    return {
      title: tidy(peer.label),
      body: [
        textForm(form, (name) => rename(peer, name)),
        !peer.browser && h("div.two-columns", {}, permissionToggles(peer)),
        !peer.browser && status.role !== "use" && sharingView(status, peer),
        status.role !== "share" && button("Dead zones, buttons and rumble of all its pads…", map),
        h("p.footnote", {}, "Fingerprint: ", h("span.secret", {}, fingerprint)),
      ],
      actions: [
        button("Unpair…", () => revoke(peer), { look: "danger" }),
        button("Done", close, { look: "primary", autofocus: true }),
      ],
      properties: { "data-wide": true },
    };
  });
}

/**
 * @param {Peer} peer
 * @param {PeerChange} change
 */
function changePeer({ peer }, change) {
  return act("change_peer", { peer, change });
}

/**
 * @param {Peer} peer
 * @param {string} name
 */
async function rename(peer, name) {
  if (await changePeer(peer, { rename: name })) {
    say(`It is called ${tidy(name)} now.`);
  }
}

/** @param {Peer} peer */
function permissionToggles(peer) {
  return PERMISSIONS.map(({ permission, label, detail, isOn }) =>
    toggle({ label, detail, isOn: isOn(peer) }, (allow) =>
      changePeer(peer, allow ? { allow: [permission] } : { deny: [permission] }),
    ),
  );
}

/**
 * Which of this computer's devices a peer gets.
 * @param {Status} status
 * @param {Peer} peer
 */
function sharingView(status, peer) {
  const own = status.devices.filter((device) => device.peer === null);
  const getsAll = peer.share_only === null;
  // The node takes only devices that are plugged in.
  const shared = own.map(({ id }) => id).filter((id) => peer.share_only?.includes(id) ?? true);
  const all = { label: "Gets all my pads", detail: "Also those plugged in later.", isOn: getsAll };
  const each = own.map(({ id, name }) =>
    toggle({ key: `pad-${id}`, label: `Gets ${tidy(name)}`, isOn: shared.includes(id) }, (isOn) => {
      const others = shared.filter((other) => other !== id);
      return changePeer(peer, { share_only: isOn ? [...others, id] : others });
    }),
  );
  return h(
    "div.two-columns",
    { key: "sharing" },
    toggle(all, (isOn) => changePeer(peer, isOn ? "share_all" : { share_only: shared })),
    !getsAll && each,
  );
}

/** @param {Peer} peer */
function revoke({ peer, label }) {
  const name = tidy(label);
  const question = {
    title: `Unpair ${name}?`,
    text: "Its pads leave at once, and its seats and maps are forgotten. It has to pair again.",
    action: "Unpair",
  };
  confirmFirst(question, async () => {
    if (await act("revoke", { peer })) {
      say(`Unpaired ${name}.`);
    }
  });
}
