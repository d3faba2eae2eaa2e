//! How the network treats packets.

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
    /// The chance that a datagram starts a burst of up to 100 ms, in which all are lost.
    pub bursts: f64,
    /// The chance that a datagram is held up for as much as 300 ms.
    pub reordering: f64,
    /// The chance that a man in the middle follows a datagram with a copy of an earlier one.
    pub replay: f64,
    /// The chance that a man in the middle makes a datagram, or a stream's message, out of others.
    pub splicing: f64,
    /// The chance that a man in the middle strips padlink's capabilities from a hello.
    pub downgrade: f64,
}

impl Conditions {
    /// A flawless network, 1 ms across.
    pub const WIRED: Self = Self {
        delay: Duration::from_millis(1),
        jitter: Duration::ZERO,
        loss: 0.0,
        duplication: 0.0,
        corruption: 0.0,
        bursts: 0.0,
        reordering: 0.0,
        replay: 0.0,
        splicing: 0.0,
        downgrade: 0.0,
    };

    pub(crate) fn draw_delay(&self, rng: &mut ChaCha8Rng) -> Duration {
        self.delay + self.jitter.mul_f64(rng.random())
    }
}

/// What the network did to one packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impairment {
    /// It alone was lost.
    Lost,
    /// It was lost in a burst, in which all packets are.
    LostInBurst,
    /// It met a partition, a firewall or a host that is off.
    Undeliverable,
    /// It needed fragmenting, on a path that drops fragments.
    TooLarge,
    /// It was held back, so that later ones could overtake it.
    Delayed,
    /// It waited at an access point for a radio that was dozing.
    HeldForBeacon,
    /// It arrived twice.
    Duplicated,
    /// One of its bits was flipped.
    Corrupted,
    /// A man in the middle followed it with a copy of an earlier one.
    Replayed,
    /// A man in the middle mixed it with another.
    Spliced,
    /// A man in the middle stripped its capabilities.
    Downgraded,
}
