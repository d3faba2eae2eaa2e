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
  const isSlider = control?.matches("[type=range]");
  const isPlayed = countPlayed(status) > 0;
  return h(
    "footer.hints",
    {},
    isSlider ? hint(["◀", "▶"], "Adjust") : hint(["A"], meaningOfA(control)),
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
function meaningOfA(control) {
  if (control?.matches("[data-hold]")) {
    return "Hold to approve";
  }
  return control?.matches("[type=text]")
    ? "Type"
    : (control?.getAttribute("data-hint") ?? "Choose");
}

function meaningOfB() {
  const dialog = frontDialog();
  if (!dialog) {
    return "Put back";
  }
  return dialog.matches("[data-prompt]") ? "Decline" : "Close";
}
