//! What can befall a datagram by accident.

use std::time::Duration;

use rand::RngExt;

use super::{Datagram, Network, Packet};
use crate::host::HostId;
use crate::time::millis;
use crate::trace::Happening;

const LONGEST_BURST: Duration = millis(100);
const LONGEST_HOLD_UP: Duration = millis(300);

/// What the network did to a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// It was lost by itself.
    Lost,
    /// It was lost with all others for a while.
    LostInBurst,
    /// It met a partition, or nobody was there to take it.
    Undeliverable,
    /// Later ones were let past it.
    HeldUp,
    /// It arrived twice.
    Doubled,
    /// One of its bits was flipped.
    Corrupted,
    /// A man in the middle sent it again.
    Replayed,
    /// He mixed it with another.
    Spliced,
    /// He stripped its capabilities.
    Downgraded,
}

/// A datagram on its way.
#[derive(Clone)]
pub(super) struct Flight {
    pub(super) datagram: Datagram,
    /// Who sent these very bytes, and when. `None` once they have been changed.
    pub(super) origin: Option<(HostId, Duration)>,
}

impl Network {
    /// Puts a datagram at the mercy of the conditions.
    pub(crate) fn send(&mut self, datagram: Datagram) {
        let (conditions, now) = (self.conditions, self.time.now());
        let sender = self.host_at(datagram.from.ip());
        let mut flight = Flight { datagram, origin: sender.map(|host| (host, now)) };
        self.meddle_with_datagram(&flight);
        if conditions.bursts > 0.0 && self.rng.random_bool(conditions.bursts) {
            self.burst_ends = now + LONGEST_BURST.mul_f64(self.rng.random());
        }
        if now < self.burst_ends {
            return self.trace.push(sender, Happening::Harmed(Harm::LostInBurst));
        }
        if self.befalls(sender, Harm::Lost, conditions.loss) {
            return;
        }
        if self.befalls(sender, Harm::Doubled, conditions.duplication) {
            self.launch(Duration::ZERO, Packet::Datagram(flight.clone()));
        }
        let bytes = &mut flight.datagram.bytes;
        if self.befalls(sender, Harm::Corrupted, conditions.corruption) && !bytes.is_empty() {
            let bit = self.rng.random_range(0..bytes.len() * 8);
            bytes[bit / 8] ^= 1 << (bit % 8);
            flight.origin = None;
        }
        let mut wait = Duration::ZERO;
        if self.befalls(sender, Harm::HeldUp, conditions.reordering) {
            wait = LONGEST_HOLD_UP.mul_f64(self.rng.random());
        }
        self.launch(wait, Packet::Datagram(flight));
    }

    /// Draws whether `harm` is done, and records it if so.
    pub(super) fn befalls(&mut self, sender: Option<HostId>, harm: Harm, chance: f64) -> bool {
        let done = chance > 0.0 && self.rng.random_bool(chance);
        if done {
            self.trace.push(sender, Happening::Harmed(harm));
        }
        done
    }
}
