//! A Remote Link node on this machine's sockets, clock and threads.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod data;

use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;

use padlink_link::{Config, Node, NodeBuilder, Observer, Ports, TrustStore};

use crate::{Inbox, OsEntropy, Sockets, SystemClock};

impl Sockets {
    /// Starts to build a node on these sockets and the system's clock and entropy. Run that node
    /// with [`Node::run`], or for the least delay with [`run_node`].
    pub fn into_builder(self, config: Config) -> NodeBuilder {
        NodeBuilder::new(
            config,
            Arc::new(SystemClock),
            Arc::new(OsEntropy),
            self.datagrams,
            self.dialer,
            self.listener,
        )
    }

    /// The ports for a node on these sockets and the system's clock and entropy.
    pub fn into_ports(self, store: Box<dyn TrustStore>, observer: Box<dyn Observer>) -> Ports {
        let clock = Arc::new(SystemClock);
        let entropy = Arc::new(OsEntropy);
        Ports::new(clock, entropy, self.datagrams, self.dialer, self.listener, store, observer)
    }
}

/// Runs a node until it is stopped. `inbox` belongs to the [`Sockets`] that the node was made with.
///
/// Datagrams and timers are handled on threads of their own, so that nothing else on the caller's
/// runtime can delay input. If a port panics there, the node winds down and the panic resumes here.
pub async fn run_node(node: &Node, inbox: &Inbox) -> io::Result<()> {
    run_node_with(node, inbox, |_| ()).await
}

/// As [`run_node`]. Each of those threads first calls `on_start`, which may raise its priority.
pub async fn run_node_with(node: &Node, inbox: &Inbox, on_start: fn(DataThread)) -> io::Result<()> {
    let (running, threads) = data::start(node, inbox, on_start)?;
    node.run_control().await;
    drop(running);
    let join = |thread: Worker| thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it));
    threads.into_iter().map(join).fold(Ok(()), Result::and)
}

/// One of the threads that [`run_node`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataThread {
    /// It takes whatever arrives. Off Linux, it runs the timers too.
    Datagrams,
    /// It sends repeats, and acts on time-outs.
    Timers,
}

type Worker = JoinHandle<io::Result<()>>;

/// Starts a thread that the node cannot do without: when it ends, the node stops.
fn spawn(
    thread: DataThread,
    node: &Node,
    on_start: fn(DataThread),
    work: impl FnOnce(&Node) -> io::Result<()> + Send + 'static,
) -> io::Result<Worker> {
    let name = match thread {
        DataThread::Datagrams => "datagrams",
        DataThread::Timers => "timers",
    };
    let node = node.clone();
    std::thread::Builder::new().name(name.into()).spawn(move || {
        on_start(thread);
        work(&StopOnDrop(node).0)
    })
}

/// Stops the node even if a port panics, as it would otherwise run on with its motors going.
struct StopOnDrop(Node);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}
