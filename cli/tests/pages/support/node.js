// A real padlink, run as a script would run it.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

import { defer, temporaryDirectory } from "./scope.js";
import { History, PATIENCE_MS } from "./wait.js";

/** @import { ChildProcessWithoutNullStreams } from "node:child_process" */
/** @import { Events, Status } from "./events.js" */
/** @import { Scope } from "./scope.js" */

/** @param {string} name */
function fromRunner(name) {
  const value = process.env[name];
  assert(value, `${name} is not set. Run this through ci/pages, which keeps it off your network.`);
  return value;
}

/** This computer's address on the tests' LAN. */
export const LAN_ADDRESS = fromRunner("PADLINK_TEST_LAN");

export const PADLINK = fromRunner("PADLINK");

/**
 * Starts `padlink ARGS --json` on a free port, and waits until it is ready.
 * @param {Scope} scope
 * @param {string[]} args Such as `["use", "--print", "--web=0"]`.
 * @param {{ name?: string, home?: string }} [options] To restart a node, give its `home`.
 */
export async function startNode(scope, args, { name = "den", home } = {}) {
  home ??= temporaryDirectory(scope);
  const common = ["--json", "--home", home, "--port", "0", `--name=${name}`];
  const node = new PadlinkNode(spawn(PADLINK, [...args, ...common]), home);
  defer(scope, () => node.stop());
  const ready = await node.seen("ready");
  node.port = ready.port;
  node.fingerprint = ready.fingerprint;
  return node;
}

export class PadlinkNode {
  port = 0;
  fingerprint = "";
  /** What it has written to standard error. */
  messages = "";
  /** @type {History<{ event: string }>} */
  #events = new History();
  /**
   * For each kind of event, the index from which `next` looks.
   * @type {Map<string, number>}
   */
  #cursors = new Map();
  #exited;

  /**
   * @param {ChildProcessWithoutNullStreams} child
   * @param {string} home
   */
  constructor(child, home) {
    this.child = child;
    this.home = home;
    createInterface(child.stdout).on("line", (line) => this.#events.add(JSON.parse(line)));
    child.stderr.setEncoding("utf8").on("data", (text) => (this.messages += text));
    // Writing to a node that has exited shows as a failed wait, which says more.
    child.stdin.on("error", () => {});
    this.#exited = new Promise((resolve) => {
      child.on("close", (status, signal) => {
        this.#events.end(`padlink ended with ${status ?? signal}, saying:\n${this.messages}`);
        resolve(undefined);
      });
    });
  }

  /**
   * Every event of a kind so far.
   * @template {keyof Events} Kind
   * @param {Kind} kind
   * @returns {Events[Kind][]}
   */
  all(kind) {
    return this.#events.items.filter((event) => isKind(event, kind));
  }

  /**
   * Waits for an event that comes after the last one of its kind that `next` returned.
   * @template {keyof Events} Kind
   * @param {Kind} kind
   * @param {(event: Events[Kind]) => unknown} [wanted]
   */
  async next(kind, wanted) {
    const { event, index } = await this.#find(kind, wanted, this.#cursors.get(kind) ?? 0);
    this.#cursors.set(kind, index + 1);
    return event;
  }

  /**
   * Waits for an event, which may have come at any time since the start.
   * @template {keyof Events} Kind
   * @param {Kind} kind
   * @param {(event: Events[Kind]) => unknown} [wanted]
   */
  async seen(kind, wanted) {
    const { event } = await this.#find(kind, wanted, 0);
    return event;
  }

  /**
   * Waits until `condition` holds. It is tried now, and after each event.
   * @param {() => unknown} condition
   */
  async until(condition) {
    await this.#events.find(`${condition}`, condition, this.#events.items.length - 1);
  }

  /**
   * @template {keyof Events} Kind
   * @param {Kind} kind
   * @param {((event: Events[Kind]) => unknown) | undefined} wanted
   * @param {number} from
   */
  async #find(kind, wanted, from) {
    const index = await this.#events.find(
      `the event "${kind}" ${wanted ?? ""}`,
      (event) => isKind(event, kind) && (wanted === undefined || wanted(event)),
      from,
    );
    const event = this.#events.items[index];
    assert(isKind(event, kind));
    return { event, index };
  }

  /** Says yes to the next prompt, and returns that prompt. */
  approve() {
    return this.#answer("y");
  }

  /** Says no to the next prompt, and returns that prompt. */
  decline() {
    return this.#answer("n");
  }

  /** @param {"y" | "n"} answer */
  async #answer(answer) {
    const prompt = await this.next("confirm");
    this.child.stdin.write(`${answer} ${prompt.sas}\n`);
    return prompt;
  }

  /**
   * Does as a game would, as in `{ id, effect: { kind: "vibration", left: 40000, gain: 255 } }`.
   * @param {{ id: string, peer?: string } & Record<string, unknown>} command
   */
  send(command) {
    this.child.stdin.write(`${JSON.stringify(command)}\n`);
  }

  /**
   * Runs a command such as `mute 1` against this node, and returns its JSON. It must succeed.
   * @param {...string} args
   * @returns {Promise<Record<string, unknown>>}
   */
  async run(...args) {
    const all = [...args, "--json", "--home", this.home];
    const { stdout } = await promisify(execFile)(PADLINK, all, { timeout: PATIENCE_MS });
    return JSON.parse(stdout);
  }

  async status() {
    return /** @type {Status} */ (await this.run("status"));
  }

  /** The pad page's link, as the node first gave it. */
  async padUrl() {
    const { url } = await this.seen("web");
    return url;
  }

  /** The control page's link, from `padlink ui`. */
  async controlUrl() {
    const { url } = await this.run("ui");
    assert(typeof url === "string");
    return url;
  }

  /**
   * Ends the node, and fails if it hung or ever panicked.
   * @param {NodeJS.Signals} [signal] With SIGKILL, it says no goodbyes.
   */
  async stop(signal = "SIGTERM") {
    let hung = false;
    const timer = setTimeout(() => (hung = this.child.kill("SIGKILL")), PATIENCE_MS);
    this.child.kill(signal);
    // A test may have left it suspended.
    this.child.kill("SIGCONT");
    await this.#exited;
    clearTimeout(timer);
    assert(!hung, `padlink did not end at ${signal}`);
    assert.doesNotMatch(this.messages, /panicked/);
  }
}

/**
 * @template {keyof Events} Kind
 * @param {{ event: string }} event
 * @param {Kind} kind
 * @returns {event is { event: string } & Events[Kind]}
 */
function isKind(event, kind) {
  return event.event === kind;
}
