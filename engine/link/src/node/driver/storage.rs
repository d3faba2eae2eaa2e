//! Writes the pairings to the [`TrustStore`], one save at a time.

use std::io;
use std::sync::Arc;

use padlink_core::Clock;
use tokio::sync::Mutex;

use crate::actions::Reply;
use crate::node::core::Core;
use crate::trust::{Peer, TrustStore};

/// The lock is held from each snapshot to the end of its save, so that an older snapshot never
/// lands after a newer one.
pub(super) struct Storage(Mutex<Box<dyn TrustStore>>);

impl Storage {
    pub(super) fn new(store: Box<dyn TrustStore>) -> Self {
        Self(Mutex::new(store))
    }

    /// A change counts as unsaved until the store has it, so it is saved later if this fails or is
    /// cancelled.
    pub(super) async fn save_changes(&self, core: &Core) -> io::Result<()> {
        let store = self.0.lock().await;
        let Some(unsaved) = core.read(|parts| parts.unsaved_pairings()) else { return Ok(()) };
        store.save(&unsaved.pairings).await?;
        core.update_part(|parts| parts.mark_saved(&unsaved));
        Ok(())
    }

    pub(super) async fn save_new_peer(
        &self,
        core: &Core,
        clock: &dyn Clock,
        mut record: Peer,
        reply: Reply<Peer>,
    ) {
        record.paired_unix_s = clock.unix_time().as_secs();
        let store = self.0.lock().await;
        let mut pairings = Arc::unwrap_or_clone(core.pairings());
        pairings.insert(record.clone());
        reply.send(store.save(&pairings).await.map(|()| record));
        // The router must have the new peer before the next snapshot is taken.
        core.settle();
        drop(store);
    }
}
