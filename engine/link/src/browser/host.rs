//! The rest of the node, as the browsers' side borrows it.

use std::time::Duration;

use padlink_core::Instant;

use crate::actions::Actions;
use crate::connect::BrowserPrompts;
use crate::consumer::Consumer;
use crate::links::Links;
use crate::outbox::Outbox;
use crate::owner::Owner;
use crate::peers::PeerStore;

pub(crate) struct Host<'a> {
    pub(crate) now: Instant,
    pub(crate) unix_time: Duration,
    /// What this computer calls itself.
    pub(crate) name: &'a str,
    /// Whether games here use pads. If not, a browser's pads are offered to the peers.
    pub(crate) consumes: bool,
    /// Whether their pads then become virtual ones.
    pub(crate) makes_pads: bool,
    pub(crate) peers: &'a mut PeerStore,
    pub(crate) links: &'a mut Links,
    pub(crate) owner: &'a mut Owner,
    pub(crate) consumer: &'a mut Consumer,
    pub(crate) prompts: &'a mut BrowserPrompts,
    pub(crate) actions: &'a mut Actions,
    /// Set when the owner's devices have changed, so that the router tells the peers.
    pub(crate) must_publish: bool,
}

impl Host<'_> {
    pub(super) fn with_owner<T>(&mut self, work: impl FnOnce(&mut Owner, &mut Outbox) -> T) -> T {
        work(self.owner, &mut Outbox::new(self.now, self.links, self.actions))
    }

    pub(super) fn with_consumer<T>(
        &mut self,
        work: impl FnOnce(&mut Consumer, &mut Outbox, &mut PeerStore) -> T,
    ) -> T {
        work(self.consumer, &mut Outbox::new(self.now, self.links, self.actions), self.peers)
    }
}
