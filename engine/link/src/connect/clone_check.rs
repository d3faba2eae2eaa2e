//! Tells a peer that has restarted from a second computer that has a copy of its identity.
//!
//! Both call from a process other than the one that is linked. If the link still answers a ping,
//! the two processes run at once. The link is then kept, or they would keep replacing each other.

use padlink_core::Instant;

use crate::capabilities::Feature;
use crate::limits::{CLONE_CHECK, CLONE_CHECK_GAP};
use crate::links::{LinkParams, Links};
use crate::trust::Fingerprint;

pub(super) struct CloneCheck {
    peer: Fingerprint,
    started_at: Instant,
    next_ping_at: Instant,
    give_up_at: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Caller {
    Restarted,
    Clone,
}

impl CloneCheck {
    /// `None` if nothing is in doubt: the caller is the linked process, or no link has been heard.
    pub(super) fn start(
        now: Instant,
        peer: Fingerprint,
        caller: &LinkParams,
        links: &Links,
    ) -> Option<Self> {
        let link = links.get(peer)?;
        let can_ask = link.params().theirs.supports(Feature::Echo);
        if !can_ask || link.is_continued_by(caller) || !link.is_heard() {
            return None;
        }
        let give_up_at = now + CLONE_CHECK + link.quality().round_trip;
        Some(Self { peer, started_at: now, next_ping_at: now, give_up_at })
    }

    /// Pings the link, and returns what the caller is once that is known.
    pub(super) fn poll(&mut self, now: Instant, links: &mut Links) -> Option<Caller> {
        let Some(link) = links.get(self.peer) else { return Some(Caller::Restarted) };
        if link.has_answered_since(self.started_at) {
            return Some(Caller::Clone);
        }
        if now >= self.give_up_at {
            return Some(Caller::Restarted);
        }
        if now >= self.next_ping_at {
            self.next_ping_at = now + CLONE_CHECK_GAP;
            links.send_ping(now, self.peer);
        }
        None
    }

    pub(super) fn deadline(&self) -> Instant {
        self.next_ping_at.min(self.give_up_at)
    }
}
