// A small web site on the tests' LAN, for pages that are not padlink's.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";

import { LAN_ADDRESS } from "./node.js";
import { defer } from "./scope.js";

/** @import { Server } from "node:http" */
/** @import { Scope } from "./scope.js" */

/**
 * Serves these texts by path, and returns the site's address.
 * @param {Scope} scope
 * @param {Record<string, string>} files
 * @param {{ address?: string, prepare?: (server: Server) => void }} [options]
 */
export async function serveFiles(scope, files, { address = LAN_ADDRESS, prepare } = {}) {
  const server = createServer(({ url = "" }, response) => {
    // Chromium asks for an icon by itself, and that is no fault of the page.
    const text = url === "/favicon.ico" ? "" : files[url];
    const type = url.endsWith(".js") ? "text/javascript" : "text/html";
    response.writeHead(text === undefined ? 404 : 200, { "content-type": type });
    response.end(text);
  });
  prepare?.(server);
  await once(server.listen(0, address), "listening");
  defer(scope, () => server.close().closeAllConnections());
  const bound = server.address();
  assert(typeof bound === "object" && bound !== null);
  return `http://${address}:${bound.port}/`;
}
