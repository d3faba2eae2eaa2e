//! The router's parts, lent out for a request that concerns one of them alone.

use padlink_core::Instant;

use crate::actions::Actions;
use crate::assignments::PendingRequests;
use crate::connect::Connector;
use crate::consumer::Consumer;
use crate::links::Links;
use crate::outbox::Outbox;
use crate::owner::Owner;
use crate::peers::PeerStore;
use crate::traversal::Traversal;

/// Each part keeps its own state private, so all that can be done through this is to call it.
pub(super) struct Parts<'a> {
    pub(super) now: Instant,
    pub(super) peers: &'a mut PeerStore,
    pub(super) links: &'a mut Links,
    pub(super) owner: &'a mut Owner,
    pub(super) consumer: &'a mut Consumer,
    pub(super) connector: &'a mut Connector,
    pub(super) traversal: &'a mut Traversal,
    pub(super) requests: &'a mut PendingRequests,
    pub(super) actions: &'a mut Actions,
}

impl Parts<'_> {
    pub(super) fn with_owner<T>(self, work: impl FnOnce(&mut Owner, &mut Outbox) -> T) -> T {
        work(self.owner, &mut Outbox::new(self.now, self.links, self.actions))
    }

    pub(super) fn with_consumer<T>(
        self,
        work: impl FnOnce(&mut Consumer, &mut Outbox, &mut PeerStore) -> T,
    ) -> T {
        work(self.consumer, &mut Outbox::new(self.now, self.links, self.actions), self.peers)
    }
}
