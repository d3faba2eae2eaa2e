//! The timers and bounds of Remote Link, in one place. Those of a format are with its codec.

use std::time::Duration;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// The TCP and UDP port that PadForge and padlink use unless told otherwise.
pub const DEFAULT_PORT: u16 = 27500;

// Events and the log.

/// Events that may wait for an observer that is busy on another thread. Beyond this, the thread
/// that causes one waits too.
pub(crate) const MAX_WAITING_EVENTS: usize = 1024;
/// Unread events in a stream, beyond which sound is dropped, and only the latest input is kept.
pub(crate) const MAX_UNREAD_PLAY_EVENTS: usize = 4096;
/// Unread events in a stream, beyond which any event is dropped.
pub(crate) const MAX_UNREAD_EVENTS: usize = 2 * MAX_UNREAD_PLAY_EVENTS;
/// Input states that can wait in callbacks before one more costs an allocation.
pub(crate) const POOLED_STATES: usize = 32;
/// Refusals that are logged in a burst.
pub(crate) const REFUSAL_LOG_BURST: u32 = 32;
/// How often one more is logged.
pub(crate) const REFUSAL_LOG_REFILL: Duration = millis(100);

// Connecting.

/// The longest control message.
pub(crate) const MAX_FRAME_BYTES: usize = 65_536;
/// For a name lookup.
pub(crate) const RESOLVE_TIMEOUT: Duration = seconds(3);
/// For a TCP connection. Short, since a fresh attempt beats the kernel's own back-off.
pub(crate) const CONNECT_TIMEOUT: Duration = seconds(2);
/// Hosts tried in one dial.
pub(crate) const MAX_DIAL_ADDRESSES: usize = 8;
/// The head start that each of a peer's addresses has on the next.
pub(crate) const DIAL_STAGGER: Duration = millis(250);
/// For the four handshake messages, which involve no person.
pub(crate) const HANDSHAKE_TIMEOUT: Duration = seconds(5);
/// For our user's answer.
pub(crate) const PROMPT_TIMEOUT: Duration = seconds(120);
/// After a prompt is withdrawn, so that an answer on its way cannot land on the next.
pub(crate) const PROMPT_PAUSE: Duration = millis(1500);
/// A paired peer's connection that has sent no list for this long gives way to a newer one.
pub(crate) const ADMISSION_STALLED: Duration = seconds(1);
/// For the peer's list, which waits on its user's answer.
pub(crate) const APPROVAL_TIMEOUT: Duration = seconds(180);
/// A peer that takes this long to send its list is showing its user a code.
pub(crate) const APPROVAL_NOTICE: Duration = seconds(1);
/// Between heartbeats on a connection that waits for a person.
pub(crate) const HEARTBEAT_GAP: Duration = seconds(1);
/// A connection that has missed heartbeats for this long gives way to a newer one.
pub(crate) const HEARTBEAT_OVERDUE: Duration = seconds(2);
/// After this long it is dead. TCP has by then sent a lost heartbeat five times.
pub(crate) const HEARTBEAT_TIMEOUT: Duration = seconds(5);
/// When a linked peer's identity calls from another process, the link has this long to show that
/// it is still alive, beyond its round trip.
pub(crate) const CLONE_CHECK: Duration = millis(400);
/// Between the pings that ask it to.
pub(crate) const CLONE_CHECK_GAP: Duration = millis(25);
/// The user is told of a clone once it has called twice, at least this far apart.
pub(crate) const CLONE_CALLS_APART: Duration = millis(1500);
/// Inbound connections that have not yet proved an identity. Each holds at most one frame.
pub(crate) const MAX_PENDING_HANDSHAKES: usize = 128;
/// As [`MAX_PENDING_HANDSHAKES`], from one IP address.
pub(crate) const MAX_PENDING_HANDSHAKES_PER_SOURCE: usize = 32;
/// The pause after the listener fails, as it does when descriptors run out.
pub(crate) const ACCEPT_PAUSE: Duration = millis(100);

// Pairing.

/// How long pairing stays open.
pub const PAIRING_WINDOW: Duration = seconds(600);
/// Strangers being asked about, or waiting their turn.
pub(crate) const MAX_STRANGERS: usize = 4;
/// Codes that callers may learn and walk away from in a burst. With the refill, a man in the
/// middle gets 663 guesses at a million codes in one pairing window.
pub(crate) const ABANDON_BURST: u32 = 64;
/// How often one more abandoned handshake is allowed.
pub(crate) const ABANDON_REFILL: Duration = seconds(1);
/// Abandoned handshakes in one pairing window before the user is told.
pub(crate) const ABANDON_REPORT: u32 = 5;
/// The least time between two reports that a stranger was turned away.
pub(crate) const STRANGER_REPORT_GAP: Duration = seconds(10);
/// The least time between two automatic saves.
pub(crate) const SAVE_GAP: Duration = seconds(1);
/// A peer's own name is cut to this many characters.
pub(crate) const MAX_NAME_CHARS: usize = 64;

// Discovery.

/// Between beacons.
pub(crate) const BEACON_GAP: Duration = seconds(2);
/// The least time between two extra beacons, which spare a newcomer the wait for the next.
pub(crate) const BEACON_ANSWER_GAP: Duration = millis(500);
/// A beacon is forgotten after this long.
pub(crate) const BEACON_LIFE: Duration = seconds(10);
/// Strangers in the table of nearby computers. Paired peers come on top, and are never kept out.
pub(crate) const MAX_NEARBY: usize = 256;
/// Addresses remembered for one computer.
pub(crate) const MAX_NEARBY_ADDRESSES: usize = 4;
/// A name is not looked up in DNS until beacons have had this long to answer.
pub(crate) const BEACON_HEAD_START: Duration = millis(300);
/// A name is not reported missing before this, by when its computer must have sent a beacon.
pub(crate) const NAME_TIMEOUT: Duration = millis(2500);
/// Dials that beacons may bring forward in a burst, and likewise keepalives that they may cause.
pub(crate) const HINT_BURST: u32 = 16;
/// How often a beacon may cause one more.
pub(crate) const HINT_REFILL: Duration = millis(500);

// Redialling.

/// The wait after the first failed dial. It doubles from there.
pub(crate) const REDIAL_FIRST: Duration = millis(250);
/// Lost links that are redialled at once, before each has to wait [`REDIAL_EAGER`].
pub(crate) const REDIAL_BURST: u32 = 4;
/// The longest wait between the starts of two dials while a peer may be back any moment.
pub(crate) const REDIAL_EAGER: Duration = seconds(2);
/// How long a peer counts as one that may be back any moment.
pub(crate) const REDIAL_EAGER_FOR: Duration = seconds(600);
/// The longest wait afterwards, and for a peer that turns us away.
pub(crate) const REDIAL_SLOW: Duration = seconds(30);
/// Dials in flight for each of the three priorities, and as many calls across the internet.
pub(crate) const DIALS_PER_PRIORITY: usize = 16;
/// The least time between two dials for peers that have not been seen lately.
pub(crate) const UNLIKELY_DIAL_GAP: Duration = millis(25);
/// The most recently linked peers that are told through the DHT where we are.
pub(crate) const MAX_PRESENCE_PEERS: usize = 64;
/// When a peer was last linked is stored to within this many seconds.
pub(crate) const LAST_LINKED_STEP_S: u64 = 60;
/// The higher fingerprint lets the lower dial first, then tries in case a firewall is one-way.
pub(crate) const HIGHER_DIALS_AFTER: Duration = seconds(1);

// Links.

/// The longest payload that a padlink is sent in one datagram. With the header and the tag that
/// makes 1,200 bytes, which fits IPv6's least MTU.
pub(crate) const MAX_PAYLOAD_BYTES: usize = 1170;
/// The share of a longer payload that goes in each fragment.
pub(crate) const FRAGMENT_BYTES: usize = MAX_PAYLOAD_BYTES - 12;
/// Fragments of one message: enough for the longest device list.
pub(crate) const MAX_FRAGMENTS: u8 = 57;
/// Between keepalives on a healthy link.
pub(crate) const KEEPALIVE: Duration = seconds(3);
/// The first gap between keepalives on a new link. It doubles until the peer is heard.
pub(crate) const KEEPALIVE_FIRST: Duration = millis(5);
/// Between keepalives while the peer is silent, so that it learns a new address of ours quickly.
pub(crate) const KEEPALIVE_FAST: Duration = millis(500);
/// Longer than the gap between any two messages on a healthy link.
pub(crate) const LINK_QUIET: Duration = millis(3500);
/// A link ends after this long with nothing authentic received.
pub(crate) const LINK_IDLE: Duration = seconds(15);
/// A link this young wins against a second connection that the higher fingerprint dialled.
pub(crate) const COLLISION_WINDOW: Duration = seconds(10);
/// A superseded connection stays open this long, so that the peer does not see it close before
/// it has finished with the one that won.
pub(crate) const SUPERSEDED_LINGER: Duration = seconds(1);
/// Connections of one peer that linger at once, however fast it reconnects. The oldest gives way.
pub(crate) const MAX_LINGERING: usize = 8;
/// A rekey starts with this many sequence numbers left: minutes, at any real rate.
pub(crate) const REKEY_SEQUENCES_LEFT: u32 = 1 << 24;
/// If our dial has not replaced a link that needs new keys by then, a padlink peer is asked to dial as well.
pub(crate) const REKEY_HEAD_START: Duration = millis(500);
/// If nothing has replaced it by then, we end it, unless the peer can be asked to dial and we can
/// still send.
pub(crate) const REKEY_TIMEOUT: Duration = seconds(3);
/// Decryptions tried in a burst on datagrams that no link expected.
pub(crate) const TRIAL_DECRYPTION_BURST: u32 = 256;
/// How often one more such decryption is allowed.
pub(crate) const TRIAL_DECRYPTION_REFILL: Duration = millis(1);
/// A link expects a sequence at most this far past its highest, from any address.
pub(crate) const EXPECTED_AHEAD: u32 = 4096;
/// Copies of a goodbye, and of the stops before it, sent over UDP.
pub(crate) const GOODBYE_COPIES: usize = 3;
/// Between copies of the last stops.
pub(crate) const GOODBYE_GAP: Duration = millis(15);
/// For the last save, at exit.
pub(crate) const SHUTDOWN_TIMEOUT: Duration = seconds(3);

// Codes, STUN and the router.

/// How long a code is answered.
pub(crate) const CODE_LIFE: Duration = seconds(3600);
/// Codes answered at once: the one shown, and the one before a move.
pub(crate) const MAX_LIVE_CODES: usize = 2;
/// Sends of one STUN request.
pub(crate) const STUN_TRIES: u32 = 3;
/// Between those sends.
pub(crate) const STUN_GAP: Duration = millis(500);
/// Between queries that keep our public port open, and notice when it changes.
pub(crate) const STUN_KEEPALIVE: Duration = seconds(15);
/// How long we rely on having seen the last port that a sequential router gave out.
pub(crate) const LATEST_PORT_LIFE: Duration = seconds(1);
/// Between checks of this computer's own addresses.
pub(crate) const ADDRESS_POLL: Duration = seconds(1);
/// How long the router is asked to forward a port. It is asked again halfway through.
pub(crate) const MAPPING_LEASE: Duration = seconds(1200);
/// The lease that is asked for only to see whether the router gives one.
pub(crate) const CHECK_LEASE: Duration = seconds(120);
/// For the router's answer.
pub(crate) const MAPPING_TIMEOUT: Duration = seconds(5);

// Relays and the DHT.

/// A listener waits at this many relays, so that one may be down or far away.
pub(crate) const RELAYS_PER_LISTENER: usize = 2;
/// For joining a relay.
pub(crate) const RELAY_TIMEOUT: Duration = seconds(10);
/// The wait before joining again. It doubles while connections keep failing.
pub(crate) const REJOIN_FIRST: Duration = millis(250);
/// The longest such wait.
pub(crate) const REJOIN_SLOW: Duration = seconds(8);
/// The first gap between calls to a listener. It doubles from there.
pub(crate) const HELLO_FIRST: Duration = millis(350);
/// The longest such gap.
pub(crate) const HELLO_SLOW: Duration = seconds(3);
/// Callers taken from relays, or after unsolicited pings, in a burst. Paired peers have as many again.
pub(crate) const CALLER_BURST: u32 = 32;
/// How often one more is taken.
pub(crate) const CALLER_REFILL: Duration = millis(100);
/// Unless no relay can be joined, punching and the DHT wait this long for one to answer.
pub(crate) const RELAY_HEAD_START: Duration = millis(1200);
/// A paired peer is looked for nearby this long before any third party is asked.
pub(crate) const LAN_HEAD_START: Duration = millis(300);
/// After this long without an answer, the user hears that the code may be mistyped.
pub(crate) const CODE_NOTICE: Duration = seconds(6);
/// One call to a code: time for a PadForge to find the record, and to punch.
pub(crate) const CODE_CALL_TIMEOUT: Duration = seconds(25);
/// One search for a paired peer, which spans PadForge's own cycle.
pub(crate) const PEER_CALL_TIMEOUT: Duration = seconds(60);
/// For one read or write of the DHT.
pub(crate) const DHT_TIMEOUT: Duration = seconds(20);
/// Between reads of a call record, and the first gap between reads of a peer's presence.
pub(crate) const DHT_POLL: Duration = seconds(2);
/// The longest gap between reads of a peer's presence, and between tries to publish ours.
pub(crate) const DHT_POLL_SLOW: Duration = seconds(16);
/// A call record older than this is ignored.
pub(crate) const CALL_LIFE_S: i64 = 180;
/// So is one dated further ahead than this.
pub(crate) const CALL_AHEAD_S: i64 = 120;
/// How long a presence record is good.
pub(crate) const PRESENCE_LIFE_S: i64 = 3600;
/// An unchanged presence is published again after this long, since DHT nodes come and go.
pub(crate) const PRESENCE_REFRESH: Duration = seconds(900);
/// How long an older PadForge is called back at its relay.
pub(crate) const CALL_BACK_FOR: Duration = seconds(60);
/// Between those calls.
pub(crate) const CALL_BACK_GAP: Duration = seconds(1);

// Punching.

/// Endpoints written to, and tried from, one code, record or offer.
pub(crate) const MAX_ENDPOINTS: u8 = 16;
/// Guessed ports tried for one of them: a 98% chance of meeting one of [`SPARE_SOCKETS`].
pub(crate) const MAX_GUESSES: u16 = 2048;
/// Sockets opened behind a random router. macOS allows a process 256 descriptors.
pub(crate) const SPARE_SOCKETS: usize = 128;
/// How far ahead a sequential router's ports are guessed.
pub(crate) const PREDICTED_STEPS: u16 = 512;
/// How far to either side of each.
pub(crate) const PREDICTED_RADIUS: u16 = 2;
/// Pings in a burst, over all punches.
pub(crate) const PING_BURST: u32 = 32;
/// How often one more is allowed: 500 a second, or 27 kB/s with their headers.
pub(crate) const PING_REFILL: Duration = millis(2);
/// Between batches of pings that the rate limit held back.
pub(crate) const PING_TICK: Duration = millis(10);
/// Between pings to an advertised endpoint.
pub(crate) const PING_GAP: Duration = millis(200);
/// How long they come that often.
pub(crate) const PING_EAGER_FOR: Duration = seconds(3);
/// The gap afterwards.
pub(crate) const PING_SLOW_GAP: Duration = seconds(1);
/// Guessing starts only if the advertised endpoints have not answered by then.
pub(crate) const GUESS_AFTER: Duration = millis(300);
/// For a punch toward the writer of a call record.
pub(crate) const CALL_PUNCH_TIMEOUT: Duration = seconds(15);
/// Unsolicited pings that one address must send before it is answered. At 25 bytes each they
/// outweigh our pong and our [`CHALLENGES`] of 9 bytes, so we cannot be used to amplify an attack.
pub(crate) const UNSOLICITED_PINGS: u8 = 3;
/// Addresses whose unsolicited pings are being counted.
pub(crate) const MAX_UNSOLICITED_SOURCES: usize = 64;
/// Challenges sent to an address that may be forged.
pub(crate) const CHALLENGES: u8 = 5;

// Control channels without TCP.

/// The longest message.
pub(crate) const MAX_CHANNEL_MESSAGE_BYTES: usize = 60_000;
/// Messages waiting to be read. A handshake never has more than two.
pub(crate) const MAX_UNREAD_MESSAGES: usize = 4;
/// Between repeats of a message.
pub(crate) const CHANNEL_REPEAT: Duration = millis(300);
/// A peer that answers nothing for this long has hung up.
pub(crate) const CHANNEL_SILENCE: Duration = seconds(4);
/// A channel outlives its handshake by this long, in case the last message or its ack was lost.
pub(crate) const CHANNEL_LINGER: Duration = seconds(3);

// Moving between the relay and a direct path.

/// The first gap between offers on a relayed link. It doubles from there.
pub(crate) const OFFER_FIRST: Duration = seconds(1);
/// The longest such gap.
pub(crate) const OFFER_SLOW: Duration = seconds(15);
/// An offer is answered with ours, unless that went out this recently.
pub(crate) const OFFER_ANSWER_GAP: Duration = millis(500);
/// For a punch toward the endpoints of an offer.
pub(crate) const UPGRADE_PUNCH_TIMEOUT: Duration = seconds(8);
/// Punches with guesses that one link's offers, or all codes and records, can start in a burst.
pub(crate) const SPRAY_BURST: u32 = 3;
/// How often they can start one more.
pub(crate) const SPRAY_REFILL: Duration = seconds(300);
/// Between pings on a direct path that is in use or in doubt, if a relay stands by.
pub(crate) const PATH_PROBE_GAP: Duration = millis(50);
/// Between pings on one that is idle or down, and between keepalives to a PadForge.
pub(crate) const PATH_PROBE_SLOW_GAP: Duration = seconds(1);
/// A pong this much later than the round trip puts the path in doubt, and the relay is used too.
pub(crate) const PATH_PROBE_TIMEOUT: Duration = millis(80);
/// A path that has been in doubt for this long is down.
pub(crate) const DIRECT_GRACE: Duration = seconds(2);

// Devices.

/// Devices that one node shares. A list holds 255, and PadForge stops here.
pub(crate) const MAX_SHARED_DEVICES: usize = 250;
/// The longest id that a device may have. Real ones take about 40 bytes.
pub const MAX_ID_BYTES: usize = 256;
/// Any other text about a peer's device is cut to this length: its name, serial and input names.
pub(crate) const MAX_DEVICE_TEXT_BYTES: usize = 256;
/// The first repeat of a changed state. The gap doubles from there.
pub(crate) const INPUT_REPEAT_FIRST: Duration = millis(2);
/// The first repeat after a button or hat changes.
pub(crate) const PRESS_REPEAT_FIRST: Duration = millis(1);
/// Between repeats for as long as that change can be recovered. After an outage of 100 ms this
/// leaves 15 tries, all lost once in 30 billion at 20% loss.
pub(crate) const PRESS_REPEAT: Duration = millis(10);
/// Between repeats while anything is held or deflected.
pub(crate) const INPUT_REPEAT_HELD: Duration = millis(20);
/// Between repeats at rest.
pub(crate) const INPUT_REPEAT_REST: Duration = millis(400);
/// Of 32768: a stick this near its centre is drifting, and below any game's dead zone.
pub(crate) const STICK_DRIFT: u16 = 2048;
/// A silent device is released after this long, leaving a margin under the promised 500 ms.
pub(crate) const SILENCE_NEUTRAL: Duration = millis(450);
/// A silent device is offline after this long.
pub(crate) const SILENCE_OFFLINE: Duration = seconds(3);
/// The first repeat of a changed device list.
pub(crate) const LIST_REPEAT_FIRST: Duration = millis(20);
/// Between repeats of an unchanged device list.
pub(crate) const LIST_REPEAT: Duration = seconds(2);
/// How many lists a withdrawal accompanies.
pub(crate) const WITHDRAWAL_COPIES: u8 = 8;
/// A virtual pad outlives its source by a dropout of 60 s and the redial after it.
pub(crate) const PAD_LINGER: Duration = seconds(63);
/// The models of gamepad that one virtual pad remembers having been fed by.
pub(crate) const MAX_MODELS_PER_PAD: usize = 16;
/// The wait before a virtual device that has failed is made again. It doubles from there.
pub(crate) const REMAKE_FIRST: Duration = millis(500);
/// The longest such wait.
pub(crate) const REMAKE_SLOW: Duration = seconds(8);
/// A device that was made again counts as working once it has not failed for this long.
pub(crate) const REMAKE_TRIAL: Duration = seconds(1);
/// The same, for one that has passed that trial and then failed within this time.
pub(crate) const REMAKE_TRIAL_LONG: Duration = seconds(15);
/// PadForge takes mouse movement as a rate, so each distance is spread over this long.
pub(crate) const MOUSE_SPREAD: Duration = millis(4);
/// PadForge's mouse rate is taken to have held for at most this long: six of its frames.
pub(crate) const MOUSE_RATE_HOLD: Duration = millis(48);
/// Absent sources whose player number is remembered.
pub(crate) const MAX_REMEMBERED_SEATS: usize = 64;

// Controllers, and where they rest. Distances along an axis are out of 65535.

/// One device's description and rest. The largest that can be allowed takes 1.6 kB.
pub(crate) const MAX_DESCRIPTION_BYTES: usize = 2048;
/// The longest name that Linux gives a HID device.
pub(crate) const MAX_DESCRIBED_NAME_BYTES: usize = 127;
/// An axis that is found this near the middle rests there. A worn stick is off by a tenth.
pub(crate) const CENTRE_SLACK: u16 = 9830;
/// An axis that is found this near an end is a pedal that is up, or a lever against its stop.
pub(crate) const PEDAL_SLACK: u16 = 4096;
/// A pedal that is found this near an end is said to rest at that very end.
pub(crate) const END_SLACK: u16 = 1310;
/// An axis that has moved no further than this is only jittering.
pub(crate) const STILL_SLACK: u16 = 655;
/// A device that reports at all without being touched does so this soon after it is opened.
pub(crate) const FIRST_REPORT_WITHIN: Duration = millis(500);
/// An axis that is left in mid-travel for this long, with nothing else moving, is a lever.
pub(crate) const LEVER_LEFT_FOR: Duration = seconds(5);
/// The least time for which a device must be left in a new pose for that to become its rest.
pub(crate) const NEW_REST_AFTER: Duration = seconds(20);
/// The same, if a foot seemed to be on one of its pedals at first.
pub(crate) const DOUBTFUL_REST_AFTER: Duration = seconds(1);
/// A button that is released this soon was tapped, and so is no switch.
pub(crate) const TAP_WITHIN: Duration = millis(400);
/// A selector takes at most this long from one position to the next.
pub(crate) const SELECTOR_GAP: Duration = millis(100);
/// A change of rest is announced after this long, together with any that follow it.
pub(crate) const REST_NOTICE: Duration = millis(20);

// Recovery.

/// Lost input older than this is dropped, and playback is never further behind.
pub(crate) const BACKLOG: Duration = millis(250);
/// Transitions in one trailer: 512 a second, where the fastest players make about 40.
pub(crate) const MAX_TRANSITIONS: usize = 128;
/// Changes waiting to be shown. Beyond this they are shown without waiting.
pub(crate) const MAX_QUEUED_STEPS: usize = 256;
/// A change that is this far behind is held for [`TAP_DWELL`], so that the game sees it.
pub(crate) const LATE: Duration = millis(5);
/// So is one that the network or this computer held up for this long. Less is ordinary jitter.
pub(crate) const STALL: Duration = millis(30);
/// How long such a change is held: more than one frame of a game that polls at 60 Hz.
pub(crate) const TAP_DWELL: Duration = millis(20);

/// Frames that stay staler than [`BACKLOG`] for this long are on a slower path, and are played.
pub(crate) const SLOWER_PATH_AFTER: Duration = millis(100);
/// Unless their delay falls by this much, which shows a backlog that is draining.
pub(crate) const DRAINING: Duration = millis(15);
/// A lesser delay that every frame has had for this long is the path's own.
pub(crate) const USUAL_DELAY_AFTER: Duration = millis(500);
/// Stale frames show that a device is there, and keep its controls held for at most this long.
pub(crate) const STALE_HOLD: Duration = seconds(1);
/// Two clocks are taken to differ by at most one part in this many.
pub(crate) const CLOCK_DRIFT_DIVISOR: u64 = 1000;

// Effects.

/// The first repeat of a changed effect.
pub(crate) const EFFECT_REPEAT_FIRST: Duration = millis(10);
/// A stop or a light is repeated as often as a force for this long, since a late stop is felt.
pub(crate) const EFFECT_URGENT_FOR: Duration = millis(250);
/// The longest gap between repeats of a stop or a light, and so the longest that they lag behind
/// the end of an outage.
pub(crate) const EFFECT_REPEAT: Duration = seconds(1);
/// How long they are repeated: longer than a link can be silent.
pub(crate) const EFFECT_REPEAT_FOR: Duration = seconds(16);
/// Between repeats of a force that is playing.
pub(crate) const FORCE_REFRESH: Duration = millis(50);
/// Between samples of a force that changes by itself, such as a wave or a ramp.
pub(crate) const FORCE_SAMPLE: Duration = millis(4);
/// A force that its consumer promised to refresh ends after this long without.
pub(crate) const FORCE_LAPSE: Duration = millis(480);
/// A tone ends after this long without a repeat, whoever sent it.
pub(crate) const TONE_LAPSE: Duration = millis(250);
/// Between renewals of a rumble on a real pad. A DualShock 4 stops by itself after about 5 s.
pub(crate) const RUMBLE_RENEWAL: Duration = seconds(2);
/// Between a Switch pad's rumble reports. It falls silent unless they keep coming, and drops its
/// connection if they come much faster.
pub(crate) const HD_RUMBLE_INTERVAL: Duration = millis(30);
/// Effects that wait for a real device's thread: far more than a game sends between two wake-ups.
pub(crate) const MAX_QUEUED_EFFECTS: usize = 64;
/// Presses and releases that wait for a virtual pad's busy driver. Beyond this the oldest go.
pub(crate) const MAX_QUEUED_REPORTS: usize = 32;
/// One consumer alone drives a device until this long after its last effect.
pub(crate) const LEASE: Duration = seconds(3);
/// Between repeats of a demand.
pub(crate) const DEMAND_REPEAT: Duration = seconds(1);
/// A sensor stays on this long after the last demand for it.
pub(crate) const DEMAND_LIFE: Duration = seconds(10);
/// Sound in one datagram: 5.33 ms.
pub(crate) const AUDIO_BLOCK_BYTES: usize = 1024;
/// One sample for each ear.
pub(crate) const AUDIO_FRAME_BYTES: usize = 4;
/// How many times a pad buzzes to say which it is.
pub(crate) const IDENTIFY_PULSES: usize = 3;
/// The length of each buzz, and of the pause after it.
pub(crate) const IDENTIFY_PULSE: Duration = millis(150);

// Assignments.

/// Between repeats of an unanswered request.
pub(crate) const ASK_REPEAT: Duration = millis(500);
/// A request is given up after this long.
pub(crate) const ASK_TIMEOUT: Duration = seconds(5);
/// Unanswered requests to one peer.
pub(crate) const MAX_OPEN_ASKS: usize = 4;
/// Replies kept for each peer, so that a repeated request is not carried out twice.
pub(crate) const MAX_REMEMBERED_REPLIES: usize = 64;
/// Tries at a change that keeps finding the table changed.
pub(crate) const ASSIGN_ATTEMPTS: usize = 3;

const _: () = assert!(EFFECT_REPEAT_FOR.as_millis() > LINK_IDLE.as_millis());
const _: () = assert!(KEEPALIVE.as_millis() < LINK_QUIET.as_millis());
const _: () = assert!(25 * UNSOLICITED_PINGS >= 25 + 9 * CHALLENGES);
const _: () = assert!(MAX_FRAGMENTS as usize * FRAGMENT_BYTES >= MAX_FRAME_BYTES);
