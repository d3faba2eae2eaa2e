// Draws the whole page: the bar of sections, the one that is chosen, and any dialogs.

import { byId } from "../shared/dom.js";
import { putBack } from "./carry.js";
import { runChecks } from "./checkup.js";
import { closeAllDialogs, confirmFirst, dialogViews } from "./dialogs.js";
import { focusFirst, frontDialog, keepingFocus } from "./focus.js";
import { hintBar } from "./hints.js";
import { icon } from "./icons.js";
import { drawFigures } from "./live.js";
import { ask } from "./node.js";
import { openPairing } from "./pairing.js";
import { awaitedApproval, promptView } from "./prompt.js";
import { SECTIONS, rememberSection } from "./sections.js";
import { steering } from "./steering.js";
import { showSection, store } from "./store.js";
import { h, patch } from "./view.js";
import { button, messageLine, prose } from "./widgets.js";
import { tidy } from "./words.js";

/**
 * @import { Status } from "./protocol.js"
 * @import { Contact, SectionId } from "./store.js"
 */

/** @type {Record<Exclude<Contact, "live">, {title: string, text: string, waits: boolean}>} */
const OUT_OF_TOUCH = {
  connecting: { title: "Connecting to padlink", text: "This takes a moment.", waits: true },
  stalled: {
    title: "padlink is not answering",
    text: "If Ctrl-Z suspended it, run `fg` in its terminal. This page goes on when it does.",
    waits: true,
  },
  gone: {
    title: "padlink has stopped",
    text: "Start it from your applications, or run `padlink ui --start`. Either opens a new page.",
    waits: false,
  },
  locked: {
    title: "This page is locked",
    text: "To get a page that works, run `padlink ui`, or open padlink from your applications.",
    waits: false,
  },
};

const ROLE_WORDS = { use: "Playing here", share: "Sharing pads", up: "Playing and sharing" };

/** @type {SectionId | null} */
let drawnSection = null;

export function drawPage() {
  const { contact, status, section } = store;
  const isNewSection = section !== drawnSection;
  drawnSection = section;
  if (isNewSection) {
    enterSection();
  }
  if (!status) {
    closeAllDialogs();
  }

  keepingFocus(() => {
    const views = contact === "live" && status ? liveViews(status) : [outOfTouchView(contact)];
    patch(byId("page", HTMLDivElement), views);
    showDialogs();
  });
  drawFigures({ onlyChanged: false });
  document.documentElement.toggleAttribute("data-steered", steering.pad !== null);
  const title = status ? `${tidy(status.name)} · padlink` : "padlink";
  document.title = status?.confirm ? `Pair? · ${title}` : title;

  // Someone who pressed a tab keeps the focus there, to go on to the next.
  const isOnTab = Boolean(document.activeElement?.closest("nav"));
  const isAdrift = document.activeElement?.matches("body, main") ?? true;
  const needsFocus = steering.pad ? isNewSection || isAdrift : isNewSection && !isOnTab;
  if (needsFocus && !frontDialog()) {
    focusFirst();
  }
}

function enterSection() {
  rememberSection();
  putBack();
  if (store.section === "checkup") {
    void runChecks();
  }
}

/** @param {Status} status */
function liveViews(status) {
  const section = SECTIONS.find(({ id }) => id === store.section);
  const dialogs = dialogViews(status, status.confirm !== null);
  const notice = status.notice ?? awaitedApproval(status);
  const main = { key: section?.id, tabindex: -1, "data-scrolls": true };
  return [
    headerView(status),
    h("div.notice", { role: "status" }, notice && noticeView(status, notice)),
    h("main", main, h("div.column", {}, section?.view(status))),
    messageLine(dialogs.length === 0 && !status.confirm),
    hintBar(status),
    ...dialogs,
    status.confirm && promptView(status, status.confirm),
  ];
}

/** @param {Status} status */
function headerView(status) {
  const tabs = SECTIONS.map(({ id, title, iconName }) => {
    const current = id === store.section ? "page" : null;
    const properties = { key: id, "aria-current": current, onclick: () => showSection(id) };
    return h("button.tab", properties, icon(iconName), h("span", {}, title));
  });
  const names = [h("strong", {}, tidy(status.name)), h("small", {}, ROLE_WORDS[status.role])];
  return h(
    "header",
    {},
    h("div.row", {}, logo(), h("div.names", {}, names)),
    h("nav", { "aria-label": "Sections" }, tabs),
    h("button.tab", { onclick: stopNode }, icon("power"), h("span", {}, "Stop padlink")),
  );
}

/**
 * @param {Status} status
 * @param {string} notice
 */
function noticeView(status, notice) {
  // The node words its advice for a terminal. This is the one command that a newcomer meets.
  const advisesPairing = !status.pairing_open && notice.includes("`padlink pair` here");
  return h(
    "div.banner",
    { "data-tone": "warning" },
    icon("warning"),
    h("p", {}, prose(notice)),
    advisesPairing && button("Open pairing now", () => openPairing(), { look: "primary" }),
  );
}

function stopNode() {
  const question = {
    title: "Stop padlink?",
    text: "Every pad leaves the game. Pairings are kept. Closing this page leaves padlink running.",
    action: "Stop it",
  };
  // The page says that it has stopped once it has hung up, whether or not it answers first.
  confirmFirst(question, () => ask("stop", {}).catch(() => null));
}

/** @param {Contact} contact */
function outOfTouchView(contact) {
  const { title, text, waits } = OUT_OF_TOUCH[contact === "live" ? "connecting" : contact];
  return h(
    "main.out-of-touch",
    { key: contact },
    logo(),
    h(
      "div.stack",
      { role: "alert" },
      h("h1", {}, title),
      store.refusal && h("p", {}, prose(store.refusal)),
      h("p.muted", {}, prose(text)),
    ),
    waits ? h("span.spinner") : button("Try again", () => location.reload()),
  );
}

function logo() {
  return h("img.logo", { src: "/shared/icon.svg", alt: "padlink" });
}

/** Opens new dialogs, so that they stand one in front of another in the order of the page. */
function showDialogs() {
  let isOrderBroken = false;
  for (const dialog of document.querySelectorAll("dialog")) {
    if (isOrderBroken) {
      dialog.close();
    }
    if (!dialog.open) {
      dialog.showModal();
      isOrderBroken = true;
    }
  }
}
