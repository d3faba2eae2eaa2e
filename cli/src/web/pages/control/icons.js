// Line icons on a grid of 24 by 24. They only decorate: whatever has one also has words.

import { h } from "./view.js";

const PATHS = {
  pad:
    "M7.5 7h9a4 4 0 0 1 4 3.3l1 5.2a2.4 2.4 0 0 1-4.2 2L15.5 15h-7l-1.8 2.5" +
    "a2.4 2.4 0 0 1-4.2-2l1-5.2A4 4 0 0 1 7.5 7zM8 9.7v2.6M6.7 11h2.6M16 11h.1",
  screen: "M3 5h18v11H3zM9 20h6M12 16v4",
  phone:
    "M8.5 3h7A1.5 1.5 0 0 1 17 4.5v15a1.5 1.5 0 0 1-1.5 1.5h-7" +
    "A1.5 1.5 0 0 1 7 19.5v-15A1.5 1.5 0 0 1 8.5 3zM11 18h2",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18",
  nearby: "M3 9.5a13 13 0 0 1 18 0M6.5 13.5a8 8 0 0 1 11 0M12 18h.1",
  both: "M4 8h15l-4-4M20 16H5l4 4",
  plus: "M12 5v14M5 12h14",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  list: "M4 6h16M4 12h16M4 18h10",
  power: "M12 3v8M7 6.5a8 8 0 1 0 10 0",
  check: "M5 12.5l4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.1",
  bolt: "M13 3L6 13.5h5L10.5 21 18 10h-5.5z",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {number} percent */
export function batteryIcon(percent) {
  return h(
    "svg.icon",
    { viewBox: "0 0 24 24", "aria-hidden": true },
    h("path", { d: "M3 8h16v8H3zM21.5 11v2" }),
    h("rect", { x: 3, y: 8, width: (16 * percent) / 100, height: 8, fill: "currentColor" }),
  );
}

/** @param {IconName} name */
export function icon(name) {
  const properties = { viewBox: "0 0 24 24", "aria-hidden": true };
  return h("svg.icon", properties, h("path", { d: PATHS[name] }));
}
