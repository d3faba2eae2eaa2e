//! Every timer and bound of Remote Link, in one place.

use std::time::Duration;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// The TCP and UDP port that PadForge and padlink use unless told otherwise.
pub const DEFAULT_PORT: u16 = 27500;

// Connecting.

/// The longest control message.
pub(crate) const MAX_FRAME_BYTES: usize = 65_536;
/// For a name lookup.
pub(crate) const RESOLVE_TIMEOUT: Duration = seconds(3);
/// For a TCP connection. Short, since a fresh attempt beats the kernel's own back-off.
pub(crate) const CONNECT_TIMEOUT: Duration = seconds(2);
/// Places tried in one dial.
pub(crate) const MAX_CANDIDATES: usize = 8;
/// The head start that each of a peer's addresses has on the next.
pub(crate) const CANDIDATE_STAGGER: Duration = millis(250);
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
/// Inbound connections that have not yet proved an identity. Each holds at most one frame.
pub(crate) const MAX_UNPROVEN: usize = 128;
/// As [`MAX_UNPROVEN`], from one IP address.
pub(crate) const MAX_UNPROVEN_PER_SOURCE: usize = 32;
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
/// The least time between two saves that nobody is waiting for.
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
/// A name is not reported missing until a PadForge of that name must have been heard.
pub(crate) const NAME_PATIENCE: Duration = millis(2500);
/// Dials that beacons may bring forward in a burst.
pub(crate) const HINT_BURST: u32 = 16;
/// How often a beacon may bring one more forward.
pub(crate) const HINT_REFILL: Duration = millis(500);

// Redialling.

/// The wait after the first failed dial. It doubles from there.
pub(crate) const REDIAL_FIRST: Duration = millis(250);
/// Lost links that are redialled at once, before each has to wait [`REDIAL_EAGER`].
pub(crate) const REDIAL_BURST: u32 = 4;
/// The longest wait between the starts of two dials while a peer may be back any moment.
pub(crate) const REDIAL_EAGER: Duration = seconds(2);
/// How long that eagerness lasts.
pub(crate) const REDIAL_EAGER_FOR: Duration = seconds(600);
/// The longest wait afterwards, and for a peer that turns us away.
pub(crate) const REDIAL_SLOW: Duration = seconds(30);
/// The higher fingerprint lets the lower dial first, then tries in case a firewall is one-way.
pub(crate) const HIGHER_DIALS_AFTER: Duration = seconds(1);

// Links.

/// Between keepalives on a healthy link.
pub(crate) const KEEPALIVE: Duration = seconds(3);
/// The first gap between keepalives on a new link. It doubles until the peer is heard.
pub(crate) const PROBE_FIRST: Duration = millis(5);
/// Between keepalives while the peer is silent, so that it learns a new address of ours quickly.
pub(crate) const PROBE_GAP: Duration = millis(500);
/// Longer than the gap between any two messages on a healthy link.
pub(crate) const LINK_QUIET: Duration = millis(3500);
/// A link ends after this long with nothing authentic received.
pub(crate) const LINK_IDLE: Duration = seconds(15);
/// A link this young wins against a second connection that the higher fingerprint dialled.
pub(crate) const COLLISION_WINDOW: Duration = seconds(10);
/// A superseded connection stays open this long, so that the peer does not see it close before
/// it has finished with the one that won.
pub(crate) const SUPERSEDED_LINGER: Duration = seconds(1);
/// A rekey starts with this many sequence numbers left: minutes, at any real rate.
pub(crate) const REKEY_SEQUENCES_LEFT: u32 = 1 << 24;
/// If our dial has not replaced a worn link by then, a padlink peer is asked to dial as well.
pub(crate) const REKEY_HEAD_START: Duration = millis(500);
/// If nothing has replaced it by then, we end it, which makes any peer dial.
pub(crate) const REKEY_PATIENCE: Duration = seconds(3);
/// Decryptions tried in a burst on datagrams that no link expected.
pub(crate) const TRIAL_BURST: u32 = 256;
/// How often one more such decryption is allowed.
pub(crate) const TRIAL_REFILL: Duration = millis(1);
/// A link expects a sequence at most this far past its highest, from any address.
pub(crate) const EXPECTED_AHEAD: u32 = 4096;
/// Copies of a goodbye, and of the stops before it, sent over UDP.
pub(crate) const FAREWELL_COPIES: usize = 3;
/// Between copies of the last stops.
pub(crate) const FAREWELL_GAP: Duration = millis(15);
/// For the last save, at exit.
pub(crate) const FAREWELL_TIMEOUT: Duration = seconds(3);

// Devices.

/// Devices that one node shares. A list holds 255, and PadForge stops here.
pub(crate) const MAX_SHARED_DEVICES: usize = 250;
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
/// PadForge takes mouse movement as a rate, so each distance is spread over this long.
pub(crate) const MOUSE_SPREAD: Duration = millis(4);
/// PadForge's mouse rate is taken to have held for at most this long: six of its frames.
pub(crate) const MOUSE_RATE_HOLD: Duration = millis(48);
/// Of 65535: a joystick's axis that is first seen this near an end, as a pedal is, rests there.
pub(crate) const PEDAL_SLACK: u16 = 4096;
/// Absent sources whose player number is remembered.
pub(crate) const MAX_REMEMBERED_SEATS: usize = 64;

// Recovery.

/// Lost input older than this is dropped, and playback is never further behind.
pub(crate) const BACKLOG: Duration = millis(250);
/// Transitions in one trailer: 512 a second, where the fastest players make about 40.
pub(crate) const MAX_TRANSITIONS: usize = 128;
/// Changes waiting to be shown. Beyond this they are shown without waiting.
pub(crate) const MAX_QUEUED_STEPS: usize = 256;
/// A change that is this far behind is given time to be seen.
pub(crate) const LATE: Duration = millis(5);
/// So is one that the network or this computer held up for this long. Less is ordinary jitter.
pub(crate) const STALL: Duration = millis(30);
/// That time: more than one frame of a game that polls at 60 Hz.
pub(crate) const TAP_DWELL: Duration = millis(20);

/// Frames that stay staler than [`BACKLOG`] for this long are on a slower path, and are played.
pub(crate) const SLOWER_PATH_AFTER: Duration = millis(100);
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
