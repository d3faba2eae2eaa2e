//! The ways in which a node's tasks wait. None leaves a tie to chance.

use std::future::pending;
use std::io;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::select;
use padlink_core::before;

use super::Node;

impl Node {
    pub(super) async fn sleep(&self, span: Duration) {
        self.0.clock.sleep_until(self.0.clock.now() + span).await;
    }

    /// The result of `work`, or a time-out if it takes longer than `limit`.
    pub(super) async fn within<T, E: From<io::Error>>(
        &self,
        limit: Duration,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let result = before(&*self.0.clock, self.0.clock.now() + limit, work).await;
        result.unwrap_or_else(|| Err(io::Error::new(io::ErrorKind::TimedOut, "no answer").into()))
    }
}

/// The result of whichever ends first. A tie goes to `one`.
pub(super) async fn first<T>(one: impl Future<Output = T>, other: impl Future<Output = T>) -> T {
    select(pin!(one), pin!(other)).await.factor_first().0
}

/// The result of `work`, with `aside` running for as long as that takes.
pub(super) async fn beside<T>(aside: impl Future<Output = ()>, work: impl Future<Output = T>) -> T {
    let aside = async {
        aside.await;
        pending().await
    };
    first(aside, work).await
}
