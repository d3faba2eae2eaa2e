//! The open reliable channels, which carry handshakes where there is no TCP.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use padlink_core::{Entropy, Instant};

use super::arq::Arq;
use crate::actions::{Actions, ChannelEnd, ChannelQueues};
use crate::pacing::earliest;
use crate::refusal::Refusal;
use crate::route::{Route, TransportId};
use crate::side::Side;
use crate::signalling::{Nonce, Segment};

/// Names a channel. Over UDP a peer may answer from another address, so only the number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ChannelId {
    relay: Option<Route>,
    number: u32,
}

impl ChannelId {
    pub(super) fn new(route: Route, number: u32) -> Self {
        Self { relay: route.is_relay().then_some(route), number }
    }
}

/// A channel to another computer, ready for a handshake. Dropping its `end` closes it.
pub(crate) struct OpenChannel {
    pub(crate) end: ChannelEnd,
    pub(crate) route: Route,
    /// Our side in that handshake.
    pub(crate) side: Side,
    pub(super) id: ChannelId,
}

pub(super) struct Channels {
    channels: BTreeMap<ChannelId, Channel>,
    entropy: Arc<dyn Entropy>,
}

struct Channel {
    route: Route,
    arq: Arq,
    queues: ChannelQueues,
    /// The nonce of the punch that opened it, while the peer may still be waiting for a pong.
    punch: Option<Nonce>,
}

impl Channels {
    pub(super) fn new(entropy: Arc<dyn Entropy>) -> Self {
        Self { channels: BTreeMap::new(), entropy }
    }

    /// Opens a channel that says nothing until the peer does.
    pub(super) fn open(
        &mut self,
        route: Route,
        number: u32,
        side: Side,
    ) -> Result<OpenChannel, Refusal> {
        self.insert(route, number, side).map(|(opened, _)| opened)
    }

    /// Opens a channel to a peer that has just asked for one.
    pub(super) fn accept(
        &mut self,
        now: Instant,
        route: Route,
        number: u32,
        side: Side,
    ) -> Result<OpenChannel, Refusal> {
        let (opened, channel) = self.insert(route, number, side)?;
        channel.arq.wake(now);
        Ok(opened)
    }

    /// Opens the channel that follows a punch.
    pub(super) fn open_punched(
        &mut self,
        now: Instant,
        route: Route,
        nonce: Nonce,
        side: Side,
    ) -> Result<OpenChannel, Refusal> {
        let (opened, channel) = self.insert(route, nonce.channel(), side)?;
        channel.punch = Some(nonce);
        channel.arq.wake(now);
        Ok(opened)
    }

    /// Holds a channel's messages back until the peer has shown that its address is not forged.
    pub(super) fn require_address_proof(&mut self, id: ChannelId) {
        if let Some(channel) = self.channels.get_mut(&id) {
            channel.arq.require_address_proof();
        }
    }

    pub(super) fn is_open(&self, id: ChannelId) -> bool {
        self.channels.contains_key(&id)
    }

    pub(super) fn has_heard_peer(&self, id: ChannelId) -> bool {
        self.channels.get(&id).is_some_and(|channel| channel.arq.is_awake())
    }

    /// Whether the punch with this nonce has opened a channel on which the peer has not spoken yet.
    pub(super) fn awaits_peer_after(&self, nonce: Nonce) -> bool {
        self.channels.values().any(|channel| channel.punch == Some(nonce))
    }

    pub(super) fn uses(&self, transport: TransportId) -> bool {
        self.channels.values().any(|channel| channel.route.transport() == transport)
    }

    pub(super) fn send_challenge(&self, id: ChannelId, actions: &mut Actions) {
        if let Some(channel) = self.channels.get(&id) {
            actions.send_unsealed(channel.route, channel.arq.challenge());
        }
    }

    pub(super) fn handle_hello_answer(
        &mut self,
        now: Instant,
        from: Route,
        number: u32,
    ) -> Result<(), Refusal> {
        self.find(from, number)?.arq.wake(now);
        Ok(())
    }

    pub(super) fn handle_segment(
        &mut self,
        now: Instant,
        from: Route,
        number: u32,
        segment: Segment<'_>,
        actions: &mut Actions,
    ) -> Result<(), Refusal> {
        let channel = self.find(from, number)?;
        channel.punch = None;
        if let Some(ack) = channel.arq.handle(now, segment) {
            // An answer goes where its cause came from, so that no address gets more than it sent.
            actions.send_unsealed(from, ack);
        }
        Ok(())
    }

    /// Moves messages in both directions, and closes the channels whose end has been dropped.
    /// Returns whether it closed any.
    pub(super) fn poll(&mut self, now: Instant, actions: &mut Actions) -> bool {
        let open_before = self.channels.len();
        self.channels.retain(|_, channel| {
            let is_dropped = channel.queues.outgoing.is_closed();
            channel.poll(now, actions);
            !is_dropped
        });
        self.channels.len() < open_before
    }

    pub(super) fn deadline(&self) -> Instant {
        earliest(self.channels.values().map(|channel| channel.arq.deadline()))
    }

    fn insert(
        &mut self,
        route: Route,
        number: u32,
        side: Side,
    ) -> Result<(OpenChannel, &mut Channel), Refusal> {
        let id = ChannelId::new(route, number);
        let Entry::Vacant(entry) = self.channels.entry(id) else {
            return Err(Refusal::ChannelInUse);
        };
        let mut random = [0; 4];
        self.entropy.fill(&mut random);
        let arq = Arq::new(number, u32::from_le_bytes(random));
        let (end, queues) = ChannelEnd::new();
        let channel = entry.insert(Channel { route, arq, queues, punch: None });
        Ok((OpenChannel { end, route, side, id }, channel))
    }

    fn find(&mut self, from: Route, number: u32) -> Result<&mut Channel, Refusal> {
        self.channels.get_mut(&ChannelId::new(from, number)).ok_or(Refusal::UnknownChannel)
    }
}

impl Channel {
    fn poll(&mut self, now: Instant, actions: &mut Actions) {
        while let Ok(message) = self.queues.outgoing.try_recv() {
            self.arq.send(now, &message);
        }
        if let Some(datagram) = self.arq.poll(now) {
            actions.send_unsealed(self.route, datagram);
        }

        let Some(incoming) = &self.queues.incoming else { return };
        let Ok(room) = incoming.try_reserve() else { return };
        if let Some(message) = self.arq.receive() {
            room.send(message);
        } else if self.arq.is_silent(now) {
            drop(room);
            self.queues.incoming = None;
        }
    }
}
