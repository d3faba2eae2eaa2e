//! Probes are paced, whatever codes, records and offers ask for.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use padlink_link::testing::{Frame, Probe};

use super::{Checker, Scene, Verdict, require};
use crate::host::HostId;
use crate::time::seconds;
use crate::trace::{Fault, Happening};

/// The documented rate and burst, on the fastest clock that a plan has.
const PINGS_PER_SECOND: usize = 510 + 32;

#[derive(Default)]
pub(super) struct Probes {
    last_second: BTreeMap<HostId, VecDeque<Duration>>,
}

impl Checker for Probes {
    fn observe(&mut self, scene: &Scene, host: HostId, what: &Happening) -> Verdict {
        match what {
            Happening::Sent(datagram)
                if let Ok(Frame::Probe(Probe { pong: false, .. })) =
                    Frame::decode(&datagram.bytes) =>
            {
                let pings = self.last_second.entry(host).or_default();
                while pings.pop_front_if(|at| scene.now - *at >= seconds(1)).is_some() {}
                pings.push_back(scene.now);
                require!(
                    host,
                    pings.len() <= PINGS_PER_SECOND,
                    "sent {} pings in a second",
                    pings.len()
                );
            }
            Happening::Started | Happening::Fault(Fault::ClockStep(_)) => {
                _ = self.last_second.remove(&host)
            }
            _ => {}
        }
        Ok(())
    }
}
