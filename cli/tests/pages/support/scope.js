// Undoing what a test has started, however the test ends.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

/**
 * Something that ends: a test's context, or `wholeFile`.
 * @typedef {{ after(hook: () => Promise<void>): void }} Scope
 */

/** @type {WeakMap<Scope, (() => unknown)[]>} */
const deferred = new WeakMap();

/**
 * Has `step` run when the scope ends, before the steps that were deferred earlier. A step that
 * throws fails the test, and the others still run.
 * @param {Scope} scope
 * @param {() => unknown} step
 */
export function defer(scope, step) {
  stepsOf(scope).push(step);
}

/** @param {Scope} scope */
function stepsOf(scope) {
  const known = deferred.get(scope);
  if (known) {
    return known;
  }
  /** @type {(() => unknown)[]} */
  const steps = [];
  deferred.set(scope, steps);
  scope.after(() => unwind(steps));
  return steps;
}

/** @param {(() => unknown)[]} steps */
async function unwind(steps) {
  const errors = [];
  for (const step of steps.splice(0).reverse()) {
    try {
      await step();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) {
    throw errors.length === 1 ? errors[0] : new AggregateError(errors, errors.join("\n"));
  }
}

/**
 * Lasts until the file's last test has ended, or in another program until `endWholeFile`.
 * @type {Scope}
 */
export const wholeFile = { after: () => {} };

export function endWholeFile() {
  return unwind(stepsOf(wholeFile));
}

// A hook that is added while a test runs belongs to that test, so this one cannot wait for a use.
if (process.argv[1].endsWith(".test.js")) {
  after(endWholeFile);
}

/** @param {Scope} scope */
export function temporaryDirectory(scope) {
  const path = mkdtempSync(join(tmpdir(), "test-"));
  defer(scope, () => rmSync(path, { recursive: true, force: true }));
  return path;
}
