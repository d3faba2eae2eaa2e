//! Each peer's recent round trips.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use padlink_link::Fingerprint;

use crate::control::Report;
use crate::present::cells::trouble;

const SAMPLE_GAP: Duration = Duration::from_millis(500);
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
    pub(super) fn note(&mut self, report: &Report) {
        if self.sampled.is_some_and(|then| then.elapsed() < SAMPLE_GAP) {
            return;
        }
        self.sampled = Some(Instant::now());
        let mut earlier = std::mem::take(&mut self.round_trips);
        for peer in &report.peers {
            let link = peer.link.as_ref().filter(|_| trouble(peer).is_none());
            let span = link.and_then(|it| Duration::try_from_secs_f64(it.round_trip_ms / 1e3).ok());
            let mut samples = earlier.remove(&peer.peer).unwrap_or_default();
            samples.push_front(span.and_then(|span| span.as_micros().try_into().ok()));
            samples.truncate(MAX_SAMPLES);
            self.round_trips.insert(peer.peer, samples);
        }
    }
}
