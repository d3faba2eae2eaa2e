//! Works out which peer sent a datagram, since a datagram does not name its link.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::paths::Paths;
use crate::limits::{TRIAL_DECRYPTION_BURST, TRIAL_DECRYPTION_REFILL};
use crate::pacing::TokenBucket;
use crate::route::Route;
use crate::trust::Fingerprint;

/// The peer that was last heard on a route is tried first, then any link that expects the sequence.
/// Further tries are rate limited, so a flood costs about one decryption for each datagram.
pub(super) struct Senders {
    last_heard_on: BTreeMap<Route, Fingerprint>,
    trial_decryptions: TokenBucket,
}

impl Default for Senders {
    fn default() -> Self {
        Self {
            last_heard_on: BTreeMap::new(),
            trial_decryptions: TokenBucket::new(TRIAL_DECRYPTION_BURST, TRIAL_DECRYPTION_REFILL),
        }
    }
}

impl Senders {
    pub(super) fn last_heard_on(&self, route: Route) -> Option<Fingerprint> {
        self.last_heard_on.get(&route).copied()
    }

    /// Whether a link that did not expect a datagram may try to open it.
    pub(super) fn allows_trial(&mut self, now: Instant) -> bool {
        self.trial_decryptions.take(now)
    }

    /// Notes that `peer` was heard on `route`, and forgets the routes that it no longer uses.
    pub(super) fn remember(&mut self, peer: Fingerprint, route: Route, paths: &Paths) {
        let is_in_use = |route| paths.known().any(|known| known == route);
        self.last_heard_on.retain(|&route, heard| *heard != peer || is_in_use(route));
        self.last_heard_on.insert(route, peer);
    }

    pub(super) fn forget(&mut self, peer: Fingerprint) {
        self.last_heard_on.retain(|_, heard| *heard != peer);
    }
}
