//! Each peer's recent round trips.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use padlink_link::Fingerprint;

use crate::commands::cells::link_problem;
use crate::control::Report;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(500);
/// More than any terminal is wide.
const MAX_SAMPLES: usize = 512;

/// In microseconds, the latest first. A sample is `None` while there is no link.
pub(super) type Samples = VecDeque<Option<u64>>;

#[derive(Default)]
pub(super) struct History {
    pub(super) round_trips: BTreeMap<Fingerprint, Samples>,
    sampled: Option<Instant>,
}

impl History {
    pub(super) fn record(&mut self, report: &Report) {
        if self.sampled.is_some_and(|then| then.elapsed() < SAMPLE_INTERVAL) {
            return;
        }
        self.sampled = Some(Instant::now());
        let mut earlier = std::mem::take(&mut self.round_trips);
        for peer in &report.peers {
            let link = peer.link.as_ref().filter(|_| link_problem(peer).is_none());
            let round_trip =
                link.and_then(|link| Duration::try_from_secs_f64(link.round_trip_ms / 1e3).ok());
            let mut samples = earlier.remove(&peer.peer).unwrap_or_default();
            samples.push_front(
                round_trip.and_then(|round_trip| round_trip.as_micros().try_into().ok()),
            );
            samples.truncate(MAX_SAMPLES);
            self.round_trips.insert(peer.peer, samples);
        }
    }
}
