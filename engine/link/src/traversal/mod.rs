//! NAT traversal: reaching a peer across the internet, and being reached.
//!
//! The result of a call in either direction is an [`OpenChannel`], over which `connect` runs the
//! usual handshake. Nothing here contacts a third party unless [`InternetUse`] asks for it.

mod arq;
mod attempts;
mod call_answer;
mod candidates;
mod channels;
mod code_host;
mod connectivity;
mod incoming;
mod outgoing;
mod port_mapper;
mod presence;
mod punches;
mod relay_set;
mod spare_sockets;
mod stun_prober;
mod stun_query;
mod targets;
#[cfg(test)]
mod tests;
mod upgrade_rounds;
mod upgrades;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use padlink_core::{Entropy, Instant};

use channels::ChannelId;
pub(crate) use channels::OpenChannel;
use code_host::CodeHost;
use connectivity::Connectivity;
pub(crate) use incoming::Audience;
use incoming::IncomingCalls;
pub(crate) use outgoing::Callee;
use outgoing::OutgoingCall;
use port_mapper::PortMapper;
use presence::PresencePublisher;
use relay_set::Purpose;
pub(crate) use stun_query::{Binding, classify};
use upgrades::Upgrades;
#[cfg(feature = "testing")]
pub use {arq::Arq, targets::first_round, targets::predicted_ports};

use crate::actions::{Actions, Pending};
use crate::event::ConnectError;
use crate::handshake::Authenticated;
use crate::links::Links;
use crate::pacing::earliest;
use crate::peers::PeerStore;
use crate::refusal::Refusal;
use crate::route::Route;
use crate::signalling::{CandidateOffer, Code, Frame, PathOffer, stun};
use crate::trust::{Fingerprint, PublicKey};

/// The third parties that this node has been given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Servers {
    pub(crate) stun: Vec<(String, u16)>,
    pub(crate) relays: Vec<String>,
    pub(crate) has_dht: bool,
}

/// What the user has allowed, and what is wanted just now. The default uses nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct InternetUse {
    /// The user asked to be shown a code.
    pub(crate) hosts_code: bool,
    pub(crate) is_pairing_open: bool,
    /// The paired peers that are told where we are: the most recent of those that may use the
    /// internet. The others may still call, and be called.
    pub(crate) peers: BTreeSet<Fingerprint>,
    /// The user gave a code that has not been reached yet.
    pub(crate) wants_a_code: bool,
    /// Those to call now. A call ends when it is no longer listed.
    pub(crate) calls: BTreeSet<Callee>,
    /// The peers that are being admitted, and so need no further call.
    pub(crate) admitting: Vec<Fingerprint>,
}

impl InternetUse {
    fn needs_public_address(&self) -> bool {
        self.hosts_code || self.wants_a_code || !self.peers.is_empty()
    }
}

/// Both clocks, read at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    pub(crate) now: Instant,
    /// Since 1970. Codes and DHT records are dated by it.
    pub(crate) unix: Duration,
}

impl Time {
    fn unix_s(self) -> i64 {
        self.unix.as_secs().cast_signed()
    }
}

pub(crate) enum TraversalEvent {
    /// One of our calls has been answered, or has failed.
    CallEnded(Callee, Result<OpenChannel, ConnectError>),
    /// One of our calls has had no answer for a while, for this likely reason. It goes on.
    CallUnanswered(Callee, ConnectError),
    /// Someone has called us.
    Incoming(OpenChannel, Audience),
}

pub(crate) struct Traversal {
    /// Without the internet ports, only calls that reach the main socket are answered.
    has_internet: bool,
    connectivity: Connectivity,
    port_mapper: PortMapper,
    code_host: CodeHost,
    presence: BTreeMap<Fingerprint, PresencePublisher>,
    outgoing: BTreeMap<Callee, OutgoingCall>,
    incoming: IncomingCalls,
    upgrades: Upgrades,
    events: VecDeque<TraversalEvent>,
}

impl Traversal {
    pub(crate) fn new(
        our_key: PublicKey,
        servers: Option<Servers>,
        entropy: Arc<dyn Entropy>,
    ) -> Self {
        Self {
            has_internet: servers.is_some(),
            connectivity: Connectivity::new(our_key, servers.unwrap_or_default(), entropy),
            port_mapper: PortMapper::default(),
            code_host: CodeHost::default(),
            presence: BTreeMap::new(),
            outgoing: BTreeMap::new(),
            incoming: IncomingCalls::default(),
            upgrades: Upgrades::default(),
            events: VecDeque::new(),
        }
    }

    /// Whether a datagram is one for [`Traversal::handle_datagram`], rather than a sealed one.
    pub(crate) fn is_unsealed(datagram: &[u8]) -> bool {
        Frame::starts(datagram) || stun::starts_an_answer(datagram)
    }

    /// The code that the user is shown.
    pub(crate) fn code(&self) -> Option<&Code> {
        self.code_host.newest()
    }

    /// Asks every STUN server once, whatever else is going on.
    pub(crate) fn check_stun(&mut self, actions: &mut Actions) -> Pending<Vec<Option<Binding>>> {
        self.connectivity.prober.check(actions)
    }

    /// Takes an unsealed datagram. Anyone may have sent it, so `internet_use` is worked out only if
    /// it is needed.
    #[expect(clippy::too_many_arguments, reason = "each is borrowed from a different owner")]
    pub(crate) fn handle_datagram(
        &mut self,
        now: Instant,
        from: Route,
        datagram: &[u8],
        internet_use: impl FnOnce() -> InternetUse,
        peers: &PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) -> Result<(), Refusal> {
        let connectivity = &mut self.connectivity;
        if stun::starts_an_answer(datagram) {
            let server = from.address().ok_or(Refusal::WrongTransport)?;
            return connectivity.prober.handle_answer(server, datagram);
        }
        let caller = match (Frame::decode(datagram)?, from) {
            (Frame::Control(number, segment), _) => {
                if let Some(nonce) = connectivity.punches.awaiting_segment(number)
                    && !from.is_relay()
                    // The caller's own pings may have opened it before its record was read.
                    && !connectivity.channels.is_open(ChannelId::new(from, number))
                {
                    // The channel opens when the punch is next polled, and the peer repeats itself.
                    connectivity.punches.handle_probe(nonce, from);
                    return Ok(());
                }
                return connectivity.channels.handle_segment(now, from, number, segment, actions);
            }
            (Frame::HelloAnswer(number), Route::Relay(..)) => {
                return connectivity.channels.handle_hello_answer(now, from, number);
            }
            (Frame::Hello(number), Route::Relay(..)) => {
                self.incoming.handle_hello(now, from, number, peers, connectivity, actions)?
            }
            (Frame::Probe(probe), Route::Udp(_, source)) => {
                if connectivity.is_own_probe(source, probe) {
                    return Err(Refusal::OwnProbe);
                }
                let mut caller = None;
                if let Some(peer) = self.upgrades.peer_with_nonce(probe.nonce) {
                    self.upgrades.handle_probe(now, peer, from, connectivity, links);
                } else if connectivity.expects_probe(from, probe.nonce)? {
                    connectivity.punches.handle_probe(probe.nonce, from);
                } else {
                    let internet_use = &internet_use();
                    let is_inviting =
                        self.code_host.newest().is_some() && internet_use.is_pairing_open;
                    let claim = incoming::identify(
                        probe,
                        connectivity.prefix(),
                        is_inviting,
                        internet_use,
                        peers,
                    )?;
                    let reached = links.peers().chain(internet_use.admitting.iter().copied());
                    self.incoming.check_not_late_answer(now, probe, claim, reached)?;
                    caller = Some(self.incoming.handle_unsolicited_ping(
                        now,
                        from,
                        probe,
                        claim,
                        connectivity,
                    )?);
                }
                connectivity.punches.answer(probe, from, actions);
                caller
            }
            _ => return Err(Refusal::WrongTransport),
        };
        if let Some((channel, audience)) = caller {
            self.events.push_back(TraversalEvent::Incoming(channel, audience));
        }
        Ok(())
    }

    /// Starts to look after the paths of a new link. `code` is the one that we called, if any.
    pub(crate) fn handle_new_link(&mut self, peer: &Authenticated, code: Option<&Code>) {
        self.upgrades.add(peer, code);
    }

    /// Takes a PadForge's offer of its addresses.
    pub(crate) fn handle_path_offer(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        payload: &[u8],
    ) -> Result<(), Refusal> {
        self.upgrades.handle_path_offer(now, peer, PathOffer::decode(payload))
    }

    /// Takes a padlink's offer of its addresses.
    pub(crate) fn handle_offer(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        secret_digest: [u8; 8],
        offer: &[u8],
        peers: &mut PeerStore,
    ) -> Result<(), Refusal> {
        self.upgrades.handle_offer(now, peer, secret_digest, CandidateOffer::decode(offer)?, peers)
    }

    /// Brings everything into line with `internet_use`, takes the results of jobs, and does what is
    /// due. Each part comes after those whose state it reads.
    pub(crate) fn poll(
        &mut self,
        time: Time,
        internet_use: &InternetUse,
        peers: &PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) -> Option<TraversalEvent> {
        loop {
            if self.has_internet {
                self.poll_addresses(time.now, internet_use, actions);
                self.poll_listening(time, internet_use, peers, links, actions);
            }
            self.poll_outgoing(time, internet_use, peers, links, actions);
            self.upgrades.poll(time.now, &mut self.connectivity, peers, links, actions);
            // A call may have been waiting for a nonce or a channel that is now free.
            let has_freed = self.connectivity.flush(time.now, links, actions);
            if !has_freed || !self.events.is_empty() {
                return self.events.pop_front();
            }
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        let parts = [
            self.connectivity.deadline(),
            self.port_mapper.deadline(),
            self.code_host.deadline(),
            self.upgrades.deadline(&self.connectivity),
        ];
        let publishers = self.presence.values().map(PresencePublisher::deadline);
        let calls = self.outgoing.values().map(OutgoingCall::deadline);
        earliest(parts.into_iter().chain(publishers).chain(calls))
    }

    fn poll_addresses(&mut self, now: Instant, internet_use: &InternetUse, actions: &mut Actions) {
        let is_needed = internet_use.needs_public_address();
        let prober = &mut self.connectivity.prober;
        prober.poll(now, is_needed, actions);
        self.port_mapper.poll(now, is_needed, prober.moves(), prober.candidates(), actions);
        prober.set_mapped(self.port_mapper.mapped());
        let moves = prober.moves();
        self.connectivity.relays.poll(now, moves, actions);
    }

    /// Keeps this computer where others look for it: by its code, at relays, and in the DHT.
    fn poll_listening(
        &mut self,
        time: Time,
        internet_use: &InternetUse,
        peers: &PeerStore,
        links: &Links,
        actions: &mut Actions,
    ) {
        let connectivity = &mut self.connectivity;
        for channel in
            self.code_host.poll(time, internet_use, &self.port_mapper, connectivity, links, actions)
        {
            self.events.push_back(TraversalEvent::Incoming(channel, Audience::Anyone));
        }

        let mut purposes: Vec<_> = self.code_host.codes().cloned().map(Purpose::Code).collect();
        if !internet_use.peers.is_empty() {
            purposes.push(Purpose::Identity(connectivity.our_key()));
        }
        connectivity.relays.listen(&purposes, actions);

        self.presence.retain(|peer, _| internet_use.peers.contains(peer));
        for &peer in internet_use.peers.iter().filter(|_| connectivity.has_dht()) {
            let publisher = self.presence.entry(peer).or_default();
            publisher.poll(time, peer, peers.rendezvous_secret(peer), connectivity, actions);
        }
    }

    fn poll_outgoing(
        &mut self,
        time: Time,
        internet_use: &InternetUse,
        peers: &PeerStore,
        links: &Links,
        actions: &mut Actions,
    ) {
        self.outgoing.retain(|callee, _| internet_use.calls.contains(callee));
        // Until its event is taken, a call that has ended is still listed, and must not start again.
        if !self.events.is_empty() {
            return;
        }
        for callee in &internet_use.calls {
            let call = match self.outgoing.remove(callee) {
                Some(call) => Ok(call),
                None if self.has_internet => {
                    OutgoingCall::start(time, callee, peers, &mut self.connectivity, actions)
                }
                None => Err(callee.error_without_internet()),
            };
            let result = call.and_then(|mut call| {
                if let Some(cause) = call.poll_notice(time.now, &self.connectivity) {
                    self.events.push_back(TraversalEvent::CallUnanswered(callee.clone(), cause));
                }
                let answered = call.poll(time, &mut self.connectivity, links, actions)?;
                if answered.is_none() {
                    self.outgoing.insert(callee.clone(), call);
                }
                Ok(answered)
            });
            if let Some(result) = result.transpose() {
                if let (Callee::Code(code), Ok(_)) = (callee, &result) {
                    self.incoming.note_own_call(time.now, code.prefix());
                }
                self.events.push_back(TraversalEvent::CallEnded(callee.clone(), result));
            }
        }
    }
}
