//! The wrapping counters and the wrapping clock.

use padlink_core::Instant;

/// The next sequence, revision or id. These wrap from the maximum to 1, never to 0.
pub(crate) fn next(counter: u32) -> u32 {
    counter.checked_add(1).unwrap_or(1)
}

/// Whether `one` is later than `other`, allowing for wrapping: ahead by less than 2^31.
pub(crate) fn is_after(one: u32, other: u32) -> bool {
    one.wrapping_sub(other).cast_signed() > 0
}

/// `now` as the protocol gives times: in milliseconds, wrapping.
#[expect(clippy::cast_possible_truncation, reason = "a tick wraps every 49 days")]
pub(crate) fn tick_ms(now: Instant) -> u32 {
    (now.as_micros() / 1000) as u32
}

/// A wait or a timeout, as the wire gives it.
pub(crate) fn millis(count: u16) -> std::time::Duration {
    std::time::Duration::from_millis(count.into())
}
