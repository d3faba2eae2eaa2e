// What the pages' tests are built from. Run them with ci/pages, which gives them a LAN of their own
// with no route out.
//
//     test("a touch reaches the game", async (t) => {
//       const den = await startNode(t, ["use", "--print", "--web=0"]);
//       const phone = await openTab(t, await den.padUrl(), { screen: "phone" });
//       await den.approve();
//       await phone.fingers.down(0, phone.page.getByRole("button", { name: "A" }));
//       await den.next("input", ({ input }) => input.buttons?.includes(0));
//     });
//
// | From         | Comes                                                                       |
// |--------------|-----------------------------------------------------------------------------|
// | node.js      | `startNode`: a real padlink, with its events, prompts and commands          |
// | owner.js     | `startOwner`, `pair`: a second computer, with a pad that the test moves     |
// | browser.js   | `openTab`: a page in Chromium, which fails the test if the page misbehaves  |
// | fingers.js   | `tab.fingers`: several touches at once                                      |
// | gamepads.js  | `tab.gamepads`: pads behind the Gamepad API, and the rumble that they get   |
// | wait.js      | `eventually`: repeats an assertion about a page until it holds              |
// | scope.js     | `wholeFile`, `defer`: how long all of these last                            |
//
// Fewer tests need these, which are imported by their own names: player.js joins through the pad
// page, clients.js has raw HTTP and WebSocket clients, site.js serves a page that is not padlink's,
// and guest.js boots the guest kernel.
//
// Whatever is started for a test `t` ends with it, the newest first. Pass `wholeFile` in place of
// `t` for something that a file's tests share. Every wait gives up after `PATIENCE_MS`, and says
// what it saw instead.

export { openTab, SCREENS, Tab } from "./browser.js";
export { LAN_ADDRESS, PadlinkNode, startNode } from "./node.js";
export { pair, startOwner } from "./owner.js";
export { defer, temporaryDirectory, wholeFile } from "./scope.js";
export { eventually, PATIENCE_MS } from "./wait.js";
