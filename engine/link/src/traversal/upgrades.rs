//! Moves links off the relay, and keeps a relay behind those that were punched.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::connectivity::Connectivity;
use super::punches::Punch;
use super::targets::{Coordination, PunchTargets};
use super::upgrade_rounds::UpgradeRounds;
use crate::actions::Actions;
use crate::capabilities::Feature;
use crate::handshake::Authenticated;
use crate::limits::{SPRAY_BURST, SPRAY_REFILL};
use crate::links::Links;
use crate::pacing::{TokenBucket, earliest};
use crate::peers::PeerStore;
use crate::refusal::Refusal;
use crate::route::{Path, Route};
use crate::session::{Extension, Message, MessageKind};
use crate::side::Side;
use crate::signalling::{CandidateOffer, Code, Nonce, PathOffer, RelayListener, derive};
use crate::trust::{Fingerprint, Secret};

/// One entry for each link that needed traversal, and so may be on a relay now or later.
#[derive(Default)]
pub(super) struct Upgrades(BTreeMap<Fingerprint, Upgrade>);

struct Upgrade {
    peer: Fingerprint,
    nonce: Nonce,
    rounds: UpgradeRounds,
    punch: Option<Punch>,
    /// Limits the port spraying that this peer's offers can start.
    sprays: TokenBucket,
    /// The link's path when it was last looked at. It is unknown until the peer is heard.
    path: Option<Path>,
    /// The prober's revision when it was last looked at.
    our_revision: u32,
    has_considered_fallback: bool,
    /// What both ends take as the pair's secret, should they find that theirs differ.
    fresh_secret: Secret,
    /// What the code that we called says. Unlike PadForge's offers, it gives the router's class.
    from_code: CandidateOffer,
}

impl Upgrades {
    /// Notes a new link, in place of any earlier one to that peer.
    pub(super) fn add(&mut self, handshake: &Authenticated, code: Option<&Code>) {
        let peer = handshake.peer_key().fingerprint();
        let upgrade = Upgrade {
            peer,
            nonce: handshake.upgrade_nonce(),
            rounds: UpgradeRounds::new(),
            punch: None,
            sprays: TokenBucket::new(SPRAY_BURST, SPRAY_REFILL),
            path: None,
            our_revision: 0,
            has_considered_fallback: false,
            fresh_secret: handshake.rendezvous().clone(),
            from_code: code.map(CandidateOffer::from).unwrap_or_default(),
        };
        self.0.insert(peer, upgrade);
    }

    /// The peer whose link uses this nonce for its probes.
    pub(super) fn peer_with_nonce(&self, nonce: Nonce) -> Option<Fingerprint> {
        self.0.values().find(|upgrade| upgrade.nonce == nonce).map(|upgrade| upgrade.peer)
    }

    /// Has a link try the route of the first probe that its punch hears.
    pub(super) fn handle_probe(
        &self,
        now: Instant,
        peer: Fingerprint,
        from: Route,
        connectivity: &mut Connectivity,
        links: &mut Links,
    ) {
        if let Some(Upgrade { punch: Some(punch), nonce, .. }) = self.0.get(&peer)
            && connectivity.punches.route_found(punch).is_none()
            && let Some(link) = links.get_mut(peer)
        {
            connectivity.punches.handle_probe(*nonce, from);
            link.paths_mut().try_direct(now, from);
        }
    }

    pub(super) fn handle_path_offer(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        PathOffer(endpoints): PathOffer,
    ) -> Result<(), Refusal> {
        let upgrade = self.0.get_mut(&peer).ok_or(Refusal::NoUpgrade)?;
        if endpoints.is_empty() {
            return Err(Refusal::EmptyOffer);
        }
        upgrade.rounds.handle_offer(now, CandidateOffer { endpoints, ..upgrade.from_code });
        Ok(())
    }

    pub(super) fn handle_offer(
        &mut self,
        now: Instant,
        peer: Fingerprint,
        their_digest: [u8; 8],
        offer: CandidateOffer,
        peers: &mut PeerStore,
    ) -> Result<(), Refusal> {
        let upgrade = self.0.get_mut(&peer).ok_or(Refusal::NoUpgrade)?;
        // The secrets differ if one end lost the pairing. Neither would find the other in the DHT.
        if their_digest != secret_digest(peers, peer) {
            peers.set_rendezvous_secret(peer, Some(upgrade.fresh_secret.clone()));
        }
        upgrade.rounds.handle_offer(now, offer);
        Ok(())
    }

    pub(super) fn poll(
        &mut self,
        now: Instant,
        connectivity: &mut Connectivity,
        peers: &PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) {
        self.0.retain(|&peer, _| {
            links.get(peer).is_some_and(|link| link.params().origin.transport.needs_traversal())
        });
        for upgrade in self.0.values_mut() {
            if !std::mem::replace(&mut upgrade.has_considered_fallback, true) {
                add_fallback_relay(upgrade.peer, connectivity, peers, links, actions);
            }
            upgrade.follow_changes(now, connectivity.prober.revision(), links);
            upgrade.poll_rounds(now, connectivity, peers, links, actions);
        }
    }

    pub(super) fn deadline(&self, connectivity: &Connectivity) -> Instant {
        let waits_for_prober = |upgrade: &&Upgrade| {
            connectivity.prober.is_refreshing() && !upgrade.rounds.is_punching()
        };
        let ready = self.0.values().filter(|upgrade| !waits_for_prober(upgrade));
        earliest(ready.map(|upgrade| upgrade.rounds.due().min(upgrade.rounds.punch_ends_at())))
    }
}

impl Upgrade {
    /// Starts over if the link's path has changed, or if it is relayed and our addresses have.
    fn follow_changes(&mut self, now: Instant, our_revision: u32, links: &Links) {
        let path =
            links.get(self.peer).filter(|link| link.is_heard()).map(|link| link.paths().path());
        let is_relayed = path == Some(Path::Relay);
        if path != self.path || (is_relayed && our_revision != self.our_revision) {
            self.rounds.restart(now, is_relayed);
            self.punch = None;
        }
        self.path = path;
        self.our_revision = our_revision;
    }

    fn poll_rounds(
        &mut self,
        now: Instant,
        connectivity: &mut Connectivity,
        peers: &PeerStore,
        links: &mut Links,
        actions: &mut Actions,
    ) {
        if self.rounds.poll_punch_timeout(now) {
            self.punch = None;
        }
        if now < self.rounds.due() {
            return;
        }
        // In mid-punch the offer is sent as it was, since asking for a fresh one would use a port.
        if !self.rounds.is_punching() && !connectivity.prober.request_fresh(now) {
            return;
        }
        let step = self.rounds.poll(now);
        if step.send_offer {
            self.send_offer(now, connectivity, peers, links);
        }
        if let Some(theirs) = step.punch_toward {
            let is_coordinated = links.capabilities(self.peer).supports(Feature::Traversal);
            self.start_punch(now, &theirs, is_coordinated, connectivity, actions);
        }
    }

    fn send_offer(
        &self,
        now: Instant,
        connectivity: &Connectivity,
        peers: &PeerStore,
        links: &mut Links,
    ) {
        let ours = connectivity.prober.candidates();
        if links.capabilities(self.peer).supports(Feature::Traversal) {
            let offer = ours.offer().encode();
            links.send_extension(
                now,
                self.peer,
                0,
                Extension::Offer(secret_digest(peers, self.peer), &offer),
            );
        } else {
            let payload = &PathOffer(ours.endpoints()).encode();
            let timestamp_us = now.as_micros();
            links.send(
                self.peer,
                &Message { kind: MessageKind::PATH_OFFER, slot: 0, timestamp_us, payload },
            );
        }
    }

    fn start_punch(
        &mut self,
        now: Instant,
        theirs: &CandidateOffer,
        is_coordinated: bool,
        connectivity: &mut Connectivity,
        actions: &mut Actions,
    ) {
        let coordination = is_coordinated.then(|| {
            let mut random = [0; 4];
            connectivity.entropy().fill(&mut random);
            let side = Side::by_rank(connectivity.fingerprint(), self.peer);
            Coordination { side, random: u32::from_le_bytes(random) }
        });
        let targets = PunchTargets::new(connectivity.prober.candidates(), theirs, coordination);
        let targets = targets.limited_by(&mut self.sprays, now);

        self.punch = self.punch.take().or_else(|| connectivity.punches.start(self.nonce));
        if let Some(punch) = &self.punch {
            connectivity.punches.aim(now, punch, &targets);
        }
        if let Some(target) = targets.from_many_ports {
            connectivity.spare_sockets.open(self.nonce, target, actions);
        }
    }
}

/// Gives a punched link between padlinks a relay to fall back on.
fn add_fallback_relay(
    peer: Fingerprint,
    connectivity: &mut Connectivity,
    peers: &PeerStore,
    links: &mut Links,
    actions: &mut Actions,
) {
    let (Some(link), Some(record)) = (links.get_mut(peer), peers.get(peer)) else { return };
    let was_punched = !link.params().origin.route.is_relay();
    // One end is enough to do it.
    let is_our_job = connectivity.fingerprint() < peer;
    if !was_punched || !is_our_job || !link.params().theirs.supports(Feature::Traversal) {
        return;
    }
    let listener = RelayListener::for_identity(record.public_key);
    if let Some(relay) = connectivity.relays.relays_of(&listener).first()
        && let Some((route, _)) =
            connectivity.open_relay_route(relay, listener.key.public_key(), actions)
    {
        link.paths_mut().add_fallback(route);
    }
}

fn secret_digest(peers: &PeerStore, peer: Fingerprint) -> [u8; 8] {
    let digest = |secret: &Secret| derive(secret.expose(), "padlink/rendezvous-digest/v1");
    peers.rendezvous_secret(peer).map_or([0; 8], digest)
}
