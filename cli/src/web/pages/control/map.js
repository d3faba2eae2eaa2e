// The dialog for a pad's map: dead zones, strengths, model, and swapped, inverted and blocked
// controls. Each change goes to the node at once, and the dialog shows the map that comes back.

import { mappableControls, spelledOut } from "./controls.js";
import { openDialog, pick } from "./dialogs.js";
import { liveFigure } from "./live.js";
import { act } from "./node.js";
import { redraw } from "./store.js";
import { h } from "./view.js";
import { button, segments, slider, waiting } from "./widgets.js";
import { deviceName, findPeer, keyOf, peerName } from "./words.js";

/**
 * @import { Device, MapChange, PadMap, Status } from "./protocol.js"
 * @typedef {"dead_zone" | "trigger_dead_zone" | "rumble" | "force"} Percentage
 */

/** @type {{field: Percentage, label: string}[]} */
const SLIDERS = [
  { field: "dead_zone", label: "Stick dead zone" },
  { field: "trigger_dead_zone", label: "Trigger dead zone" },
  { field: "rumble", label: "Rumble" },
  { field: "force", label: "Force feedback" },
];

const MODELS = [
  { label: "Automatic", value: "auto" },
  { label: "Xbox", value: "xbox" },
  { label: "DualSense", value: "dualsense" },
  { label: "Bluetooth DualSense", value: "dualsense-bluetooth" },
];

/**
 * @param {string} peer The owner's fingerprint.
 * @param {Device} [device] Without one, the map is for all of that peer's pads.
 */
export function openMap(peer, device) {
  const editor = new MapEditor(peer, device);
  openDialog((status, close) => editor.describe(status, close));
  void editor.change({});
}

class MapEditor {
  #peer;
  #device;

  /** @type {PadMap | null} As the node last gave it. */
  #map = null;
  #isUnreadable = false;

  /** @type {Map<Percentage, number>} Where sliders are that the node has not caught up with. */
  #sliding = new Map();

  /**
   * @param {string} peer
   * @param {Device | undefined} device
   */
  constructor(peer, device) {
    this.#peer = peer;
    this.#device = device;
  }

  /** @param {MapChange} change An empty one only reads the map. */
  async change(change) {
    const target = this.#device
      ? { who: this.#device.id, peer: this.#peer }
      : { who: this.#peer, peer: null };
    const response = await act("map", { ...target, change });
    this.#map = response?.maps[0].map ?? this.#map;
    this.#isUnreadable = this.#map === null;
    redraw();
  }

  /**
   * @param {Status} status
   * @param {() => void} close
   */
  describe(status, close) {
    const key = this.#device && keyOf(this.#device);
    const device = status.devices.find((each) => keyOf(each) === key);
    if (this.#isUnreadable || !findPeer(status, this.#peer) || (key && !device)) {
      return null;
    }
    const all = `Every pad from ${peerName(status, this.#peer)}`;
    return {
      title: device ? deviceName(status, device) : all,
      body: [this.#map ? this.#form(this.#map, device) : waiting("Reading its map…")],
      actions: [
        button("Reset all", () => this.change({ reset: true })),
        button("Done", close, { look: "primary", autofocus: true }),
      ],
      properties: { "data-wide": true },
    };
  }

  /**
   * @param {PadMap} map
   * @param {Device | undefined} device
   */
  #form(map, device) {
    const sliders = SLIDERS.map(({ field, label }) => this.#slider(map, field, label));
    const chooseModel = (/** @type {string} */ model) => this.change({ model });
    return h(
      "div.stack",
      {},
      h(
        "div.map-top",
        {},
        h("div.sliders", {}, sliders),
        device && h("figure", {}, liveFigure(device), h("figcaption", {}, "What the game sees")),
      ),
      device?.class !== "controller" && [
        h("h3", {}, "Games take it for"),
        segments("Games take it for", MODELS, map.model ?? "", chooseModel),
        map.model === null && h("small", {}, "Until you choose, the setting for all pads decides."),
      ],
      h("h3", {}, "Controls"),
      this.#controlButtons(device),
      this.#changedControls(map),
    );
  }

  /**
   * @param {PadMap} map
   * @param {Percentage} field
   * @param {string} label
   */
  #slider(map, field, label) {
    return slider(label, this.#sliding.get(field) ?? map[field], {
      onSlide: (percent) => {
        this.#sliding.set(field, percent);
        redraw();
      },
      onSettle: async (percent) => {
        await this.change({ [field]: percent });
        if (this.#sliding.get(field) === percent) {
          this.#sliding.delete(field);
          redraw();
        }
      },
    });
  }

  /** @param {Device | undefined} device */
  #controlButtons(device) {
    const { pressed, axes } = mappableControls(device);
    /** @param {string} one */
    const swapWith = (one) => {
      const alike = (axes.includes(one) ? axes : pressed).filter((name) => name !== one);
      const swap = (/** @type {string} */ other) => this.change({ swap: [`${one}=${other}`] });
      pickControl(`Swap ${spelledOut(one)} with…`, alike, swap);
    };
    const invert = (/** @type {string} */ axis) => this.change({ invert: [axis] });
    const block = (/** @type {string} */ control) => this.change({ block: [control] });
    const all = [...pressed, ...axes];
    return h(
      "div.row",
      {},
      button("Swap two…", () => pickControl("Swap which control?", all, swapWith)),
      button("Invert an axis…", () => pickControl("Invert which axis?", axes, invert)),
      button("Block one…", () =>
        pickControl("Hide which from the game?", [...all, "motion"], block),
      ),
    );
  }

  /** @param {PadMap} map */
  #changedControls({ swapped, inverted, blocked }) {
    const changes = [
      ...swapped.map((swap) => ({ controls: swap.split("="), what: "are swapped" })),
      ...inverted.map((axis) => ({ controls: [axis], what: "is inverted" })),
      ...blocked.map((control) => ({ controls: [control], what: "is blocked" })),
    ];
    if (changes.length === 0) {
      return h("p.muted", {}, "Every control reaches the game as it is.");
    }
    const rows = changes.map(({ controls, what }) => {
      const text = `${controls.map(spelledOut).join(" and ")} ${what}`;
      const restore = () => this.change({ restore: controls });
      const label = `Restore: ${text}`;
      const undo = button("Restore", restore, { look: "small", "aria-label": label });
      return h("li", { key: text }, h("span", {}, text), undo);
    });
    return h("ul.rows", {}, rows);
  }
}

/**
 * @param {string} title
 * @param {string[]} names
 * @param {(name: string) => unknown} onPick
 */
function pickControl(title, names, onPick) {
  const options = names.map((name) => ({ label: spelledOut(name), value: name }));
  pick(title, options, onPick);
}
