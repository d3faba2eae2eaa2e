// The types of what `padlink --json` prints, as far as tests read it. See docs/scripting.md.

/**
 * A device's state. Whatever is at rest is left out.
 * @typedef {object} Input
 * @property {number[]} [buttons]
 * @property {Record<string, number>} [axes]
 * @property {Record<string, number>} [povs]
 * @property {number[]} [gyro]
 * @property {number[]} [accel]
 * @property {{ percent?: number, charging?: boolean }} [battery]
 */

/** @typedef {{ id: string, name: string } & Record<string, unknown>} Device */
/** @typedef {{ kind: string, left?: number, right?: number } & Record<string, unknown>} Effect */

/**
 * The fields of each kind of event.
 * @typedef {object} Events
 * @property {{ port: number, fingerprint: string }} ready
 * @property {{ url: string }} web
 * @property {{ code: string }} code
 * @property {{ sas: string, peer: string, name: string }} confirm
 * @property {{ sas: string, peer: string }} confirm_withdrawn
 * @property {{ sas: string, peer: string }} awaiting_approval
 * @property {{ peer: string, name: string }} paired
 * @property {{ peer: string, name: string, path: string }} linked
 * @property {{ peer: string, reason: string }} unlinked
 * @property {{ peer: string, name: string, address: string }} nearby
 * @property {{ peer: string, device: Device }} device_added
 * @property {{ peer: string, device: Device }} device_changed
 * @property {{ peer: string, device: Device }} device_removed
 * @property {{ peer: string, id: string, state: string, player?: number | null }} placed
 * @property {{ peer: string, id: string, input: Input }} input
 * @property {{ peer: string, id: string, effect: Effect }} effect
 * @property {{ peer: string, id: string, access: string }} access
 * @property {{ id: string, peer: string | null, everyone: boolean }} switched
 * @property {{ dropped: number }} overflow
 */

/**
 * @typedef {object} PeerStatus
 * @property {string} peer
 * @property {string} name
 * @property {boolean} linked
 * @property {boolean} browser
 * @property {string} access
 */

/**
 * @typedef {object} DeviceStatus
 * @property {string} id
 * @property {string} name
 * @property {string | null} peer
 * @property {string} [state]
 * @property {number | null} [player]
 * @property {boolean} muted
 * @property {Input} input
 * @property {Record<string, unknown>} [map]
 */

/**
 * @typedef {object} Status
 * @property {string} name
 * @property {string} role
 * @property {string} priority
 * @property {boolean} pairing_open
 * @property {number | null} web_port
 * @property {{ sas: string, peer: string, name: string } | null} confirm
 * @property {PeerStatus[]} peers
 * @property {DeviceStatus[]} devices
 */

export {};
