//! Measures a link's delay, jitter and loss.

use std::time::Duration;

use padlink_core::Instant;

use crate::route::Path;
use crate::session::Opened;

/// Loss is counted over the current period and the one before.
const LOSS_PERIOD: Duration = Duration::from_secs(10);
/// A jump in transit time larger than this is a pause or a stray timestamp, not jitter.
const MAX_JITTER_SAMPLE_US: u64 = 1_000_000;

/// How well a link is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// There and back. PadForge answers no pings, so for it this is the handshake's.
    pub round_trip: Duration,
    /// The mean change in delay from one of the peer's datagrams to the next, as in RFC 3550.
    pub jitter: Duration,
    /// The share of the peer's recent datagrams that never came, from 0 to 1.
    pub loss: f64,
}

/// Measures a link from the datagrams that arrive on it.
#[derive(Debug)]
pub(super) struct Meter {
    round_trip: Duration,
    /// The path that `round_trip` is of, unless it is still the handshake's.
    pinged: Option<Path>,
    /// Sixteen times the jitter, which keeps the average exact in integers.
    scaled_jitter_us: u64,
    last_transit_us: Option<u64>,
    periods: [Counts; 2],
    period_ends: Instant,
}

#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    sent: u64,
    received: u64,
}

impl Meter {
    pub(super) fn new(handshake_round_trip: Duration) -> Self {
        Self {
            round_trip: handshake_round_trip,
            pinged: None,
            scaled_jitter_us: 0,
            last_transit_us: None,
            periods: Default::default(),
            period_ends: Instant::default(),
        }
    }

    /// Counts a datagram that moved the highest sequence on by `advance`.
    pub(super) fn count(&mut self, now: Instant, opened: &Opened<'_>, advance: u32) {
        if now >= self.period_ends {
            self.periods = [Counts::default(), self.periods[0]];
            self.period_ends = now + LOSS_PERIOD;
        }
        self.periods[0].sent += u64::from(advance);
        self.periods[0].received += 1;

        if opened.message.timestamp_us == 0 {
            return;
        }
        // The clocks are unrelated, but their offset cancels between two datagrams.
        let transit_us = now.as_micros().wrapping_sub(opened.message.timestamp_us);
        let Some(last_us) = self.last_transit_us.replace(transit_us) else { return };
        let change_us = transit_us.wrapping_sub(last_us).cast_signed().unsigned_abs();
        if change_us <= MAX_JITTER_SAMPLE_US {
            self.scaled_jitter_us = self.scaled_jitter_us - self.scaled_jitter_us / 16 + change_us;
        }
    }

    pub(super) fn record_round_trip(&mut self, path: Path, sample: Duration) {
        let same_path = self.pinged.replace(path) == Some(path);
        self.round_trip = if same_path { (self.round_trip * 3 + sample) / 4 } else { sample };
    }

    pub(super) fn quality(&self) -> Quality {
        let [current, previous] = self.periods;
        let sent = current.sent + previous.sent;
        let lost = sent.saturating_sub(current.received + previous.received);
        Quality {
            round_trip: self.round_trip,
            jitter: Duration::from_micros(self.scaled_jitter_us / 16),
            loss: lost as f64 / sent.max(1) as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::at_ms;
    use crate::session::{Message, MessageKind};

    #[test]
    fn gaps_are_loss_and_uneven_delay_is_jitter() {
        let mut meter = Meter::new(Duration::ZERO);
        for step in 0..400 {
            let timestamp_us = 5_000_000 + step * 10_000;
            let message = Message { kind: MessageKind::INPUT, slot: 0, timestamp_us, payload: &[] };
            let advance = if step % 4 == 0 { 2 } else { 1 };
            meter.count(at_ms(step * 10 + step % 2 * 3), &Opened { sequence: 0, message }, advance);
        }
        let quality = meter.quality();
        assert_eq!((quality.loss, quality.jitter.as_millis()), (0.2, 3));
    }
}
