// The whole way, with nothing faked but the vibrator: from a finger on the pad page to a game that
// reads a kernel gamepad, and back.

import assert from "node:assert/strict";
import { test } from "node:test";

import { pointOf } from "./support/fingers.js";
import { GUEST_PATIENCE_MS, startGuest } from "./support/guest.js";
import { eventually } from "./support/index.js";
import { askToJoin, seatHeading, touchButton } from "./support/player.js";

/** @import { Line } from "./support/guest.js" */

const BTN_SOUTH = 0x130;
const ABS_X = 0;
const AXIS_MAX = 32767;

const RUMBLE = { strong: 40000, weak: 9000 };

test("a touch reaches a kernel gamepad, and the game's rumble reaches the page", async (t) => {
  const guest = startGuest(t, RUMBLE);
  let cursor = 0;
  /** @param {(line: Line) => unknown} wanted */
  async function next(wanted) {
    const index = await guest.find(`${wanted}`, wanted, cursor, GUEST_PATIENCE_MS);
    cursor = index + 1;
    return guest.items[index];
  }

  const { url } = await next(({ event }) => event === "web");
  assert(url);
  let lastSeats = "";
  const phone = await askToJoin(t, url, {
    prepare: ({ page }) => {
      page.on("websocket", (socket) => {
        socket.on("framereceived", ({ payload }) => {
          lastSeats = payload.includes('"playing"') ? `${payload}` : lastSeats;
        });
      });
    },
  });
  const rumbleSent = () => JSON.parse(lastSeats).playing.pads[0].rumble;
  const lastVibration = async () => (await phone.gamepads.vibrations()).at(-1);
  await next(({ game }) => game === "opened");
  await seatHeading(phone, "Player 1").waitFor();
  assert.deepEqual(await phone.gamepads.vibrations(), []);

  await phone.fingers.down(0, touchButton(phone, "south"));
  await next(({ game, code, value }) => game === "key" && code === BTN_SOUTH && value === 1);
  await eventually(() => assert.deepEqual(rumbleSent(), [RUMBLE.strong, RUMBLE.weak, 0, 0]));
  await eventually(async () => assert(await lastVibration(), "the phone does not vibrate"));

  await phone.fingers.up(0);
  await next(({ game, code, value }) => game === "key" && code === BTN_SOUTH && value === 0);
  await eventually(() => assert.deepEqual(rumbleSent(), [0, 0, 0, 0]));
  await eventually(async () => assert.equal(await lastVibration(), 0));

  const stick = await pointOf(touchButton(phone, "left_stick"));
  await phone.fingers.down(1, stick);
  await phone.fingers.move(1, { x: stick.x + 150, y: stick.y });
  await next(({ game, code, value }) => game === "axis" && code === ABS_X && value === AXIS_MAX);
});
