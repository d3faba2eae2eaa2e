//! The consumer's side: peers' devices, the players that they feed, and the feedback sent back.

mod assignments;
mod bookmarks;
mod desktop;
mod device;
mod feedback;
mod frames;
mod guests;
mod health;
mod inventory;
mod merge;
mod notices;
mod players;
mod seating;
mod sensors;

use padlink_core::Instant;

pub(crate) use assignments::answer_assignment_request;
pub(crate) use desktop::Desktop;
pub(crate) use device::PeerDeviceSnapshot;
use device::{PeerDevice, Silence};
pub use feedback::Feedback;
pub(crate) use guests::GuestRules;
use inventory::Inventories;
use merge::merge_into;
use players::Players;
pub(crate) use seating::Seating;
use sensors::SensorUse;

use crate::access::Access;
use crate::actions::PadId;
use crate::capabilities::Feature;
use crate::devices::{DeviceUsage, decode_list};
use crate::effects::RumbleCommand;
use crate::limits::{GOODBYE_COPIES, SILENCE_NEUTRAL};
use crate::outbox::Outbox;
use crate::pacing::earliest;
use crate::peers::PeerStore;
use crate::player::{Placement, Player, PlayerSet};
use crate::ports::DeviceKey;
use crate::refusal::Refusal;
use crate::request_error::RequestError;
use crate::session::Opened;
use crate::trust::{Fingerprint, Seat};
use crate::wire::device_list::DeviceInfo;
use crate::wire::output::Effect;

pub(crate) struct Consumer {
    inventories: Inventories,
    players: Players,
    desktop: Desktop,
    guests: GuestRules,
    /// Changes whenever a device changes player, so that a peer cannot assign on old knowledge.
    revision: i64,
    sensor_use: SensorUse,
}

impl Consumer {
    /// Virtual devices are made only of the kinds that the node has a port for.
    pub(crate) fn new(has_pads: bool, desktop: Desktop, declines_motion: bool) -> Self {
        Self {
            inventories: Inventories::default(),
            players: Players::new(has_pads),
            desktop,
            guests: GuestRules::default(),
            revision: 1,
            sensor_use: SensorUse { reads_all: false, declines_motion },
        }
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
            self.remove_unused_pads_of(outbox, peers, |seat| seat.peer == peer);
        }
    }

    /// Brings a peer's devices into line with its list, and with what it is allowed.
    pub(crate) fn reconcile(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        peer: Fingerprint,
    ) {
        let lacks_permission =
            |device: &_| peers.is_gamepad_only(peer) && self.desktop.needs_permission(device);
        let access_of = |device: &DeviceInfo| match self.guests.access(peer, Some(&device.id)) {
            access if !access.is_kept_out() && lacks_permission(device) => Access::NeedsPermission,
            access => access,
        };
        self.inventories.reconcile(outbox, &mut self.players, peer, access_of);
        // An owner takes it that a pad is used, so one that nobody has restricted needs no notice.
        let needs_notice =
            |device: &_| self.guests.have_applied_to(peer) || self.desktop.needs_permission(device);
        self.inventories
            .notify(outbox, peer, |device| needs_notice(device).then(|| access_of(device)));
        self.place_devices(outbox, peers);
    }

    pub(crate) fn guests(&self) -> &GuestRules {
        &self.guests
    }

    /// Changes who is muted, kicked or chosen, with effect at once.
    pub(crate) fn change_guest_rules(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        change: impl FnOnce(&mut GuestRules),
    ) {
        change(&mut self.guests);
        for peer in self.inventories.peers() {
            if self.guests.access(peer, None).is_kept_out() {
                self.stop_forces_for_good(outbox, peer);
            }
            self.reconcile(outbox, peers, peer);
        }
        let kept_out = |seat: &&Seat| self.guests.access(seat.peer, None).is_kept_out();
        for player in peers.seats().iter().filter(kept_out).filter_map(|seat| seat.player) {
            self.players.remove_if_unused(outbox, player);
        }
    }

    /// Drops all that is kept for a peer that is about to be unpaired, once its link has ended.
    pub(crate) fn forget(&mut self, outbox: &mut Outbox, peers: &mut PeerStore, peer: Fingerprint) {
        // Its pads may be lingering from an earlier link.
        self.detach(outbox, peers, peer, true);
        self.guests.forget(peer);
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
        self.show_due_changes(outbox);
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
        self.remove_unused_pads_of(outbox, peers, is_its_seat);
    }

    /// Puts a device on exactly these players, beside any that are playing there.
    pub(crate) fn assign(
        &mut self,
        outbox: &mut Outbox,
        peers: &mut PeerStore,
        peer: Fingerprint,
        id: &str,
        players: PlayerSet,
    ) -> Result<(), RequestError> {
        let device = self.inventories.find(peer, id).ok_or(RequestError::NoSuchDevice)?;
        if device.usage() != DeviceUsage::Player {
            return Err(RequestError::NotAGamepad);
        }
        let mut seats = peers.seats().to_vec();
        let previous = Seating(&mut seats).players_of((peer, id));
        // A pad that is away must not find itself sharing its player when it returns.
        let is_here =
            |peer, id: &str| self.inventories.find(peer, id).is_some_and(PeerDevice::is_online);
        seats.retain(|seat| {
            is_here(seat.peer, &seat.id)
                || !seat.player.is_some_and(|player| players.contains(player))
        });
        Seating(&mut seats).assign((peer, id), players);
        peers.set_seats(seats);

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

    /// Takes what a game does with a pad's stored effects.
    pub(crate) fn handle_game_command(
        &mut self,
        outbox: &mut Outbox,
        pad: PadId,
        command: RumbleCommand,
    ) {
        let Some(desired) = self.players.desired_effects_mut(pad) else { return };
        desired.mixer.handle(outbox.now(), command);
        self.send_effects(outbox, pad.player);
    }

    /// Takes motor levels or a Sony report that a game has set outright.
    pub(crate) fn handle_game_effect(&mut self, outbox: &mut Outbox, pad: PadId, effect: &Effect) {
        let Some(desired) = self.players.desired_effects_mut(pad) else { return };
        desired.note(outbox.now(), effect);
        let is_source = |device: &&mut PeerDevice| device.players().contains(pad.player);
        for device in self.inventories.devices_mut().filter(is_source) {
            let has_one_pad = device.players().iter().count() == 1;
            let desired = self.players.desired_effects(device.players());
            match desired.filter(|_| has_one_pad) {
                Some(desired) => device.feedback(outbox).forward(effect, desired),
                None => device.feedback(outbox).send_desired(desired),
            }
        }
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
        self.send_effects(outbox, pad.player);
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

    /// Removes the pads that are waiting for a device to return.
    pub(crate) fn remove_unused_pads(&mut self, outbox: &mut Outbox) {
        for player in Player::all() {
            self.players.remove_if_unused(outbox, player);
        }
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
        self.show_due_changes(outbox);
        self.inventories.repeat_notices(outbox);
        let mut has_changed = self.players.repair(outbox);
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
            self.send_effects(outbox, player);
        }
    }

    pub(crate) fn deadline(&self) -> Instant {
        self.inventories.deadline().min(self.players.deadline())
    }

    pub(crate) fn snapshot(&self) -> Vec<PeerDeviceSnapshot> {
        self.inventories.devices().map(PeerDevice::snapshot).collect()
    }

    /// Works out afresh which player each device is, and which virtual devices exist. Every change
    /// of who is present ends here, so no such change needs rules of its own.
    fn place_devices(&mut self, outbox: &mut Outbox, peers: &mut PeerStore) {
        let seekers = self.inventories.devices().filter(|device| device.wants_player());
        let sources: Vec<_> =
            seekers.map(|device| (device.peer(), device.info().id.as_str())).collect();
        let mut seats = peers.seats().to_vec();
        let mut seating = Seating(&mut seats);
        let placements = seating.place(&sources);
        let players: Vec<_> = sources.iter().map(|&source| seating.players_of(source)).collect();
        let mut places = placements.into_iter().zip(players);
        peers.set_seats(seats);

        let mut has_moved = Vec::new();
        for device in self.inventories.devices_mut() {
            let seated = if device.wants_player() { places.next() } else { None };
            let unseated = match device.info() {
                _ if !device.is_online() => Placement::Offline,
                info if self.desktop.takes(info) => Placement::Desktop,
                _ => Placement::Unsupported,
            };
            let place = seated.unwrap_or((unseated, PlayerSet::default()));
            has_moved.push(device.place(outbox, &mut self.desktop, &self.players, place));
        }

        for player in Player::all() {
            let sources: Vec<_> = self.inventories.sources_of(player).collect();
            let infos: Vec<_> = sources.iter().map(|device| device.info()).collect();
            let takes_wheel_frames = sources.iter().any(|device| device.takes_wheel_frames());
            self.players.set_sources(outbox, player, &infos, takes_wheel_frames);
            let is_trusted = sources.iter().all(|device| !peers.is_gamepad_only(device.peer()));
            self.players.allow_pointer(outbox, player, is_trusted && !sources.is_empty());
            self.show_merged(outbox, player);
        }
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

    fn remove_unused_pads_of(
        &mut self,
        outbox: &mut Outbox,
        peers: &PeerStore,
        is_left: impl Fn(&Seat) -> bool,
    ) {
        for player in
            peers.seats().iter().filter(|seat| is_left(seat)).filter_map(|seat| seat.player)
        {
            self.players.remove_if_unused(outbox, player);
        }
    }

    fn choose_sensors(&mut self, outbox: &mut Outbox) {
        for device in self.inventories.devices_mut() {
            device.choose_sensors(outbox, &self.players, self.sensor_use);
        }
    }

    /// Shows every change that is due, one at a time. A pad that several devices feed shows their
    /// sum, so they must be read together after each.
    fn show_due_changes(&mut self, outbox: &mut Outbox) {
        loop {
            let changed = self.inventories.devices_mut().find_map(|device| {
                device.show_next_change(outbox, &mut self.players).then(|| device.players())
            });
            let Some(players) = changed else { return };
            for player in players.iter() {
                if self.players.is_shared(player) {
                    self.show_merged(outbox, player);
                }
            }
        }
    }

    /// Shows on a player's pad the sum of all its sources, or rest if none is being heard.
    fn show_merged(&mut self, outbox: &mut Outbox, player: Player) {
        if let Some(rest) = self.inventories.sources_of(player).find_map(PeerDevice::rest) {
            self.players.set_rest(outbox, player, rest);
        }
        let mut states = self.inventories.sources_of(player).filter_map(PeerDevice::heard_state);
        let Some(mut merged) = states.next().cloned() else {
            return self.players.show_at_rest(outbox, player);
        };
        let Some(rest) = self.players.rest(player) else { return };
        for state in states {
            merge_into(&mut merged, state, rest);
        }
        let merged = outbox.share(&merged);
        self.players.show(outbox, player, merged);
    }

    /// Sends what the game wants of a player's pad to each device that feeds it.
    fn send_effects(&mut self, outbox: &mut Outbox, player: Player) {
        for device in
            self.inventories.devices_mut().filter(|device| device.players().contains(player))
        {
            let desired = self.players.desired_effects(device.players());
            device.feedback(outbox).send_desired(desired);
        }
    }
}
