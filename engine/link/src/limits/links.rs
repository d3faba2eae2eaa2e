//! Finding peers nearby, pairing with them, and keeping a link.

use std::time::Duration;

use super::{millis, seconds};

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
/// A guest's time is checked at least this often, since the calendar can jump, as after a sleep.
pub(crate) const GUEST_CHECK: Duration = seconds(60);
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
/// After the first beacon with a name that the user typed, how long another computer of that name
/// has to make itself heard.
pub(crate) const NAMESAKE_WAIT: Duration = millis(50);
