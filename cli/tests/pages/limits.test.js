// What the two servers refuse of their clients, while somebody plays on unharmed.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { Agent } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";

import { Client, fetchRaw, inputMessage, join, openControl } from "./support/clients.js";
import { sayHello } from "./support/clients.js";
import { defer, eventually, startNode } from "./support/index.js";

/** @import { Socket } from "node:net" */
/** @import { TestContext } from "node:test" */

const TOUCH_PAD = { pad: 0, name: "Touch pad", motion: false };
const REPEAT_MS = 100;

const PINGS_AT_ONCE = 16;
const MAX_BROWSERS = 32;
const MAX_CONTROL_SOCKETS = 32;
const MAX_CONNECTIONS_OF_AN_ADDRESS = 128;

/**
 * Starts a node with one player. `playsOn` fails unless that player can still press and release.
 * @param {TestContext} t
 */
async function startGame(t) {
  const den = await startNode(t, ["use", "--print", "--web=0"]);
  const { client, peer } = await join(t, den, { name: "Player" });
  client.send({ pads: [TOUCH_PAD] });
  await den.seen("placed", ({ player }) => player === 1);

  let buttons = 0;
  const repeat = setInterval(() => client.send(inputMessage(buttons)), REPEAT_MS);
  defer(t, () => clearInterval(repeat));

  async function playsOn() {
    for (buttons of [1, 0]) {
      client.send(inputMessage(buttons));
      await den.next("input", (event) => {
        return event.peer === peer && (event.input.buttons?.length ?? 0) === buttons;
      });
    }
    assert(den.all("unlinked").every((event) => event.peer !== peer));
  }
  return { den, link: await den.padUrl(), playsOn };
}

/** @param {Record<string, unknown>} fields In place of those of a good message. */
function inputWith(fields) {
  return JSON.stringify({ input: { ...inputMessage(0).input, ...fields } });
}

/** @type {Record<string, string | Buffer>} */
const BAD_MESSAGES = {
  "not JSON": "press A",
  empty: "",
  binary: Buffer.from([0xff, 0, 1]),
  "cut short": inputWith({}).slice(0, -5),
  "of no known kind": '{"launch":{}}',
  "nested deeply": `{"pads":${"[".repeat(2000)}${"]".repeat(2000)}}`,
  "one byte over 4 KiB": inputWith({}).padEnd(4097),
  "of a megabyte": inputWith({}).padEnd(1 << 20),
  "with negative buttons": inputWith({ buttons: -1 }),
  "with three axes": inputWith({ sticks: [0, 0, 0] }),
  "with text for a trigger": inputWith({ triggers: ["1", 0] }),
  "with a ninth pad": JSON.stringify({ pads: [{ ...TOUCH_PAD, pad: 8 }] }),
  "for a pad that is not listed": inputWith({ pad: 1 }),
  "with one pad twice": JSON.stringify({ pads: [TOUCH_PAD, TOUCH_PAD] }),
};

test("a bad message ends its own connection, with a reason", async (t) => {
  const { den, playsOn } = await startGame(t);
  for (const [description, message] of Object.entries(BAD_MESSAGES)) {
    await t.test(description, async (t) => {
      const { client } = await join(t, den);
      client.send({ pads: [TOUCH_PAD] });
      client.socket.send(message);
      assert.equal(await client.refusal(), "bad_message");
    });
  }
  await playsOn();
});

test("a message of exactly 4 KiB is taken, and its sticks are kept in range", async (t) => {
  const den = await startNode(t, ["use", "--print", "--web=0"]);
  const { client } = await join(t, den);
  client.send({ pads: [TOUCH_PAD] });
  await client.next(({ playing }) => playing?.pads[0]?.player);
  client.socket.send(inputWith({ sticks: [9, -1e30, 0, 0] }).padEnd(4096));
  const { input } = await den.next("input", (event) => event.input.axes);
  assert.deepEqual(input.axes, { 0: 65535, 1: 0 });
});

test("a bad hello is refused before anyone is asked", async (t) => {
  const { den, link, playsOn } = await startGame(t);
  for (const fields of [{ key: "abc" }, { key: "z".repeat(64) }, { name: "n".repeat(5000) }]) {
    const client = await sayHello(t, link, fields);
    assert.equal(await client.refusal(), "bad_message");
  }
  const newer = await sayHello(t, link, { version: 2 });
  assert.equal(await newer.refusal(), "version");
  await playsOn();
  assert.equal(den.all("confirm").length, 1);
});

test("a browser that sends too fast is refused, and its button is released", async (t) => {
  const { den, playsOn } = await startGame(t);
  const { client, peer } = await join(t, den);
  client.send({ pads: [TOUCH_PAD] });
  await client.next(({ playing }) => playing?.pads[0]?.player);
  client.send(inputMessage(2));
  await den.seen("input", (event) => event.peer === peer && event.input.buttons);

  // However slowly this machine runs, the node has more waiting than it may take.
  const flood = setInterval(() => {
    for (let count = 0; count < 2000 && client.socket.bufferedAmount === 0; count += 1) {
      client.send(inputMessage(2));
    }
  });
  defer(t, () => clearInterval(flood));
  assert.equal(await client.refusal(), "too_fast");
  clearInterval(flood);

  await eventually(() => {
    const last = den.all("input").findLast((event) => event.peer === peer);
    assert.equal(last?.input.buttons, undefined);
  });
  await playsOn();
});

test("a flood of WebSocket pings ends its own connection", async (t) => {
  const { den, playsOn } = await startGame(t);
  const { client } = await join(t, den);
  let pongs = 0;
  client.socket.on("pong", () => (pongs += 1));
  for (let count = 0; count < PINGS_AT_ONCE; count += 1) {
    client.socket.ping();
  }
  client.send({ pads: [TOUCH_PAD] });
  await client.next(({ playing }) => playing?.pads[0]?.player);
  await eventually(() => assert.equal(pongs, PINGS_AT_ONCE));

  for (let count = 0; count < 100; count += 1) {
    client.socket.ping();
  }
  assert.equal(await client.refusal(), "bad_message");
  await playsOn();
});

test("a browser that joins does not keep a script waiting for an absent computer", async (t) => {
  // Nothing listens on this port.
  const den = await startNode(t, ["use", "127.0.0.1:9", "--print", "--web=0"]);
  const { client } = await join(t, den);
  client.send({ pads: [TOUCH_PAD] });
  await den.seen("placed", ({ player }) => player === 1);
  await eventually(() => assert.equal(den.child.exitCode, 1));
  assert.match(den.messages, /Trying for 5 more seconds/);
});

test("too many browsers are refused, until some leave", async (t) => {
  const { link, playsOn } = await startGame(t);
  const clients = [];
  let answer;
  do {
    assert(clients.length < MAX_BROWSERS, "every browser was left waiting");
    const client = await sayHello(t, link);
    clients.push(client);
    answer = await client.next();
  } while (answer.waiting);
  assert.equal(answer.refused?.reason, "full");
  await playsOn();

  clients.forEach((client) => client.socket.close());
  await eventually(async () => {
    const client = await sayHello(t, link);
    assert((await client.next()).waiting);
  });
});

test("sockets that never say hello make way for newer ones", async (t) => {
  const { link, playsOn } = await startGame(t);
  const clients = [];
  while (clients.length < 2 * MAX_CONNECTIONS_OF_AN_ADDRESS) {
    clients.push(await Client.open(t, link));
  }
  assert.equal(await clients[0].refusal(), "silent");
  const newcomer = await sayHello(t, link);
  assert((await newcomer.next()).waiting);
  await playsOn();
});

test("idle connections are limited, and cannot use up the node's descriptors", async (t) => {
  const { den, link, playsOn } = await startGame(t);
  const { hostname, port } = new URL(link);
  /** @type {Socket[]} */
  const sockets = [];
  const closeAll = () => sockets.forEach((socket) => socket.destroy());
  defer(t, closeAll);
  /** @param {number} count */
  async function connectUpTo(count) {
    while (sockets.length < count) {
      const socket = connect(Number(port), hostname).on("error", () => {});
      sockets.push(socket);
      await once(socket, "connect");
    }
  }

  await connectUpTo(MAX_CONNECTIONS_OF_AN_ADDRESS);
  const { status, body } = await fetchRaw(link, "/");
  assert.equal(status, 503);
  assert.match(body, /too many connections/);

  await connectUpTo(4 * MAX_CONNECTIONS_OF_AN_ADDRESS);
  await playsOn();
  const descriptors = readdirSync(`/proc/${den.child.pid}/fd`).length;
  assert(descriptors < 2 * MAX_CONNECTIONS_OF_AN_ADDRESS, `the node has ${descriptors} open`);

  closeAll();
  await eventually(async () => assert.equal((await fetchRaw(link, "/")).status, 200));
});

test("an address that asks for files too fast is told to wait", async (t) => {
  const { link, playsOn } = await startGame(t);
  const agent = new Agent({ keepAlive: true, maxSockets: 8 });
  defer(t, () => agent.destroy());
  await eventually(async () => {
    const asking = Array.from({ length: 500 }, () => fetchRaw(link, "/absent", {}, agent));
    const refusal = (await Promise.all(asking)).find(({ status }) => status === 429);
    assert.match(`${refusal?.body}`, /Too many requests/);
  });
  await playsOn();
});

test("too many control sockets are refused, until one closes", async (t) => {
  const { den, playsOn } = await startGame(t);
  const link = await den.controlUrl();
  const clients = [];
  while (clients.length < MAX_CONTROL_SOCKETS) {
    clients.push(await openControl(t, link));
  }
  await assert.rejects(openControl(t, link), /too many/i);
  await playsOn();
  clients[0].socket.close();
  await eventually(() => openControl(t, link));
});

test("the control page answers a bad, a huge and a hasty request with an error", async (t) => {
  const { den, playsOn } = await startGame(t);
  const link = await den.controlUrl();
  const ping = JSON.stringify({ request: "ping" });
  for (const message of ["stop", '{"request":"launch"}', ping.padEnd(70_000)]) {
    const client = await openControl(t, link);
    client.socket.send(message);
    assert.equal((await client.next()).response, "error", message.trim());
  }

  // The socket behind it takes a request a line, so one message must not count as two.
  const twoLines = await openControl(t, link);
  twoLines.socket.send(`${ping}\n${ping}`);
  assert.equal((await twoLines.next()).response, "error");

  const hasty = await openControl(t, link);
  for (let count = 0; count < 5000; count += 1) {
    hasty.socket.send(ping);
  }
  const { message } = await hasty.next(({ response }) => response === "error");
  assert.match(`${message}`, /fast|many|second/);
  await playsOn();
});
