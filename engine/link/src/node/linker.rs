//! What each part must be told when a link begins or ends, or the node's settings change.

use std::time::Duration;

use padlink_core::Instant;

use super::config::Config;
use crate::actions::Actions;
use crate::browser::pad_ids;
use crate::capabilities::Feature;
use crate::connect::{Admitted, Connector};
use crate::consumer::Consumer;
use crate::devices::host_name;
use crate::event::{OwnedEvent, OwnedProblem, UnlinkReason};
use crate::links::{Link, Links, Phase, Renumbering, SlotChanges};
use crate::outbox::Outbox;
use crate::owner::Owner;
use crate::peers::PeerStore;
use crate::refusal::Refusal;
use crate::session::GoodbyeReason;
use crate::traversal::Traversal;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;

/// Borrows the parts that make an [`Outbox`], and leaves the rest free.
macro_rules! outbox {
    ($linker:ident) => {
        &mut Outbox::new($linker.now, $linker.links, $linker.actions)
    };
}

/// The router's parts, lent out for a change that concerns several of them.
pub(super) struct Linker<'a> {
    pub(super) now: Instant,
    pub(super) unix_time: Duration,
    pub(super) is_stopped: bool,
    pub(super) config: &'a Config,
    pub(super) peers: &'a mut PeerStore,
    pub(super) links: &'a mut Links,
    pub(super) owner: &'a mut Owner,
    pub(super) consumer: &'a mut Consumer,
    pub(super) connector: &'a mut Connector,
    pub(super) traversal: &'a mut Traversal,
    pub(super) actions: &'a mut Actions,
}

impl Linker<'_> {
    pub(super) fn start_link(&mut self, admitted: Admitted) {
        let Admitted { connection, mut our_offer, their_list } = admitted;
        let peer = connection.peer();
        let params = connection.params;
        let is_wanted = !self.is_stopped && self.peers.is_paired(peer);
        let checked = if is_wanted {
            self.links.continuation(self.now, peer, &params)
        } else {
            Err(Refusal::NoLongerWanted)
        };
        let continued_phase = match checked {
            Ok(phase) => phase,
            Err(refusal) => {
                self.actions.log_refusal(self.now, params.origin.route, refusal);
                return self.links.close_later(self.now, peer, connection.connection, &params);
            }
        };
        if continued_phase.is_none() {
            self.end_link(peer, UnlinkReason::Replaced, None);
        }

        let origin = params.origin;
        let dialled_address = origin
            .route
            .address()
            .filter(|_| origin.is_outgoing && origin.transport.has_dialable_address());
        self.peers.record_link(
            peer,
            host_name(&their_list),
            dialled_address,
            connection.handshake.rendezvous(),
            self.unix_time.as_secs(),
        );
        self.traversal.handle_new_link(&connection.handshake, self.connector.code_of(peer));

        let their_slots = their_list.devices.iter().map(|device| (&*device.id, device.slot));
        let slots = Renumbering {
            ours: SlotChanges::between(self.owner.slots_for(peer), our_offer.slots()),
            theirs: SlotChanges::between(self.consumer.slots_of(peer), their_slots),
        };
        let (phase, devices_to_attach) = match continued_phase {
            Some(active @ Phase::Active { .. }) => (active, Some(their_list.devices)),
            _ => (Phase::Probing { devices: their_list.devices }, None),
        };
        let session = self.config.start_session(connection.handshake);
        self.links.insert(
            self.now,
            peer,
            Link::new(self.now, params, session, phase),
            connection.connection,
            slots,
        );
        self.connector.handle_linked(peer, self.peers, self.links, self.actions);

        our_offer.set_full_lists(their_list.extended);
        self.owner.attach(outbox!(self), peer, our_offer);
        self.publish(peer);

        // Our role may have changed while the handshake was under way.
        if params.ours.owner_only == self.config.consume {
            self.tell_new_settings(peer);
        }

        if let Some(devices) = devices_to_attach {
            self.attach_devices(peer, devices);
        } else if !params.theirs.supports(Feature::ImmediateKeepalive) {
            // Between padlinks a link is announced once datagrams flow, so that nothing done in
            // answer to the announcement is lost. PadForge may be slow to send its first.
            self.activate_link(peer);
        }
    }

    /// Announces a link that was probing, and takes its peer's devices.
    pub(super) fn activate_link(&mut self, peer: Fingerprint) {
        let Some(link) = self.links.get_mut(peer) else { return };
        let Some(devices) = link.activate() else { return };
        let params = link.params();
        let name = self.peers.label(peer);
        self.actions.emit(OwnedEvent::Linked {
            peer,
            name,
            path: link.paths().path(),
            round_trip: params.round_trip,
        });
        if params.ours.owner_only && params.theirs.owner_only {
            self.actions.report(OwnedProblem::NobodyConsumes { peer });
        }
        self.attach_devices(peer, devices);
    }

    pub(super) fn end_link(
        &mut self,
        peer: Fingerprint,
        reason: UnlinkReason,
        goodbye: Option<GoodbyeReason>,
    ) {
        use UnlinkReason::{Goodbye, Revoked, Stopping, Unpaired};
        let Some(phase) = self.links.remove(self.now, peer, goodbye) else { return };
        self.peers.note_seen(peer, self.unix_time.as_secs());
        if reason == Unpaired {
            // If the two pair again, the peer will store a new secret, and so must we.
            self.peers.set_rendezvous_secret(peer, None);
        }
        self.owner.detach(outbox!(self), peer);
        let is_for_good = matches!(reason, Stopping | Goodbye | Revoked | Unpaired);
        self.consumer.detach(outbox!(self), self.peers, peer, is_for_good);
        if matches!(phase, Phase::Active { .. }) {
            self.actions.emit(OwnedEvent::Unlinked { peer, reason });
        }
        self.connector.handle_unlinked(self.now, peer, reason, self.peers);
    }

    pub(super) fn unpair(&mut self, peer: Fingerprint) {
        self.consumer.stop_forces_for_good(outbox!(self), peer);
        self.end_link(peer, UnlinkReason::Revoked, Some(GoodbyeReason::Unpaired));
        self.consumer.forget(outbox!(self), self.peers, peer);
        self.owner.take_back_from(outbox!(self), peer);
        self.connector.handle_peer_revoked(peer);
        if self.peers.is_browser(peer) && !self.config.consume {
            // Its page may have closed already, and left its pads waiting at our consumers.
            pad_ids(peer).for_each(|id| self.owner.withdraw(&id));
            self.publish_to_all();
        }
        self.peers.remove(peer);
    }

    /// Dials for a new link while the old one still plays, so that the game sees no gap.
    pub(super) fn request_rekey(&mut self, peer: Fingerprint) {
        if self.links.get_mut(peer).is_some_and(|link| link.request_rekey(self.now)) {
            self.connector.start_rekey(self.now, peer, self.peers);
        }
    }

    fn attach_devices(&mut self, peer: Fingerprint, devices: Vec<DeviceInfo>) {
        if self.config.consume {
            self.consumer.attach(outbox!(self), self.peers, peer, devices);
            self.note_consumed_devices(peer);
        }
    }

    /// Tells a link if it has no input to carry, so that it does not take the quiet for trouble.
    pub(super) fn note_consumed_devices(&mut self, peer: Fingerprint) {
        if !self.consumer.has_devices_of(peer)
            && let Some(link) = self.links.get_mut(peer)
        {
            link.expect_no_input();
        }
    }

    pub(super) fn publish(&mut self, peer: Fingerprint) {
        let is_out_of_slots = self.owner.publish(outbox!(self), peer, self.peers.sharing(peer));
        if is_out_of_slots {
            self.request_rekey(peer);
        }
    }

    pub(super) fn publish_to_all(&mut self) {
        for peer in self.links.peers().collect::<Vec<_>>() {
            self.publish(peer);
        }
    }

    /// Brings every part into line with the config, which was `old` until now.
    pub(super) fn follow_config(&mut self, old: &Config) {
        let config = self.config;
        self.connector.configure(&config.name, !config.consume, config.auto_reconnect);
        if config.auto_reconnect != old.auto_reconnect {
            for (peer, _) in self.peers.all().filter(|&(peer, _)| !self.links.is_linked(peer)) {
                self.connector.handle_peer_edited(self.now, peer, self.peers);
            }
        }
        self.owner.configure(config.owner_settings());
        self.publish_to_all();

        for peer in self.links.peers().collect::<Vec<_>>() {
            if config.consume != old.consume {
                self.follow_role(peer);
            }
            if config.consume != old.consume || config.name != old.name {
                self.tell_new_settings(peer);
            }
        }
        self.consumer.configure(outbox!(self), self.peers, config.consumer_settings());
    }

    fn follow_role(&mut self, peer: Fingerprint) {
        let is_active = |link: &Link| matches!(link.phase(), Phase::Active { .. });
        if !self.config.consume {
            self.consumer.stop_forces_for_good(outbox!(self), peer);
            self.consumer.detach(outbox!(self), self.peers, peer, true);
            self.note_consumed_devices(peer);
        } else if self.links.get(peer).is_some_and(is_active) {
            // Its devices come with its next list.
            self.attach_devices(peer, Vec::new());
        }
    }

    /// A padlink learns our name and role only in a handshake. A PadForge has no use for the role.
    fn tell_new_settings(&mut self, peer: Fingerprint) {
        if self.links.capabilities(peer).supports(Feature::DialRequest) {
            self.request_rekey(peer);
        }
    }
}
