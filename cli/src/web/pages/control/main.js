// The control page: a second door to the node's control socket. It shows what the node says and
// sends what the user chooses, and the node decides everything.
//
//   node.js, traffic.js  ->  store.js  ->  page.js and the sections  ->  view.js  ->  the screen
//   the mouse, commands.js (keys), gamepad.js  ->  a control's listener  ->  node.js

import { dropIfGone } from "./carry.js";
import { takeKey } from "./commands.js";
import { watchGamepads } from "./gamepad.js";
import { recordDelays } from "./graph.js";
import { drawFiguresSoon } from "./live.js";
import { followLog } from "./log.js";
import { onStatus, stayConnected } from "./node.js";
import { followPadPage } from "./pad-page.js";
import { drawPage } from "./page.js";
import { followPairing } from "./pairing.js";
import { disarmPrompt, followPrompt } from "./prompt.js";
import { takeSecret } from "./secret.js";
import { chooseFirstSection } from "./sections.js";
import { watchGuestsInput, watchStatus } from "./steering.js";
import { drawWith, redraw } from "./store.js";
import { followWhileVisible, onTraffic } from "./traffic.js";

takeSecret();
// A new link that is opened in this tab differs only after the `#`, so it loads no new page.
window.addEventListener("hashchange", () => location.reload());

onStatus((status, before) => {
  chooseFirstSection(status);
  followPairing(status, before);
  followPrompt(status, before);
  watchStatus(status, before);
  recordDelays(status);
  dropIfGone();
  followWhileVisible();
  void followPadPage(status);
  void followLog();
});
onTraffic(watchGuestsInput);
onTraffic(drawFiguresSoon);

window.addEventListener("keydown", takeKey);
window.addEventListener("focus", disarmPrompt);
// The gamepad's hints depend on what has the focus.
window.addEventListener("focusin", redraw);
watchGamepads();

drawWith(drawPage);
await stayConnected();
