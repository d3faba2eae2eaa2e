//! The threads that hand a node its datagrams and timers.

use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use padlink_link::Node;

use super::activity::Activity;
use crate::host::HostClock;
use crate::network::UdpSocket;

/// Stands in for the binary's `datagrams` and `timers` threads. As there, a pad's input never
/// passes through the runtime that handles connections.
pub(super) enum DataThreads {
    /// Two plain threads, which call the node directly.
    Linux { node: Node, clock: Arc<HostClock>, socket: Arc<UdpSocket> },
    /// One thread, which does nothing but [`Node::run_data`].
    Portable { task: LocalBoxFuture<'static, std::io::Error>, activity: Activity },
}

impl DataThreads {
    pub(super) fn linux(node: Node, clock: Arc<HostClock>, socket: Arc<UdpSocket>) -> Self {
        node.use_alarm(clock.clone());
        Self::Linux { node, clock, socket }
    }

    pub(super) fn portable(node: Node) -> Self {
        let activity = Activity::default();
        activity.set_runnable(true);
        let watcher = activity.clone();
        let task = async move { watcher.watch(node.run_data()).await }.boxed_local();
        Self::Portable { task, activity }
    }

    /// Runs until every thread would sleep.
    pub(super) fn catch_up(&mut self) {
        match self {
            Self::Linux { node, clock, socket } => loop {
                if clock.take_expired() {
                    node.handle_alarm();
                } else if let Some(datagram) = socket.try_receive() {
                    let at = socket.address_of(&datagram);
                    node.handle_datagram_at(datagram.from, at, &datagram.bytes);
                } else {
                    return;
                }
            },
            Self::Portable { task, activity } => {
                let mut context = Context::from_waker(Waker::noop());
                while activity.is_runnable() {
                    if let Poll::Ready(error) = task.poll_unpin(&mut context) {
                        panic!("the simulated socket failed: {error}");
                    }
                }
            }
        }
    }
}
