//! Every timer and bound of daRPC, apart from those of single fields.

use std::time::Duration;

pub(crate) const HEADER_BYTES: usize = 20;
pub(crate) const MAX_PAYLOAD_BYTES: usize = 4 << 20;
/// The size of the largest frame, header included.
pub const MAX_FRAME_BYTES: usize = HEADER_BYTES + MAX_PAYLOAD_BYTES;

// The controller.

/// The time allowed for the handshake, or for a request and its reply.
pub(crate) const REPLY_TIMEOUT: Duration = Duration::from_secs(5);
/// The pause between attempts to connect, or to get a snapshot.
pub(crate) const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// How long a poll waits, and so the longest that a command waits behind one.
pub(crate) const POLL_WAIT_MS: u16 = 50;
/// The most commands that may be queued for the connection.
pub(crate) const MAX_WAITING_COMMANDS: usize = 16;
/// The time that the reference's controllers give a command.
pub(crate) const COMMAND_TIMEOUT_MS: u16 = 1000;
/// The same for a cast, which also has to outlast the time in which it can be rejected.
pub(crate) const CAST_TIMEOUT_MS: u16 = 1100;
/// The same for a question to the game's server, whose dispatcher can pause for over a second.
pub(crate) const SERVER_QUERY_TIMEOUT_MS: u16 = 3000;
/// A character that has not been on its walk for this long has stopped, or never set out.
pub(crate) const WALK_PAUSE: Duration = Duration::from_secs(1);
/// A walk that reaches no new tile for this long is stuck.
pub(crate) const WALK_STUCK: Duration = Duration::from_secs(10);
/// The time between samples of the game's health.
pub(crate) const HEALTH_INTERVAL: Duration = Duration::from_secs(1);
/// A game that ticks less often than this in a second is slow.
pub(crate) const HEALTHY_TICK_RATE: f64 = 60.0;
/// The number of slow samples in a row after which the game counts as degraded.
pub(crate) const SLOW_SAMPLES: u32 = 3;
/// The first DLL version that answers a request for diagnostics.
pub(crate) const FIRST_DLL_WITH_DIAGNOSTICS: [u16; 3] = [1, 5, 2];

// The proxy.

/// The most controllers that share one connection. Further ones wait for a place.
pub(crate) const MAX_GUESTS: usize = 16;
/// How long a proxy that is about to stop waits for its guests' commands to be answered.
pub(crate) const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);
/// How many polls' events are kept for a guest that is behind. After that it needs a snapshot.
pub(crate) const MIRRORED_POLLS: usize = 64;

// The endpoint.

/// The most events in one response.
pub(crate) const MAX_POLL_EVENTS: u16 = 192;
/// The longest that a poll may ask to wait.
pub(crate) const MAX_POLL_WAIT_MS: u16 = 1000;
/// The room for events that have not been polled, by their encoded size.
pub(crate) const EVENT_QUEUE_BYTES: usize = 1 << 20;
/// How long a snapshot request waits for a tick in which it can be served.
pub(crate) const CAPTURE_TIMEOUT: Duration = Duration::from_secs(1);
/// The most commands that are held, pending or finished.
pub(crate) const COMMAND_SLOTS: usize = 64;
/// How long a finished command can still be asked about.
pub(crate) const COMMAND_RETENTION: Duration = Duration::from_secs(30);
/// How long the answer to a `Who`, `Legend` or `InspectPlayer` is reused for an equal command.
pub(crate) const RESULT_REUSE_WINDOW: Duration = Duration::from_secs(1);
/// How long the game's server has to reject a cast.
pub(crate) const CAST_REJECTION_WINDOW: Duration = Duration::from_millis(500);
/// The time between ticks, when the endpoint makes them itself.
pub(crate) const TICK: Duration = Duration::from_millis(10);
/// The time budget of a whole tick.
pub(crate) const TICK_BUDGET_US: u32 = 10_000;
/// The time budget of each other hook.
pub(crate) const STAGE_BUDGET_US: u32 = 5000;
