//! The node's state, and the start and end of each link.

use std::collections::BTreeMap;

use padlink_core::{Entropy, Instant};
use tokio::sync::oneshot;

use super::Config;
use super::alarm::WakeUp;
use super::consumer::Consumer;
use super::context::Context;
use super::dialling::Dialling;
use super::doorway::Doorway;
use super::outreach::Outreach;
use super::owner::Owner;
use crate::assignments::Asker;
use crate::devices::Offer;
use crate::event::{ConnectError, Event, Path, Problem, UnlinkReason};
use crate::handshake::{Authenticated, Capabilities, Incarnation};
use crate::limits::{FAREWELL_COPIES, MAX_NAME_CHARS};
use crate::ports::{Actuator, DeviceKey, PlugError};
use crate::session::{Closing, Farewell, Kind, Link, LinkId, Terms, Verdict};
use crate::trust::Fingerprint;
use crate::wire::device_list::{DeviceInfo, DeviceList};

pub(super) struct Core {
    pub(super) config: Config,
    pub(super) context: Context,
    pub(super) owner: Owner,
    pub(super) consumer: Consumer,
    pub(super) dialling: Dialling,
    pub(super) doorway: Doorway,
    pub(super) outreach: Outreach,
    pub(super) asker: Asker,
    pub(super) wake_up: WakeUp,
    incarnation: Incarnation,
    connections: u64,
    /// The lists of links that the observer has not heard of yet.
    unannounced: BTreeMap<Fingerprint, Vec<DeviceInfo>>,
    /// The path that it last heard of, for each of the others.
    announced: BTreeMap<Fingerprint, Path>,
    /// Reused for every message opened.
    pub(super) plaintext: Vec<u8>,
    stopped: bool,
}

/// A connection that both sides have accepted.
pub(super) struct Admitted {
    pub(super) peer: Authenticated,
    pub(super) terms: Terms,
    pub(super) offer: Offer,
    pub(super) list: DeviceList,
}

impl Core {
    pub(super) fn new(
        config: Config,
        entropy: &dyn Entropy,
        context: Context,
        consumer: Consumer,
        outreach: Outreach,
    ) -> Self {
        let mut process = [0; 4];
        entropy.fill(&mut process);
        Self {
            dialling: Dialling::new(&context, outreach.ours.fingerprint(), config.auto_reconnect),
            doorway: Doorway::new(),
            config,
            context,
            owner: Owner::default(),
            consumer,
            outreach,
            asker: Asker::default(),
            announced: BTreeMap::new(),
            wake_up: WakeUp::new(),
            incarnation: Incarnation { process: u32::from_le_bytes(process), rekeys: 0 },
            connections: 0,
            unannounced: BTreeMap::new(),
            plaintext: Vec::new(),
            stopped: false,
        }
    }

    /// A number for a new connection, and what to offer in its hello.
    pub(super) fn next_connection(&mut self) -> (LinkId, Capabilities) {
        self.connections += 1;
        (LinkId(self.connections), Capabilities::ours(self.incarnation, !self.config.consume))
    }

    /// Makes a link of a connection. The receiver says when to hang the connection up.
    pub(super) fn install(
        &mut self,
        Admitted { peer: proof, terms, mut offer, list }: Admitted,
    ) -> Result<oneshot::Receiver<Closing>, ConnectError> {
        let (peer, now) = (proof.peer_key().fingerprint(), self.context.now);
        if self.stopped || !self.context.pairings.peers.contains_key(&peer) {
            return Err(ConnectError::Superseded);
        }
        let continues = match self.context.links.get(peer) {
            Some(link) if link.outranks(now, &terms) => return Err(ConnectError::Superseded),
            Some(link) => link.continues_as(&terms),
            None => false,
        };
        if !continues {
            self.unlink(peer, UnlinkReason::Replaced);
        }
        self.context.edit_peer(peer, |record| {
            record.rendezvous.get_or_insert_with(|| proof.rendezvous().clone());
            record.host_name = host_name(&list).unwrap_or_else(|| record.host_name.clone());
            if terms.approach.over_tcp && terms.approach.dialled {
                record.last_address = terms.approach.route.address();
            }
        });

        self.outreach.attach(&proof, terms.approach, self.dialling.code_of(peer));
        #[cfg_attr(not(feature = "testing"), expect(unused_mut))]
        let mut session = proof.into_session();
        #[cfg(feature = "testing")]
        session.skip_to(self.config.first_sequence);
        let (closer, closing) = oneshot::channel();
        self.context.links.insert(now, peer, Link::new(now, terms, session, closer));
        self.dialling.linked(&mut self.context, peer);
        self.outreach.stand_by(&mut self.context, peer);
        offer.set_full_lists(list.extended);
        self.owner.attach(&mut self.context, peer, offer);
        self.publish(peer);

        if continues && !self.unannounced.contains_key(&peer) {
            self.take_devices(peer, list.devices);
            return Ok(closing);
        }
        self.unannounced.insert(peer, list.devices);
        // Between padlinks the link is announced once datagrams flow, so that nothing done in
        // answer to the announcement is lost. PadForge may be slow to send its first.
        if !terms.theirs.is_padlink() {
            self.announce(peer);
        }
        Ok(closing)
    }

    pub(super) fn handle_close(&mut self, peer: Fingerprint, id: LinkId) {
        if self.context.links.get(peer).is_some_and(|link| link.terms.id == id) {
            self.unlink(peer, UnlinkReason::Closed);
        }
    }

    pub(super) fn plug(
        &mut self,
        info: DeviceInfo,
        actuator: Box<dyn Actuator>,
    ) -> Result<DeviceKey, PlugError> {
        let key = self.owner.plug(info, actuator)?;
        self.publish_to_all();
        Ok(key)
    }

    pub(super) fn unplug(&mut self, key: DeviceKey) -> Option<Box<dyn Actuator>> {
        let actuator = self.owner.unplug(&mut self.context, key)?;
        self.publish_to_all();
        Some(actuator)
    }

    pub(super) fn tick(&mut self) {
        for (peer, verdict) in self.context.links.tick(self.context.now) {
            match verdict {
                Verdict::Idle => self.unlink(peer, UnlinkReason::Timeout),
                Verdict::WornOut => {
                    self.end_link(peer, UnlinkReason::Rekey, Some(Farewell::Rekeying))
                }
                Verdict::Rekey => self.rekey(peer),
                Verdict::Relayed => self.note_path(peer),
                Verdict::NeverHeard => {
                    let name = &self.context.label(peer);
                    self.context.report(Problem::NoDatagrams { peer, name });
                }
            }
        }
        if self.owner.poll_rests(self.context.now) {
            self.publish_to_all();
        }
        self.owner.tick(&mut self.context);
        self.consumer.tick(&mut self.context);
        self.dialling.tick(&mut self.context);
        self.outreach.tick(&mut self.context);
        for (peer, request) in self.asker.poll(self.context.now) {
            self.context.send(peer, Kind::ASSIGNMENTS, 0, &request);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        let sides = self.owner.deadline().min(self.consumer.deadline()).min(self.asker.deadline());
        let reaching = self.dialling.deadline().min(self.outreach.deadline());
        sides.min(self.context.links.deadline()).min(reaching)
    }

    pub(super) fn allow_internet(&mut self) {
        self.context.internet_allowed = true;
        let peers: Vec<_> = self.context.pairings.peers.keys().copied().collect();
        for peer in peers.into_iter().filter(|&peer| self.context.links.get(peer).is_none()) {
            self.dialling.redial(&self.context, peer);
        }
    }

    /// Acts on a link's path, if that has changed.
    pub(super) fn note_path(&mut self, peer: Fingerprint) {
        let Some(link) = self.context.links.get(peer) else { return };
        let (path, round_trip) = (link.paths.path(), link.quality().round_trip);
        self.outreach.note_path(&self.context, peer, path);
        if let Some(announced) = self.announced.get_mut(&peer)
            && std::mem::replace(announced, path) != path
        {
            self.context.emit(Event::PathChanged { peer, path, round_trip });
        }
    }

    /// Acts on a change to what a peer is allowed.
    pub(super) fn apply_policy(&mut self, peer: Fingerprint) {
        if self.context.links.get(peer).is_some() {
            self.consumer.reconcile(&mut self.context, peer);
            self.publish(peer);
        } else {
            self.dialling.stop_dialling(peer);
            self.dialling.redial(&self.context, peer);
        }
    }

    pub(super) fn revoke(&mut self, peer: Fingerprint) -> Option<()> {
        for _ in 0..FAREWELL_COPIES {
            self.consumer.stop_forces(&mut self.context, Some(peer));
        }
        self.end_link(peer, UnlinkReason::Revoked, Some(Farewell::Unpaired));
        // Its pads may be lingering from an earlier link.
        self.consumer.detach(&mut self.context, peer, true);
        self.doorway.shut_out(peer);
        self.dialling.disown(peer);
        self.context.pairings.remove(peer)?;
        self.context.save_soon();
        Some(())
    }

    /// Ends every link, and admits no more.
    pub(super) fn stop(&mut self) {
        self.stopped = true;
        for peer in self.context.links.peers() {
            self.end_link(peer, UnlinkReason::Stopping, Some(Farewell::Stopping));
        }
    }

    pub(super) fn announce(&mut self, peer: Fingerprint) {
        let Some(listed) = self.unannounced.remove(&peer) else { return };
        let Some(link) = self.context.links.get(peer) else { return };
        let (terms, path) = (link.terms, link.paths.path());
        self.announced.insert(peer, path);
        let (name, round_trip) = (&self.context.label(peer), terms.round_trip);
        self.context.emit(Event::Linked { peer, name, path, round_trip });
        if terms.ours.owner_only && terms.theirs.owner_only {
            self.context.report(Problem::NobodyConsumes { peer });
        }
        self.take_devices(peer, listed);
    }

    fn take_devices(&mut self, peer: Fingerprint, listed: Vec<DeviceInfo>) {
        if self.config.consume {
            self.consumer.attach(&mut self.context, peer, listed);
        }
    }

    fn publish_to_all(&mut self) {
        self.context.links.peers().into_iter().for_each(|peer| self.publish(peer));
    }

    pub(super) fn publish(&mut self, peer: Fingerprint) {
        if self.owner.publish(&mut self.context, peer) {
            self.rekey(peer);
        }
    }

    /// Dials for a new link while the old one still plays, so that the game sees no gap.
    fn rekey(&mut self, peer: Fingerprint) {
        let now = self.context.now;
        if self.context.links.get_mut(peer).is_some_and(|link| link.wear_out(now)) {
            self.incarnation.rekeys = self.incarnation.rekeys.wrapping_add(1);
            self.dialling.dial_now(&self.context, peer);
        }
    }

    pub(super) fn unlink(&mut self, peer: Fingerprint, reason: UnlinkReason) {
        self.end_link(peer, reason, None);
    }

    fn end_link(&mut self, peer: Fingerprint, reason: UnlinkReason, farewell: Option<Farewell>) {
        use UnlinkReason::{Goodbye, Rekey, Revoked, Stopping, Unpaired};
        if self.context.links.get(peer).is_none() {
            return;
        }
        self.context.links.remove(self.context.now, peer, farewell);
        self.outreach.detach(peer);
        self.announced.remove(&peer);
        self.context.wake_tasks();
        self.owner.detach(&mut self.context, peer);
        let for_good = matches!(reason, Stopping | Goodbye | Revoked | Unpaired);
        self.consumer.detach(&mut self.context, peer, for_good);
        if self.unannounced.remove(&peer).is_none() {
            self.context.emit(Event::Unlinked { peer, reason });
        }
        match reason {
            Stopping | Revoked | Unpaired => self.dialling.stop_dialling(peer),
            Rekey => self.dialling.dial_now(&self.context, peer),
            _ => self.dialling.redial(&self.context, peer),
        }
    }
}

/// What the sender of a list calls itself, if it says.
pub(super) fn host_name(list: &DeviceList) -> Option<String> {
    let name: String = list.machine_name.chars().take(MAX_NAME_CHARS).collect();
    Some(name).filter(|name| !name.is_empty())
}
