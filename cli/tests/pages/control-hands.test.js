// The control page without a mouse: by a gamepad alone at a Deck's size, and by keys alone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { CHORD_DOWN, CHORD_UP, following, steerTo, takePage, tap } from "./control/hands.js";
import { becomes, button, deviceAt, hasFocus, join, openControl } from "./control/setup.js";
import { peerAt, seat, shownDigits, startDen } from "./control/setup.js";
import { startOwner } from "./support/index.js";

/** @import { Locator } from "playwright-core" */

test("a gamepad alone types a name, pairs, moves a pad and maps it", async (t) => {
  const den = await startDen(t);
  const { node: sofa } = await startOwner(t, { name: "tv" });
  const tab = await openControl(t, den);
  const { page, gamepads } = tab;
  /** @param {Locator} control */
  const reach = (control) => steerTo(control, (direction) => tap(page, direction));
  /** @param {Locator} control */
  const press = async (control) => {
    await reach(control);
    await tap(page, "a");
  };
  await gamepads.plug(0);
  await takePage(tab);

  await press(page.getByLabel("name or address"));
  await press(button(page, "t"));
  await press(button(page, "y"));
  await tap(page, "x");
  await press(button(page, "v"));
  await tap(page, "b");
  assert.equal(await page.getByRole("textbox", { name: "name or address" }).inputValue(), "tv");
  await press(button(page, "Call"));

  const { sas } = await sofa.approve();
  assert.equal(await shownDigits(page), sas);
  await page.locator("[data-prompt=armed]").waitFor();
  await press(button(page, "Yes, they match"));
  assert.equal((await den.status()).confirm?.sas, sas, "a tap of A must not approve");
  await gamepads.set(0, { buttons: { 0: 1 } });
  await den.next("paired");
  await gamepads.set(0, { buttons: { 0: 0 } });

  const handle = button(page, "Move Test pad from tv");
  await press(handle);
  await tap(page, "right");
  await tap(page, "b");
  assert(await hasFocus(handle), "B puts it back");
  await tap(page, "a");
  await press(button(page, "Player 6: Put here"));
  await seat(page, 6).getByText("tv").waitFor();
  assert.equal((await deviceAt(den, sofa)).player, 6);

  await becomes(() => hasFocus(handle), true);
  await tap(page, "x");
  await press(button(page, /^Dead zones/));
  await reach(page.getByRole("slider", { name: "Stick dead zone" }));
  await tap(page, "right");
  await tap(page, "right");
  await becomes(async () => (await deviceAt(den, sofa)).map?.dead_zone, 10);
  // The stick does as the D-pad does, and repeats while it is held.
  await gamepads.set(0, { axes: { 0: -1 } });
  await becomes(async () => (await deviceAt(den, sofa)).map, undefined);
  await gamepads.set(0, { axes: { 0: 0 } });
  await tap(page, "b");
  await tap(page, "b");

  await tap(page, "rb");
  await press(button(page, "Mute"));
  await becomes(async () => (await peerAt(den, sofa))?.access, "muted");
});

test("play does not work the page, and a guest's pad cannot take it", async (t) => {
  const den = await startDen(t);
  const { pads } = await join(t, den);
  const tab = await openControl(t, den);
  const { page, gamepads } = tab;
  const section = () => page.locator("[aria-current=page]").innerText();
  await gamepads.plug(0);
  await following(page);

  await tap(page, "rb");
  assert.equal(await section(), "Players");

  // Pad 0 now stands for the guest's virtual pad, which does whatever the guest's own does.
  pads[0].set({ buttons: [6, 7] });
  await page.locator("[data-control=start][data-held]").waitFor();
  await gamepads.set(0, CHORD_DOWN);
  await page.getByText("Only this computer's own pads").waitFor();
  pads[0].set({ battery: { percent: 50 } });
  await gamepads.set(0, CHORD_UP);
  await tap(page, "rb");
  assert.equal(await section(), "Players");

  // The picture follows the node's events and the battery its status, so both have the release.
  await page.locator("[data-control=start][data-held]").waitFor({ state: "detached" });
  await page.getByText("50%").waitFor();
  await takePage(tab);
  await gamepads.plug(1);
  await gamepads.tap(1, 5);
  assert.equal(await section(), "Players", "only the pad that was given the page works it");
  await tap(page, "rb");
  assert.equal(await section(), "Paired");

  // A trigger means play.
  await gamepads.tap(0, 7);
  await tap(page, "rb");
  assert.equal(await section(), "Paired");

  // A page that is driven by a test always has the focus, so losing it has to be pretended.
  await takePage(tab);
  await page.evaluate(() => Object.assign(document, { hasFocus: () => false }) && undefined);
  await page.getByText("Hold to let go").waitFor({ state: "detached" });
  await page.evaluate(() => Reflect.deleteProperty(document, "hasFocus"));
  await tap(page, "rb");
  assert.equal(await section(), "Paired");
});

test("keys alone pair, move a pad and mute it", async (t) => {
  const den = await startDen(t);
  const { node: sofa } = await startOwner(t);
  const { page } = await openControl(t, den, { screen: "desktop" });
  const keys = { up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight" };
  /** @param {Locator} control */
  const tabTo = (control) => steerTo(control, () => page.keyboard.press("Tab"));

  await tabTo(button(page, /^Pair with sofa/));
  await page.keyboard.press("Enter");
  await sofa.approve();
  await page.locator("[data-prompt=armed]").waitFor();
  await tabTo(button(page, "Yes, they match"));
  await page.keyboard.press("Enter");

  const handle = button(page, "Move Test pad from sofa");
  await tabTo(handle);
  await page.keyboard.press("Space");
  await steerTo(button(page, "Player 7: Put here"), (way) => page.keyboard.press(keys[way]));
  await page.keyboard.press("Space");
  await seat(page, 7).getByText("sofa").waitFor();
  assert.equal((await deviceAt(den, sofa)).player, 7);

  // The focus follows the pad, even when something else moves it.
  await becomes(() => hasFocus(handle), true);
  await den.run("assign", "7", "3");
  await seat(page, 3).getByText("sofa").waitFor();
  assert(await hasFocus(handle));

  await tabTo(button(page, "Mute"));
  await page.keyboard.press("Enter");
  await becomes(() => hasFocus(button(page, "Unmute")), true);
  assert.equal((await deviceAt(den, sofa)).muted, true);
});
