// The pad page: getting in, being refused, and coming back.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  askToJoin,
  BUTTON,
  button,
  deviceOf,
  expectInput,
  heading,
  joinGame,
  rumble,
  seatedPlayers,
  setHidden,
  startGame,
  startHost,
} from "./pad/player.js";
import { eventually, openTab, pair, startNode } from "./support/index.js";

test("a phone on the LAN shows the host's digits, and is then a player", async (t) => {
  const den = await startHost(t);
  const userAgent = "Mozilla/5.0 (Linux; Android 10; K) Chrome/156.0.0.0 Mobile Safari/537.36";
  const { page } = await openTab(t, await den.padUrl(), {
    screen: "phone",
    context: { userAgent },
  });
  assert.equal(await page.evaluate(() => isSecureContext), false);

  await button(page, "Join").click();
  const { sas, name } = await den.seen("confirm");
  assert.equal(name, "Android phone");
  await heading(page, "Waiting for den").waitFor();
  await page.getByText(`${sas.slice(0, 3)} ${sas.slice(3)}`).waitFor();
  assert.deepEqual(await seatedPlayers(den), []);

  await den.approve();
  await heading(page, "Player 1").waitFor();
  await page.getByText(/^<?\d+ ms$/).waitFor();

  await button(page, "Menu").click();
  await page.getByText("do not give tilt to a plain HTTP page").waitFor();
  await page.getByText("cannot keep the screen on").waitFor();
  assert(await page.getByRole("radio", { name: "Steering" }).isDisabled());

  await button(page, "Leave the game").click();
  await heading(page, "You have left the game").waitFor();
  await den.seen("unlinked");
  assert.deepEqual(await seatedPlayers(den), []);
});

test("each refusal says what to do, and doing it gets the phone in", async (t) => {
  const den = await startHost(t);
  const oldUrl = await den.padUrl();
  const { page } = await openTab(t, oldUrl.replace(/#.*/, "#mistyped"), { screen: "phone" });
  await askToJoin(page);
  await heading(page, "This link does not work").waitFor();
  assert.equal(den.all("confirm").length, 0);

  await page.goto(oldUrl);
  await den.next("confirm");
  await button(page, "Cancel").click();
  await den.seen("confirm_withdrawn");

  await button(page, "Join").click();
  await den.decline();
  await heading(page, "The host said no").waitFor();

  const { url: newUrl } = await den.run("web", "--renew");
  await button(page, "Ask again").click();
  await heading(page, "This link does not work").waitFor();

  await page.goto(String(newUrl));
  const { peer } = await den.approve();
  await heading(page, "Player 1").waitFor();

  await den.run("peers", "revoke", peer);
  await heading(page, "The host has removed this browser").waitFor();
  await page.reload();
  await heading(page, "Join the game").waitFor();
  assert.equal(await page.getByLabel("Your name").inputValue(), "Sam");
  assert.equal(den.all("confirm").length, 3);
});

test("a reload or a second tab comes back to the same seat, with no click", async (t) => {
  const { den, page: firstPlayer } = await startGame(t, { name: "Alex" });
  const { tab, page } = await joinGame(t, den, { seat: "Player 2" });
  await button(firstPlayer, "Menu").click();
  await button(firstPlayer, "Leave the game").click();
  await den.seen("unlinked");
  await den.run("web", "--renew");

  await page.reload();
  await heading(page, "Player 2").waitFor();
  await tab.fingers.down(0, button(page, "A"));
  await expectInput(den, { buttons: [BUTTON.south] }, 2);

  const secondTab = await tab.context.newPage();
  await secondTab.goto(page.url());
  await heading(secondTab, "Player 2").waitFor();
  await heading(page, "You are playing in another tab").waitFor();
  await expectInput(den, {}, 2);
  assert.equal(den.all("confirm").length, 2);
});

test("a frozen tab is released, and wakes up in the same seat", async (t) => {
  const { den, tab, page } = await startGame(t);
  await den.run("assign", "1", "3");
  await heading(page, "Player 3").waitFor();
  await tab.fingers.down(0, button(page, "A"));
  await expectInput(den, { buttons: [BUTTON.south] }, 3);

  await tab.freeze();
  await expectInput(den, {}, 3);
  await eventually(async () => assert.deepEqual(await seatedPlayers(den), []));

  await tab.thaw();
  await eventually(async () => assert.deepEqual(await seatedPlayers(den), [3]));
  await tab.fingers.move(0, button(page, "Y"));
  await expectInput(den, { buttons: [BUTTON.north] }, 3);
  await heading(page, "Player 3").waitFor();
});

test("a socket that dies without closing stops the rumble, and is replaced", async (t) => {
  const { den, tab, page } = await startGame(t);
  await rumble(den, 1, { left: 65535 });
  await page.locator(".rumbling").waitFor();

  den.child.kill("SIGSTOP");
  await page.locator(".rumbling").waitFor({ state: "detached" });
  assert.equal((await tab.gamepads.vibrations()).at(-1), 0);
  await heading(page, "Reconnecting…").waitFor();

  den.child.kill("SIGCONT");
  await heading(page, "Player 1").waitFor();
  await tab.fingers.down(0, button(page, "A"));
  await expectInput(den, { buttons: [BUTTON.south] });
});

test("a restarted node gets its player back, with the button that is still held", async (t) => {
  const { den, tab, page } = await startGame(t);
  await tab.fingers.down(0, button(page, "A"));
  await den.stop();
  await heading(page, "Reconnecting…").waitFor();

  const web = `--web=${new URL(page.url()).port}`;
  const restarted = await startNode(t, ["use", "--print", web], { home: den.home });
  await heading(page, "Player 1").waitFor();
  await expectInput(restarted, { buttons: [BUTTON.south] });
  assert.equal(restarted.all("confirm").length, 0);
});

test("a phone that lost its socket while locked comes back when it is unlocked", async (t) => {
  const { den, tab, page } = await startGame(t);
  await setHidden(page, true);
  await den.run("set", "web", "false");
  await heading(page, "Reconnecting…").waitFor();
  await den.run("set", "web", new URL(page.url()).port);

  await setHidden(page, false);
  await heading(page, "Player 1").waitFor();
  await tab.fingers.down(0, button(page, "A"));
  await expectInput(den, { buttons: [BUTTON.south] });
});

test("the page says when the host mutes or kicks it", async (t) => {
  const { den, tab, page, peer } = await startGame(t);
  await tab.fingers.down(0, button(page, "A"));
  await expectInput(den, { buttons: [BUTTON.south] });

  await den.run("mute", "1");
  await heading(page, "Player 1, muted").waitFor();
  await page.getByText("The host has muted you").waitFor();
  await expectInput(den, {});
  await den.run("unmute", "1");
  await expectInput(den, { buttons: [BUTTON.south] });

  await den.run("kick", peer);
  await page.getByText("The host has kicked you out").waitFor();
  assert.deepEqual(await seatedPlayers(den), []);
  await den.run("unkick", peer);
  await heading(page, "Player 1").waitFor();
});

test("hostile names stay text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const den = await startNode(t, ["use", "--print", "--web=0"], { name: markup });
  const tab = await openTab(t, await den.padUrl());
  const { page } = tab;
  await askToJoin(page, `"><b>Sam`);
  await heading(page, `Waiting for ${markup}`).waitFor();
  const { name } = await den.approve();
  assert.equal(name, `"><b>Sam`);

  await page.locator("#host", { hasText: markup }).waitFor();
  await tab.gamepads.plug(0, { id: `\u202e${markup}${"😀".repeat(200)}` });
  await tab.gamepads.set(0, { buttons: { 0: 1 } });
  await expectInput(den, { buttons: [BUTTON.south] });
  const card = page.getByRole("listitem").filter({ hasText: markup });
  assert.doesNotMatch(await card.innerText(), /\u202e/);
  assert.equal(await page.locator("img[src=x], b").count(), 0);
});

test("a browser that forbids storage can play, and is told the price", async (t) => {
  const den = await startHost(t);
  const { page } = await openTab(t, await den.padUrl(), {
    prepare: ({ page }) =>
      page.addInitScript(() => {
        const get = () => {
          throw new DOMException("Access is denied.", "SecurityError");
        };
        Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
      }),
  });
  await page.getByText("the host has to let you in again").waitFor();
  await askToJoin(page);
  await den.approve();
  await heading(page, "Player 1").waitFor();
  await page.keyboard.down("KeyK");
  await expectInput(den, { buttons: [BUTTON.south] });
});

test("whatever is in storage, the page starts with its defaults", async (t) => {
  const stored = {
    key: '"not hex"',
    name: "{",
    joined: "[]",
    layout: '"__proto__"',
    tilt: "7",
    keys: '{"south":"KeyW","east":null}',
    "controls.standard.landscape": '{"south":{"x":1e9,"y":"up","scale":0},"dpad":null}',
    roster: '{"keyboard":99,"controllers":[null,{"source":1},"x"]}',
  };
  const { den, tab, page } = await startGame(t, {
    prepare: ({ page }) =>
      page.addInitScript((entries) => {
        for (const [name, text] of entries) {
          localStorage.setItem(`padlink.${name}`, text);
          sessionStorage.setItem(`padlink.${name}`, text);
        }
      }, Object.entries(stored)),
  });
  await tab.fingers.down(0, button(page, "A"));
  await page.keyboard.down("KeyL");
  await expectInput(den, { buttons: [BUTTON.south, BUTTON.east] });
});

test("through share --web, a phone plays on another computer and feels its rumble", async (t) => {
  const sofa = await startNode(t, ["share", "--web=0"], { name: "sofa" });
  const { tab, page } = await joinGame(t, sofa, { seat: "No seat" });
  await page.getByText("No game has a seat for you yet").waitFor();

  const den = await startNode(t, ["use", "--print"]);
  await pair(den, sofa);
  await heading(page, "Connected").waitFor();
  await page.locator("#host", { hasText: "den" }).waitFor();
  // A node with virtual pads sends the number by itself.
  const { id } = await deviceOf(den, 1);
  den.send({ id, effect: { kind: "player_index", player: 1 } });
  await heading(page, "Player 1").waitFor();
  await tab.fingers.down(0, button(page, "X"));
  await expectInput(den, { buttons: [BUTTON.west] });

  await rumble(den, 1, { left: 65535 });
  await page.locator(".rumbling").waitFor();
});
