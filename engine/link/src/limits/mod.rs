//! The timers and bounds of Remote Link, in one place. Those of a format are with its codec.

pub(crate) mod browsers;
mod devices;
mod internet;
mod links;

use std::time::Duration;

pub use devices::*;
pub(crate) use internet::*;
pub use links::*;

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

const _: () = assert!(EFFECT_REPEAT_FOR.as_millis() > LINK_IDLE.as_millis());
const _: () = assert!(KEEPALIVE.as_millis() < LINK_QUIET.as_millis());
const _: () = assert!(25 * UNSOLICITED_PINGS >= 25 + 9 * CHALLENGES);
const _: () = assert!(MAX_FRAGMENTS as usize * FRAGMENT_BYTES >= MAX_FRAME_BYTES);
