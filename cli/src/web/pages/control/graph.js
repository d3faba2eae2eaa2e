// Each peer's round trips of the last minute, and their graph.

import { h } from "./view.js";
import { linkProblem, milliseconds } from "./words.js";

/**
 * @import { Peer, Status } from "./protocol.js"
 * @typedef {{atMs: number, roundTripMs: number, loss: number, isRelayed: boolean}} Sample
 */

const SPAN_MS = 60_000;

/** Samples further apart than this are not joined: the link was down, or the page asleep. */
const GAP_MS = 2500;

const WIDTH = 600;
const HEIGHT = 100;

/** A loss of this much, or more, fills the graph's height. */
const FULL_LOSS = 0.25;

/** @type {Map<string, Sample[]>} By fingerprint, the oldest first. */
let history = new Map();

/** @param {Status} status */
export function recordDelays(status) {
  const atMs = performance.now();
  const earlier = history;
  history = new Map();
  for (const peer of status.peers) {
    const samples = (earlier.get(peer.peer) ?? []).filter((each) => atMs - each.atMs <= SPAN_MS);
    if (!linkProblem(peer)) {
      const { round_trip_ms: roundTripMs = 0, loss = 0 } = peer;
      samples.push({ atMs, roundTripMs, loss, isRelayed: peer.path === "relay" });
    }
    history.set(peer.peer, samples);
  }
}

/** @param {Peer} peer */
export function delayGraph(peer) {
  const samples = history.get(peer.peer) ?? [];
  const peakMs = Math.max(0, ...samples.map((sample) => sample.roundTripMs));
  const topMs = roundUp(peakMs * 1.2);
  const nowMs = samples.at(-1)?.atMs ?? 0;
  /** @param {Sample} sample */
  const x = (sample) => (WIDTH * (1 - (nowMs - sample.atMs) / SPAN_MS)).toFixed(1);
  /** @param {number} share */
  const y = (share) => (HEIGHT * (1 - Math.min(1, share))).toFixed(1);

  const stretches = unbroken(samples).map((stretch) => {
    const points = stretch.map((sample) => `${x(sample)} ${y(sample.roundTripMs / topMs)}`);
    const line = `M${points.join("L")}`;
    return { line, area: `${line}V${HEIGHT}H${x(stretch[0])}z` };
  });
  const lossy = samples.filter((sample) => sample.loss >= 0.001);
  const losses = lossy.map((sample) => `M${x(sample)} ${HEIGHT}V${y(sample.loss / FULL_LOSS)}`);
  const relayed = samples.filter((sample) => sample.isRelayed);

  const properties = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `Round trip over the last minute, at most ${milliseconds(peakMs)}`,
  };
  return h(
    "figure.graph",
    {},
    h("span.scale", { "aria-hidden": true }, `${topMs} ms`),
    h(
      "svg",
      properties,
      h("path.relayed", { d: relayed.map((sample) => `M${x(sample)} 0V${HEIGHT}`).join("") }),
      h("path.grid", { d: `M0 0H${WIDTH}M0 ${HEIGHT / 2}H${WIDTH}M0 ${HEIGHT}H${WIDTH}` }),
      h("path.area", { d: stretches.map(({ area }) => area).join("") }),
      h("path.loss", { d: losses.join("") }),
      h("path.line", { d: stretches.map(({ line }) => line).join("") }),
    ),
    h(
      "figcaption",
      { "aria-hidden": true },
      h("span", {}, "A minute ago"),
      lossy.length > 0 && h("span.key", { "data-tone": "danger" }, "Loss"),
      relayed.length > 0 && h("span.key", { "data-tone": "warning" }, "By relay"),
      h("span", {}, "Now"),
    ),
  );
}

/**
 * The least of 1, 2, 5, 10, 20, 50 and so on that is not below `value`.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/**
 * Splits samples at their gaps.
 * @param {Sample[]} samples
 */
function unbroken(samples) {
  /** @type {Sample[][]} */
  const stretches = [];
  let previousMs = -Infinity;
  for (const sample of samples) {
    if (sample.atMs - previousMs > GAP_MS) {
      stretches.push([]);
    }
    stretches.at(-1)?.push(sample);
    previousMs = sample.atMs;
  }
  return stretches;
}
