// HTTP and WebSocket clients for what a browser cannot be made to send.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";

import { WebSocket } from "ws";

import { defer } from "./scope.js";
import { History, PATIENCE_MS } from "./wait.js";

/** @import { Agent, IncomingMessage } from "node:http" */
/** @import { PadlinkNode } from "./node.js" */
/** @import { Scope } from "./scope.js" */

/**
 * What either server sends, as far as tests read it.
 * @typedef {object} Message
 * @property {{ digits: string }} [waiting]
 * @property {{ pads: { pad: number, player: number | null }[] }} [playing]
 * @property {{ token: number }} [ping]
 * @property {{ reason: string, message: string }} [refused]
 * @property {string} [response]
 * @property {string} [message]
 */

/** @param {string} link */
export function secretOf(link) {
  return new URL(link).hash.slice(1);
}

/**
 * Asks the server behind `link` for `path`, which is sent exactly as it is written.
 * @param {string} link
 * @param {string} path
 * @param {Record<string, string>} [headers]
 * @param {Agent | false} [agent] Without one, the request has a connection to itself.
 */
export async function fetchRaw(link, path, headers = {}, agent = false) {
  const { hostname, port } = new URL(link);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const request = get({ hostname, port, path, headers, signal, agent });
  /** @type {IncomingMessage[]} */
  const [response] = await once(request, "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** A server answered in HTTP, where it could have opened a socket. */
export class HttpRefusal extends Error {
  /**
   * @param {number | undefined} status
   * @param {string} body
   */
  constructor(status, body) {
    super(`HTTP ${status}: ${body}`);
    this.status = status;
    this.body = body;
  }
}

/** A WebSocket to either server. It answers pings, as the pad page does. */
export class Client {
  /** @type {History<Message>} */
  #messages = new History();
  #cursor = 0;

  /**
   * Opens the socket of the server behind `link`, or throws an `HttpRefusal`.
   * @param {Scope} scope
   * @param {string} link
   * @param {Record<string, string>} [headers] In place of those that its own page would send.
   * @returns {Promise<Client>}
   */
  static open(scope, link, headers = {}) {
    const { host, origin } = new URL(link);
    const socket = new WebSocket(`ws://${host}/socket`, {
      headers: { origin, ...headers },
      handshakeTimeout: PATIENCE_MS,
    });
    defer(scope, () => socket.terminate());
    const client = new Client(socket);
    return new Promise((resolve, reject) => {
      socket.on("open", () => resolve(client));
      socket.on("error", reject);
      socket.on("unexpected-response", (_request, response) => {
        text(response).then((body) => reject(new HttpRefusal(response.statusCode, body)), reject);
      });
    });
  }

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.socket = socket;
    socket.on("close", (code) => this.#messages.end(`the socket closed with ${code}`));
    socket.on("message", (data) => {
      /** @type {Message} */
      const message = JSON.parse(data.toString());
      if (message.ping) {
        this.send({ pong: message.ping.token });
      } else {
        this.#messages.add(message);
      }
    });
  }

  /** Every message so far, but for pings. */
  get messages() {
    return this.#messages.items;
  }

  /** @param {unknown} message */
  send(message) {
    this.socket.send(JSON.stringify(message));
  }

  /**
   * Waits for a message that comes after the last one that this returned.
   * @param {(message: Message) => unknown} [wanted]
   */
  async next(wanted = () => true) {
    const index = await this.#messages.find(`the message ${wanted}`, wanted, this.#cursor);
    this.#cursor = index + 1;
    return this.messages[index];
  }

  async closed() {
    if (this.socket.readyState !== WebSocket.CLOSED) {
      await once(this.socket, "close", { signal: AbortSignal.timeout(PATIENCE_MS) });
    }
  }

  /** Waits for the pad server to explain itself and hang up, and returns its reason. */
  async refusal() {
    const { refused } = await this.next((message) => message.refused);
    assert(refused);
    assert.match(refused.message, /\w+ \w+/);
    await this.closed();
    return refused.reason;
  }
}

/** A browser's identity. */
export function newKey() {
  return randomBytes(32).toString("hex");
}

/**
 * Opens the pad server's socket and introduces itself, as the pad page does.
 * @param {Scope} scope
 * @param {string} link
 * @param {{ version?: number, link?: string, key?: string, name?: string }} [fields]
 */
export async function sayHello(scope, link, fields) {
  const client = await Client.open(scope, link);
  const hello = { version: 1, link: secretOf(link), key: newKey(), name: "Phone", ...fields };
  client.send({ hello });
  return client;
}

/**
 * Says hello, is approved by `node`, and returns once it may list its pads.
 * @param {Scope} scope
 * @param {PadlinkNode} node
 * @param {{ key?: string, name?: string }} [fields]
 */
export async function join(scope, node, fields) {
  const client = await sayHello(scope, await node.padUrl(), fields);
  const { peer } = await node.approve();
  await client.next(({ playing }) => playing);
  return { client, peer };
}

/**
 * Opens the control page's socket, and returns once it may send requests.
 * @param {Scope} scope
 * @param {string} link
 */
export async function openControl(scope, link) {
  const client = await Client.open(scope, link);
  client.send({ secret: secretOf(link) });
  assert.deepEqual(await client.next(), { response: "welcome" });
  return client;
}

/**
 * The message for pad 0 with only these buttons down.
 * @param {number} buttons A bit for each.
 */
export function inputMessage(buttons) {
  const atRest = { sticks: [0, 0, 0, 0], triggers: [0, 0] };
  return { input: { pad: 0, at_ms: performance.now(), buttons, ...atRest } };
}
