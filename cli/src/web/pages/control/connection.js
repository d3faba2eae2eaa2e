// One connection to the node's control socket, through a WebSocket.

import { currentSecret } from "./secret.js";

/** @import { Exchanges, NodeEvent } from "./protocol.js" */

/** The node has said no, and the message says why. */
export class Refusal extends Error {}

export class Connection {
  #socket = new WebSocket(`ws://${location.host}/socket`);

  /**
   * Those who wait for a response, in the order in which the responses will come.
   * @type {{resolve: (response: unknown) => void, reject: (error: Error) => void}[]}
   */
  #waiting = [];

  #onEvent;

  /**
   * Connects and presents the secret. Fails with a `Refusal` if the node does not take it.
   * @param {(event: NodeEvent) => void} [onEvent] Gets what follows a `pair` or a `follow`.
   */
  static async open(onEvent) {
    const connection = new Connection(onEvent);
    await connection.#nextResponse();
    return connection;
  }

  /**
   * @private
   * @param {(event: NodeEvent) => void} [onEvent]
   */
  constructor(onEvent) {
    this.#onEvent = onEvent;
    this.#socket.addEventListener("open", () => {
      this.#socket.send(JSON.stringify({ secret: currentSecret() }));
    });
    this.#socket.addEventListener("message", (message) => {
      this.#receive(String(message.data));
    });
    /** @type {Promise<void>} Resolves once either side has hung up. */
    this.closed = new Promise((resolve) => {
      this.#socket.addEventListener("close", () => {
        for (const { reject } of this.#waiting.splice(0)) {
          reject(hungUp());
        }
        resolve();
      });
    });
  }

  /**
   * Sends a request. Fails with a `Refusal` if the response is an error.
   * @template {keyof Exchanges} Name
   * @param {Name} request
   * @param {Exchanges[Name][0]} fields
   * @returns {Promise<Exchanges[Name][1]>}
   */
  async ask(request, fields) {
    if (this.#socket.readyState !== WebSocket.OPEN) {
      throw hungUp();
    }
    this.#socket.send(JSON.stringify({ request, ...fields }));
    return /** @type {Exchanges[Name][1]} */ (await this.#nextResponse());
  }

  close() {
    this.#socket.close();
  }

  /** @returns {Promise<unknown>} */
  #nextResponse() {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
    });
  }

  /** @param {string} text */
  #receive(text) {
    /** @type {unknown} */
    const parsed = JSON.parse(text);
    const { response, message } = /** @type {{response: string, message?: string}} */ (parsed);
    if (response === "news" || response === "traffic") {
      this.#onEvent?.(/** @type {NodeEvent} */ (parsed));
    } else if (response === "error") {
      this.#waiting.shift()?.reject(new Refusal(message));
    } else {
      this.#waiting.shift()?.resolve(parsed);
    }
  }
}

function hungUp() {
  return new Error("padlink did not answer. It may have stopped.");
}
