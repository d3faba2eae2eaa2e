use std::io;

use async_trait::async_trait;
use padlink_core::ControlChannel;

use crate::limits::MAX_CHANNEL_MESSAGE_BYTES;
use crate::node::Node;
use crate::traversal::ChannelId;

/// One of the core's reliable channels, which is closed when this is dropped.
pub(in crate::node) struct DatagramChannel {
    node: Node,
    handed_over: bool,
    id: ChannelId,
}

impl DatagramChannel {
    pub(in crate::node) fn new(node: &Node, id: ChannelId) -> Self {
        Self { node: node.clone(), handed_over: false, id }
    }

    pub(super) fn id(&self) -> ChannelId {
        self.id
    }

    /// Leaves the channel open, for another task to take up.
    pub(super) fn hand_over(mut self) -> ChannelId {
        self.handed_over = true;
        self.id
    }

    /// Waits for a first sign of the peer.
    pub(super) async fn answered(&self) {
        self.node.when(|core| core.outreach.channels.get(self.id)?.is_awake().then_some(())).await;
    }
}

#[async_trait]
impl ControlChannel for DatagramChannel {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        if message.len() > MAX_CHANNEL_MESSAGE_BYTES {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the message is too long"));
        }
        self.node.with(|core| {
            let (now, channels) = (core.context.now, &mut core.outreach.channels);
            channels.get(self.id).into_iter().for_each(|channel| channel.send(now, message));
            // At once, since the channel may be closed before any timer runs.
            channels.tick(now, &core.context.links.carriers);
        });
        Ok(())
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        let message = self.node.when(|core| {
            let channel = core.outreach.channels.get(self.id)?;
            let message = channel.receive();
            (message.is_some() || channel.is_silent(core.context.now)).then_some(message)
        });
        message.await.ok_or_else(|| io::Error::new(io::ErrorKind::UnexpectedEof, "it went silent"))
    }
}

impl Drop for DatagramChannel {
    fn drop(&mut self) {
        if !self.handed_over {
            self.node.update(|core| core.outreach.channels.close(self.id));
        }
    }
}
