//! A Wi-Fi radio that saves power. After a time with no traffic it dozes, and the access point holds
//! its datagrams until the next beacon.

use std::time::Duration;

use super::{InFlight, Network, Packet};
use crate::conditions::Impairment;
use crate::time::millis;
use crate::topology::HostId;
use crate::trace::TraceEvent;

const BEACON_INTERVAL_MS: u64 = 100;

pub(crate) struct Radio {
    dozes_after: Duration,
    awake_until: Duration,
    held: Vec<InFlight>,
}

impl Network {
    /// Has the host's radio doze after this long with no traffic, or with `None` never.
    pub(crate) fn set_power_saving(&mut self, host: HostId, dozes_after: Option<Duration>) {
        self.wake_radio(host);
        let radio =
            |dozes_after| Radio { dozes_after, awake_until: Duration::ZERO, held: Vec::new() };
        self.interfaces[host.0].radio = dozes_after.map(radio);
    }

    /// Delivers a datagram, unless it must wait for a radio that is dozing.
    pub(super) fn deliver_or_hold(&mut self, flight: InFlight) {
        let now = self.time.now();
        let Some(host) = self.host_at(flight.datagram.to.ip()) else {
            return self.deliver_datagram(&flight);
        };
        match &mut self.interfaces[host.0].radio {
            Some(radio) if now > radio.awake_until => {
                radio.held.push(flight);
                self.trace.push(Some(host), TraceEvent::Impaired(Impairment::HeldForBeacon));
                let now_ms = u64::try_from(now.as_millis()).expect("a run is short");
                let beacon_at = millis((now_ms + 1).next_multiple_of(BEACON_INTERVAL_MS));
                self.schedule(beacon_at, Packet::Beacon(host));
            }
            _ => {
                self.wake_radio(host);
                self.deliver_datagram(&flight);
            }
        }
    }

    /// A beacon wakes a radio only if the access point is holding something for it.
    pub(super) fn deliver_beacon(&mut self, host: HostId) {
        if self.interfaces[host.0].radio.as_ref().is_some_and(|radio| !radio.held.is_empty()) {
            self.wake_radio(host);
        }
    }

    /// Notes traffic to or from the host, and delivers whatever was held for it.
    pub(super) fn wake_radio(&mut self, host: HostId) {
        let now = self.time.now();
        let Some(radio) = &mut self.interfaces[host.0].radio else { return };
        radio.awake_until = now + radio.dozes_after;
        for flight in std::mem::take(&mut radio.held) {
            self.schedule(now, Packet::Datagram(flight));
        }
    }
}
