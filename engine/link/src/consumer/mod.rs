//! The consumer's side: peers' devices, the players that they feed, and the feedback sent back.

mod access_rules;
mod assignments;
mod bookmarks;
mod controls;
mod desktop;
mod device;
mod feedback;
mod frames;
mod game;
mod haptics;
mod health;
mod inventory;
mod local_pads;
mod mapper;
mod merge;
mod notices;
mod placer;
mod players;
mod seating;
mod seats;
mod sensors;
mod silence;

use padlink_core::Instant;

pub(crate) use access_rules::AccessRules;
use access_rules::PeerAccess;
pub(crate) use assignments::answer_assignment_request;
pub(crate) use desktop::Desktop;
use device::PeerDevice;
pub(crate) use device::PeerDeviceSnapshot;
pub use feedback::Feedback;
use game::GameFeedback;
use inventory::Inventories;
pub use local_pads::LocalPad;
use merge::show_due_changes;
use placer::Placer;
pub(crate) use players::PadPolicy;
use players::Players;
#[cfg(test)]
pub(crate) use seating::{Room, Seating};
pub(crate) use seats::Move;
use seats::Seats;
use sensors::SensorUse;
use silence::Silence;

use crate::actions::PadId;
use crate::capabilities::Feature;
use crate::devices::decode_list;
use crate::limits::{GOODBYE_COPIES, SILENCE_NEUTRAL};
use crate::map::PeerMaps;
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::peers::PeerStore;
use crate::player::Player;
use crate::ports::DeviceKey;
use crate::refusal::Refusal;
use crate::request_error::RequestError;
use crate::session::Opened;
use crate::trust::{Fingerprint, Seat};
use crate::wire::device_list::DeviceInfo;

#[derive(Clone, Copy)]
pub(crate) struct ConsumerSettings {
    pub(crate) pads: PadPolicy,
    pub(crate) makes_desktop_devices: bool,
    pub(crate) declines_motion: bool,
}

pub(crate) struct Consumer {
    inventories: Inventories,
    seats: Seats,
    players: Players,
    desktop: Desktop,
    rules: AccessRules,
    /// Changes whenever a device changes player, so that a peer cannot assign on old knowledge.
    revision: i64,
    sensor_use: SensorUse,
    /// Pads are wanted ahead, and have not been made yet.
    awaits_first_placing: bool,
}

impl Consumer {
    /// Virtual devices are made only of the kinds that the node has a port for.
    pub(crate) fn new(has_pads: bool, mut desktop: Desktop, settings: ConsumerSettings) -> Self {
        desktop.is_enabled = settings.makes_desktop_devices;
        Self {
            inventories: Inventories::default(),
            seats: Seats::default(),
            players: Players::new(has_pads, settings.pads),
            desktop,
            rules: AccessRules::default(),
            revision: 1,
            sensor_use: SensorUse { reads_all: false, declines_motion: settings.declines_motion },
            awaits_first_placing: settings.pads.players_ahead > 0,
        }
    }

    pub(crate) fn configure(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        settings: ConsumerSettings,
    ) {
        self.players.set_policy(outbox, settings.pads);
        self.desktop.is_enabled = settings.makes_desktop_devices;
        self.sensor_use.declines_motion = settings.declines_motion;
        for peer in self.inventories.peers() {
            self.match_list(outbox, peers, peer);
        }
        self.place_devices(outbox, peers);
    }

    pub(crate) fn set_local_pads(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        pads: Vec<LocalPad>,
    ) {
        self.seats.set_local_pads(pads);
        self.place_devices(outbox, peers);
    }

    pub(crate) fn local_pads(&self) -> Vec<(Player, LocalPad)> {
        self.seats.local_pads().snapshot()
    }

    /// Takes the list from a new link. Devices known from the link before carry on.
    pub(crate) fn attach(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        peer: Fingerprint,
        listed: Vec<DeviceInfo>,
    ) {
        self.inventories.attach(outbox.now(), peer, listed);
        self.reconcile(outbox, peers, peer);
    }

    /// Removes a peer's devices. Their pads wait for them to return, unless it has left `for_good`.
    pub(crate) fn detach(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        peer: Fingerprint,
        for_good: bool,
    ) {
        if self.inventories.detach(outbox, &mut self.players, peer) {
            self.place_devices(outbox, peers);
        }
        if for_good {
            self.inventories.forget(peer);
            self.players.remove_unused_of(outbox, peers.seats(), |seat| seat.peer == peer);
        }
    }

    /// Brings a peer's devices into line with its list, and with what it is allowed.
    pub(crate) fn reconcile(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        peer: Fingerprint,
    ) {
        self.match_list(outbox, peers, peer);
        self.place_devices(outbox, peers);
    }

    pub(crate) fn access_rules(&self) -> &AccessRules {
        &self.rules
    }

    /// Changes who is muted, kicked or chosen, with effect at once.
    pub(crate) fn change_access_rules(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        change: impl FnOnce(&mut AccessRules),
    ) {
        change(&mut self.rules);
        for peer in self.inventories.peers() {
            if self.rules.access(peer, None).is_kept_out() {
                self.stop_forces_for_good(outbox, peer);
            }
            self.match_list(outbox, peers, peer);
        }
        self.place_devices(outbox, peers);
        let is_kept_out = |seat: &Seat| self.rules.access(seat.peer, None).is_kept_out();
        self.players.remove_unused_of(outbox, peers.seats(), is_kept_out);
    }

    /// Drops all that is kept for a peer that is about to be unpaired, once its link has ended.
    pub(crate) fn forget(&mut self, outbox: &mut Outbox, peers: &mut PeerStore, peer: Fingerprint) {
        // Its pads may be lingering from an earlier link.
        self.detach(outbox, peers, peer, true);
        self.rules.forget(peer);
    }

    pub(crate) fn handle_list(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        peer: Fingerprint,
        frame: &Opened,
    ) -> Result<(), Refusal> {
        // A PadForge sends its list even to a computer that only shares.
        let Some(inventory) = self.inventories.get_mut(peer) else { return Ok(()) };
        let list =
            decode_list(frame.message.payload, outbox.supports(peer, Feature::Descriptions))?;
        if inventory.replace_list(frame.sequence, list.devices)? {
            self.reconcile(outbox, peers, peer);
        }
        Ok(())
    }

    /// Shows an input frame, and returns the deadline that it creates.
    pub(crate) fn handle_input(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        peer: Fingerprint,
        frame: &Opened,
    ) -> Result<Instant, Refusal> {
        let device = self.inventories.device_in_slot(peer, frame.message.slot)?;
        let was_online = device.is_online();
        device.handle_frame(outbox, frame)?;

        // The usual case, whose cost does not grow with the number of devices.
        let shares_pad = device.players().iter().any(|player| self.players.is_shared(player));
        if was_online && !shares_pad {
            while device.show_next_change(outbox, &mut self.players) {}
            let silent_at = outbox.now() + SILENCE_NEUTRAL;
            return Ok(earliest([device.next_change_at(), device.effect_outdated_at(), silent_at]));
        }
        if !was_online {
            self.place_devices(outbox, peers);
        }
        show_due_changes(outbox, &mut self.inventories, &mut self.players);
        Ok(self.deadline())
    }

    /// Removes the pad of a device that its owner has stopped sharing, without waiting for it.
    pub(crate) fn handle_withdrawal(
        &mut self,
        outbox: &mut Outbox,
        peers: &PeerStore,
        peer: Fingerprint,
        id: &[u8],
    ) {
        let is_its_seat = |seat: &Seat| seat.peer == peer && seat.id.as_bytes() == id;
        self.players.remove_unused_of(outbox, peers.seats(), is_its_seat);
    }

    /// Changes which players a device is.
    pub(crate) fn move_device(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        source: (Fingerprint, &str),
        to: Move,
    ) -> Result<(), RequestError> {
        let previous = self.seats.move_device(peers, &self.inventories, source, to)?;
        self.place_devices(outbox, peers);
        for player in previous.iter() {
            self.players.remove_if_unused(outbox, player);
        }
        Ok(())
    }

    /// Starts or stops asking every device for the sensors that are off until they are asked for.
    pub(crate) fn set_sensors_in_use(&mut self, outbox: &mut Outbox, are_in_use: bool) {
        self.sensor_use.reads_all = are_in_use;
        self.choose_sensors(outbox);
    }

    pub(crate) fn handle_pad_without_motion(&mut self, outbox: &mut Outbox, pad: PadId) {
        self.players.note_no_motion(pad);
        self.choose_sensors(outbox);
    }

    /// Sends a program's own effect, sound or demand to a device.
    pub(crate) fn feed_back(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        id: &str,
        feedback: Feedback<'_>,
    ) -> Result<(), RequestError> {
        let device = self.inventories.find_mut(peer, id).ok_or(RequestError::NoSuchDevice)?;
        device.feedback(outbox).send(feedback);
        Ok(())
    }

    /// Starts or stops the buzz that identifies a device.
    pub(crate) fn buzz(
        &mut self,
        outbox: &mut Outbox,
        peer: Fingerprint,
        id: &str,
        on: bool,
    ) -> Result<(), RequestError> {
        let device = self.inventories.find_mut(peer, id).ok_or(RequestError::NoSuchDevice)?;
        let desired = self.players.desired_effects(device.players());
        let mut feedback = device.feedback(outbox);
        if on {
            feedback.start_buzz(desired)
        } else {
            feedback.end_buzz(desired)
        }
        Ok(())
    }

    /// Takes what games play on the virtual pads.
    pub(crate) fn game(&mut self) -> GameFeedback<'_> {
        GameFeedback { inventories: &mut self.inventories, players: &mut self.players }
    }

    /// Takes an owner's word on whether one of its devices can play haptics as sound.
    pub(crate) fn handle_haptics_notice(
        &mut self,
        peer: Fingerprint,
        slot: u8,
        plays_sound: bool,
    ) -> Result<(), Refusal> {
        self.inventories.device_in_slot(peer, slot)?.handle_haptics_notice(plays_sound);
        Ok(())
    }

    /// Notes that a pad could not be made, or broke.
    pub(crate) fn handle_pad_failure(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        pad: PadId,
        reason: &str,
    ) {
        self.players.handle_failure(outbox, pad, reason);
        self.place_devices(outbox, peers);
        self.game().send_effects(outbox, pad.player);
    }

    /// The same for a virtual keyboard or mouse.
    pub(crate) fn handle_desktop_failure(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        key: DeviceKey,
        reason: &str,
    ) {
        for device in self.inventories.devices_mut() {
            device.handle_desktop_failure(outbox, key, reason);
        }
        self.place_devices(outbox, peers);
    }

    /// Ends every force that we have asked for, of `only` one peer or of all. It also repeats
    /// whatever may not have arrived. Returns whether anything was sent.
    pub(crate) fn stop_forces(&mut self, outbox: &mut Outbox, only: Option<Fingerprint>) -> bool {
        let mut has_sent = false;
        for device in self
            .inventories
            .devices_mut()
            .filter(|device| only.is_none_or(|only| only == device.peer()))
        {
            has_sent |= device.feedback(outbox).stop_forces();
        }
        has_sent
    }

    /// Ends the forces of devices that are about to go, and so cannot be sent repeats later.
    pub(crate) fn stop_forces_for_good(&mut self, outbox: &mut Outbox, peer: Fingerprint) {
        for _ in 0..GOODBYE_COPIES {
            self.stop_forces(outbox, Some(peer));
        }
    }

    /// Removes every pad, and makes no more.
    pub(crate) fn remove_pads(&mut self, outbox: &mut Outbox) {
        self.players.set_policy(outbox, PadPolicy::default());
    }

    /// Whether any of the peer's devices is in use here.
    pub(crate) fn has_devices_of(&self, peer: Fingerprint) -> bool {
        self.inventories.devices().any(|device| device.peer() == peer)
    }

    /// The id and slot of each of the peer's devices that is in use here.
    pub(crate) fn slots_of(&self, peer: Fingerprint) -> impl Iterator<Item = (&str, u8)> {
        let devices = self.inventories.devices().filter(move |device| device.peer() == peer);
        devices.map(|device| (device.info().id.as_str(), device.info().slot))
    }

    pub(crate) fn tick(&mut self, outbox: &mut Outbox, peers: &mut PeerStore) {
        show_due_changes(outbox, &mut self.inventories, &mut self.players);
        self.inventories.repeat_notices(outbox);
        let mut has_changed = self.players.repair(outbox) || self.awaits_first_placing;
        for device in self.inventories.devices_mut() {
            while let Some(silence) = device.poll_silence(outbox.now()) {
                if silence == Silence::Long {
                    device.set_offline();
                }
                device.release_controls(outbox, &mut self.players);
                has_changed = true;
            }
            has_changed |= device.repair(outbox, &mut self.desktop);
            if outbox.now() >= device.effect_outdated_at() {
                let desired = self.players.desired_effects(device.players());
                device.feedback(outbox).send_desired(desired);
            }
            device.feedback(outbox).send_repeats();
        }
        if has_changed {
            self.place_devices(outbox, peers);
        }
        for player in self.players.tick(outbox) {
            self.game().send_effects(outbox, player);
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        if self.awaits_first_placing {
            return Instant::default();
        }
        self.inventories.deadline().min(self.players.deadline())
    }

    pub(crate) fn snapshot(&self) -> Vec<PeerDeviceSnapshot> {
        self.inventories.devices().map(PeerDevice::snapshot).collect()
    }

    pub(crate) fn snapshot_of(&self, peer: Fingerprint, id: &str) -> Option<PeerDeviceSnapshot> {
        self.inventories.find(peer, id).map(PeerDevice::snapshot)
    }

    /// Adds, changes and removes a peer's devices as its list, its access and its maps say.
    fn match_list(&mut self, outbox: &mut Outbox, peers: &PeerStore, peer: Fingerprint) {
        let is_gamepad_only = peers.is_gamepad_only(peer);
        let access =
            PeerAccess { peer, is_gamepad_only, rules: &self.rules, desktop: &self.desktop };
        let no_maps = PeerMaps::default();
        let maps = peers.get(peer).map_or(&no_maps, |record| &record.maps);
        self.inventories.reconcile(outbox, &mut self.players, peer, |it| access.of(it), maps);
        self.inventories.notify(outbox, peer, |device| access.notice_of(device));
    }

    /// Works out afresh which player each device is, and which virtual devices exist. Every change
    /// of who is present ends here, so no such change needs rules of its own.
    fn place_devices(&mut self, outbox: &mut Outbox, peers: &mut PeerStore) {
        self.awaits_first_placing = false;
        let Self { inventories, seats, players, desktop, .. } = self;
        let has_moved = Placer { inventories, seats, players, desktop }.place_all(outbox, peers);
        self.choose_sensors(outbox);
        // A pad that was failing may just have been replaced.
        for device in self.inventories.devices_mut() {
            device.recheck_health(outbox, &self.players);
        }

        for (device, _) in
            self.inventories.devices_mut().zip(has_moved).filter(|(_, has_moved)| *has_moved)
        {
            self.revision += 1;
            let desired = self.players.desired_effects(device.players());
            device.feedback(outbox).restart(desired);
        }
    }

    fn choose_sensors(&mut self, outbox: &mut Outbox) {
        for device in self.inventories.devices_mut() {
            device.choose_sensors(outbox, &self.players, self.sensor_use);
        }
    }
}
