//! How the observer wakes the supervisor. None of it blocks the observer.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tokio::sync::{Notify, watch};

#[derive(Default)]
pub(super) struct Notifications {
    /// When a consumer first got our input, which is when a recording starts to play.
    pub(super) first_served: Arc<OnceLock<Instant>>,
    /// Set once all that the node was started with is running.
    pub(super) is_wired: OnceLock<()>,
    /// Set at the first link.
    pub(super) ever_linked: OnceLock<()>,
    /// A peer has linked.
    pub(super) linked: Notify,
    /// The ids of our devices that a linked consumer uses. It also signals when one is switched.
    pub(super) devices_in_use: watch::Sender<BTreeSet<String>>,
    /// The node must exit with a failure. The reason has been printed.
    pub(super) fatal: Notify,
    /// PEER has refused to pair.
    pub(super) refused: Notify,
    /// The user has declined to pair with PEER.
    pub(super) declined: Notify,
    /// PEER does not answer, and is not paired.
    pub(super) unreachable: Notify,
}
