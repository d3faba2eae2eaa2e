//! Reaching peers across the internet.

use std::time::Duration;

use super::{millis, seconds};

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
/// How long the router is asked to forward a port. It is asked again halfway through what it grants.
pub(crate) const MAPPING_LEASE: Duration = seconds(1200);
/// The lease that is asked for only to see whether the router gives one.
pub(crate) const CHECK_LEASE: Duration = seconds(120);
/// The least time between two requests, however little it grants.
pub(crate) const MAPPING_RENEWAL_GAP: Duration = seconds(5);
/// For the router's answer. By UPnP it may wait 3 s before it even says that it is there.
pub(crate) const MAPPING_TIMEOUT: Duration = seconds(10);
/// A code waits this long for that answer. A port that is granted later brings a new code.
pub(crate) const CODE_AWAITS_MAPPING: Duration = seconds(1);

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
/// Punching waits this long after the first hello at a relay, in case that is answered.
pub(crate) const RELAY_HEAD_START: Duration = millis(1200);
/// It waits no longer than this for a relay to be joined.
pub(crate) const RELAY_JOIN_HEAD_START: Duration = seconds(3);
/// A call record is left only once the punch has had no answer for this long. A record cannot be
/// taken back, and a PadForge answers one even in the middle of pairing with its writer.
pub(crate) const CALL_RECORD_AFTER: Duration = seconds(3);
/// For this long after our call, pings from its callee may be such an answer.
pub(crate) const CALL_RECORD_ANSWERED_WITHIN: Duration = seconds(60);
/// Through a relay, a change that is no press or release waits this long after the last frame.
/// That is PadForge's own rate.
pub(crate) const RELAY_INPUT_GAP: Duration = millis(8);
/// The same, once the relay has said that we send too much.
pub(crate) const LIMITED_RELAY_INPUT_GAP: Duration = millis(32);
/// A paired peer is looked for nearby this long before any third party is asked.
pub(crate) const LAN_HEAD_START: Duration = millis(300);
/// After this long without an answer, the user hears that the code may be mistyped.
pub(crate) const CODE_NOTICE: Duration = seconds(6);
/// One call to a code: time for a PadForge to find the record, and to punch.
pub(crate) const CODE_CALL_TIMEOUT: Duration = seconds(30);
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
/// Channels that we have given up on, and keep until a PadForge has read that. The oldest gives way.
pub(crate) const MAX_ABANDONED: usize = 16;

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
