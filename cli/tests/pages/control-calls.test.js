// The control page while a call or an invitation does not get through.

import assert from "node:assert/strict";
import { test } from "node:test";

import { isSameDestination } from "../../src/web/pages/control/destination.js";
import { button, openControl, startDen } from "./control/setup.js";
import { LAN_ADDRESS, startOwner } from "./support/index.js";
import { rewriteMessages } from "./support/rewrite.js";

test("a call shows its own failure, and not another call's or a stranger's", async (t) => {
  const den = await startDen(t);
  const { node: sofa } = await startOwner(t);
  const { page } = await openControl(t, den);
  const notice = page.locator(".notice");
  const banner = page.locator("main .banner");

  // Nothing listens on these ports. The node spells the first without its zero.
  await page.getByLabel("name or address").fill(`${LAN_ADDRESS}:09`);
  await button(page, "Call").click();
  await notice.getByText(`Cannot link with ${LAN_ADDRESS}:9:`).waitFor();
  await den.run("pair", `${LAN_ADDRESS}:7`);
  await notice.getByText(`Cannot link with ${LAN_ADDRESS}:7:`).waitFor();
  await banner.getByText(`Cannot link with ${LAN_ADDRESS}:9:`).waitFor();

  await sofa.run("pair", `${LAN_ADDRESS}:${den.port}`);
  await den.next("confirm");
  await sofa.decline();
  await notice.getByText("Not paired with sofa").waitFor();
  await button(banner, "Stop calling").click();
  await banner.waitFor({ state: "detached" });
});

test("a call is known by however the node spells it", () => {
  const code = "041WP-03H19-ABCDE-FGHJK-MNPQR-STVWX-YZ012-34567-89ABC";
  const attic = {
    peer: "c0ffee11",
    name: "attic",
    label: "attic (c0ff)",
    address: "10.0.0.7:27500",
  };
  /** @type {[dialled: string, typed: string, isSame: boolean][]} */
  const cases = [
    ["den:27500", " Den ", true],
    ["den", "den:27500", true],
    ["den:27510", "den", false],
    ["fd00::9", "[fd00::9]", true],
    ["10.0.0.1", "10.0.0.11", false],
    [code, `Code: ${code.toLowerCase().replaceAll("0", "o").replaceAll("-", " ")}`, true],
    [code, code.replace("ABC", "CBA"), false],
    ["den", code, false],
    [attic.label, "Attic:27510", true],
    [attic.label, "10.0.0.7", true],
    [attic.label, "c0ffee", true],
    [attic.label, code, true],
    [attic.label, "den", false],
  ];
  for (const [dialled, typed, isSame] of cases) {
    assert.equal(isSameDestination(dialled, typed, [attic]), isSame, `${dialled} for ${typed}`);
  }
});

test("closing pairing ends the wait for a code that does not come", async (t) => {
  const den = await startDen(t);
  const { page } = await openControl(t, den, {
    prepare: (tab) => rewriteMessages(tab, (text) => text.replace(/"code":"[^"]*"/, '"code":null')),
  });
  for (const wayOut of ["Close pairing", "Stop waiting"]) {
    await button(page, "Make an invitation").click();
    await button(page, "Make a code").click();
    await page.getByText("Making a code").waitFor();
    await button(page, wayOut).click();
    await button(page, "Make an invitation").waitFor();
  }
});
