// A computer whose kernel has uinput: the guest of ci/guest-run, cabled to the tests' namespace.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { PADLINK } from "./node.js";
import { defer } from "./scope.js";
import { History } from "./wait.js";

/** @import { Scope } from "./scope.js" */

/**
 * An event of the node's, or a line from the game.
 * @typedef {{ event?: string, url?: string, game?: string, code?: number, value?: number }} Line
 */

const GUEST_RUN = fileURLToPath(new URL("../../../../ci/guest-run", import.meta.url));
const GAME = fileURLToPath(new URL("../../kernel/python/evdev_game.py", import.meta.url));

const TAP = "guest";
const OUR_ADDRESS = "10.77.1.1/24";
const GUEST_ADDRESS = "10.77.1.2/24";

/** The guest is emulated, and far slower than anything else that a test waits for. */
export const GUEST_PATIENCE_MS = 180_000;

/**
 * Each program writes to a pipe, and `sed` passes on whole lines, so that theirs cannot mix. The
 * guest has no standard input, so the one prompt is answered ahead.
 */
const SCRIPT = `{
  /usr/bin/python3 -S "$1" "$2" "$3" | sed -u '' &
  echo y | "$0" use --web --json --home /run/padlink
} | sed -u ''`;

/**
 * Boots the guest, with `padlink use --web` and evdev_game.py in it.
 * @param {Scope} scope
 * @param {{ strong: number, weak: number }} rumble What the game plays while south is held.
 * @returns {History<Line>}
 */
export function startGuest(scope, { strong, weak }) {
  ip(`tuntap add ${TAP} mode tap`);
  defer(scope, () => ip(`link delete ${TAP}`));
  ip(`link set ${TAP} addrgenmode none`);
  ip(`address add ${OUR_ADDRESS} dev ${TAP}`);
  ip(`link set ${TAP} up`);

  const command = ["sh", "-c", SCRIPT, PADLINK, GAME, `${strong}`, `${weak}`];
  const guest = spawn(GUEST_RUN, ["--tap", TAP, GUEST_ADDRESS, "--", ...command]);
  /** @type {History<Line>} */
  const lines = new History();
  let messages = "";
  createInterface(guest.stdout).on("line", (line) => lines.add(JSON.parse(line)));
  guest.stderr.setEncoding("utf8").on("data", (text) => (messages += text));
  const ended = once(guest, "close").then(([status]) => {
    lines.end(`the guest ended with ${status}, saying:\n${messages}`);
  });
  defer(scope, () => {
    guest.kill();
    return ended;
  });
  return lines;
}

/** @param {string} words */
function ip(words) {
  execFileSync("ip", words.split(" "));
}
