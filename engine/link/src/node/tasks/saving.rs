//! Keeps the store up to date with the pairings.

use std::io;

use crate::event::Problem;
use crate::limits::SAVE_GAP;
use crate::node::Node;

impl Node {
    /// Stores changes that nobody waits for, and keeps trying if that fails.
    pub(super) async fn save_changes(&self) {
        let mut failing = false;
        loop {
            self.0.signals.save.notified().await;
            let result = self.save_now().await;
            if let (Err(error), false) = (&result, failing) {
                self.with(|core| core.context.report(Problem::SaveFailed { error }));
            }
            failing = result.is_err();
            self.sleep(SAVE_GAP).await;
        }
    }

    /// A change counts as unsaved until the store has it, so that one whose caller gives up is left
    /// to [`Node::save_changes`].
    pub(in crate::node) async fn save_now(&self) -> io::Result<()> {
        let store = self.0.store.lock().await;
        let changed = self.with(|core| core.context.unsaved.then(|| core.context.pairings.clone()));
        let Some(pairings) = changed else { return Ok(()) };
        store.save(&pairings).await.inspect_err(|_| self.0.signals.save.notify_one())?;
        self.with(|core| core.context.unsaved = core.context.pairings != pairings);
        Ok(())
    }
}
