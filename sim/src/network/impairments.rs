//! Accidental loss, duplication, corruption and reordering of datagrams.

use std::time::Duration;

use rand::RngExt;

use super::{Network, Packet};
use crate::conditions::Impairment;
use crate::datagram::Datagram;
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::TraceEvent;

const LONGEST_BURST: Duration = millis(100);
const LONGEST_DELAY: Duration = millis(300);

/// A datagram on its way.
#[derive(Clone)]
pub(super) struct InFlight {
    pub(super) datagram: Datagram,
    /// Who sent these very bytes, and when. `None` once they have been changed.
    pub(super) origin: Option<(HostId, Duration)>,
}

impl Network {
    /// Sends a datagram under the current conditions.
    pub(crate) fn send(&mut self, datagram: Datagram) {
        let conditions = self.conditions;
        let now = self.time.now();
        let sender = self.host_at(datagram.from.ip());
        if datagram.packet_bytes() > self.mtu_bytes {
            return self.trace.push(sender, TraceEvent::Impaired(Impairment::TooLarge));
        }
        let mut flight = InFlight { datagram, origin: sender.map(|host| (host, now)) };
        self.tamper_with_datagram(&flight);
        if conditions.bursts > 0.0 && self.rng.random_bool(conditions.bursts) {
            self.burst_ends = now + LONGEST_BURST.mul_f64(self.rng.random());
        }
        if now < self.burst_ends {
            return self.trace.push(sender, TraceEvent::Impaired(Impairment::LostInBurst));
        }
        if self.draw_impairment(sender, Impairment::Lost, conditions.loss) {
            return;
        }
        if self.draw_impairment(sender, Impairment::Duplicated, conditions.duplication) {
            self.transmit(Duration::ZERO, Packet::Datagram(flight.clone()));
        }
        let bytes = &mut flight.datagram.bytes;
        if self.draw_impairment(sender, Impairment::Corrupted, conditions.corruption)
            && !bytes.is_empty()
        {
            let bit = self.rng.random_range(0..bytes.len() * 8);
            bytes[bit / 8] ^= 1 << (bit % 8);
            flight.origin = None;
        }
        let mut wait = Duration::ZERO;
        if self.draw_impairment(sender, Impairment::Delayed, conditions.reordering) {
            wait = LONGEST_DELAY.mul_f64(self.rng.random());
        }
        self.transmit(wait, Packet::Datagram(flight));
    }

    /// Draws whether `impairment` happens to this packet, and records it if so.
    pub(super) fn draw_impairment(
        &mut self,
        sender: Option<HostId>,
        impairment: Impairment,
        chance: f64,
    ) -> bool {
        let done = chance > 0.0 && self.rng.random_bool(chance);
        if done {
            self.trace.push(sender, TraceEvent::Impaired(impairment));
        }
        done
    }
}
