use std::time::Duration;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// How the network treats each packet. Chances run from 0 to 1, and are drawn independently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// The least time that a packet takes, one way.
    pub delay: Duration,
    /// The most that it takes beyond that. Datagrams closer together than this can swap.
    pub jitter: Duration,
    /// The chance of losing a packet. A stream sends it again.
    pub loss: f64,
    /// The chance that a datagram arrives twice.
    pub duplication: f64,
    /// The chance that a datagram has one bit flipped.
    pub corruption: f64,
}

impl Conditions {
    /// A flawless network, 1 ms across.
    pub const WIRED: Self = Self {
        delay: Duration::from_millis(1),
        jitter: Duration::ZERO,
        loss: 0.0,
        duplication: 0.0,
        corruption: 0.0,
    };

    pub(super) fn draw_delay(&self, rng: &mut ChaCha8Rng) -> Duration {
        self.delay + self.jitter.mul_f64(rng.random())
    }
}
