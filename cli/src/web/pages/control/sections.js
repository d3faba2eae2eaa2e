// The page's sections, in the order of their tabs.

import { checkupView } from "./checkup.js";
import { connectView } from "./connect.js";
import { logView } from "./log.js";
import { peersView } from "./peers.js";
import { playersView } from "./players.js";
import { showSection, store } from "./store.js";

/**
 * @import { IconName } from "./icons.js"
 * @import { Status } from "./protocol.js"
 * @import { SectionId } from "./store.js"
 * @import { Child } from "./view.js"
 */

/**
 * @type {{id: SectionId, title: string, iconName: IconName,
 *   view: (status: Status) => Child[]}[]}
 */
export const SECTIONS = [
  { id: "connect", title: "Connect", iconName: "plus", view: connectView },
  { id: "players", title: "Players", iconName: "pad", view: playersView },
  { id: "peers", title: "Paired", iconName: "screen", view: peersView },
  { id: "checkup", title: "Check-up", iconName: "pulse", view: checkupView },
  { id: "log", title: "Log", iconName: "list", view: logView },
];

/**
 * Starts a newcomer on Connect, and anyone else on Players. A reload stays where it was.
 * @param {Status} status
 */
export function chooseFirstSection(status) {
  const beforeReload = SECTIONS.find(({ id }) => id === history.state)?.id;
  store.section ??= beforeReload ?? (status.peers.length === 0 ? "connect" : "players");
}

/** Notes the section where a reload will find it. */
export function rememberSection() {
  history.replaceState(store.section, "");
}

/** @param {1 | -1} step */
export function turnSection(step) {
  const index = SECTIONS.findIndex(({ id }) => id === store.section);
  showSection(SECTIONS[(index + step + SECTIONS.length) % SECTIONS.length].id);
}
