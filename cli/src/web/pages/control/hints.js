// The bar that says what a gamepad's buttons do now.

import { carriedDevice } from "./carry.js";
import { optionsButton } from "./commands.js";
import { frontDialog } from "./focus.js";
import { countPlayed, steering } from "./steering.js";
import { h } from "./view.js";

/** @import { Status } from "./protocol.js" */

/** @param {Status} status */
export function hintBar(status) {
  if (!steering.isPadPresent) {
    return null;
  }
  const chord = [h("kbd", {}, "Back"), h("kbd", {}, "Start")];
  if (!steering.pad) {
    const text = "Hold both for a second to work this page with a gamepad";
    return h("footer.hints", {}, h("span", {}, chord, text));
  }
  const control = document.activeElement;
  const options = optionsButton();
  const isPlayed = countPlayed(status) > 0;
  return h(
    "footer.hints",
    {},
    mainHint(control),
    (frontDialog() ?? carriedDevice()) && hint(["B"], meaningOfB()),
    options && hint(["X"], options.getAttribute("data-options") || "Options"),
    !frontDialog() && hint(["LB", "RB"], "Section"),
    h("span.last", {}, isPlayed && h("em", {}, "A shared pad's presses also reach the game.")),
    h("span", {}, chord, "Hold to let go"),
  );
}

/**
 * @param {string[]} buttons
 * @param {string} meaning
 */
function hint(buttons, meaning) {
  const glyphs = buttons.map((name) => h("kbd", {}, name));
  return h("span", {}, glyphs, meaning);
}

/** @param {Element | null} control */
function mainHint(control) {
  if (control?.matches("[type=range]")) {
    return hint(["◀", "▶"], "Adjust");
  }
  if (control?.matches("[type=text]")) {
    return hint(["A"], "Type");
  }
  if (control?.matches("[data-hold]")) {
    return hint(["A"], "Hold to approve");
  }
  if (control?.matches("button")) {
    return hint(["A"], control.getAttribute("data-hint") ?? "Choose");
  }
  return hint(["▼"], "Move to a button");
}

function meaningOfB() {
  const dialog = frontDialog();
  if (!dialog) {
    return "Put back";
  }
  return dialog.matches("[data-prompt]") ? "Decline" : "Close";
}
