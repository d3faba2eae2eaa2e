// The pad page's touch controls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";

import {
  assertNear,
  AXIS,
  backToGame,
  BUTTON,
  button,
  centreOf,
  checkInput,
  chooseInMenu,
  expectInput,
  FULL,
  heading,
  setHidden,
  startGame,
} from "./pad/player.js";
import { eventually, SCREENS } from "./support/index.js";
import { assertInstantTapsArrive } from "./support/taps.js";

/** @import { Input } from "./support/events.js" */

test("fingers", async (t) => {
  const { den, tab, page, peer } = await startGame(t);
  const { fingers } = tab;

  /**
   * Runs a part of this test, and then takes all fingers away as a system gesture does.
   * @param {string} name
   * @param {() => Promise<void>} play Must leave a finger down.
   */
  const step = (name, play) =>
    t.test(name, async () => {
      await play().finally(() => fingers.cancel());
      await expectInput(den, {});
    });

  await step("several work at once, and each lets go of its own", async () => {
    const stick = await centreOf(tab, "Right stick");
    await fingers.down(0, stick);
    await fingers.move(0, { x: stick.x, y: stick.y - 100 });
    await fingers.down(1, button(page, "A"));
    await fingers.down(2, button(page, "Left shoulder"));
    await fingers.down(3, button(page, "Right trigger"));
    const axes = { [AXIS.rightY]: 0, [AXIS.rightTrigger]: FULL };
    await expectInput(den, { axes, buttons: [BUTTON.south, BUTTON.leftShoulder] });
    await fingers.up(1);
    await expectInput(den, { axes, buttons: [BUTTON.leftShoulder] });
  });

  await step("every button is the one that it says", async () => {
    const names = ["A", "B", "X", "Y", "Left shoulder", "Right shoulder", "Back", "Start"];
    names.push("Left stick click", "Right stick click", "Guide");
    for (const [index, name] of names.entries()) {
      await fingers.down(0, button(page, name));
      await expectInput(den, { buttons: [index] });
      await fingers.up(0);
    }
    await fingers.down(0, button(page, "Left trigger"));
    await expectInput(den, { axes: { [AXIS.leftTrigger]: FULL } });
  });

  await step("a thumb slides between buttons, but not onto Guide", async () => {
    const a = await centreOf(tab, "A");
    const x = await centreOf(tab, "X");
    await fingers.down(0, a);
    await fingers.move(0, { x: (a.x + x.x) / 2, y: (a.y + x.y) / 2 });
    await expectInput(den, { buttons: [BUTTON.south, BUTTON.west] });
    await fingers.move(0, x);
    await expectInput(den, { buttons: [BUTTON.west] });
    await fingers.move(0, button(page, "Guide"));
    await expectInput(den, {});
    await fingers.move(0, a);
    await expectInput(den, { buttons: [BUTTON.south] });
  });

  await step("a thumb rolls round the D-pad, through its diagonals", async () => {
    const { x, y } = await centreOf(tab, "D-pad");
    await fingers.down(0, { x, y });
    for (let degrees = 0; degrees < 360; degrees += 45) {
      const radians = (degrees * Math.PI) / 180;
      await fingers.move(0, { x: x + 50 * Math.sin(radians), y: y - 50 * Math.cos(radians) });
      await expectInput(den, { povs: { 0: degrees * 100 } });
    }
  });

  await step("a stick centres where the thumb lands, and follows it past the rim", async () => {
    const drawn = await centreOf(tab, "Left stick");
    const { x, y } = { x: drawn.x + 30, y: drawn.y - 40 };
    await fingers.down(0, { x, y });
    await fingers.move(0, { x: x + 26, y });
    await checkInput(den, ({ axes = {} }) => {
      assert.deepEqual(Object.keys(axes), [String(AXIS.leftX)]);
      assertNear(axes[AXIS.leftX], 0.75 * FULL, 0.05 * FULL);
    });
    await fingers.move(0, { x: x + 250, y });
    await expectInput(den, { axes: { [AXIS.leftX]: FULL } });
    await fingers.move(0, { x: x + 120, y });
    await expectInput(den, { axes: { [AXIS.leftX]: 0 } });
  });

  await step("losing the focus or being hidden lets go", async () => {
    await fingers.down(0, button(page, "A"));
    await page.keyboard.down("KeyL");
    await expectInput(den, { buttons: [BUTTON.south, BUTTON.east] });
    await page.evaluate(() => dispatchEvent(new Event("blur")));
    await expectInput(den, {});
    await page.keyboard.up("KeyL");

    await fingers.down(1, button(page, "X"));
    await expectInput(den, { buttons: [BUTTON.west] });
    await setHidden(page, true);
    await expectInput(den, {});
    await setHidden(page, false);
  });

  await step(
    "a pinch does not zoom or scroll, and the browser's gestures are cancelled",
    async () => {
      await fingers.down(0, { x: 400, y: 190 });
      await fingers.down(1, { x: 440, y: 190 });
      for (const spread of [40, 80, 160]) {
        await fingers.move(0, { x: 400 - spread, y: 190 - spread / 2 });
        await fingers.move(1, { x: 440 + spread, y: 190 + spread / 2 });
      }
      const view = await page.evaluate(() => [visualViewport?.scale, visualViewport?.pageTop]);
      assert.deepEqual(view, [1, 0]);
      const allowed = await button(page, "A").evaluate((control) =>
        ["touchstart", "gesturestart", "contextmenu", "selectstart"].filter((type) =>
          control.dispatchEvent(new Event(type, { bubbles: true, cancelable: true })),
        ),
      );
      assert.deepEqual(allowed, []);
    },
  );

  await t.test("taps that take no time at all reach the game, each of them", async () => {
    await assertInstantTapsArrive(den, [{ tab, peer, tune: [BUTTON.north, BUTTON.north] }]);
  });

  await t.test("a screen reader's click taps a button, or pushes in a direction", async () => {
    /** @type {[name: string, input: Input][]} */
    const clicks = [
      ["B", { buttons: [BUTTON.east] }],
      ["D-pad up", { povs: { 0: 0 } }],
      ["D-pad left", { povs: { 0: 27000 } }],
      ["Left stick right", { axes: { [AXIS.leftX]: FULL } }],
      ["Right stick up", { axes: { [AXIS.rightY]: 0 } }],
    ];
    for (const [name, input] of clicks) {
      // This is not about loss, so a click that a stall has swallowed is made again.
      const before = den.all("input").length;
      await eventually(async () => {
        await button(page, name).dispatchEvent("click");
        const since = den.all("input").slice(before);
        assert(
          since.some((event) => isDeepStrictEqual(event.input, input)),
          name,
        );
      });
      await expectInput(den, {});
    }
  });

  await t.test("a backed-up socket loses small stick moves, and no press or flick", async () => {
    const places = { stick: await centreOf(tab, "Left stick"), a: await centreOf(tab, "A") };
    const clear = await page.evaluate(playAndListSent, { ...places, backlogBytes: 0 });
    assert.deepEqual(clear, ["0 0.1", "0 0.2", "1 0.2", "0 0.2", "0 1.0", "0 0.0"]);
    const backedUp = await page.evaluate(playAndListSent, { ...places, backlogBytes: 100_000 });
    assert.deepEqual(backedUp, ["1 0.2", "0 0.2", "0 1.0", "0 0.0"]);
  });
});

test("a player who comes into play zoomed in can pinch out again", async (t) => {
  const { den, tab, page } = await startGame(t);
  const { fingers } = tab;
  const advice = page.getByText("Zoomed in");
  await tab.devtools.send("Emulation.setPageScaleFactor", { pageScaleFactor: 2 });
  await advice.waitFor();

  await eventually(async () => {
    await fingers.down(0, { x: 20, y: 150 });
    await fingers.down(1, { x: 400, y: 150 });
    for (const inset of [30, 60, 90, 120, 150]) {
      await fingers.move(0, { x: 20 + inset, y: 150 });
      await fingers.move(1, { x: 400 - inset, y: 150 });
    }
    await fingers.up(0);
    await fingers.up(1);
    assert.equal(await page.evaluate(() => visualViewport?.scale), 1);
  });
  await advice.waitFor({ state: "hidden" });
  await fingers.down(0, button(page, "A"));
  await expectInput(den, { buttons: [BUTTON.south] });
});

test("the racing layout steers, and has pedals that go part of the way", async (t) => {
  const { den, tab, page } = await startGame(t);
  await chooseInMenu(page, "Racing");
  await page.reload();
  await heading(page, "Player 1").waitFor();

  const wheel = await centreOf(tab, "Steering");
  await tab.fingers.down(0, wheel);
  await tab.fingers.move(0, { x: wheel.x - 120, y: wheel.y - 60 });
  const pedal = await centreOf(tab, "Go");
  await tab.fingers.down(1, { x: pedal.x, y: pedal.y - 20 });
  await expectInput(den, { axes: { [AXIS.leftX]: 0, [AXIS.rightTrigger]: FULL } });
  await tab.fingers.move(1, { x: pedal.x, y: pedal.y + 84 });
  await checkInput(den, ({ axes }) => assertNear(axes?.[AXIS.rightTrigger], FULL / 2, FULL / 20));
});

test("no layout has a control over another, under a notch or off the screen", async (t) => {
  const { tab, page } = await startGame(t);
  const screens = [
    { width: 568, height: 300, insets: { top: 0, left: 0, right: 0, bottom: 0 } },
    { width: 844, height: 390, insets: { top: 0, left: 47, right: 47, bottom: 21 } },
    { width: 390, height: 844, insets: { top: 47, left: 0, right: 0, bottom: 34 } },
    { width: 360, height: 560, insets: { top: 0, left: 0, right: 0, bottom: 0 } },
  ];
  for (const layout of ["Retro", "Racing", "Standard"]) {
    await chooseInMenu(page, layout);
    for (const { width, height, insets } of screens) {
      await tab.devtools.send("Emulation.setSafeAreaInsetsOverride", { insets });
      await page.setViewportSize({ width, height });
      await eventually(async () => {
        const faults = await page.evaluate(findLayoutFaults, insets);
        assert.deepEqual(faults, [], `${layout} at ${width} by ${height}: ${faults}`);
      });
    }
  }
});

test("controls can be moved and resized, for one orientation, until they are reset", async (t) => {
  const { den, tab, page } = await startGame(t);
  const boxOf = (/** @type {string} */ name) => button(page, name).boundingBox();
  const [firstA, firstB] = [await boxOf("A"), await boxOf("B")];
  assert(firstA && firstB);
  const oldPlace = await centreOf(tab, "A");
  const newPlace = { x: 422, y: 230 };

  await button(page, "Menu").click();
  await button(page, "Move controls").click();
  await tab.fingers.down(0, oldPlace);
  await tab.fingers.move(0, newPlace);
  await tab.fingers.up(0);
  await button(page, "Larger").click();
  await button(page, "B").focus();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("-");
  await backToGame(page, "Done");

  await page.reload();
  await heading(page, "Player 1").waitFor();
  assertNear((await boxOf("A"))?.width, firstA.width * 1.1, 1);
  assertNear((await boxOf("B"))?.width, firstB.width * 0.9, 1);
  assertNear((await centreOf(tab, "B")).y, firstB.y + firstB.height / 2 - 8, 1);
  const presses = den.all("input").filter(({ input }) => Object.keys(input).length > 0);
  assert.deepEqual(presses, [], "editing must not reach the game");

  await tab.fingers.down(0, oldPlace);
  await tab.fingers.down(1, button(page, "Y"));
  await expectInput(den, { buttons: [BUTTON.north] });
  await tab.fingers.down(2, newPlace);
  await expectInput(den, { buttons: [BUTTON.south, BUTTON.north] });

  await page.setViewportSize(SCREENS.uprightPhone.viewport);
  await expectInput(den, {});
  await tab.fingers.cancel();
  assertNear((await centreOf(tab, "A")).x, (await centreOf(tab, "Y")).x, 1);

  await page.setViewportSize(SCREENS.phone.viewport);
  await button(page, "Menu").click();
  await button(page, "Move controls").click();
  await button(page, "Reset").click();
  assert.deepEqual([await boxOf("A"), await boxOf("B")], [firstA, firstB]);
});

/**
 * Runs in the page. It nudges the stick twice, taps A, and flicks the stick, all in one task, so
 * whatever it lists was sent from within an event's handler.
 * @param {Record<"stick" | "a", { x: number, y: number }> & { backlogBytes: number }} scene
 * @returns {string[]} The buttons and the stick's x in each message.
 */
function playAndListSent({ stick, a, backlogBytes }) {
  /** @type {string[]} */
  const sent = [];
  const original = Object.getOwnPropertyDescriptors(WebSocket.prototype);
  Object.defineProperty(WebSocket.prototype, "bufferedAmount", { get: () => backlogBytes });
  WebSocket.prototype.send = (text) => {
    const { input } = JSON.parse(String(text));
    sent.push(`${input.buttons} ${input.sticks[0].toFixed(1)}`);
  };
  /** @type {[type: string, pointerId: number, clientX: number, clientY: number][]} */
  const events = [
    ["pointerdown", 1, stick.x, stick.y],
    ["pointermove", 1, stick.x + 5, stick.y],
    ["pointermove", 1, stick.x + 10, stick.y],
    ["pointerdown", 2, a.x, a.y],
    ["pointerup", 2, a.x, a.y],
    ["pointermove", 1, stick.x + 90, stick.y],
    ["pointerup", 1, stick.x + 90, stick.y],
  ];
  for (const [type, pointerId, clientX, clientY] of events) {
    const event = new PointerEvent(type, { bubbles: true, pointerId, clientX, clientY });
    document.elementFromPoint(clientX, clientY)?.dispatchEvent(event);
  }
  Object.defineProperties(WebSocket.prototype, original);
  return sent;
}

/**
 * Runs in the page.
 * @param {Record<"top" | "left" | "right" | "bottom", number>} insets
 */
function findLayoutFaults(insets) {
  const shapes = [...document.querySelectorAll(".control, .status-bar")].map((drawn) => {
    const box = drawn.getBoundingClientRect();
    const radius = drawn.classList.contains("round") ? box.width / 2 : 0;
    return { name: drawn.getAttribute("aria-label") ?? "status bar", box, radius };
  });
  const faults = shapes.length < 10 ? ["controls are missing"] : [];
  for (const [index, { name, box, radius }] of shapes.entries()) {
    const margins = [
      box.left - insets.left,
      box.top - insets.top,
      innerWidth - insets.right - box.right,
      innerHeight - insets.bottom - box.bottom,
    ];
    if (Math.min(...margins) < 0 || Math.min(box.width, box.height) < 24) {
      faults.push(`${name} is out of reach`);
    }
    for (const other of shapes.slice(index + 1)) {
      // Each shape is a rectangle, or a point, that has been grown by its radius.
      const radii = radius + other.radius;
      const across = Math.max(box.left - other.box.right, other.box.left - box.right) + radii;
      const down = Math.max(box.top - other.box.bottom, other.box.top - box.bottom) + radii;
      if (Math.hypot(Math.max(across, 0), Math.max(down, 0)) <= radii) {
        faults.push(`${name} touches ${other.name}`);
      }
    }
  }
  return faults;
}
