//! One direction of the stream. It keeps its bytes in order, and nothing else.

use std::time::Duration;

use padlink_core::Instant;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// As when the thread at the other end waits for a busy processor.
pub(super) const LONGEST_STALL: Duration = Duration::from_millis(30);

#[derive(Default)]
pub(super) struct Stream {
    bytes: Vec<u8>,
    stalled_until: Instant,
}

impl Stream {
    pub(super) fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
    }

    /// What has arrived.
    pub(super) fn read(&mut self, now: Instant, random: &mut ChaCha8Rng, is_calm: bool) -> Vec<u8> {
        if now < self.stalled_until {
            return Vec::new();
        }
        if !is_calm && random.random_ratio(1, 2000) {
            self.stalled_until = now + random.random_range(Duration::ZERO..LONGEST_STALL);
        }
        let is_cut = !is_calm && random.random_ratio(1, 4);
        let count =
            if is_cut { random.random_range(0..=self.bytes.len()) } else { self.bytes.len() };
        self.bytes.drain(..count).collect()
    }
}
