// The control page during play. Each change is checked at the node.

import assert from "node:assert/strict";
import { test } from "node:test";

import { becomes, button, deviceAt, join, openControl } from "./control/setup.js";
import { openSection, peerAt, seat, startDen } from "./control/setup.js";
import { BUTTON, expectInput, joinGame } from "./pad/player.js";
import { eventually, pair, startNode } from "./support/index.js";
import { touchButton } from "./support/player.js";

/** @import { Locator, Page } from "playwright-core" */

/** Markup, and a mark that would turn the words after it around. */
const HOSTILE_NAME = "<img src=x onerror=alert(1)>\u202e";

/**
 * @param {Page} page
 * @param {Locator} from
 * @param {Locator} to
 */
async function drag(page, from, to) {
  await from.hover();
  await page.mouse.down();
  await to.hover();
  await page.mouse.up();
}

test("an evening with two guests, whose pads have the same name and id", async (t) => {
  const den = await startDen(t);
  const { node: sofa, pads } = await join(t, den);
  const { node: attic } = await join(t, den, { name: "attic" });
  const { page, fingers } = await openControl(t, den);
  const card = page.getByRole("article", { name: "Test pad from sofa" });
  const held = (/** @type {Locator} */ within) =>
    within
      .locator("[data-held]")
      .evaluateAll((parts) => parts.map((part) => part.getAttribute("data-control")));
  const players = async () => [
    (await deviceAt(den, sofa)).players ?? [],
    (await deviceAt(den, attic)).players ?? [],
  ];

  await t.test("a pad moves, and shows its battery and rumble", async () => {
    const axes = { 0: 65535, 5: 65535 };
    pads[0].set({ buttons: [0, 4], povs: { 0: 31500 }, axes, battery: { percent: 15 } });
    await becomes(() => held(card), ["south", "left_shoulder", "dpad_up", "dpad_left"]);
    assert.equal(await card.locator("[data-moved]").getAttribute("data-control"), "left_stick");
    assert.equal(await card.locator("[data-control=right_trigger]").getAttribute("width"), "34");
    assert.deepEqual(await held(seat(page, 2)), []);
    await card.getByText("15%").waitFor();
    pads[0].set({});
    await becomes(() => held(card), []);

    const target = { id: "pad", peer: sofa.fingerprint };
    den.send({ ...target, effect: { kind: "vibration", left: 40000, gain: 255 } });
    await card.getByText("Rumble").waitFor();
    den.send({ ...target, effect: { kind: "vibration" } });
    await card.getByText("Rumble").waitFor({ state: "detached" });
  });

  await t.test("a tap that is shorter than a frame is still drawn", async () => {
    await card.locator("[data-control=north]").evaluate((part) => {
      const note = () => document.body.toggleAttribute("data-saw-tap", true);
      new MutationObserver(note).observe(part, { attributeFilter: ["data-held"] });
      // The next frame comes late, as on a busy computer, so that the whole tap falls before it.
      const requestFrame = window.requestAnimationFrame;
      window.requestAnimationFrame = (draw) => {
        window.requestAnimationFrame = requestFrame;
        return window.setTimeout(draw, 200);
      };
    });
    pads[0].set({ buttons: [3] });
    pads[0].set({});
    await page.locator("[data-saw-tap]").waitFor();
    await becomes(() => held(card), []);
  });

  await t.test("Buzz reaches the pad", async () => {
    await button(seat(page, 2), "Buzz").click();
    await attic.next("effect", ({ effect }) => effect.left || effect.right);
    await page.getByText("Buzzed Test pad.").waitFor();
  });

  await t.test("pads are dragged between seats, and out of the game", async () => {
    const handle = button(card, "Move Test pad from sofa");
    await drag(page, handle, seat(page, 2));
    await seat(page, 2).getByText("sofa").waitFor();
    assert.deepEqual(await players(), [[2], [1]]);

    const bench = page.getByRole("region", { name: "Without a seat" });
    await drag(page, handle, bench);
    await bench.getByText("sofa").waitFor();
    assert.deepEqual(await players(), [[], [1]]);

    await fingers.down(0, handle);
    await fingers.move(0, seat(page, 9));
    await fingers.up(0);
    await seat(page, 9).getByText("sofa").waitFor();

    await handle.click();
    await button(page, "Player 16: Put here").click();
    await seat(page, 16).getByText("sofa").waitFor();
    assert.deepEqual(await players(), [[16], [1]]);
  });

  await t.test("a pad joins another on its seat", async () => {
    await button(card, "More…").click();
    await button(page, "Player 1").click();
    await page.getByRole("button", { name: "Player 1", exact: true, pressed: true }).waitFor();
    assert.deepEqual(await players(), [[1, 16], [1]]);
    await button(page, "Player 16").click();
    await becomes(players, [[1], [1]]);
    await button(page, "Done").click();
    await becomes(() => seat(page, 1).getByRole("article").count(), 2);
  });

  await t.test("one pad is muted", async () => {
    await button(card, "Mute").click();
    await card.getByText("Muted").waitFor();
    assert.equal((await deviceAt(den, sofa)).muted, true);
    assert.equal((await deviceAt(den, attic)).muted, false);
    await button(card, "Unmute").click();
    await becomes(async () => (await deviceAt(den, sofa)).muted, false);
  });

  await t.test("a map is made, changes what the game sees, and is reset", async () => {
    const map = async () => (await deviceAt(den, sofa)).map;
    await button(card, "More…").click();
    await button(page, /^Dead zones/).click();
    const dialog = page.getByRole("dialog").last();
    await page.getByRole("slider", { name: "Stick dead zone" }).fill("15");
    await page.getByRole("slider", { name: "Rumble" }).fill("50");
    const presses = [
      "Xbox",
      "Swap two…",
      "South (A)",
      "East (B)",
      "Invert an axis…",
      "Left stick Y",
    ];
    for (const name of [...presses, "Block one…", "Guide"]) {
      await button(dialog, name).click();
    }
    await becomes(map, {
      ...{ dead_zone: 15, trigger_dead_zone: 0, rumble: 50, force: 100, model: "xbox" },
      ...{ swapped: ["south=east"], inverted: ["left_y"], blocked: ["guide"] },
    });
    assert.equal((await deviceAt(den, attic)).map, undefined);
    pads[0].set({ buttons: [0, 10] });
    await becomes(() => held(dialog), ["east"]);

    await button(dialog, "Restore: Guide is blocked").click();
    await becomes(() => held(dialog), ["east", "guide"]);
    await button(dialog, "Reset all").click();
    await becomes(map, undefined);
    await becomes(() => page.getByRole("slider", { name: "Rumble" }).inputValue(), "100");
    await button(dialog, "Done").click();
  });

  await t.test("a guest is kicked and let back", async () => {
    await button(page, "Kick").click();
    await sofa.next("access", ({ access }) => access === "kicked");
    await page.keyboard.press("Escape");
    await openSection(page, "Paired");
    await button(page.getByRole("article", { name: "sofa" }), "Let back").click();
    await sofa.next("access", ({ access }) => access === "allowed");
    assert.equal((await peerAt(den, attic))?.access, "allowed");
  });

  await t.test("a graph follows the delay", async () => {
    const peer = page.getByRole("article", { name: "attic" });
    const line = peer
      .getByRole("img", { name: /^Round trip .* at most [\d.]+ ms$/ })
      .locator(".line");
    const before = await line.getAttribute("d");
    await eventually(async () => assert.notEqual(await line.getAttribute("d"), before));
    assert.match((await line.getAttribute("d")) ?? "", /^M[\d.]+ [\d.]+[\d. LM]*L600\.0 [\d.]+$/);
    assert.match(await peer.innerText(), /Direct[^]*Round trip\s+[\d.]+ ms[^]*Loss\s+[\d.]+%/);
  });

  await t.test("a computer is renamed, allowed a keyboard, and unpaired", async () => {
    await button(page.getByRole("article", { name: "attic" }), "Settings…").click();
    await page.getByLabel("Your name for it").fill("Sam");
    await page.keyboard.press("Enter");
    await page.getByRole("switch", { name: "Keyboards and mice", checked: false }).click();
    await page.getByRole("switch", { name: "Keyboards and mice", checked: true }).waitFor();
    const peer = await peerAt(den, attic);
    assert.deepEqual([peer?.name, peer?.gamepad_only], ["Sam", false]);

    await button(page, "Unpair…").click();
    await page.getByRole("dialog", { name: "Unpair Sam?" }).waitFor();
    assert(await peerAt(den, attic));
    await button(page, "Unpair").click();
    await becomes(() => page.getByRole("dialog").count(), 0);
    assert.equal(await peerAt(den, attic), undefined);
  });

  await t.test("the computer with the pad chooses who gets it, and as which player", async (t) => {
    const { page: atSofa } = await openControl(t, sofa);
    await atSofa.getByText("Used by den").waitFor();
    await button(atSofa, "Send to…").click();
    await button(atSofa, "Nobody: keep it here").click();
    await sofa.next("switched", ({ peer, everyone }) => peer === null && !everyone);
    await atSofa.getByText("Kept here").waitFor();
    await button(atSofa, "Send to…").click();
    await button(atSofa, "Only den").click();
    await sofa.next("switched", ({ peer }) => peer === den.fingerprint);

    await den.run("peers", "allow", "sofa", "assignments");
    await button(atSofa, "Player…").click();
    await button(atSofa, "Player 5").click();
    await becomes(async () => (await deviceAt(den, sofa)).players, [5]);

    await openSection(atSofa, "Paired");
    await button(atSofa, "Settings…").click();
    await atSofa.getByRole("switch", { name: "Gets all my pads" }).click();
    await atSofa.getByRole("switch", { name: "Gets Test pad", checked: true }).click();
    await becomes(async () => (await peerAt(sofa, den))?.share_only, []);
  });
});

test("a wheel moves too, and its hostile name stays text", async (t) => {
  const den = await startDen(t);
  const name = `${HOSTILE_NAME}${"W".repeat(20)}`;
  const wheel = { name, device_type: 22, axes: 3, buttons: 12 };
  const { pads } = await join(t, den, { name: HOSTILE_NAME, devices: [wheel] });
  const { page } = await openControl(t, den);

  pads[0].set({ buttons: [11], axes: { 0: 65535 } });
  await seat(page, 1).locator("[data-control=button_11][data-held]").waitFor();
  assert.equal(await seat(page, 1).locator("[data-control=axis_0]").getAttribute("width"), "90");

  for (const section of ["Players", "Paired", "Log"]) {
    await openSection(page, section);
    const main = page.getByRole("main");
    await main.getByText("<img src=x").first().waitFor();
    assert.equal(await main.locator("img").count(), 0);
    assert.doesNotMatch(await main.innerText(), /\u202e/);
    assert(await main.evaluate((element) => element.scrollWidth <= element.clientWidth));
  }
});

test("a computer that only shares mutes and kicks a browser, as the game sees", async (t) => {
  const sofa = await startNode(t, ["share", "--web=0"], { name: "sofa" });
  const den = await startDen(t);
  await pair(den, sofa);
  const { tab: phone } = await joinGame(t, sofa, { seat: "Connected" });
  await phone.fingers.down(0, touchButton(phone, "south"));
  const held = { buttons: [BUTTON.south] };
  await expectInput(den, held);

  const { page } = await openControl(t, sofa);
  const card = page.getByRole("article", { name: "Sam (Touch pad)" });
  /** @param {string} action */
  async function doToSam(action) {
    await openSection(page, "Paired");
    await button(page.getByRole("article", { name: "Sam", exact: true }), action).click();
    await openSection(page, "Players");
  }

  await doToSam("Mute");
  await expectInput(den, {});
  await card.getByText("Muted here").waitFor();
  await doToSam("Unmute");
  await expectInput(den, held);
  await card.getByText("Muted here").waitFor({ state: "detached" });

  await doToSam("Kick");
  await den.next("device_removed");
  await card.waitFor({ state: "detached" });
  await expectInput(den, {});
  await doToSam("Let back");
  await expectInput(den, held);
  await card.getByText("From a browser").waitFor();
});
