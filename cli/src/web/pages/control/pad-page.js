// The card that turns the pad page on and off, and shows its link.

import { confirmFirst } from "./dialogs.js";
import { icon } from "./icons.js";
import { act, ask } from "./node.js";
import { redraw, say, store } from "./store.js";
import { h } from "./view.js";
import { button, copyButton, toggle, waiting } from "./widgets.js";

/** @import { PadPage, Status } from "./protocol.js" */

/** A terminal can renew the link, and this computer's address can change. */
const REFETCH_MS = 2000;

/** The light margin that a scanner needs, in modules. */
const QUIET_ZONE = 4;

const LOOPBACK_ONLY =
  "No phone can open this link: this computer is on no network, or padlink is bound to loopback.";

/** @type {PadPage | null} */
let page = null;
let fetchedAtMs = -Infinity;

/**
 * The port that it was last seen on, so that off and on again keeps the phones' bookmarks good.
 * @type {number | null}
 */
let lastPort = null;

/** @param {Status} status */
export async function followPadPage(status) {
  if (!status.web_port) {
    page = null;
    return;
  }
  lastPort = status.web_port;
  const isStale = !page || performance.now() - fetchedAtMs > REFETCH_MS;
  if (store.section === "connect" && isStale) {
    fetchedAtMs = performance.now();
    page = await ask("web", { renew: false }).catch(() => null);
    redraw();
  }
}

/** @param {Status} status */
export function padPageView(status) {
  const isOn = Boolean(status.web_port);
  /** @param {boolean} turnOn */
  const turn = (turnOn) => act("configure", { settings: { web: turnOn && (lastPort ?? true) } });
  return h(
    "section.card",
    { key: "phone", "aria-label": "A phone or a browser" },
    h("h3", {}, icon("phone"), "A phone or a browser"),
    toggle({ label: "Pad page", detail: "Nothing to install.", isOn }, turn),
    isOn ? linkView() : h("p.muted", {}, "Friends on your network scan a code, and play by touch."),
    h("p.footnote", {}, "It is not encrypted: use it on a network that you trust."),
  );
}

function linkView() {
  if (!page?.url) {
    return [waiting("Fetching the link…")];
  }
  const buttons = [copyButton("Copy the link", page.url), button("New link", renew)];
  return [
    h("div.scan", {}, qrCode(page.qr), h("div.stack", {}, buttons)),
    h("p.secret", { id: "pad-link" }, page.url),
    page.loopback && h("p", {}, LOOPBACK_ONLY),
    page.other_urls.length > 0 && h("small", {}, "On this computer's other networks:"),
    ...page.other_urls.map((url) => h("p.secret", { key: url }, url)),
  ];
}

function renew() {
  const question = {
    title: "Replace the link?",
    text: "The old link stops working. Phones that you have approved can still come back.",
    action: "Replace it",
  };
  confirmFirst(question, async () => {
    const renewed = await act("web", { renew: true });
    if (renewed) {
      page = renewed;
      say("The pad page has a new link.");
    }
  });
}

/**
 * Always dark on light, since many scanners cannot read the reverse.
 * @param {string[]} rows
 */
function qrCode(rows) {
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/gu)].map(({ index: x, 0: run }) => `M${x} ${y}h${run.length}v1H${x}z`),
  );
  const side = rows.length + 2 * QUIET_ZONE;
  const viewBox = `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`;
  const properties = { viewBox, role: "img", "aria-label": "QR code of the link" };
  return h("svg.qr", properties, h("path", { d: runs.join("") }));
}
