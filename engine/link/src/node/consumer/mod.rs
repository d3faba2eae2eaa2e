//! The consumer's side: peers' devices, the players they feed, and the feedback sent back.

mod assignments;
mod feedback;
mod placement;

use std::collections::{BTreeMap, BTreeSet};

use padlink_core::Instant;

pub use feedback::Feedback;

use super::RemoteDevice;
use super::context::Context;
use crate::assignments::Answered;
use crate::devices::{Bookmark, Desktop, Players, Remote, Role, Silence, decode_list};
use crate::event::{Event, Problem};
use crate::limits::SILENCE_NEUTRAL;
use crate::session::Opened;
use crate::trust::Fingerprint;
use crate::wire::device_list::DeviceInfo;

pub(super) struct Consumer {
    inventories: BTreeMap<Fingerprint, Inventory>,
    /// Those from the last link of each peer that may return.
    bookmarks: BTreeMap<Fingerprint, Vec<Bookmark>>,
    pub(super) players: Players,
    pub(super) desktop: Desktop,
    /// Changes whenever a device changes place, so that a peer cannot assign on old knowledge.
    revision: i64,
}

/// One linked peer's devices.
#[derive(Default)]
struct Inventory {
    /// Its latest list, with whatever was kept out.
    listed: Vec<DeviceInfo>,
    /// That list's sequence, unless it was the handshake's.
    sequence: Option<u32>,
    devices: Vec<Remote>,
    /// The ids of the listed devices that the peer is not allowed.
    kept_out: BTreeSet<String>,
    answered: Answered,
}

impl Consumer {
    pub(super) fn new(players: Players, desktop: Desktop) -> Self {
        let (inventories, bookmarks) = Default::default();
        Self { inventories, bookmarks, players, desktop, revision: 1 }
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
        inventory.devices.iter_mut().for_each(|device| device.relink(context.now));
        self.reconcile(context, peer);
    }

    /// Removes a peer's devices. Their pads wait for them to return, unless it left `for_good`.
    pub(super) fn detach(&mut self, context: &mut Context, peer: Fingerprint, for_good: bool) {
        if let Some(inventory) = self.inventories.remove(&peer) {
            let devices = inventory.devices.into_iter();
            let bookmarks = devices.map(|device| remove(context, &mut self.players, peer, device));
            self.bookmarks.insert(peer, bookmarks.collect());
            self.settle(context);
        }
        if for_good {
            self.bookmarks.remove(&peer);
            let seats = context.pairings.seats.iter().filter(|seat| seat.peer == peer);
            seats.filter_map(|seat| seat.player).for_each(|player| self.players.dismiss(player));
        }
    }

    pub(super) fn handle_list(&mut self, context: &mut Context, peer: Fingerprint, frame: &Opened) {
        let is_described = context.capabilities(peer).descriptions;
        if let Some(inventory) = self.inventories.get_mut(&peer)
            && Some(frame.sequence) > inventory.sequence
            && let Ok(list) = decode_list(frame.message.payload, is_described)
        {
            inventory.sequence = Some(frame.sequence);
            if inventory.listed != list.devices {
                inventory.listed = list.devices;
                self.reconcile(context, peer);
            }
        }
    }

    /// Applies an input frame, and returns the deadline that it creates.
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
        if device.take_frame(context.now, frame).is_none() {
            return Instant::NEVER;
        }
        let returned = !std::mem::replace(&mut device.online, true);
        let alone = device.placement.player().is_none_or(|it| !self.players.is_shared(it));
        if !returned && alone {
            while show_next(context, &mut self.players, peer, device) {}
            return device.advances_at().min(context.now + SILENCE_NEUTRAL);
        }
        if returned {
            self.settle(context);
        }
        self.show_all_due(context);
        self.deadline()
    }

    /// Shows every change that is due, one at a time, since a shared player's pad is the sum of
    /// devices that must then be read together.
    fn show_all_due(&mut self, context: &mut Context) {
        loop {
            let players = &mut self.players;
            let changed = remotes_mut(&mut self.inventories).find_map(|(peer, device)| {
                show_next(context, players, peer, device).then(|| device.placement.player())
            });
            match changed {
                Some(Some(player)) if self.players.is_shared(player) => self.refresh(player),
                Some(_) => {}
                None => return,
            }
        }
    }

    pub(super) fn tick(&mut self, context: &mut Context) {
        self.show_all_due(context);
        let mut silenced = false;
        for (peer, device) in remotes_mut(&mut self.inventories) {
            while let Some(silence) = device.poll_silence(context.now) {
                device.online &= silence != Silence::Offline;
                release(context, &mut self.players, peer, device);
                silenced = true;
            }
            feedback::send_repeats(context, peer, device);
        }
        if silenced {
            self.settle(context);
        }
        for player in self.players.tick(context.now) {
            self.forward_wishes(context, player);
        }
    }

    pub(super) fn status(&self) -> Vec<RemoteDevice> {
        let status =
            |(peer, Remote { info, state, placement, effects, .. }): (_, &Remote)| RemoteDevice {
                peer,
                info: info.clone(),
                input: state.clone(),
                playing: effects.playing(),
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
        let gamepad_only = context.is_gamepad_only(peer);
        // The one place where gamepad-only is enforced: a device kept out here does not exist for
        // the players, the observer or assignments.
        let allowed = |info: &&DeviceInfo| !(gamepad_only && Role::reaches_desktop(info));
        let (admitted, kept_out): (Vec<_>, Vec<_>) = inventory.listed.iter().partition(allowed);
        for device in kept_out.iter().filter(|info| !inventory.kept_out.contains(&info.id)) {
            context.emit(Event::KeptOut { peer, device });
        }
        let kept_out = kept_out.iter().map(|info| info.id.clone()).collect();
        let was_kept_out = std::mem::replace(&mut inventory.kept_out, kept_out);

        let unlisted = |device: &mut Remote| admitted.iter().all(|info| info.id != device.info.id);
        for device in inventory.devices.extract_if(.., unlisted) {
            remove(context, &mut self.players, peer, device);
        }
        for info in admitted {
            let known = inventory.devices.iter_mut().find(|it| it.info.id == info.id);
            if let Some(error) = &info.refusal
                && known.as_ref().is_none_or(|known| known.info.refusal != info.refusal)
            {
                context.report(Problem::DescriptionRefused { peer, device: info, error });
            }
            let Some(device) = known else {
                let owner = context.capabilities(peer);
                let mut device = Remote::new(info.clone(), inventory.sequence, owner);
                if was_kept_out.contains(&info.id) {
                    device.let_in(context.now);
                } else if let Some(bookmarks) = self.bookmarks.get_mut(&peer) {
                    device.resume(bookmarks);
                }
                inventory.devices.push(device);
                context.emit(Event::DeviceAdded { peer, device: info });
                continue;
            };
            // A new slot or rest is nothing that an observer could show.
            let (slot, rest) = (info.slot, info.rest.clone());
            if *info != (DeviceInfo { slot, rest, ..device.info.clone() }) {
                context.emit(Event::DeviceChanged { peer, device: info });
            }
            device.relist(info.clone(), inventory.sequence);
            if !device.online {
                release(context, &mut self.players, peer, device);
            }
        }
        if inventory.devices.is_empty()
            && let Some(link) = context.links.get_mut(peer)
        {
            link.expect_no_stream();
        }
        self.settle(context);
    }

    fn device_mut(&mut self, peer: Fingerprint, id: &str) -> Option<&mut Remote> {
        self.inventories.get_mut(&peer)?.devices.iter_mut().find(|device| device.info.id == id)
    }

    fn remotes(&self) -> impl Iterator<Item = (Fingerprint, &Remote)> {
        remotes(&self.inventories)
    }
}

fn remotes(
    inventories: &BTreeMap<Fingerprint, Inventory>,
) -> impl Iterator<Item = (Fingerprint, &Remote)> {
    inventories.iter().flat_map(|(&peer, it)| it.devices.iter().map(move |it| (peer, it)))
}

fn remotes_mut(
    inventories: &mut BTreeMap<Fingerprint, Inventory>,
) -> impl Iterator<Item = (Fingerprint, &mut Remote)> {
    inventories.iter_mut().flat_map(|(&peer, it)| it.devices.iter_mut().map(move |it| (peer, it)))
}

/// Moves a device on by one change, and says whether there was one. A pad that it shares with
/// another is left to the caller.
fn show_next(
    context: &mut Context,
    players: &mut Players,
    peer: Fingerprint,
    device: &mut Remote,
) -> bool {
    if !device.advance(context.now) {
        return false;
    }
    if let Some(player) = device.placement.player().filter(|&player| !players.is_shared(player)) {
        device.rest().inspect(|rest| players.set_rest(player, rest));
        players.show(player, &device.state);
    }
    context.emit(Event::Input { peer, device: &device.info, input: &device.state });
    true
}

fn release(context: &mut Context, players: &mut Players, peer: Fingerprint, device: &mut Remote) {
    let was_heard = !device.unheard;
    if device.release(context.now) {
        context.emit(Event::Input { peer, device: &device.info, input: &device.state });
    }
    if let Some(player) = device.placement.player().filter(|_| was_heard) {
        players.set_resting(player, &device.info, &device.state);
    }
}

fn remove(
    context: &mut Context,
    players: &mut Players,
    peer: Fingerprint,
    mut device: Remote,
) -> Bookmark {
    release(context, players, peer, &mut device);
    context.emit(Event::DeviceRemoved { peer, device: &device.info });
    device.take_bookmark()
}
