//! Runs a handshake, and then carries the connection's messages to and from the router.

use std::io;
use std::pin::pin;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{Either, select};
use padlink_core::{Clock, ControlChannel, Entropy};

use super::within;
use crate::actions::{
    ChannelEnd, CompletedHandshake, Connection, ConnectionQueues, ControlStream, HandshakeJob,
    Received, Reply,
};
use crate::capabilities::Capabilities;
use crate::handshake::{
    Authenticated, Commitment, Contribution, Framed, HandshakeError, initiate, respond,
};
use crate::limits::{HANDSHAKE_TIMEOUT, MAX_CHANNEL_MESSAGE_BYTES};
use crate::node::core::Core;
use crate::side::Side;
use crate::trust::Identity;

pub(super) struct ConnectionIo<'a> {
    pub(super) core: &'a Core,
    pub(super) identity: &'a Identity,
    pub(super) clock: &'a dyn Clock,
    pub(super) entropy: &'a dyn Entropy,
}

impl ConnectionIo<'_> {
    /// Returns when the connection has closed, or the router has dropped it.
    pub(super) async fn run(&self, job: HandshakeJob) {
        let HandshakeJob { stream, side, capabilities, first_message, reply } = job;
        let mut channel: Box<dyn ControlChannel> = match stream {
            ControlStream::Tcp(stream) => Box::new(Framed::new(stream)),
            ControlStream::Channel(end) => Box::new(DatagramChannel { end, core: self.core }),
        };
        let (connection, queues) = Connection::new();
        let handshake = async {
            let exchange = self.shake_hands(&mut *channel, side, capabilities, first_message);
            let result = within(self.clock, HANDSHAKE_TIMEOUT, exchange).await;
            let (peer, round_trip) =
                result.inspect_err(|error| tracing::debug!(%error, "a handshake failed"))?;
            Ok(CompletedHandshake { peer, round_trip, connection })
        };
        reply.send_result_of(handshake).await;
        self.core.settle();
        self.carry_messages(&mut *channel, queues).await;
    }

    /// Returns the peer, and how long its reply took.
    async fn shake_hands(
        &self,
        channel: &mut dyn ControlChannel,
        side: Side,
        capabilities: Capabilities,
        first_message: Reply<()>,
    ) -> Result<(Authenticated, Duration), HandshakeError> {
        let commitment = match side {
            Side::Initiator => None,
            Side::Responder => Some(Commitment::decode(&channel.receive().await?)?),
        };
        let ours =
            Contribution::new(self.entropy, self.identity.public_key(), capabilities.encode());
        // The router sees the first message before we send anything that reveals the six digits.
        let report_first_message = || {
            first_message.send(Ok(()));
            self.core.settle();
        };

        let started = self.clock.now();
        let mut replied = started;
        let peer = if let Some(commitment) = commitment {
            report_first_message();
            respond(channel, self.identity, ours, commitment, || replied = self.clock.now()).await?
        } else {
            let on_reply = || {
                replied = self.clock.now();
                report_first_message();
            };
            initiate(channel, self.identity, ours, on_reply).await?
        };
        Ok((peer, replied - started))
    }

    async fn carry_messages(&self, channel: &mut dyn ControlChannel, queues: ConnectionQueues) {
        let ConnectionQueues { mut outgoing, incoming } = queues;
        loop {
            let receive = async { Some((incoming.reserve().await.ok()?, channel.receive().await)) };
            let next = match select(pin!(outgoing.recv()), pin!(receive)).await {
                Either::Left((to_send, _)) => to_send.map(Either::Left),
                Either::Right((received, _)) => received.map(Either::Right),
            };
            match next {
                Some(Either::Left((message, reply))) => {
                    reply.send_result_of(channel.send(&message)).await
                }
                Some(Either::Right((room, Ok(message)))) => room.send(Received::Message(message)),
                Some(Either::Right((room, Err(_)))) => return room.send(Received::Closed),
                // The router has dropped the connection.
                None => return,
            }
            self.core.settle();
        }
    }
}

/// A reliable channel that traversal keeps over datagrams.
struct DatagramChannel<'a> {
    end: ChannelEnd,
    core: &'a Core,
}

#[async_trait]
impl ControlChannel for DatagramChannel<'_> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        if message.len() > MAX_CHANNEL_MESSAGE_BYTES {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the message is too long"));
        }
        self.end.send(message)?;
        self.core.settle();
        Ok(())
    }

    async fn receive(&mut self) -> io::Result<Vec<u8>> {
        let message = self.end.receive().await?;
        // The queue holds one message, and now has room for the next.
        self.core.settle();
        Ok(message)
    }
}
