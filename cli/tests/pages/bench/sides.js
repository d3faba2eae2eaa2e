// The two ways from a touch to a line of output: through padlink, and through a bare WebSocket.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { WebSocketServer } from "ws";

import { defer, openTab, startNode, temporaryDirectory } from "../support/index.js";
import { joinFromPage, touchButton } from "../support/player.js";
import { serveFiles } from "../support/site.js";
import { timeLines } from "./clock.js";

/** @import { Socket } from "node:net" */
/** @import { Locator } from "playwright-core" */
/** @import { TabOptions } from "../support/browser.js" */
/** @import { Scope } from "../support/scope.js" */

/**
 * One browser, and what the far end has shown of it.
 * @typedef {object} Player
 * @property {Locator} button
 * @property {{ pressed: boolean, atUs: number }[]} seen
 */

/** @typedef {{ name: string, addPlayer(options: TabOptions): Promise<Player> }} Side */

const BARE_SERVER = fileURLToPath(new URL("bare.c", import.meta.url));

const BARE_PAGE = `<!doctype html>
  <meta name="viewport" content="width=device-width">
  <button hidden>A</button>
  <script>
    const button = document.querySelector("button");
    const socket = new WebSocket("ws://" + location.host);
    socket.onopen = () => (button.hidden = false);
    button.onpointerdown = () => socket.send("1");
    button.onpointerup = () => socket.send("0");
  </script>`;

/**
 * The real pad page, and `padlink use --web --print`.
 * @param {Scope} scope
 * @returns {Promise<Side & { priority: string }>}
 */
export async function startPadlink(scope) {
  const den = await startNode(scope, ["use", "--print", "--web=0"]);
  const { priority } = await den.status();
  /** @type {Map<string, Player>} */
  const players = new Map();
  timeLines(den.child.stdout, (line, atUs) => {
    const { event, peer, input } = JSON.parse(line);
    const seen = event === "input" && players.get(peer)?.seen;
    const pressed = Boolean(input?.buttons);
    if (seen && pressed !== (seen.at(-1)?.pressed ?? false)) {
      seen.push({ pressed, atUs });
    }
  });

  /** @param {TabOptions} options */
  async function addPlayer(options) {
    const { tab, peer } = await joinFromPage(scope, den, options);
    const player = { button: touchButton(tab, "south"), seen: [] };
    players.set(peer, player);
    return player;
  }
  return { name: "padlink", priority, addPlayer };
}

/**
 * A page with one button, and a process of bare.c for each socket.
 * @param {Scope} scope
 * @param {{ realTime: boolean }} options It must have whatever priority padlink has.
 * @returns {Promise<Side>}
 */
export async function startBare(scope, { realTime }) {
  const program = join(temporaryDirectory(scope), "bare");
  execFileSync("cc", ["-O2", "-Wall", "-Wextra", "-o", program, BARE_SERVER]);
  const policy = realTime ? ["--fifo", "1"] : ["--other", "0"];
  const handshakes = new WebSocketServer({ noServer: true });

  /** @param {TabOptions} options */
  async function addPlayer(options) {
    /** @type {Player["seen"]} */
    const seen = [];
    /** @param {Socket} socket */
    const handOver = (socket) => {
      const child = spawn("chrt", [...policy, program], { stdio: [socket, "pipe", "inherit"] });
      const ended = once(child, "close");
      defer(scope, () => child.kill() && ended);
      timeLines(child.stdout, (line, atUs) => seen.push({ pressed: line === "1", atUs }));
      child.stdout.resume();
      // This closes only our own copy of the descriptor.
      socket.destroy();
    };
    const url = await serveFiles(
      scope,
      { "/": BARE_PAGE },
      {
        prepare: (server) =>
          server.on("upgrade", (request, socket, head) => {
            handshakes.handleUpgrade(request, socket, head, () => handOver(request.socket));
          }),
      },
    );
    const { page } = await openTab(scope, url, options);
    const button = page.getByRole("button");
    await button.waitFor();
    return { button, seen };
  }
  return { name: "Bare WebSocket", addPlayer };
}
