// The control page with little to show: its secret, a node that has stopped, and the check-up.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { becomes, button, hasFocus, openControl } from "./control/setup.js";
import { openSection, startDen } from "./control/setup.js";
import { openTab, pair, startOwner } from "./support/index.js";

/** @import { Check } from "../../src/web/pages/control/protocol.js" */

const LOCKED = { name: "This page is locked" };

test("the secret leaves the address, outlives a reload, and must be the right one", async (t) => {
  const den = await startDen(t);
  const url = await den.controlUrl();
  const bare = url.slice(0, url.indexOf("#"));
  const { page } = await openTab(t, bare);
  await page.getByRole("heading", LOCKED).waitFor();

  await page.goto(url);
  await openSection(page, "Log");
  assert.equal(page.url(), bare);
  await page.reload();
  await page.getByRole("heading", { name: "Log" }).waitFor();

  await page.goto(`${bare}#wrong`);
  await page.getByRole("heading", LOCKED).waitFor();
  assert.match(await page.getByRole("alert").innerText(), /padlink ui/);

  await page.goto(url);
  await page.getByRole("navigation").waitFor();
  await den.run("ui", "--renew");
  await page.getByRole("heading", LOCKED).waitFor();
});

test("empty states are explained, typing is undisturbed, and the node is stopped", async (t) => {
  const den = await startDen(t);
  const { page } = await openControl(t, den);
  const field = page.getByLabel("name or address");
  await field.fill("half");
  await openSection(page, "Players");
  await page.getByRole("heading", { name: "Nobody is paired yet" }).waitFor();
  await button(page, "Connect someone").click();

  // A computer appears above the field while it is being typed in.
  await field.press("End");
  await page.keyboard.press("ArrowLeft");
  const { node: sofa } = await startOwner(t);
  await button(page, /^Pair with sofa/).waitFor();
  await page.keyboard.type("!");
  assert.equal(await field.inputValue(), "hal!f");

  await pair(sofa, den);
  await page.getByRole("article", { name: "Test pad from sofa" }).waitFor();
  await sofa.stop();
  await page.getByRole("heading", { name: "No pads yet" }).waitFor();
  await openSection(page, "Paired");
  await page.getByText("Not connected").waitFor();

  await button(page, "Stop padlink").click();
  assert(await hasFocus(button(page, "Cancel")));
  await button(page, "Stop it").click();
  await page.getByRole("heading", { name: "padlink has stopped" }).waitFor();
  await becomes(() => den.child.exitCode, 0);
});

test("the check-up shows each of the node's findings, with its fix", async (t) => {
  const den = await startDen(t);
  const { page } = await openControl(t, den);
  /** @type {Check[]} */
  let checks = [];
  page.on("websocket", (socket) =>
    socket.on(
      "framereceived",
      ({ payload }) => (checks = JSON.parse(`${payload}`).checks ?? checks),
    ),
  );

  await openSection(page, "Check-up");
  await page.getByText(/to look at|Everything is in order/).waitFor();
  await becomes(() => checks.some(({ name }) => name === "ports"), true);
  for (const { name, detail, fix } of checks) {
    const heading = page.getByRole("heading", { name: name.replaceAll("_", " "), exact: true });
    const shown = await page.getByRole("listitem").filter({ has: heading }).textContent();
    for (const text of [detail, ...fix]) {
      assert(shown?.includes(text.replaceAll("`", "")), `${text} is not in: ${shown}`);
    }
  }
});

test("no style sheet has a colour that an older browser would leave out", () => {
  const pages = new URL("../../src/web/pages/", import.meta.url);
  const files = readdirSync(pages, { recursive: true, encoding: "utf8" });
  const sheets = files.filter((file) => file.endsWith(".css"));
  assert(sheets.length > 0);
  for (const sheet of sheets) {
    const text = readFileSync(new URL(sheet, pages), "utf8");
    assert.equal(/light-dark\(|color-mix\(/.exec(text)?.[0], undefined, sheet);
  }
});
