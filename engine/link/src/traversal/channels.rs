use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use padlink_core::Instant;

use super::{Arq, Nonce, Segment};
use crate::session::{CarrierId, Carriers, Route};

/// Names a channel. Over UDP a peer may answer from another address, so only the number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChannelId {
    relay: Option<Route>,
    number: u32,
}

impl ChannelId {
    pub(crate) fn new(route: Route, number: u32) -> Self {
        Self { relay: route.is_relay().then_some(route), number }
    }
}

/// The open reliable channels.
#[derive(Default)]
pub(crate) struct Channels(BTreeMap<ChannelId, Channel>);

struct Channel {
    route: Route,
    arq: Arq,
    /// The punch that it came of, while the peer may still be waiting for a pong.
    punch: Option<Nonce>,
}

impl Channels {
    /// Opens a channel, unless one is open under its name. `random` is for its challenge.
    pub(crate) fn open(
        &mut self,
        (route, number): (Route, u32),
        random: u32,
        punch: Option<Nonce>,
    ) -> Option<ChannelId> {
        let id = ChannelId::new(route, number);
        let Entry::Vacant(place) = self.0.entry(id) else { return None };
        place.insert(Channel { route, arq: Arq::new(number, random), punch });
        Some(id)
    }

    pub(crate) fn close(&mut self, id: ChannelId) {
        self.0.remove(&id);
    }

    pub(crate) fn get(&mut self, id: ChannelId) -> Option<&mut Arq> {
        self.0.get_mut(&id).map(|channel| &mut channel.arq)
    }

    pub(crate) fn answers_pings(&self, nonce: Nonce) -> bool {
        self.0.values().any(|channel| channel.punch == Some(nonce))
    }

    pub(crate) fn uses(&self, carrier: CarrierId) -> bool {
        self.0.values().any(|channel| channel.route.carrier() == carrier)
    }

    /// Says whether the segment was for an open channel.
    pub(crate) fn handle(
        &mut self,
        now: Instant,
        carriers: &Carriers,
        (from, number): (Route, u32),
        segment: Segment<'_>,
    ) -> bool {
        let Some(channel) = self.0.get_mut(&ChannelId::new(from, number)) else { return false };
        channel.punch = None;
        // An answer goes where its cause came from, so that no address gets more than it sent.
        channel.arq.handle(now, segment).inspect(|ack| carriers.send(from, ack));
        true
    }

    /// Sends what is due, and says whether any channel has gone silent.
    pub(crate) fn tick(&mut self, now: Instant, carriers: &Carriers) -> bool {
        for Channel { route, arq, .. } in self.0.values_mut() {
            arq.poll(now).inspect(|datagram| carriers.send(*route, datagram));
        }
        self.0.values().any(|channel| channel.arq.is_silent(now))
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.0.values().map(|channel| channel.arq.deadline()).min().unwrap_or(Instant::NEVER)
    }
}
