use std::io;
use std::sync::Arc;

use padlink_link::{Node, Observer, Ports, TrustStore};
use tokio::sync::oneshot;

use crate::{OsEntropy, Sockets, SystemClock};

impl Sockets {
    /// The ports for a node on these sockets and the system's clock and entropy.
    pub fn into_ports(self, store: Box<dyn TrustStore>, observer: Box<dyn Observer>) -> Ports {
        let (clock, entropy) = (Arc::new(SystemClock), Arc::new(OsEntropy));
        Ports::new(clock, entropy, self.datagrams, self.dialer, self.listener, store, observer)
    }
}

/// Runs `node` until it is stopped. Datagrams and timers get a thread of their own, so that
/// nothing else on the caller's runtime can delay input.
pub async fn run_node(node: &Node) -> io::Result<()> {
    let (finish, finished) = oneshot::channel::<()>();
    let data_node = node.clone();
    let data = std::thread::Builder::new().name("datagrams".into()).spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let result = runtime.and_then(|runtime| {
            runtime.block_on(async {
                tokio::select! {
                    biased;
                    error = data_node.run_data() => Err(error),
                    _ = finished => Ok(()),
                }
            })
        });
        data_node.stop();
        result
    })?;
    node.run_control().await;
    drop(finish);
    data.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
