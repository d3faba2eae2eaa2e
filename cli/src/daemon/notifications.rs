//! How the observer and the device threads wake the supervisor. None of it blocks the sender.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tokio::sync::Notify;

#[derive(Default)]
pub(super) struct Notifications {
    /// When a consumer first got our input, which is when a recording starts to play.
    pub(super) first_served: Arc<OnceLock<Instant>>,
    /// Set at the first link.
    pub(super) ever_linked: OnceLock<()>,
    /// A peer has linked.
    pub(super) linked: Notify,
    /// A consumer or one of our devices has come or gone.
    pub(super) consumers_changed: Notify,
    /// The node must exit with a failure. The reason has been printed.
    pub(super) fatal: Notify,
    /// PEER has refused to pair.
    pub(super) refused: Notify,
    /// The user has declined to pair with PEER.
    pub(super) declined: Notify,
    /// PEER does not answer, and is not paired.
    pub(super) unreachable: Notify,
}
