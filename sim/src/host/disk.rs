//! Where a host keeps its pairings.

use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use padlink_link::{Fingerprint, Pairings, Peer, TrustStore};
use parking_lot::Mutex;

use crate::topology::is_absent;
use crate::trace::{Recorder, TraceEvent};

/// A store that outlives the process, and can be full.
#[derive(Clone)]
pub(crate) struct Disk {
    contents: Arc<Mutex<Contents>>,
    recorder: Recorder,
}

#[derive(Default)]
struct Contents {
    pairings: Pairings,
    full: bool,
}

impl Disk {
    pub(crate) fn new(recorder: Recorder) -> Self {
        Self { contents: Arc::default(), recorder }
    }

    pub(crate) fn load(&self) -> Pairings {
        self.contents.lock().pairings.clone()
    }

    /// Changes the file behind the node's back.
    pub(crate) fn edit(&self, edit: impl FnOnce(&mut Pairings)) {
        edit(&mut self.contents.lock().pairings);
    }

    pub(crate) fn set_full(&self, full: bool) {
        self.contents.lock().full = full;
    }
}

#[async_trait]
impl TrustStore for Disk {
    async fn save(&self, pairings: &Pairings) -> io::Result<()> {
        let mut contents = self.contents.lock();
        if contents.full {
            return Err(io::ErrorKind::StorageFull.into());
        }
        contents.pairings = pairings.clone();
        self.recorder.record(TraceEvent::Saved { peers: hosts_among(pairings) });
        Ok(())
    }
}

/// The peers that are computers of the world. The trace leaves out those that are only absent.
pub(crate) fn hosts_among(pairings: &Pairings) -> Vec<Fingerprint> {
    let exists = |peer: &Peer| !peer.last_address.is_some_and(|address| is_absent(address.ip()));
    pairings.peers.iter().filter(|(_, peer)| exists(peer)).map(|(&key, _)| key).collect()
}
