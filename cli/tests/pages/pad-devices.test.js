// The pad page with what is built in or plugged in: controllers, keys, motors and motion sensors.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  assertNear,
  AXIS,
  backToGame,
  BUTTON,
  button,
  checkInput,
  chooseInMenu,
  expectInput,
  FULL,
  heading,
  joinGame,
  rumble,
  seatedPlayers,
  startGame,
  startHost,
} from "./pad/player.js";
import { eventually, LAN_ADDRESS } from "./support/index.js";
import { rewriteMessages } from "./support/rewrite.js";

/** @import { FakedWindow } from "./support/gamepads.js" */
/** @import { Tab } from "./support/index.js" */

const GRAVITY = 9.8;

/** The page decides this long after a further controller's first press whether it joins. */
const JOIN_DELAY_MS = 50;

test("two controllers are two players, with their own rumble, also after a reload", async (t) => {
  const { den, tab, page } = await startGame(t, { screen: "desktop" });
  const { gamepads } = tab;
  await gamepads.plug(0);
  await gamepads.plug(1);

  // The one that is picked up first takes the seat that the person already has.
  await gamepads.set(1, { buttons: { 0: 1, 7: 1, 15: 1 }, axes: { 1: -1, 2: 1 } });
  const axes = { [AXIS.leftY]: 0, [AXIS.rightX]: FULL, [AXIS.rightTrigger]: FULL };
  const held = { axes, buttons: [BUTTON.south], povs: { 0: 9000 } };
  await expectInput(den, held, 1);
  assert.deepEqual(await seatedPlayers(den), [1]);

  await gamepads.set(0, { buttons: { 3: 1 } });
  await expectInput(den, { buttons: [BUTTON.north] }, 2);
  await expectInput(den, held, 1);

  await rumble(den, 2, { left: FULL, right: FULL / 5 });
  const card = page.getByRole("listitem").filter({ hasText: "Player 2" });
  await card.and(page.locator(".rumbling")).waitFor();
  const [{ index, strongMagnitude, weakMagnitude }] = await gamepads.rumbles();
  assert.deepEqual([index, strongMagnitude, weakMagnitude], [0, 1, 0.2]);
  await rumble(den, 2, {});
  await eventually(async () => {
    assert.deepEqual((await gamepads.rumbles()).at(-1), { index: 0, type: "reset" });
  });

  await page.reload();
  await card.getByText("Press one of its buttons").waitFor();
  await gamepads.plug(0);
  await gamepads.plug(1);
  await gamepads.set(0, { buttons: { 1: 1 } });
  await expectInput(den, { buttons: [BUTTON.east] }, 2);
  await gamepads.set(1, { buttons: { 2: 1 } });
  await expectInput(den, { buttons: [BUTTON.west] }, 1);

  await gamepads.unplug(0);
  await expectInput(den, {}, 2);
  assert.deepEqual(await seatedPlayers(den), [1, 2]);
});

test("a controller rests while the page lacks the focus, and then plays on", async (t) => {
  const { den, tab, page } = await startGame(t, { screen: "desktop" });
  await tab.gamepads.plug(0);
  await tab.gamepads.set(0, { buttons: { 0: 1 } });
  await expectInput(den, { buttons: [BUTTON.south] });

  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await expectInput(den, {});
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expectInput(den, { buttons: [BUTTON.south] });

  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await page.getByText("Controllers are paused").waitFor();
  await page.evaluate(setAndPoll, { index: 0, buttons: {}, axes: { 0: 1 } });
  // The blur is only pretended, so a key still works, and shows what else the page is sending.
  await page.keyboard.down("KeyL");
  await expectInput(den, { buttons: [BUTTON.east] });
  await page.keyboard.up("KeyL");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expectInput(den, { buttons: [BUTTON.south], axes: { [AXIS.leftX]: FULL } });
});

test("on the game's own computer, no controller is passed on", async (t) => {
  let isAtTheGame = false;
  /** @param {string} text A node that only prints has no virtual pads, and says so. */
  const rewrite = (text) => text.replace(/(?<="sees_virtual_pads":)false/, String(isAtTheGame));
  const { den, tab, page, peer } = await startGame(t, {
    screen: "desktop",
    prepare: (opened) => rewriteMessages(opened, rewrite),
  });
  await tab.gamepads.plug(0);
  await tab.gamepads.plug(1);
  await tab.gamepads.set(0, { buttons: { 2: 1 } });
  await tab.gamepads.set(1, { buttons: { 3: 1 } });
  await expectInput(den, { buttons: [BUTTON.north] }, 2);

  // The rumble makes the node send its news again. Those that have joined are then dropped.
  isAtTheGame = true;
  await rumble(den, 1, { left: FULL });
  await den.seen("device_removed", (event) => event.peer === peer);
  await expectInput(den, {});

  // The browser sees the key's press again, on the virtual pad.
  await page.keyboard.down("KeyK");
  await expectInput(den, { buttons: [BUTTON.south] });
  await page.evaluate(setAndPoll, { index: 0, buttons: { 0: 1, 2: 0 }, axes: {} });
  await page.keyboard.up("KeyK");
  await page.keyboard.down("KeyL");
  await expectInput(den, { buttons: [BUTTON.east] });

  await button(page, "Who plays").click();
  await page.getByRole("dialog").getByText("sees controllers directly").waitFor();
  assert.equal(await page.getByLabel("plays as").count(), 1);
});

test("one person keeps one seat, until they ask for another", async (t) => {
  const { den, tab, page } = await startGame(t, { screen: "desktop" });
  const { gamepads } = tab;

  // Steam Input shows a controller twice, and both copies press the same button at once.
  await gamepads.plug(0);
  await gamepads.plug(1, { id: "Its copy" });
  const pressedAtMs = await page.evaluate(() => {
    const { fakeGamepads } = /** @type {FakedWindow} */ (window);
    fakeGamepads?.set(0, { 0: 1 }, {});
    fakeGamepads?.set(1, { 0: 1 }, {});
    dispatchEvent(new Event("gamepadconnected"));
    return performance.now();
  });
  await page.waitForFunction((dueMs) => performance.now() > dueMs, pressedAtMs + JOIN_DELAY_MS);
  await gamepads.set(0, {});
  await page.keyboard.down("KeyL");
  await expectInput(den, { buttons: [BUTTON.south, BUTTON.east] });
  await page.keyboard.up("KeyL");
  assert.deepEqual(await seatedPlayers(den), [1]);

  // Its battery runs out, and the person picks up one that the browser does not know.
  await gamepads.unplug(0);
  await gamepads.unplug(1);
  await gamepads.plug(2, { id: "Old stick", mapping: "", axes: [0, 0, -1, 0] });
  await gamepads.set(2, { buttons: { 2: 1 } });
  await expectInput(den, { buttons: [BUTTON.west] });
  await page.getByRole("listitem").getByText("does not know its layout").waitFor();
  assert.deepEqual(await seatedPlayers(den), [1]);

  await button(page, "Who plays").click();
  await page.getByLabel("Keyboard plays as").selectOption("A new player");
  await backToGame(page, "Back to the game");
  await page.keyboard.down("KeyI");
  await expectInput(den, { buttons: [BUTTON.north] }, 2);

  await button(page, "Who plays").click();
  await page.getByLabel("Keyboard plays as").selectOption("Not used");
  await eventually(async () => assert.deepEqual(await seatedPlayers(den), [1]));
});

test("the keyboard is a pad, with keys that can be changed and reset", async (t) => {
  const { den, page } = await startGame(t, { screen: "desktop" });
  const { keyboard } = page;
  await keyboard.down("KeyA");
  await keyboard.down("KeyD");
  await keyboard.down("Enter");
  await expectInput(den, { axes: { [AXIS.leftX]: FULL }, buttons: [BUTTON.start] });
  await keyboard.up("Enter");
  await keyboard.up("KeyD");
  await keyboard.down("KeyS");
  await checkInput(den, ({ axes }) => {
    assertNear(axes?.[AXIS.leftX], (FULL * (1 - Math.SQRT1_2)) / 2, 2);
    assertNear(axes?.[AXIS.leftY], (FULL * (1 + Math.SQRT1_2)) / 2, 2);
  });

  await keyboard.press("Escape");
  await expectInput(den, {});
  await keyboard.up("KeyA");
  await keyboard.up("KeyS");
  await page.getByRole("dialog").getByRole("button", { name: "Change keys" }).click();
  await button(page, "A button K").click();
  await keyboard.press("ControlLeft");
  await page.getByText("The browser needs that key").waitFor();
  await keyboard.press("Space");
  await button(page, "B button L").click();
  await keyboard.press("KeyJ");
  await page.getByText("B button is now J. X button is now L.").waitFor();

  await page.reload();
  await heading(page, "Player 1").waitFor();
  await keyboard.down("KeyK");
  await keyboard.down("KeyL");
  await expectInput(den, { buttons: [BUTTON.west] });
  await keyboard.down("Space");
  await expectInput(den, { buttons: [BUTTON.south, BUTTON.west] });
  await keyboard.up("Space");
  await keyboard.up("KeyK");
  await keyboard.up("KeyL");

  await button(page, "Change keys").click();
  await button(page, "Reset the keys").click();
  await backToGame(page, "Done");
  await keyboard.down("KeyL");
  await expectInput(den, { buttons: [BUTTON.east] });
});

test("a phone vibrates for as long as the game rumbles, unless that is turned off", async (t) => {
  const { den, tab, page } = await startGame(t);
  const latest = async () => (await tab.gamepads.vibrations()).at(-1);
  await rumble(den, 1, { left: FULL });
  await page.locator(".rumbling").waitFor();
  // Each call vibrates for half a second, so a longer rumble needs more of them.
  await eventually(async () => {
    assert.deepEqual((await tab.gamepads.vibrations()).slice(-3), [[500], [500], [500]]);
  });

  await rumble(den, 1, { right: FULL / 5 });
  await eventually(async () => assert.match(String(await latest()), /^20,30,20,30,/));

  await button(page, "Menu").click();
  await page.getByLabel("Vibrate when the game rumbles").uncheck();
  await eventually(async () => assert.equal(await latest(), 0));
  await page.locator(".rumbling").waitFor();

  await rumble(den, 1, {});
  await page.locator(".rumbling").waitFor({ state: "detached" });
});

test("on localhost, tilt is sent as motion and steers, and the screen is kept on", async (t) => {
  const den = await startHost(t);
  const { tab, page } = await joinGame(t, den, {
    url: (await den.padUrl()).replace(LAN_ADDRESS, "localhost"),
    context: { permissions: ["accelerometer", "gyroscope", "screen-wake-lock"] },
    async prepare({ devtools }) {
      for (const type of /** @type {const} */ ([
        "accelerometer",
        "linear-acceleration",
        "gyroscope",
      ])) {
        await devtools.send("Emulation.setSensorOverrideEnabled", { enabled: true, type });
      }
    },
  });
  // On its side, with its top to the left: the device's x points up the picture, and its y left.
  assert.equal(await page.evaluate(() => screen.orientation.angle), 90);
  await setSensor(tab, "linear-acceleration", [0, 0, 0]);
  await setSensor(tab, "accelerometer", [0, 0, GRAVITY]);
  await setSensor(tab, "gyroscope", [1, 2, 3]);

  await chooseInMenu(page, "Gyro");
  await checkInput(den, ({ gyro, accel, axes }) => {
    assert.deepEqual(roughly(gyro), [-2, 3, -1]);
    assert.deepEqual(roughly(accel), [0, GRAVITY, 0]);
    assert.equal(axes, undefined);
  });

  // Held upright like a wheel, and turned 45 degrees clockwise.
  await chooseInMenu(page, "Steering");
  await setSensor(tab, "accelerometer", [6.9, 6.9, 0]);
  await checkInput(den, ({ axes }) => assert.deepEqual(axes, { [AXIS.leftX]: FULL }));

  await chooseInMenu(page, "Off");
  await checkInput(den, ({ axes }) => assert.equal(axes, undefined));
  await button(page, "Menu").click();
  await page.getByText("The screen stays on while you play").waitFor();
  await button(page, "Full screen").click();
  await page.locator(":fullscreen").waitFor({ state: "attached" });
});

/**
 * Runs in the page. It changes a controller, and has the page look at once, if it is going to.
 * @param {{ index: number, buttons: object, axes: object }} change
 */
function setAndPoll({ index, buttons, axes }) {
  const { fakeGamepads } = /** @type {FakedWindow} */ (window);
  fakeGamepads?.set(index, buttons, axes);
  dispatchEvent(new Event("gamepadconnected"));
}

/**
 * @param {Tab} tab
 * @param {"accelerometer" | "linear-acceleration" | "gyroscope"} type
 * @param {[number, number, number]} reading
 */
function setSensor(tab, type, [x, y, z]) {
  const reading = { xyz: { x, y, z } };
  return tab.devtools.send("Emulation.setSensorOverrideReadings", { type, reading });
}

/**
 * To one decimal, since Chromium blurs its sensors.
 * @param {number[] | undefined} vector
 */
function roughly(vector) {
  return vector?.map((value) => Math.round(value * 10) / 10 + 0);
}
