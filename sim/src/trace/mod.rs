//! The ordered log of everything that happens in a run.

mod anomaly;
mod event;
mod problem;
mod recorder;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use padlink_link::wire::input::InputState;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sha2::{Digest, Sha256};

pub use anomaly::Anomaly;
pub use event::{FaultEvent, NodeSnapshot, TraceEvent, UserAction};
pub use problem::ProblemKind;
pub(crate) use recorder::Recorder;

use crate::time::TrueTime;
use crate::topology::HostId;

/// Everything that has happened in a world, in order.
#[derive(Clone)]
pub struct Trace {
    time: TrueTime,
    records: Arc<Mutex<Vec<Record>>>,
    /// The input state that was last recorded. See [`Recorder::share`].
    last_state: Arc<Mutex<Arc<InputState>>>,
}

/// One entry of a [`Trace`].
#[derive(Clone, Debug)]
pub struct Record {
    /// The true time.
    pub at: Duration,
    /// The host where it happened, or `None` for the network as a whole.
    pub host: Option<HostId>,
    /// What happened.
    pub event: TraceEvent,
}

impl Trace {
    pub(crate) fn new(time: TrueTime) -> Self {
        Self { time, records: Arc::default(), last_state: Arc::default() }
    }

    /// Every record so far. The world cannot run while this is held.
    pub fn records(&self) -> MappedMutexGuard<'_, [Record]> {
        MutexGuard::map(self.records.lock(), Vec::as_mut_slice)
    }

    /// What `pick` makes of each event on `host`, with its time.
    pub fn select<T>(
        &self,
        host: HostId,
        mut pick: impl FnMut(&TraceEvent) -> Option<T>,
    ) -> Vec<(Duration, T)> {
        let records = self.records();
        let on_host = records.iter().filter(|record| record.host == Some(host));
        on_host.filter_map(|record| Some((record.at, pick(&record.event)?))).collect()
    }

    /// The times at which something that `matches` happened on `host`.
    pub fn times(&self, host: HostId, matches: impl Fn(&TraceEvent) -> bool) -> Vec<Duration> {
        let records = self.records();
        let on_host = records.iter().filter(|record| record.host == Some(host));
        on_host.filter(|record| matches(&record.event)).map(|record| record.at).collect()
    }

    /// A hash of every record, equal only for identical runs.
    pub fn digest(&self) -> [u8; 32] {
        let mut hash = Sha256::new();
        self.records().iter().for_each(|record| hash.update(format!("{record:?}\n")));
        hash.finalize().into()
    }

    pub(crate) fn push(&self, host: Option<HostId>, event: TraceEvent) {
        self.records.lock().push(Record { at: self.time.now(), host, event });
    }
}

impl fmt::Display for Trace {
    /// A line for each record: its time, its host's number, and what happened.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records().iter().try_for_each(|Record { at, host, event }| {
            let host = host.map_or("-".to_owned(), |host| host.0.to_string());
            writeln!(out, "{:.6} {host} {event:?}", at.as_secs_f64())
        })
    }
}
