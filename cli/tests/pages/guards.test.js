// Who can reach the two servers. What they refuse of those who have is in limits.test.js.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { connect } from "node:net";
import { once } from "node:events";
import { test } from "node:test";

import { Client, fetchRaw, HttpRefusal, join, newKey } from "./support/clients.js";
import { openControl, sayHello, secretOf } from "./support/clients.js";
import { eventually, LAN_ADDRESS, openTab, startNode } from "./support/index.js";
import { serveFiles } from "./support/site.js";

/** @import { PadlinkNode } from "./support/node.js" */
/** @import { Scope } from "./support/scope.js" */

const NOBODY_UID = 65534;

/** @param {Scope} scope */
async function startWithBothPages(scope) {
  const den = await startNode(scope, ["use", "--print", "--web=0"]);
  return { den, padLink: await den.padUrl(), controlLink: await den.controlUrl() };
}

/** @param {{ status?: number, body: string }} response */
function assertForbidden({ status, body }) {
  assert.equal(status, 403);
  assert.match(body, /\w+ \w+/);
  assert.doesNotMatch(body, /<script/);
}

/** @param {Promise<Client>} opening */
async function assertSocketForbidden(opening) {
  const outcome = await opening.catch((/** @type {unknown} */ error) => error);
  assert(outcome instanceof HttpRefusal, `expected a refusal, not ${outcome}`);
  assertForbidden(outcome);
}

/**
 * @param {Scope} scope
 * @param {string} link
 * @param {unknown} first The message that should have held the secret.
 */
async function assertControlRefuses(scope, link, first) {
  const client = await Client.open(scope, link);
  client.send(first);
  client.send({ request: "status" });
  await client.closed();
  const responses = client.messages.map(({ response }) => response);
  assert.deepEqual(responses, ["error"]);
}

/**
 * The TCP addresses on which a node listens, other than its link's port.
 * @param {PadlinkNode} node
 */
function webListeners(node) {
  const table = execFileSync("ss", ["-Hltnp"], { encoding: "utf8" });
  const rows = table.split("\n").filter((row) => row.includes(`pid=${node.child.pid},`));
  assert(rows.length > 0, `ss does not show the node:\n${table}`);
  const addresses = rows.map((row) => row.split(/\s+/)[3]);
  return addresses.filter((address) => !address.endsWith(`:${node.port}`));
}

test("nothing listens until it is asked for, and the control page only on loopback", async (t) => {
  const den = await startNode(t, ["use", "--print"]);
  assert.equal((await den.status()).web_port, null);
  assert.deepEqual(webListeners(den), []);

  const control = new URL(await den.controlUrl());
  assert.deepEqual(webListeners(den), [`127.0.0.1:${control.port}`]);
  const fromLan = connect(Number(control.port), LAN_ADDRESS);
  await assert.rejects(once(fromLan, "connect"), { code: "ECONNREFUSED" });
});

test("the pad page brings no control page, and turning it off ends it", async (t) => {
  const den = await startNode(t, ["use", "--print", "--web=0"]);
  const { port, hostname } = new URL(await den.padUrl());
  assert.equal(hostname, LAN_ADDRESS);
  const ports = webListeners(den).map((address) => address.split(":").at(-1));
  assert.deepEqual(new Set(ports), new Set([port]));

  const { client } = await join(t, den);
  await den.run("set", "web", "--default");
  await client.closed();
  await eventually(() => assert.deepEqual(webListeners(den), []));
});

test("both servers refuse a Host that is not theirs", async (t) => {
  const { padLink, controlLink } = await startWithBothPages(t);
  for (const link of [padLink, controlLink]) {
    const { hostname, port } = new URL(link);
    assert.equal((await fetchRaw(link, "/")).status, 200);
    // A site that points its own name at this computer sends that name in both headers.
    for (const name of ["site.example", `${hostname}.site.example`, "localhost.site.example"]) {
      const host = `${name}:${port}`;
      assertForbidden(await fetchRaw(link, "/", { host }));
      assertForbidden(await fetchRaw(link, "/shared/theme.css", { host }));
      await assertSocketForbidden(Client.open(t, link, { host, origin: `http://${host}` }));
    }
  }
});

test("both servers refuse an Origin that is not theirs", async (t) => {
  const { padLink, controlLink } = await startWithBothPages(t);
  for (const link of [padLink, controlLink]) {
    const own = new URL(link);
    await Client.open(t, link);
    const foreign = [
      "http://site.example",
      "null",
      `http://${own.hostname}:1`,
      `${own.origin}.site.example`,
      new URL(link === padLink ? controlLink : padLink).origin,
    ];
    for (const origin of foreign) {
      assertForbidden(await fetchRaw(link, "/", { origin }));
      await assertSocketForbidden(Client.open(t, link, { origin }));
    }
  }
});

test("both pages forbid outside scripts and frames, and hold no secret", async (t) => {
  const { padLink, controlLink } = await startWithBothPages(t);
  for (const link of [padLink, controlLink]) {
    const { headers, body } = await fetchRaw(link, "/");
    const policy = `${headers["content-security-policy"]}`.split("; ");
    for (const rule of ["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]) {
      assert(policy.includes(rule), `${rule} is not in ${policy}`);
    }
    assert.equal(headers["access-control-allow-origin"], undefined);
    assert(!body.includes(secretOf(link)));
  }
});

test("another site in the browser cannot use the control socket, even with the secret", async (t) => {
  const { controlLink } = await startWithBothPages(t);
  /** @param {string} link Runs in the page, and resolves to the node's answer. */
  const knock = (link) => {
    const { host, hash } = new URL(link);
    const socket = new WebSocket(`ws://${host}/socket`);
    socket.onopen = () => socket.send(JSON.stringify({ secret: hash.slice(1) }));
    return new Promise((resolve) => {
      socket.onmessage = ({ data }) => resolve(JSON.parse(data).response);
      socket.onclose = () => resolve("closed");
    });
  };
  const tab = await openTab(t, controlLink);
  assert.equal(await tab.page.evaluate(knock, controlLink), "welcome");

  // This site is on loopback too, so no rule of Chromium's own stands in its way.
  const site = await serveFiles(t, { "/": "<!doctype html>" }, { address: "127.0.0.1" });
  const other = await openTab(t, site);
  assert.equal(await other.page.evaluate(knock, controlLink), "closed");
  await eventually(() => assert.match(other.problems.join(), /another origin/));
  other.problems.length = 0;
});

test("the pad server has none of the control page's files", async (t) => {
  const { padLink, controlLink } = await startWithBothPages(t);
  const names = readdirSync(new URL("../../src/web/pages/control", import.meta.url));
  const script = names.find((name) => name.endsWith(".js"));
  assert.equal((await fetchRaw(controlLink, `/control/${script}`)).status, 200);
  const paths = [
    ...names.map((name) => `/control/${name}`),
    ...["..", "%2e%2e", "./.."].map((up) => `/pad/${up}/control/${script}`),
    `/shared/../control/${script}`,
    `/shared/..%2fcontrol%2f${script}`,
    `/shared/..\\control\\${script}`,
    `//control/${script}`,
  ];
  for (const path of paths) {
    assert.equal((await fetchRaw(padLink, path)).status, 404, path);
  }
});

test("the pad server takes no control request, even from a player", async (t) => {
  const { den, padLink, controlLink } = await startWithBothPages(t);
  for (const message of [{ request: "stop" }, { secret: secretOf(controlLink) }]) {
    const stranger = await Client.open(t, padLink);
    const player = await join(t, den);
    for (const client of [stranger, player.client]) {
      client.send(message);
      assert.equal(await client.refusal(), "bad_message");
      assert(client.messages.every(({ response }) => response === undefined));
    }
  }
  assert.equal((await den.status()).name, "den");
});

test("a wrong secret opens neither page, and nobody is asked about it", async (t) => {
  const { den, padLink, controlLink } = await startWithBothPages(t);
  /** @type {(secret: string) => string[]} */
  const nearMisses = (secret) => ["", secret.slice(0, -1), `${secret}0`];
  for (const link of [...nearMisses(secretOf(padLink)), secretOf(controlLink)]) {
    const client = await sayHello(t, padLink, { link });
    assert.equal(await client.refusal(), "wrong_link");
  }
  for (const secret of [...nearMisses(secretOf(controlLink)), secretOf(padLink)]) {
    await assertControlRefuses(t, controlLink, { secret });
  }
  await assertControlRefuses(t, controlLink, { request: "stop" });
  assert.equal((await den.status()).confirm, null);
  assert.deepEqual(den.all("confirm"), []);
});

test("a browser that has not been approved gets no pad", async (t) => {
  const { den, padLink } = await startWithBothPages(t);
  const client = await sayHello(t, padLink);
  const { waiting } = await client.next();
  const prompt = await den.decline();
  assert.equal(prompt.sas, waiting?.digits);
  assert.equal(await client.refusal(), "declined");

  const hasty = await sayHello(t, padLink);
  hasty.send({ pads: [{ pad: 0, name: "Touch pad", motion: false }] });
  assert.equal(await hasty.refusal(), "bad_message");
  const { peers, devices } = await den.status();
  assert.deepEqual([peers, devices, den.all("device_added")], [[], [], []]);
});

test("a renewed pad link shuts out the old one, but not those who were approved", async (t) => {
  const { den, padLink } = await startWithBothPages(t);
  const key = newKey();
  const friend = await join(t, den, { key });
  const { url: renewed } = await den.run("web", "--renew");
  assert(typeof renewed === "string" && renewed !== padLink);

  assert.equal(await (await sayHello(t, padLink)).refusal(), "wrong_link");
  friend.client.socket.close();
  const returned = await sayHello(t, padLink, { key });
  assert((await returned.next()).playing);
  assert((await (await sayHello(t, renewed)).next()).waiting);

  await den.run("peers", "revoke", friend.peer);
  assert.equal(await returned.refusal(), "revoked");
  assert.equal(await (await sayHello(t, padLink, { key })).refusal(), "wrong_link");
});

test("a renewed control link closes the open pages, and shuts out the old one", async (t) => {
  const { den, controlLink } = await startWithBothPages(t);
  const idle = await openControl(t, controlLink);
  const following = await openControl(t, controlLink);
  following.send({ request: "follow" });
  await following.next(({ response }) => response === "following");

  const { url: renewed } = await den.run("ui", "--renew");
  assert(typeof renewed === "string" && renewed !== controlLink);
  for (const client of [idle, following]) {
    await client.next(({ response }) => response === "error");
    await client.closed();
  }
  await assertControlRefuses(t, renewed, { secret: secretOf(controlLink) });
  await openControl(t, renewed);
});

test("another user of the computer is refused by the control page, even with the secret", async (t) => {
  const { controlLink } = await startWithBothPages(t);
  const { seteuid } = process;
  assert(seteuid);
  // A socket belongs to the user who was in effect when it was made.
  seteuid(NOBODY_UID);
  try {
    await assertSocketForbidden(Client.open(t, controlLink));
  } finally {
    seteuid(0);
  }
  await openControl(t, controlLink);
});
