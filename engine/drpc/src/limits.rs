//! Every timer and bound of daRPC, apart from those of single fields.

use std::time::Duration;

pub(crate) const HEADER_BYTES: usize = 20;
pub(crate) const MAX_PAYLOAD_BYTES: usize = 4 << 20;
/// The size of the largest frame, header included.
pub const MAX_FRAME_BYTES: usize = HEADER_BYTES + MAX_PAYLOAD_BYTES;

// The controller.

/// For a greeting, or a request and its reply.
pub(crate) const REPLY_TIMEOUT: Duration = Duration::from_secs(5);
/// Between tries to connect, and to get a snapshot.
pub(crate) const RETRY_GAP: Duration = Duration::from_millis(500);
/// How long a poll waits, and so the longest that a command waits behind one.
pub(crate) const POLL_WAIT_MS: u16 = 50;
/// Commands waiting for their turn on the connection.
pub(crate) const MAX_WAITING_COMMANDS: usize = 16;
/// Between samples of the game's health.
pub(crate) const HEALTH_GAP: Duration = Duration::from_secs(1);
/// A game that ticks less often than this in a second is slow.
pub(crate) const HEALTHY_TICK_RATE: f64 = 60.0;
/// Slow samples in a row before it counts as degraded.
pub(crate) const SLOW_SAMPLES: u32 = 3;
/// The first DLL that answers a request for diagnostics.
pub(crate) const FIRST_WITH_DIAGNOSTICS: [u16; 3] = [1, 5, 2];

// The endpoint.

/// Events in one response.
pub(crate) const MAX_POLL_EVENTS: u16 = 192;
/// The longest that a poll may ask to wait.
pub(crate) const MAX_POLL_WAIT_MS: u16 = 1000;
/// Events that nobody has polled, as encoded.
pub(crate) const EVENT_QUEUE_BYTES: usize = 1 << 20;
/// For a tick in which a snapshot can be taken.
pub(crate) const CAPTURE_TIMEOUT: Duration = Duration::from_secs(1);
/// Commands held, pending or finished.
pub(crate) const COMMAND_SLOTS: usize = 64;
/// How long a finished command can still be asked about.
pub(crate) const COMMAND_RETENTION: Duration = Duration::from_secs(30);
/// The same question within this time gets the same command.
pub(crate) const ANSWER_REUSE: Duration = Duration::from_secs(1);
/// How long the game's server has to turn down a cast.
pub(crate) const CAST_SETTLES: Duration = Duration::from_millis(500);
/// Between ticks, when the endpoint makes them itself.
pub(crate) const TICK: Duration = Duration::from_millis(10);
/// What a whole tick may take.
pub(crate) const TICK_BUDGET_US: u32 = 10_000;
/// What each other hook may.
pub(crate) const STAGE_BUDGET_US: u32 = 5000;
