//! Gives every device its place, and every player the pad that it needs.

use super::desktop::Desktop;
use super::device::PeerDevice;
use super::inventory::Inventories;
use super::merge::show_merged;
use super::players::Players;
use super::seats::Seats;
use crate::outbox::Outbox;
use crate::peers::PeerStore;
use crate::player::{Placement, Player, PlayerSet};

pub(super) struct Placer<'a> {
    pub(super) inventories: &'a mut Inventories,
    pub(super) seats: &'a mut Seats,
    pub(super) players: &'a mut Players,
    pub(super) desktop: &'a mut Desktop,
}

impl Placer<'_> {
    /// Returns whether each device has moved, in the inventories' order.
    pub(super) fn place_all(mut self, outbox: &mut Outbox, peers: &mut PeerStore) -> Vec<bool> {
        let places = self.seats.allot(outbox, peers, self.inventories, self.players);
        let mut places = places.into_iter();

        let mut has_moved = Vec::new();
        for device in self.inventories.devices_mut() {
            let seated = if device.wants_player() { places.next() } else { None };
            let unseated = match device.info() {
                _ if !device.is_online() => Placement::Offline,
                info if self.desktop.takes(info) => Placement::Desktop,
                _ => Placement::Unsupported,
            };
            let place = seated.unwrap_or((unseated, PlayerSet::default()));
            has_moved.push(device.place(outbox, self.desktop, self.players, place));
        }

        self.provide_pads(outbox, peers);
        has_moved
    }

    /// Gives each player the pad that it needs, the lowest first.
    fn provide_pads(&mut self, outbox: &mut Outbox, peers: &PeerStore) {
        let sources_of =
            |player| Vec::from_iter(self.inventories.sources_of(player).map(PeerDevice::as_source));
        let needs_new_pad = |&player: &_| self.players.needs_new_pad(player, &sources_of(player));
        let last_new_pad = Player::all().filter(needs_new_pad).last();
        let local = self.seats.local_pads().players();
        for player in Player::all().filter(|&player| !local.contains(player)) {
            let sources = sources_of(player);
            if sources.is_empty() {
                self.players.hold_place(outbox, player, Some(player) < last_new_pad);
            }
            self.players.set_sources(outbox, player, &sources);
            let mut owners = self.inventories.sources_of(player).map(PeerDevice::peer);
            let is_trusted = owners.all(|owner| !peers.is_gamepad_only(owner));
            self.players.allow_pointer(outbox, player, is_trusted && !sources.is_empty());
            show_merged(outbox, self.inventories, self.players, player);
        }
    }
}
