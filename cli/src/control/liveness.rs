//! Tells a node that has nothing to say from one that has been suspended or has hung.

use std::io;
use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use anyhow::anyhow;
use serde::de::IgnoredAny;
use tokio::time::{sleep, timeout};

use super::framing::{Framed, MAX_RESPONSE_BYTES};
use super::{Request, socket};

const SECOND: Duration = Duration::from_secs(1);
const PING_INTERVAL: Duration = Duration::from_secs(1);
const PING_TIMEOUT: Duration = Duration::from_secs(10);

/// Awaits `work` for as long as the node in `home` answers pings. Work that ends within
/// [`PING_INTERVAL`] causes none.
pub(super) async fn while_answering<T>(
    home: &Path,
    work: impl Future<Output = T>,
) -> anyhow::Result<T> {
    let silence = async {
        loop {
            sleep(PING_INTERVAL).await;
            match within(PING_TIMEOUT, ping(home)).await {
                None => return,
                Some(Err(error)) if is_not_accepting(&error) => return,
                // If the node has exited, `work` finds that out by itself.
                Some(_) => {}
            }
        }
    };
    tokio::select! {
        biased;
        result = work => Ok(result),
        () = silence => Err(not_answering(home)),
    }
}

/// Any answer will do, including the error from a node that is too old to know the request.
async fn ping(home: &Path) -> io::Result<()> {
    let mut connection = Framed::new(socket::connect(home).await?, MAX_RESPONSE_BYTES);
    connection.send(&Request::Ping).await?;
    connection.receive::<IgnoredAny>().await.map(drop)
}

/// `None` if `work` takes longer than `limit`. Seconds are counted one by one, so that time for
/// which this process is itself suspended is not held against the node.
pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    for _ in 0..limit.as_secs() {
        if let Ok(result) = timeout(SECOND, &mut work).await {
            return Some(result);
        }
    }
    None
}

/// Whether connecting failed because earlier clients are still waiting to be accepted.
pub(super) fn is_not_accepting(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

pub(super) fn not_answering(home: &Path) -> anyhow::Error {
    anyhow!(
        "the padlink in {} is not answering. If Ctrl-Z suspended it, run `fg` in its terminal, and \
         otherwise restart it. A change that you asked for may still be made when it resumes",
        home.display()
    )
}
