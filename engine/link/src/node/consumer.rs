//! The consumer's side: peers' devices, the players they feed, and the feedback sent back.

use std::collections::BTreeMap;

use padlink_core::Instant;

use super::RemoteDevice;
use super::context::Context;
use crate::devices::{Placement, Players, Remote, Seating, Silence, decode_list, merge_into};
use crate::event::Event;
use crate::limits::SILENCE_NEUTRAL;
use crate::ports::{Player, RumbleCommand};
use crate::session::{Kind, Opened};
use crate::trust::Fingerprint;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::InputState;
use crate::wire::output::{Effect, Vibration};

pub(super) struct Consumer {
    inventories: BTreeMap<Fingerprint, Inventory>,
    pub(super) players: Players,
}

/// One linked peer's devices.
#[derive(Default)]
struct Inventory {
    /// Its latest list, with whatever was kept out.
    listed: Vec<DeviceInfo>,
    /// That list's sequence, unless it was the handshake's.
    sequence: Option<u32>,
    devices: Vec<Remote>,
}

impl Consumer {
    pub(super) fn new(players: Players) -> Self {
        Self { inventories: BTreeMap::new(), players }
    }

    /// Takes the list from a new link. Devices known from the link before carry on.
    pub(super) fn attach(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        listed: Vec<DeviceInfo>,
    ) {
        let inventory = self.inventories.entry(peer).or_default();
        (inventory.listed, inventory.sequence) = (listed, None);
        inventory.devices.iter_mut().for_each(|device| device.effects.restart(context.now));
        self.reconcile(context, peer);
    }

    /// Removes a peer's devices. Their pads wait for them to return, unless it left `for_good`.
    pub(super) fn detach(&mut self, context: &mut Context, peer: Fingerprint, for_good: bool) {
        if let Some(inventory) = self.inventories.remove(&peer) {
            inventory.devices.into_iter().for_each(|device| remove(context, peer, device));
            self.settle(context);
        }
        if for_good {
            let seats = context.pairings.seats.iter().filter(|seat| seat.peer == peer);
            seats.filter_map(|seat| seat.player).for_each(|player| self.players.dismiss(player));
        }
    }

    pub(super) fn handle_list(&mut self, context: &mut Context, peer: Fingerprint, frame: &Opened) {
        if let Some(inventory) = self.inventories.get_mut(&peer)
            && Some(frame.sequence) > inventory.sequence
            && let Ok(list) = decode_list(frame.message.payload)
        {
            inventory.sequence = Some(frame.sequence);
            if inventory.listed != list.devices {
                inventory.listed = list.devices;
                self.reconcile(context, peer);
            }
        }
    }

    pub(super) fn handle_withdrawal(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        id: &[u8],
    ) {
        let seat =
            context.pairings.seats.iter().find(|it| it.peer == peer && it.id.as_bytes() == id);
        if let Some(player) = seat.and_then(|seat| seat.player) {
            self.players.dismiss(player);
        }
    }

    /// Applies an input frame, and returns when a silence after it would matter.
    pub(super) fn handle_input(
        &mut self,
        context: &mut Context,
        peer: Fingerprint,
        frame: &Opened,
    ) -> Instant {
        let mut devices =
            self.inventories.get_mut(&peer).into_iter().flat_map(|it| &mut it.devices);
        let Some(device) = devices.find(|device| device.info.slot == frame.message.slot) else {
            return Instant::NEVER;
        };
        let Some(state) = device.read_frame(context.now, frame) else { return Instant::NEVER };
        let returned = !std::mem::replace(&mut device.online, true);
        if state != device.state {
            device.state = state;
            let player = device.placement.player();
            let shared = player.filter(|&player| self.players.is_shared(player));
            if let (Some(player), None) = (player, shared) {
                self.players.show(player, &device.state);
            }
            context.emit(Event::Input { peer, device: &device.info, input: &device.state });
            shared.into_iter().for_each(|player| self.refresh(player));
        }
        if !returned {
            return context.now + SILENCE_NEUTRAL;
        }
        self.settle(context);
        context.now
    }

    pub(super) fn rumble(
        &mut self,
        context: &mut Context,
        pad: (Player, u64),
        command: RumbleCommand,
    ) {
        self.players.command(context.now, pad, command);
        self.forward_rumble(context, pad.0);
    }

    /// Ends every force that we have asked for, and sends again whatever may not have arrived.
    /// Says whether there was anything to send.
    pub(super) fn stop_forces(&mut self, context: &mut Context) -> bool {
        let mut sent = false;
        for (peer, device) in remotes_mut(&mut self.inventories) {
            for stop in device.effects.stops() {
                device.effects.set(context.now, &stop);
            }
            for effect in device.effects.unsettled() {
                transmit(context, peer, &device.info, effect);
                sent = true;
            }
        }
        sent
    }

    pub(super) fn tick(&mut self, context: &mut Context) {
        let mut silenced = false;
        for (peer, device) in remotes_mut(&mut self.inventories) {
            while let Some(silence) = device.poll_silence(context.now) {
                device.online &= silence != Silence::Offline;
                release(context, peer, device);
                silenced = true;
            }
            for effect in device.effects.poll_repeats(context.now) {
                transmit(context, peer, &device.info, &effect);
            }
        }
        if silenced {
            self.settle(context);
        }
        for player in self.players.tick(context.now) {
            self.forward_rumble(context, player);
        }
    }

    pub(super) fn status(&self) -> Vec<RemoteDevice> {
        let status = |(peer, Remote { info, state, placement, .. }): (_, &Remote)| RemoteDevice {
            peer,
            info: info.clone(),
            input: state.clone(),
            placement: *placement,
        };
        self.remotes().map(status).collect()
    }

    pub(super) fn deadline(&self) -> Instant {
        self.remotes().map(|(_, it)| it.deadline()).fold(self.players.deadline(), Instant::min)
    }

    /// Brings a peer's devices into line with its list and with what it is allowed.
    pub(super) fn reconcile(&mut self, context: &mut Context, peer: Fingerprint) {
        let Some(inventory) = self.inventories.get_mut(&peer) else { return };
        let gamepad_only = context.pairings.peers.get(&peer).is_none_or(|it| it.gamepad_only);
        // The one place where gamepad-only is enforced: a device kept out here does not exist for
        // the players, the observer or assignments.
        let allowed = |info: &&DeviceInfo| !(gamepad_only && reaches_desktop(info));
        let admitted: Vec<_> = inventory.listed.iter().filter(allowed).collect();

        let unlisted = |device: &mut Remote| admitted.iter().all(|info| info.id != device.info.id);
        inventory.devices.extract_if(.., unlisted).for_each(|device| remove(context, peer, device));
        for info in admitted {
            let Some(device) = inventory.devices.iter_mut().find(|it| it.info.id == info.id) else {
                inventory.devices.push(Remote::new(info.clone(), inventory.sequence));
                context.emit(Event::DeviceAdded { peer, device: info });
                continue;
            };
            if *info != (DeviceInfo { slot: info.slot, ..device.info.clone() }) {
                context.emit(Event::DeviceChanged { peer, device: info });
            }
            device.relist(info.clone(), inventory.sequence);
            if !device.online {
                release(context, peer, device);
            }
        }
        if inventory.devices.is_empty()
            && let Some(link) = context.links.get_mut(peer)
        {
            link.expect_no_stream();
        }
        self.settle(context);
    }

    /// Works out afresh which player each device is and which pads exist. Every change of who is
    /// present ends here, so no such change needs rules of its own.
    fn settle(&mut self, context: &mut Context) {
        let seats_before = context.pairings.seats.clone();
        let wants_seat = |device: &Remote| device.online && device.info.has_gamepad_layout();
        let present = self.remotes().filter(|(_, device)| wants_seat(device));
        let present: Vec<_> = present.map(|(peer, it)| (peer, it.info.id.as_str())).collect();
        let mut placements = Seating(&mut context.pairings.seats).place(&present).into_iter();
        if context.pairings.seats != seats_before {
            context.save_soon();
        }

        let mut moves = Vec::new();
        for (peer, device) in remotes_mut(&mut self.inventories) {
            let unseated = if device.online { Placement::Unsupported } else { Placement::Offline };
            let placement =
                wants_seat(device).then(|| placements.next()).flatten().unwrap_or(unseated);
            moves.push(std::mem::replace(&mut device.placement, placement) != placement);
            if moves.last() == Some(&true) {
                context.emit(Event::Placed { peer, device: &device.info, placement });
            }
        }
        for player in Player::all() {
            let sources: Vec<_> = sources(&self.inventories, player).map(|it| &it.info).collect();
            self.players.set_sources(context.now, player, &sources);
            self.refresh(player);
        }
        let moved = remotes_mut(&mut self.inventories).zip(moves).filter(|(_, moved)| *moved);
        for ((peer, device), _) in moved {
            let player = device.placement.player().filter(|&player| self.players.has_pad(player));
            device.effects.restart(context.now);
            send_rumble(context, peer, device, player.and_then(|it| self.players.rumble(it)));
            if let Some(player) = player.filter(|_| shows_player(context, peer, &device.info)) {
                send_effect(context, peer, device, &Effect::PlayerIndex(player.number()));
            }
        }
    }

    /// Shows on a player's pad the sum of all its sources, which is neutral if it has none.
    fn refresh(&mut self, player: Player) {
        let mut states = sources(&self.inventories, player).map(|device| &device.state);
        let mut merged = states.next().cloned().unwrap_or_default();
        states.for_each(|state| merge_into(&mut merged, state));
        self.players.show(player, &merged);
    }

    fn forward_rumble(&mut self, context: &mut Context, player: Player) {
        for (peer, device) in remotes_mut(&mut self.inventories) {
            if device.placement == Placement::Seated(player) {
                send_rumble(context, peer, device, self.players.rumble(player));
            }
        }
    }

    fn remotes(&self) -> impl Iterator<Item = (Fingerprint, &Remote)> {
        self.inventories.iter().flat_map(|(&peer, it)| it.devices.iter().map(move |it| (peer, it)))
    }
}

fn remotes_mut(
    inventories: &mut BTreeMap<Fingerprint, Inventory>,
) -> impl Iterator<Item = (Fingerprint, &mut Remote)> {
    inventories.iter_mut().flat_map(|(&peer, it)| it.devices.iter_mut().map(move |it| (peer, it)))
}

fn sources(
    inventories: &BTreeMap<Fingerprint, Inventory>,
    player: Player,
) -> impl Iterator<Item = &Remote> {
    let devices = inventories.values().flat_map(|inventory| &inventory.devices);
    devices.filter(move |device| device.placement == Placement::Seated(player))
}

/// Whether a device of this type types or points.
fn reaches_desktop(device: &DeviceInfo) -> bool {
    use device_type::{KEYBOARD, MEDIA_KEYS, MOUSE, TABLET, TOUCHPAD};
    [KEYBOARD, MOUSE, MEDIA_KEYS, TOUCHPAD, TABLET].contains(&device.device_type)
}

/// A padlink owner tells its user the player number. PadForge expects one only for Nintendo pads,
/// the DualShock 3 and the Move.
fn shows_player(context: &Context, peer: Fingerprint, device: &DeviceInfo) -> bool {
    context.capabilities(peer).is_padlink()
        || matches!((device.vendor_id, device.product_id), (0x057e, _) | (0x054c, 0x0268 | 0x03d5))
}

fn release(context: &mut Context, peer: Fingerprint, device: &mut Remote) {
    if device.release() {
        context.emit(Event::Input { peer, device: &device.info, input: &InputState::default() });
    }
}

fn remove(context: &mut Context, peer: Fingerprint, mut device: Remote) {
    release(context, peer, &mut device);
    context.emit(Event::DeviceRemoved { peer, device: &device.info });
}

/// Sends a player's rumble, or with no player a stop. A device that never rumbled gets no stop,
/// which would take the owner's lease from a consumer that is really using it.
fn send_rumble(
    context: &mut Context,
    peer: Fingerprint,
    device: &mut Remote,
    level: Option<Vibration>,
) {
    let still = Effect::Vibration(Vibration::rumble(0, 0));
    let effect = level.map_or_else(|| still.clone(), Effect::Vibration);
    if effect != still || device.effects.has_sent(effect.kind()) {
        send_effect(context, peer, device, &effect);
    }
}

fn send_effect(context: &mut Context, peer: Fingerprint, device: &mut Remote, effect: &Effect) {
    if device.effects.set(context.now, effect) {
        transmit(context, peer, &device.info, effect);
    }
}

fn transmit(context: &mut Context, peer: Fingerprint, device: &DeviceInfo, effect: &Effect) {
    let mut payload = Vec::new();
    effect.encode(&mut payload);
    context.send(peer, Kind::OUTPUT, device.slot, &payload);
}
