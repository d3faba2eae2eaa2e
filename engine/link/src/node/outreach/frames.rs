//! What is done with an unsealed datagram, which anyone may have sent.

use super::lines::Purpose;
use crate::handshake::Role;
use crate::node::core::Core;
use crate::session::{Approach, Route};
use crate::traversal::{ChannelId, Frame, Listener, Nonce, Probe, stun};
use crate::trust::{Fingerprint, PublicKey, Secret};

/// Whom a way in is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::node) enum Welcome {
    /// Paired peers, and strangers while pairing is open.
    Anyone,
    /// The paired peers that may use the internet.
    Paired,
}

/// Someone who has a channel open to us, and is about to prove who they are.
pub(in crate::node) struct Caller {
    pub(in crate::node) channel: ChannelId,
    pub(in crate::node) approach: Approach,
    pub(in crate::node) welcome: Welcome,
}

impl Core {
    pub(in crate::node) fn handle_unsealed(&mut self, from: Route, datagram: &[u8]) {
        let (now, carriers) = (self.context.now, &self.context.links.carriers);
        let channels = &mut self.outreach.channels;
        let taken = match (Frame::decode(datagram), from) {
            (Ok(Frame::Control(number, segment)), _) => {
                channels.handle(now, carriers, (from, number), segment).then_some(())
            }
            (Ok(Frame::HelloAnswer(number)), Route::Relay(..)) => {
                channels.get(ChannelId::new(from, number)).map(|channel| channel.wake(now))
            }
            (Ok(Frame::Hello(number)), Route::Relay(_, key)) => {
                self.handle_hello(from, key, number)
            }
            (Ok(Frame::Probe(probe)), Route::Udp(..)) => self.handle_probe(from, probe),
            (Err(_), Route::Udp(_, source)) => stun::answer(datagram).and_then(|(id, seen_as)| {
                let (server, answer) = self.outreach.survey.requests.get_mut(&id)?;
                (server.ip() == source.ip()).then(|| *answer = Some(seen_as))
            }),
            _ => None,
        };
        if taken.is_some() {
            self.context.wake_tasks();
        }
    }

    /// Hands a channel to the connection task.
    pub(in crate::node) fn take_caller(
        &mut self,
        channel: ChannelId,
        route: Route,
        role: Role,
        welcome: Welcome,
    ) {
        let approach = Approach { route, over_tcp: false, dialled: false, role };
        self.outreach.callers.push(Caller { channel, approach, welcome });
        self.context.signals.connections.notify_one();
    }

    fn handle_hello(&mut self, from: Route, key: PublicKey, number: u32) -> Option<()> {
        let line = self.outreach.lines.get(from.carrier())?;
        let role = Role::by_rank(line.key.public_key(), key);
        let welcome = match line.purpose {
            Purpose::Code(_) => Welcome::Anyone,
            Purpose::Identity => Welcome::Paired,
            Purpose::Outgoing => return None,
        };
        if self.outreach.channels.get(ChannelId::new(from, number)).is_none() {
            let secrets = self.context.pairings.peers.values().flat_map(|peer| &peer.rendezvous);
            let paired = secrets.map(Listener::pair_channel).any(|channel| channel == number);
            self.take_turn(paired)?;
            let channel = self.outreach.open_channel(from, number)?;
            self.outreach.channels.get(channel)?.wake(self.context.now);
            self.take_caller(channel, from, role, welcome);
        }
        self.context.links.carriers.send(from, &Frame::HelloAnswer(number).encode());
        Some(())
    }

    fn handle_probe(&mut self, from: Route, probe: Probe) -> Option<()> {
        let (outreach, nonce) = (&mut self.outreach, probe.nonce);
        if probe.sender == outreach.prefix() || outreach.survey.whereabouts.is_ours(from.address()?)
        {
            return None;
        }
        if let Some(peer) = outreach.upgrading_with(nonce) {
            if outreach.punches.hear(nonce, from) {
                self.context.links.get_mut(peer)?.paths.consider(self.context.now, from);
            }
        } else if outreach.channels.get(ChannelId::new(from, nonce.channel())).is_some() {
            // One attempt for each nonce: a second would share the first one's channel.
            outreach.channels.answers_pings(nonce).then_some(())?;
        } else if outreach.punches.has(nonce) {
            outreach.punches.hear(nonce, from);
        } else {
            self.handle_knock(from, probe)?;
        }
        if !probe.pong {
            self.context.links.carriers.send(from, &self.outreach.punches.probe(nonce, true));
        }
        Some(())
    }

    fn handle_knock(&mut self, from: Route, Probe { pong, sender, nonce }: Probe) -> Option<()> {
        let (ours, now) = (self.outreach.prefix(), self.context.now);
        let peer = self.context.peer_with(sender).filter(|&peer| self.may_go_abroad(peer));
        let inviting = self.outreach.code().is_some() && self.doorway.gate.is_open(now);
        let paired =
            peer.and_then(|peer| self.rendezvous(peer)).map(Nonce::for_pair) == Some(nonce);
        let by_code = (inviting || peer.is_some()) && nonce == Nonce::for_code(ours, sender);
        (!pong && (paired || by_code) && self.outreach.knocks.count(from, nonce)).then_some(())?;
        self.take_turn(paired)?;

        let channel = self.outreach.open_punched(now, from, nonce)?;
        self.outreach.channels.get(channel)?.demand_proof();
        let welcome = if peer.is_some() { Welcome::Paired } else { Welcome::Anyone };
        self.take_caller(channel, from, Role::by_rank(ours, sender), welcome);
        Some(())
    }

    pub(in crate::node) fn rendezvous(&self, peer: Fingerprint) -> Option<&Secret> {
        self.context.pairings.peers.get(&peer)?.rendezvous.as_ref()
    }

    fn take_turn(&mut self, paired: bool) -> Option<()> {
        let outreach = &mut self.outreach;
        let turns = if paired { &mut outreach.paired_callers } else { &mut outreach.other_callers };
        turns.take(self.context.now).then_some(())
    }
}
