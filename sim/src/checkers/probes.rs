//! Hole-punching pings keep to their rate, however many addresses a peer names.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use padlink_link::testing::{Frame, Probe};

use super::{CheckResult, Checker, Obligation, WorldView, require};
use crate::time::seconds;
use crate::topology::HostId;
use crate::trace::{FaultEvent, TraceEvent};

/// The documented rate and burst, on the fastest clock that a plan has.
const PINGS_PER_SECOND: usize = 510 + 32;

#[derive(Default)]
pub(super) struct Probes {
    last_second: BTreeMap<HostId, VecDeque<Duration>>,
}

impl Checker for Probes {
    fn observe(&mut self, view: &WorldView, host: HostId, event: &TraceEvent) -> CheckResult {
        match event {
            TraceEvent::Sent(datagram)
                if let Ok(Frame::Probe(Probe { pong: false, .. })) =
                    Frame::decode(&datagram.bytes) =>
            {
                let pings = self.last_second.entry(host).or_default();
                while pings.pop_front_if(|at| view.now - *at >= seconds(1)).is_some() {}
                view.count(host, Obligation::Ping);
                pings.push_back(view.now);
                require!(
                    host,
                    pings.len() <= PINGS_PER_SECOND,
                    "sent {} pings in a second",
                    pings.len()
                );
            }
            TraceEvent::Started | TraceEvent::Fault(FaultEvent::ClockStep(_)) => {
                _ = self.last_second.remove(&host)
            }
            _ => {}
        }
        Ok(())
    }
}
