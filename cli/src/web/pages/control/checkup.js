// The section with `padlink doctor`'s findings, and their fixes.

import { icon } from "./icons.js";
import { ask, explain } from "./node.js";
import { redraw } from "./store.js";
import { h } from "./view.js";
import { badge, button, emptyState, prose, waiting } from "./widgets.js";
import { count, tidy } from "./words.js";

/** @import { Check, Status } from "./protocol.js" */

/** The worst first. */
const VERDICTS = /** @type {const} */ ({
  failed: { label: "Failed", tone: "danger", iconName: "cross" },
  warning: { label: "Warning", tone: "warning", iconName: "warning" },
  ok: { label: "Fine", tone: "good", iconName: "check" },
});

/** @type {Check[] | null} */
let checks = null;
/** @type {string | null} Why the checks could not be made. */
let problem = null;
let isChecking = false;

export async function runChecks() {
  if (isChecking) {
    return;
  }
  isChecking = true;
  problem = null;
  redraw();
  try {
    checks = (await ask("doctor", {})).checks;
  } catch (error) {
    problem = explain(error);
  }
  isChecking = false;
  redraw();
}

/** @param {Status} status */
export function checkupView(status) {
  const order = Object.keys(VERDICTS);
  const worstFirst = (checks ?? []).toSorted(
    (one, other) => order.indexOf(one.status) - order.indexOf(other.status),
  );
  const about = `${tidy(status.name)} runs padlink ${status.version} on port ${status.port}.`;
  return [
    h(
      "div.heading",
      {},
      h("h1", {}, "Check-up"),
      isChecking ? waiting("Checking drivers, permissions, ports and Wi-Fi…") : summary(),
      button("Check again", runChecks),
    ),
    problem && emptyState("warning", "The checks could not be made", problem),
    h("ul.checks", {}, worstFirst.map(checkRow)),
    h("p.footnote", {}, `${about} Fingerprint: `, h("span.secret", {}, status.fingerprint)),
  ];
}

function summary() {
  const found = checks?.filter((check) => check.status !== "ok").length;
  const text = found ? `${count(found, "thing")} to look at.` : "Everything is in order.";
  return checks && !problem && h("p.muted", { role: "status" }, text);
}

/** @param {Check} check */
function checkRow({ name, status, detail, fix }) {
  const { label, tone, iconName } = VERDICTS[status];
  const steps = fix.map((step) => h("li", {}, prose(step)));
  return h(
    "li",
    { "data-tone": tone },
    icon(iconName),
    h("h2", {}, name.replaceAll("_", " ")),
    h(
      "div.stack",
      {},
      h("p", {}, prose(`${detail}.`)),
      steps.length > 0 && h("div.fix", {}, h("strong", {}, "To fix it"), h("ul", {}, steps)),
    ),
    badge(label, tone),
  );
}
