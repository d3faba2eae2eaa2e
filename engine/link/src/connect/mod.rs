//! From "whom do we want?" to a connection that both sides have accepted: discovery, dialling and
//! admission.

mod admission;
mod approval;
mod attempt;
mod beacons;
mod browser_prompts;
mod clone_check;
mod dial_failure;
mod dial_queue;
mod dialler;
mod gate;
mod handshake;
mod hosts;
mod list_exchange;
mod pending_handshakes;
mod requests;
mod schedule;

use std::io;
use std::net::SocketAddr;

use padlink_core::{Instant, Stream};

use admission::Outcome;
pub(crate) use admission::{Admission, Admitted};
pub(crate) use approval::OpenOffer;
pub(crate) use beacons::Beacons;
pub(crate) use browser_prompts::{BrowserAnswer, BrowserPrompts};
use dialler::{DialEnd, Dialler};
use handshake::{AuthenticatedConnection, Local};
use pending_handshakes::Caller;
use schedule::DialTarget;

use crate::actions::{Actions, ControlStream};
use crate::capabilities::{Capabilities, Incarnation};
use crate::discovery::Destination;
use crate::event::{ConnectError, OwnedProblem, UnlinkReason};
use crate::links::{ControlTransport, Links, Origin};
use crate::pacing::earliest;
use crate::peers::PeerStore;
use crate::refusal::Refusal;
use crate::route::Route;
use crate::side::Side;
use crate::signalling::Code;
use crate::traversal::{Audience, InternetUse, TraversalEvent};
use crate::trust::Fingerprint;

/// What the [`Connector`] is told when it is made.
pub(crate) struct ConnectorConfig {
    pub(crate) fingerprint: Fingerprint,
    /// A random number that tells this run of the node from the next.
    pub(crate) process: u32,
    pub(crate) owner_only: bool,
    pub(crate) auto_reconnect: bool,
}

/// Passes connections from the dialler and the listener to admission, and their outcomes back.
pub(crate) struct Connector {
    local: Local,
    beacons: Beacons,
    dialler: Dialler,
    admission: Admission,
}

impl Connector {
    /// Plans to dial the paired peers that we reconnect to.
    pub(crate) fn new(
        now: Instant,
        config: ConnectorConfig,
        beacons: Beacons,
        peers: &PeerStore,
    ) -> Self {
        let incarnation = Incarnation { process: config.process, rekeys: 0 };
        let capabilities = Capabilities::ours(incarnation, config.owner_only);
        let mut dialler = Dialler::new(config.fingerprint, config.auto_reconnect);
        dialler.dial_all(now, peers, |_| false);
        let local = Local { fingerprint: config.fingerprint, capabilities };
        Self { local, beacons, dialler, admission: Admission::default() }
    }

    /// Says what later handshakes and beacons tell of us, and whether to dial peers unasked.
    pub(crate) fn configure(&mut self, name: &str, owner_only: bool, auto_reconnect: bool) {
        self.local.capabilities.owner_only = owner_only;
        self.beacons.rename(name);
        self.dialler.set_auto_reconnect(auto_reconnect);
    }

    pub(crate) fn admission(&self) -> &Admission {
        &self.admission
    }

    pub(crate) fn admission_mut(&mut self) -> &mut Admission {
        &mut self.admission
    }

    pub(crate) fn beacons(&self) -> &Beacons {
        &self.beacons
    }

    /// The code by which the user asked for `peer`.
    pub(crate) fn code_of(&self, peer: Fingerprint) -> Option<&Code> {
        self.dialler.code_of(peer)
    }

    /// The peer that a computer which the user named has turned out to be.
    pub(crate) fn peer_named(&self, destination: &Destination) -> Option<Fingerprint> {
        self.dialler.peer_named(destination)
    }

    /// What traversal may do, and whom it should call.
    pub(crate) fn internet_use(&self, now: Instant, peers: &PeerStore) -> InternetUse {
        InternetUse {
            is_pairing_open: self.admission.is_pairing_open(now),
            admitting: self.admission.peers().collect(),
            ..self.dialler.internet_use(peers)
        }
    }

    /// Starts to dial a computer that the user named.
    pub(crate) fn connect(
        &mut self,
        now: Instant,
        destination: Destination,
        peers: &PeerStore,
        links: &Links,
    ) {
        self.dialler.connect(now, destination, &self.beacons, peers, links);
    }

    pub(crate) fn stop_connecting(&mut self, destination: Destination) {
        self.dialler.stop_connecting(destination);
    }

    /// Allows the internet for every peer, and tries it for those that are not linked.
    pub(crate) fn allow_internet(&mut self, now: Instant, peers: &PeerStore, links: &Links) {
        self.dialler.allow_internet();
        self.dialler.dial_all(now, peers, |peer| links.is_linked(peer));
    }

    /// Dials a linked peer for new keys, because our link needs them.
    pub(crate) fn start_rekey(&mut self, now: Instant, peer: Fingerprint, peers: &PeerStore) {
        // This tells the peer that the new connection is no simultaneous dial, and must be kept.
        if let Some(incarnation) = &mut self.local.capabilities.incarnation {
            incarnation.rekeys = incarnation.rekeys.wrapping_add(1);
        }
        self.dialler.dial_now(now, peer, peers);
    }

    /// Dials a linked peer that needs new keys, and whose own dial is not getting through.
    pub(crate) fn handle_dial_request(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        peers: &PeerStore,
    ) {
        // It asks twice a second for as long as it must, and that is not to undo our back-off.
        if !self.dialler.is_dialling(peer) {
            self.dialler.dial_now(now, peer, peers);
        }
    }

    /// Plans afresh for a peer that is not linked, because the user has changed its settings.
    pub(crate) fn handle_peer_edited(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        peers: &PeerStore,
    ) {
        self.dialler.stop_dialling(peer);
        self.dialler.redial(now, peer, peers);
    }

    pub(crate) fn handle_peer_revoked(&mut self, peer: Fingerprint) {
        self.admission.cancel(peer);
        self.dialler.forget(peer);
    }

    pub(crate) fn handle_linked(
        &mut self,
        peer: Fingerprint,
        peers: &PeerStore,
        links: &Links,
        actions: &mut Actions,
    ) {
        self.dialler.handle_linked(peer, peers, links, actions);
    }

    /// Notes where a linked peer is, which may be where the user asked us to dial.
    pub(crate) fn handle_peer_address(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        address: SocketAddr,
        peers: &PeerStore,
        links: &Links,
        actions: &mut Actions,
    ) {
        self.dialler.handle_peer_address(now, peer, address, &self.beacons, peers);
        self.dialler.report_reached(peers, links, actions);
    }

    pub(crate) fn handle_unlinked(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        reason: UnlinkReason,
        peers: &PeerStore,
    ) {
        match reason {
            UnlinkReason::Stopping | UnlinkReason::Revoked | UnlinkReason::Unpaired => {
                self.dialler.stop_dialling(peer)
            }
            UnlinkReason::Rekey => self.dialler.dial_now(now, peer, peers),
            _ => self.dialler.redial(now, peer, peers),
        }
    }

    /// Takes a datagram from the beacon port, as a hint of where a peer is. Returns whether it
    /// showed a new computer or address.
    pub(crate) fn handle_beacon(
        &mut self,
        now: Instant,
        from: SocketAddr,
        datagram: &[u8],
        peers: &PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) -> bool {
        let Some(nearby) = self.beacons.read(now, from, datagram) else { return false };
        links.handle_address_hint(now, nearby.peer, nearby.address);
        let is_new = self.beacons.record(now, &nearby, peers, actions);
        if is_new {
            self.dialler.handle_new_address(now, &nearby, peers, links);
        }
        is_new
    }

    /// Notes that the beacon socket has failed for good.
    pub(crate) fn handle_beacon_failure(&mut self, error: io::Error, actions: &mut Actions) {
        self.beacons.handle_socket_failure(error, actions);
    }

    /// Takes a TCP connection that another computer has made to us.
    pub(crate) fn handle_accepted(
        &mut self,
        now: Instant,
        stream: Box<dyn Stream>,
        from: SocketAddr,
        actions: &mut Actions,
    ) {
        let origin = Origin {
            route: Route::direct(from),
            transport: ControlTransport::Tcp,
            is_outgoing: false,
            side: Side::Responder,
        };
        let handshake = self.local.start_handshake(ControlStream::Tcp(stream), origin, actions);
        self.admission.handle_caller(now, handshake, Audience::Anyone, actions);
    }

    pub(crate) fn handle_traversal(
        &mut self,
        now: Instant,
        event: TraversalEvent,
        actions: &mut Actions,
    ) {
        match event {
            TraversalEvent::Incoming(channel, audience) => {
                let handshake = self.local.start_handshake_on(channel, false, actions);
                self.admission.handle_caller(now, handshake, audience, actions);
            }
            TraversalEvent::CallEnded(callee, result) => {
                let handshake =
                    result.map(|channel| self.local.start_handshake_on(channel, true, actions));
                self.dialler.handle_call_ended(&callee, handshake);
            }
            TraversalEvent::CallUnanswered(callee, cause) => {
                self.dialler.handle_call_unanswered(&callee, cause, actions)
            }
        }
    }

    /// Does what is due, and returns a connection that is ready to become a link. Make that link
    /// before calling this again.
    pub(crate) fn poll(
        &mut self,
        now: Instant,
        open_offer: &OpenOffer<'_>,
        peers: &mut PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) -> Option<Box<Admitted>> {
        self.beacons.poll(now, actions);
        loop {
            while let Some(caller) = self.admission.poll_callers(now, actions) {
                self.admit_caller(now, caller, peers, actions);
            }
            while let Some((target, result)) =
                self.dialler.poll(now, &self.local, &self.beacons, peers, actions)
            {
                match result {
                    Ok(connection) => self.admit_dialled(now, target, connection, peers, actions),
                    Err(error) => {
                        let end = DialEnd { target, reached: None, error: Some(error) };
                        self.dialler.handle_dial_ended(
                            now,
                            end,
                            &self.beacons,
                            peers,
                            links,
                            actions,
                        );
                    }
                }
            }
            self.dialler.report_reached(peers, links, actions);

            match self.admission.poll(now, open_offer, peers, links, actions)? {
                Outcome::Admitted(admitted) => return Some(admitted),
                Outcome::Superseded(connection) => {
                    actions.log_refusal(now, connection.params.origin.route, Refusal::Superseded);
                    links.close_later(
                        now,
                        connection.peer(),
                        connection.connection,
                        &connection.params,
                    );
                }
                Outcome::Abandoned(abandoned) => {
                    links.abandon(now, abandoned.peer(), abandoned.connection)
                }
                Outcome::DialEnded { target, peer, error } => {
                    // A failure is of no interest if the peer got in by another connection.
                    let got_in =
                        links.is_linked(peer) || self.admission.peers().any(|other| other == peer);
                    let error = error.filter(|_| !got_in);
                    // Nobody has refused a connection that died, so it is dialled like any other.
                    let has_died = matches!(error, Some(ConnectError::Unreachable(_)));
                    let end = DialEnd { target, reached: (!has_died).then_some(peer), error };
                    self.dialler.handle_dial_ended(now, end, &self.beacons, peers, links, actions);
                }
                Outcome::PairingFailed { name, error } => {
                    actions.report(OwnedProblem::PairingFailed { name, error })
                }
            }
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        earliest([self.beacons.deadline(), self.dialler.deadline(), self.admission.deadline()])
    }

    fn admit_caller(
        &mut self,
        now: Instant,
        caller: Caller,
        peers: &PeerStore,
        actions: &mut Actions,
    ) {
        let peer = caller.connection.peer();
        let route = caller.connection.params.origin.route;
        if caller.audience == Audience::InternetPeers && !self.dialler.may_use_internet(peer, peers)
        {
            return actions.log_refusal(now, route, Refusal::WrongAudience);
        }
        let name = if peers.is_paired(peer) {
            peers.label(peer)
        } else {
            self.beacons.name_of_stranger(now, peer, route)
        };
        self.admission.admit_caller(now, caller, name, peers, actions);
    }

    fn admit_dialled(
        &mut self,
        now: Instant,
        target: DialTarget,
        connection: AuthenticatedConnection,
        peers: &PeerStore,
        actions: &mut Actions,
    ) {
        let name = match &target {
            DialTarget::Named(destination) if destination.is_name() => destination.host.clone(),
            DialTarget::Named(_) => self.beacons.name_of_stranger(
                now,
                connection.peer(),
                connection.params.origin.route,
            ),
            DialTarget::Peer(peer) | DialTarget::InternetPeer(peer) => peers.label(*peer),
        };
        self.admission.admit_dialled(now, target, connection, name, peers, actions);
    }
}

/// The result of a dial or a call, up to the end of its handshake.
type DialResult = Result<AuthenticatedConnection, ConnectError>;
