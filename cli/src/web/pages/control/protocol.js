// The types of the control socket's messages, as far as this page uses them. docs/control.md and
// docs/scripting.md say what each field means.

/**
 * @typedef {"share" | "use" | "up"} Role
 * @typedef {"allowed" | "muted" | "kicked" | "not_chosen" | "needs_permission"} Access
 * @typedef {"keyboard" | "assignments" | "reconnect" | "internet"} Permission
 * @typedef {"seated" | "desktop" | "waiting" | "unassigned" | "offline" | "unsupported"
 *   | "failed"} Placement
 */

/**
 * @typedef {object} Status
 * @property {string} name
 * @property {string} fingerprint
 * @property {string} version
 * @property {Role} role
 * @property {number} port
 * @property {number | null} web_port
 * @property {boolean} pairing_open
 * @property {number | null} guest_for_s
 * @property {Prompt | null} confirm
 * @property {string | null} notice
 * @property {string | null} code
 * @property {number | null} code_expiry_unix
 * @property {Peer[]} peers
 * @property {Device[]} devices
 * @property {{player: number, name: string}[]} local
 * @property {Nearby[]} nearby
 */

/**
 * @typedef {{sas: string, peer: string, name: string, browser: boolean}} Prompt
 * @typedef {{peer: string, name: string, address: string}} Nearby
 */

/**
 * The optional fields are there while it is linked.
 * @typedef {object} Peer
 * @property {string} peer Its fingerprint.
 * @property {string} name
 * @property {string} label
 * @property {boolean} browser
 * @property {string | null} address
 * @property {number | null} last_seen_unix_s
 * @property {number | null} expiry_unix_s
 * @property {boolean} gamepad_only
 * @property {boolean} allow_assignments
 * @property {boolean} reconnect
 * @property {boolean} internet
 * @property {string[] | null} share_only
 * @property {Access} access
 * @property {boolean} linked
 * @property {"direct" | "relay"} [path]
 * @property {boolean} [padlink]
 * @property {string | null} [version]
 * @property {boolean} [heard]
 * @property {number} [round_trip_ms]
 * @property {number} [jitter_ms]
 * @property {number} [loss]
 */

/**
 * @typedef {object} Device
 * @property {string} id
 * @property {string | null} peer Its owner, unless that is this computer.
 * @property {string} name
 * @property {"gamepad" | "controller" | "keyboard" | "mouse" | "other"} class
 * @property {number | null} battery_percent
 * @property {boolean} charging
 * @property {Input} input
 * @property {Playing} playing
 * @property {Placement} [state]
 * @property {number[]} [players]
 * @property {boolean} muted
 * @property {PadMap} [map]
 * @property {boolean} taken_back
 * @property {{peer: string, player: number | null, access: Access}[]} consumers
 * @property {{hidden: string, reason: string | null} | null} exclusive
 */

/**
 * Whatever is at rest is left out.
 * @typedef {object} Input
 * @property {number[]} [buttons]
 * @property {Record<string, number>} [axes]
 * @property {Record<string, number>} [sliders]
 * @property {Record<string, number>} [povs]
 * @property {{fingers: {down?: boolean, x?: number, y?: number}[]}[]} [touchpads]
 * @property {[number, number]} [mouse_raw]
 * @property {[number, number]} [mouse_wheel]
 * @property {{notes?: number[]}} [midi]
 */

/**
 * @typedef {object} Playing
 * @property {[number, number]} motors
 * @property {[number, number]} trigger_motors
 * @property {boolean} adaptive_triggers
 * @property {boolean} force
 * @property {boolean} tone
 * @property {[number, number, number] | null} lightbar
 */

/**
 * What a device has.
 * @typedef {{axes?: number, buttons?: number, hats?: number, touchpad?: boolean,
 *   raw_axes?: number, raw_buttons?: number}} Description
 */

/**
 * @typedef {{dead_zone: number, trigger_dead_zone: number, rumble: number, force: number,
 *   model: string | null, swapped: string[], inverted: string[], blocked: string[]}} PadMap
 * @typedef {{reset?: boolean, dead_zone?: number, trigger_dead_zone?: number, rumble?: number,
 *   force?: number, model?: string, swap?: string[], invert?: string[], block?: string[],
 *   restore?: string[]}} MapChange
 * @typedef {{rename: string} | {allow: Permission[]} | {deny: Permission[]} | "share_all"
 *   | {share_only: string[]}} PeerChange
 * @typedef {{dial?: string, internet?: boolean, guest_for_s?: number | null,
 *   keep_guest_time?: boolean}} PairOptions
 * @typedef {"here" | "everyone" | {peer: string}} Recipient
 * @typedef {{name: string, status: "ok" | "warning" | "failed", detail: string,
 *   fix: string[]}} Check
 * @typedef {{at_unix_s: number, text: string}} LogEntry
 * @typedef {{url: string | null, qr: string[], other_urls: string[], loopback: boolean}} PadPage
 */

/**
 * Each request's fields, and then those of its response.
 * @typedef {object} Exchanges
 * @property {[object, Status]} status
 * @property {[PairOptions, {dialling?: string | null}]} pair
 * @property {[object, object]} close_pairing
 * @property {[{sas: string, approve: boolean}, object]} answer
 * @property {[{peer: string}, object]} revoke
 * @property {[{peer: string, change: PeerChange}, object]} change_peer
 * @property {[{device: string, peer: string | null, player: number | null, also?: number[],
 *   if_taken: "swap" | "merge"}, {players: number[]}]} assign
 * @property {[{device: string, peer: string | null}, object]} identify
 * @property {[{who: string, peer: string | null, muted: boolean}, object]} mute
 * @property {[{peer: string, kicked: boolean}, object]} kick
 * @property {[{who: string, peer: string | null, change: MapChange},
 *   {maps: {map: PadMap}[]}]} map
 * @property {[{to: Recipient, device: string | null}, object]} switch
 * @property {[{settings: {role?: Role, web?: number | boolean}}, object]} configure
 * @property {[{renew: boolean}, PadPage]} web
 * @property {[object, {checks: Check[]}]} doctor
 * @property {[object, {entries: LogEntry[]}]} log
 * @property {[object, object]} stop
 * @property {[object, object]} follow
 */

/**
 * What comes unasked, after `pair` and after `follow`.
 * @typedef {{peer: string | null, id: string}} Source
 * @typedef {{event: "device", source: Source, device: Description}
 *   | {event: "input", source: Source, input: Input}
 *   | {event: "gone", source: Source}
 *   | {event: "failed", message: string, fatal: boolean, dialled?: string | null}
 *   | {event: "linked", dialled: string | null}
 *   | {event: "confirm", browser?: boolean}
 *   | {event: "overflow" | "code" | "confirm_withdrawn" | "awaiting_approval"}} NodeEvent
 */

export {};
