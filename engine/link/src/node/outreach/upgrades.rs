//! Moving links off the relay, and keeping a relay behind those that are direct.

use padlink_core::Instant;

use super::Outreach;
use crate::event::Path;
use crate::handshake::{Authenticated, Role};
use crate::limits::SPARE_SOCKETS;
use crate::node::context::Context;
use crate::session::{Approach, Kind, Private, Route};
use crate::traversal::{Aim, Code, Listener, Nonce, Offer, PathOffer, Upgrade, derive};
use crate::trust::{Fingerprint, Identity, Secret};

/// A link that began without TCP, and so may be on a relay now or later.
pub(super) struct Relayed {
    nonce: Nonce,
    upgrade: Upgrade,
    /// Unknown until the peer is first heard.
    path: Option<Path>,
    /// What both ends take as the pair's secret, should they find that theirs differ.
    rendezvous: Secret,
    /// The code that we called. Unlike PadForge's offers, it gives the router's class.
    code: Option<Code>,
}

impl Outreach {
    pub(in crate::node) fn attach(
        &mut self,
        proof: &Authenticated,
        approach: Approach,
        code: Option<Code>,
    ) {
        let peer = proof.peer_key().fingerprint();
        self.detach(peer);
        if !approach.over_tcp {
            let (nonce, rendezvous) = (proof.upgrade_nonce(), proof.rendezvous().clone());
            let relayed = Relayed { nonce, upgrade: Upgrade::new(), path: None, rendezvous, code };
            self.relayed.insert(peer, relayed);
        }
    }

    pub(in crate::node) fn detach(&mut self, peer: Fingerprint) {
        if let Some(relayed) = self.relayed.remove(&peer) {
            self.punches.end(relayed.nonce);
        }
    }

    /// Gives a punched link between padlinks a relay to fall back on. One end is enough to do it.
    pub(in crate::node) fn stand_by(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
    ) -> Option<()> {
        let terms = context.links.get(peer)?.terms;
        let punched = !terms.approach.over_tcp && !terms.approach.route.is_relay();
        (punched && terms.theirs.traversal && self.ours.fingerprint() < peer).then_some(())?;
        let listener = Listener::for_identity(context.pairings.peers.get(&peer)?.public_key);
        let relay = self.lines.relays_of(&listener).into_iter().next()?;
        let key = Identity::generate(&*self.entropy);
        let line = self.lines.open(&mut context.links.carriers, &relay, key)?;
        context.links.get_mut(peer)?.paths.stand_by(Route::Relay(line, listener.key.public_key()));
        Some(())
    }

    pub(in crate::node) fn note_path(&mut self, context: &Context, peer: Fingerprint, path: Path) {
        if let Some(relayed) = self.relayed.get_mut(&peer)
            && relayed.path.replace(path) != Some(path)
        {
            relayed.upgrade.restart(context.now, path == Path::Relay);
            self.punches.end(relayed.nonce);
            context.wake_tasks();
        }
    }

    /// Makes fresh offers on every link that is on the relay.
    pub(in crate::node) fn offer_again(&mut self, now: Instant) {
        for relayed in self.relayed.values_mut().filter(|it| it.path == Some(Path::Relay)) {
            relayed.upgrade.restart(now, true);
            self.punches.end(relayed.nonce);
        }
    }

    pub(super) fn upgrading_with(&self, nonce: Nonce) -> Option<Fingerprint> {
        self.relayed.iter().find(|(_, relayed)| relayed.nonce == nonce).map(|(&peer, _)| peer)
    }

    pub(in crate::node) fn take_path_offer(
        &mut self,
        context: &Context,
        peer: Fingerprint,
        payload: &[u8],
    ) {
        let PathOffer(endpoints) = PathOffer::decode(payload);
        let Some(relayed) = self.relayed.get_mut(&peer).filter(|_| !endpoints.is_empty()) else {
            return;
        };
        let hint = relayed.code.as_ref().map(Offer::from).unwrap_or_default();
        relayed.upgrade.take_offer(context.now, Offer { endpoints, ..hint });
    }

    pub(in crate::node) fn take_offer(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        digest: [u8; 8],
        offer: &[u8],
    ) {
        let (Some(relayed), Ok(offer)) = (self.relayed.get_mut(&peer), Offer::decode(offer)) else {
            return;
        };
        // They differ if one end lost the pairing, and then neither finds the other in the DHT.
        if digest != digest_for(context, peer) {
            context.edit_peer(peer, |record| record.rendezvous = Some(relayed.rendezvous.clone()));
            context.wake_tasks();
        }
        relayed.upgrade.take_offer(context.now, offer);
    }

    pub(super) fn tick_upgrades(&mut self, context: &mut Context) {
        let (now, mut punches) = (context.now, Vec::new());
        for (&peer, Relayed { nonce, upgrade, .. }) in &mut self.relayed {
            if upgrade.poll_end(now) {
                self.punches.end(*nonce);
                context.wake_tasks();
            }
            if now < upgrade.due() || !(upgrade.is_punching() || self.survey.is_fresh(context)) {
                continue;
            }
            let (step, ours) = (upgrade.poll(now), &self.survey.whereabouts);
            if step.offer && context.capabilities(peer).traversal {
                let offer =
                    Private::Offer(digest_for(context, peer), &ours.offer().encode()).encode();
                context.send(peer, Kind::PRIVATE, 0, &offer);
            } else if step.offer {
                context.send(peer, Kind::PATH_OFFER, 0, &PathOffer(ours.endpoints()).encode());
            }
            punches.extend(step.punch.map(|theirs| (peer, theirs)));
        }
        for (peer, theirs) in punches {
            self.punch(context, peer, &theirs);
        }
    }

    pub(super) fn upgrades_deadline(&self) -> Instant {
        let deadline = |Relayed { upgrade, .. }: &Relayed| {
            let waiting = self.survey.wants_latest && !upgrade.is_punching();
            if waiting { Instant::NEVER } else { upgrade.due().min(upgrade.ends_at()) }
        };
        self.relayed.values().map(deadline).min().unwrap_or(Instant::NEVER)
    }

    fn punch(&mut self, context: &mut Context, peer: Fingerprint, theirs: &Offer) {
        let role = Role::by_rank(self.ours.fingerprint(), peer);
        let together = context.capabilities(peer).traversal.then(|| (role, self.random()));
        let Some(Relayed { nonce, upgrade, .. }) = self.relayed.get_mut(&peer) else { return };
        let aim = Aim::new(&self.survey.whereabouts, theirs, together)
            .within(&mut upgrade.sprays, context.now);
        self.punches.begin(*nonce);
        self.punches.aim(context.now, *nonce, &aim);
        if let Some(target) = aim.from_many_ports {
            for _ in self.spares.len()..SPARE_SOCKETS {
                self.spares.insert(context.links.carriers.next_id(), (*nonce, target));
            }
            context.wake_tasks();
        }
    }
}

fn digest_for(context: &Context, peer: Fingerprint) -> [u8; 8] {
    let secret = context.pairings.peers.get(&peer).and_then(|record| record.rendezvous.as_ref());
    secret.map_or([0; 8], |secret| derive(secret.expose(), "padlink/rendezvous-digest/v1"))
}
