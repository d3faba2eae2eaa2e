//! The wrapping counters and the wrapping clock.

use padlink_core::Instant;

/// The successor of a sequence, revision or id, none of which is ever zero again.
pub(crate) fn next(counter: u32) -> u32 {
    counter.checked_add(1).unwrap_or(1)
}

/// Whether `one` is later than `other`, by less than half the circle.
pub(crate) fn is_after(one: u32, other: u32) -> bool {
    one.wrapping_sub(other).cast_signed() > 0
}

#[expect(clippy::cast_possible_truncation, reason = "a tick wraps every 49 days")]
pub(crate) fn tick_ms(now: Instant) -> u32 {
    (now.as_micros() / 1000) as u32
}
