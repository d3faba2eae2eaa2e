// The control page's section Connect: roles, pairing, and the pad page's link.

import assert from "node:assert/strict";
import { test } from "node:test";

import { becomes, button, openControl, openSection, peerAt } from "./control/setup.js";
import { seat, shownDigits, startDen } from "./control/setup.js";
import { LAN_ADDRESS, eventually, startNode, startOwner } from "./support/index.js";
import { askToJoin } from "./support/player.js";

test("two nodes pair by clicks alone, and the pad takes a seat", async (t) => {
  const den = await startDen(t);
  const { node: sofa } = await startOwner(t);
  const { page: atDen } = await openControl(t, den);
  const { page: atSofa } = await openControl(t, sofa);

  // Pairing is closed at den, as it is after a start from the desktop.
  await button(atDen, "Close pairing").click();
  await becomes(async () => (await den.status()).pairing_open, false);
  await openSection(atDen, "Log");
  await button(atSofa, /^Pair with den at /).click();
  await button(atDen, "Open pairing now").click();
  await becomes(async () => (await den.status()).pairing_open, true);
  await button(atSofa, "Call again").click();

  const { sas } = await den.next("confirm");
  assert.deepEqual([await shownDigits(atDen), await shownDigits(atSofa)], [sas, sas]);
  await button(atSofa, "Yes, they match").click();
  // Whoever answers first can still read the digits out.
  await atSofa.getByText(`to confirm ${sas.slice(0, 3)} ${sas.slice(3)}`).waitFor();
  assert.equal(await peerAt(den, sofa), undefined);
  await button(atDen, "Yes, they match").click();

  await atSofa.getByText("Used by den").waitFor();
  await openSection(atDen, "Players");
  await seat(atDen, 1).getByRole("article", { name: "Test pad from sofa" }).waitFor();
  assert.equal((await peerAt(den, sofa))?.expiry_unix_s, null);
});

test("a stray press cannot approve, and declining pairs nobody", async (t) => {
  const den = await startDen(t);
  const { node: sofa } = await startOwner(t);
  const { page } = await openControl(t, den);
  await page.getByLabel("name or address").fill("half-typ");

  // It presses "Yes" in the very instant in which the prompt appears.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const yes = document.querySelector("[role=alertdialog] .primary");
      if (yes instanceof HTMLElement) {
        observer.disconnect();
        yes.click();
        document.body.dataset.wasPressed = "yes";
      }
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await sofa.run("pair", `${LAN_ADDRESS}:${den.port}`);
  const { sas } = await sofa.approve();
  await page.locator("[data-was-pressed] [data-prompt=armed]").waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Space");
  assert.equal((await den.status()).confirm?.sas, sas);

  await button(page, "No, decline").click();
  await eventually(() => assert.match(sofa.messages, /Cannot link/));
  assert.deepEqual([(await den.status()).peers, (await sofa.status()).peers], [[], []]);
  await page.getByRole("alertdialog").waitFor({ state: "detached" });
  await page.keyboard.type("ed");
  assert.equal(await page.getByLabel("name or address").inputValue(), "half-typed");
});

test("a computer that is called by its address can be a guest", async (t) => {
  const den = await startDen(t);
  const { node: sofa } = await startOwner(t);
  const { page, devtools } = await openControl(t, den);

  await page.getByLabel("name or address").fill("sofa:port");
  await button(page, "Call").click();
  await page.locator(".message").getByText(/port/).waitFor();

  await button(page, "Guest for 3 hours").click();
  await page.getByLabel("name or address").fill(`${LAN_ADDRESS}:${sofa.port}`);
  await button(page, "Call").click();
  await sofa.approve();
  await page.getByRole("alertdialog").getByText("as a guest for 3 hours").waitFor();
  const { nodes } = await devtools.send("Accessibility.getFullAXTree");
  const spoken = nodes.find(({ role }) => role?.value === "alertdialog")?.description?.value;
  assert.match(String(spoken), /Does sofa show .* as a guest for 3 hours/);
  await button(page, "Yes, they match").click();
  await seat(page, 1).getByText("sofa").waitFor();

  const peer = await peerAt(den, sofa);
  const stayS = Number(peer?.expiry_unix_s) - Number(peer?.paired_unix_s);
  assert.equal(Math.round(stayS / 3600), 3);
  await openSection(page, "Paired");
  await page.getByText("Guest, 3 hours left").waitFor();
});

test("the role is chosen on the page, which shows why one cannot be taken", async (t) => {
  const den = await startDen(t);
  const { page } = await openControl(t, den);

  await button(page, /^Share my pads/).click();
  await page.getByRole("button", { name: /^Share my pads/, pressed: true }).waitFor();
  assert.equal((await den.status()).role, "share");

  // To play, it would now need a sound file that does not exist.
  await den.run("set", "sound_file", "/nowhere/cheer.wav");
  await button(page, /^Play here/).click();
  await page.getByRole("alert").getByText("cheer.wav").waitFor();
  await page.getByRole("button", { name: /^Share my pads/, pressed: true }).waitFor();
  assert.equal((await den.status()).role, "share");
});

test("an invitation is made, copied and entered, each side after a warning", async (t) => {
  const den = await startDen(t);
  const context = { permissions: ["clipboard-read", "clipboard-write"] };
  const { page } = await openControl(t, den, { context });
  /** @type {string[]} */
  const sent = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => sent.push(`${payload}`)),
  );

  await button(page, "Make an invitation").click();
  await page.getByRole("dialog", { name: "Use the internet?" }).waitFor();
  await button(page, "Cancel").click();
  assert.equal(sent.join().includes('"internet"'), false);

  await button(page, "Make an invitation").click();
  await button(page, "Make a code").click();
  const { code } = await den.next("code");
  await button(page, "Copy the code").click();
  await becomes(() => page.evaluate(() => navigator.clipboard.readText()), code);
  assert.equal(sent.join().includes('"internet":true'), true);

  // A code gets the warning in the field for names too.
  const { node: sofa } = await startOwner(t);
  const { page: atSofa } = await openControl(t, sofa);
  await atSofa.getByLabel("name or address").fill(code);
  await button(atSofa, "Call").click();
  await button(atSofa.getByRole("dialog", { name: "Use the internet?" }), "Cancel").click();

  await atSofa.getByLabel("The code").fill(code);
  await button(atSofa, "Join").click();
  await button(atSofa, "Call the code").click();
  await Promise.all([den.approve(), sofa.approve()]);
  await seat(page, 1).getByText("sofa").waitFor();
});

test("the pad page's link is shown, renewed and turned off, and a phone is approved", async (t) => {
  const den = await startNode(t, ["use", "--print", "--web=0"]);
  const { page } = await openControl(t, den);
  const link = page.locator("#pad-link");
  const qrCode = page.getByRole("img", { name: "QR code" }).locator("path");

  const firstUrl = await den.padUrl();
  await becomes(() => link.innerText(), firstUrl);
  const firstPicture = await qrCode.getAttribute("d");
  // Every QR code starts with the top edge of a square that is seven modules wide.
  assert.match(firstPicture ?? "", /^M0 0h7v1/);

  await button(page, "New link").click();
  await button(page, "Replace it").click();
  await eventually(async () => assert.notEqual(await link.innerText(), firstUrl));
  const url = await link.innerText();
  assert.equal((await den.run("web")).url, url);
  assert.notEqual(await qrCode.getAttribute("d"), firstPicture);

  await askToJoin(t, url);
  await page.getByRole("alertdialog", { name: "A browser wants to play" }).waitFor();
  assert.equal(await shownDigits(page), (await den.next("confirm")).sas);
  await button(page, "Yes, they match").click();
  await den.next("placed", ({ player }) => player === 1);

  const { web_port: port } = await den.status();
  await page.getByRole("switch", { name: "Pad page", checked: true }).click();
  await becomes(async () => (await den.status()).web_port, null);
  await link.waitFor({ state: "detached" });
  await page.getByRole("switch", { name: "Pad page", checked: false }).click();
  await becomes(async () => (await den.status()).web_port, port);
  await link.waitFor();
});
