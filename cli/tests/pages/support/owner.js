// A second computer, which shares a pad that the test moves.

import { execFileSync } from "node:child_process";
import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";

import { LAN_ADDRESS, startNode } from "./node.js";
import { defer, temporaryDirectory } from "./scope.js";

/** @import { Device, Input } from "./events.js" */
/** @import { PadlinkNode } from "./node.js" */
/** @import { Scope } from "./scope.js" */

const GAMEPAD = { id: "pad", name: "Test pad", axes: 6, buttons: 22, hats: 1, rumble: true };

/**
 * Starts `padlink share` with a fed pad for each of `devices`. Others see its beacons, and it is
 * paired with nobody.
 * @param {Scope} scope
 * @param {{ name?: string, devices?: Partial<Device>[], args?: string[] }} [options] Each device
 *   is given by how it differs from a plain gamepad with the id "pad".
 */
export async function startOwner(scope, { name = "sofa", devices = [{}], args = [] } = {}) {
  const pads = devices.map((device) => new FedPad(scope, { ...GAMEPAD, ...device }));
  const feeds = pads.flatMap((pad) => ["--feed", pad.path]);
  const node = await startNode(scope, ["share", ...feeds, ...args], { name });
  return { node, pads };
}

/**
 * Pairs two nodes, says yes at both, and waits for their link.
 * @param {PadlinkNode} caller
 * @param {PadlinkNode} callee
 */
export async function pair(caller, callee) {
  await callee.run("pair");
  await caller.run("pair", `${LAN_ADDRESS}:${callee.port}`);
  await Promise.all([caller.approve(), callee.approve()]);
  await caller.next("linked", ({ peer }) => peer === callee.fingerprint);
  await callee.next("linked", ({ peer }) => peer === caller.fingerprint);
}

export class FedPad {
  /** @type {number | null} */
  #fifo;

  /**
   * @param {Scope} scope
   * @param {Device} device
   */
  constructor(scope, device) {
    this.id = device.id;
    this.path = join(temporaryDirectory(scope), "feed");
    execFileSync("mkfifo", [this.path]);
    // Opening it to write alone would block until padlink reads.
    this.#fifo = openSync(this.path, "r+");
    defer(scope, () => this.unplug());
    this.#write({ device });
  }

  /**
   * Sets the pad's whole state, as in `{ buttons: [0] }`.
   * @param {Input} input
   */
  set(input) {
    this.#write({ input });
  }

  unplug() {
    if (this.#fifo !== null) {
      closeSync(this.#fifo);
      this.#fifo = null;
    }
  }

  /** @param {object} line */
  #write(line) {
    if (this.#fifo === null) {
      throw new Error(`The pad "${this.id}" has been unplugged.`);
    }
    writeSync(this.#fifo, `${JSON.stringify(line)}\n`);
  }
}
