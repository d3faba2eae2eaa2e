//! The time, as the engine's state machines take it.

use std::sync::LazyLock;

use padlink_core::Instant;

static START: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);

/// Its zero is not the node's, so the two cannot be compared.
pub(crate) fn now() -> Instant {
    Instant::default() + START.elapsed()
}
