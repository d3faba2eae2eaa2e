use std::sync::Arc;

use padlink_link::Node;

use super::clock::HostClock;
use crate::network::UdpSocket;

/// The Linux shell's threads for timers and datagrams. Like those, these call the node directly,
/// so that a pad's input never passes through an async runtime.
pub(super) struct DataThreads {
    node: Node,
    clock: Arc<HostClock>,
    socket: Arc<UdpSocket>,
}

impl DataThreads {
    pub(super) fn start(node: Node, clock: Arc<HostClock>, socket: Arc<UdpSocket>) -> Self {
        node.use_alarm(clock.clone());
        Self { node, clock, socket }
    }

    /// Runs until both threads would sleep.
    pub(super) fn catch_up(&self) {
        loop {
            if self.clock.take_ring() {
                self.node.handle_alarm();
            } else if let Some(datagram) = self.socket.try_receive() {
                self.node.handle_datagram(datagram.from, &datagram.bytes);
            } else {
                return;
            }
        }
    }
}
