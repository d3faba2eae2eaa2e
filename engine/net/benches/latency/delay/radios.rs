//! Wi-Fi with power saving. Each socket has a radio of its own, which dozes when it has no traffic.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const BEACON_INTERVAL_US: u128 = 100_000;
/// Linux's own wait is 100 ms, and some drivers are this impatient.
const DOZES_AFTER: Duration = Duration::from_millis(25);
/// Where a packet with no IP options has its two ports, by TCP or UDP.
const PORTS_AT: [usize; 2] = [20, 22];

pub struct Radios {
    first_beacon: Instant,
    /// By port, when its radio last had traffic, or will next wake to get some.
    active_at: BTreeMap<[u8; 2], Instant>,
}

impl Radios {
    pub fn new(first_beacon: Instant) -> Self {
        Self { first_beacon, active_at: BTreeMap::new() }
    }

    /// When a packet that is sent `now` arrives: at once, or at the beacon that wakes its receiver.
    pub fn arrival(&mut self, now: Instant, packet: &[u8]) -> Instant {
        let [sender, receiver] = PORTS_AT.map(|at| [packet[at], packet[at + 1]]);
        self.active_at.insert(sender, now);
        let active_at = self.active_at.entry(receiver).or_insert(now);
        *active_at = if now < *active_at + DOZES_AFTER {
            now.max(*active_at)
        } else {
            let beacon_us = (now - self.first_beacon).as_micros().next_multiple_of(BEACON_INTERVAL_US);
            self.first_beacon + Duration::from_nanos_u128(beacon_us * 1000)
        };
        *active_at
    }
}
