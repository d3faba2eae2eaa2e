// Changes what a node tells a page, for states that a node cannot be put in on a test machine.

/** @import { Tab } from "./browser.js" */

/**
 * Call it before the page is loaded, from `prepare`.
 * @param {Tab} tab
 * @param {(text: string) => string} rewrite Gets each message from the node.
 */
export function rewriteMessages({ page }, rewrite) {
  return page.routeWebSocket("**/socket", (socket) => {
    socket.connectToServer().onMessage((message) => socket.send(rewrite(String(message))));
  });
}
