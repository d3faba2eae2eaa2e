//! Who is which player: the stored seats, beside the pads that are plugged in here.

use super::device::PeerDevice;
use super::inventory::Inventories;
use super::local_pads::{LocalPad, LocalPads};
use super::players::Players;
use super::seating::{Room, Seating, Source};
use crate::devices::DeviceUsage;
use crate::outbox::Outbox;
use crate::peers::PeerStore;
use crate::player::{Placement, Player, PlayerSet};
use crate::request_error::RequestError;
use crate::trust::Seat;

#[derive(Default)]
pub(super) struct Seats {
    local: LocalPads,
}

/// Where the user wants a device.
#[derive(Clone, Copy)]
pub(crate) enum Move {
    /// On exactly these players, beside any that are playing there.
    Onto(PlayerSet),
    /// On this player, whose devices take its own in exchange.
    Swap(Player),
}

impl Seats {
    pub(super) fn set_local_pads(&mut self, pads: Vec<LocalPad>) {
        self.local.replace(pads);
    }

    pub(super) fn local_pads(&self) -> &LocalPads {
        &self.local
    }

    /// The place and the players of each device that wants a player, in the inventories' order.
    pub(super) fn allot(
        &mut self,
        outbox: &Outbox,
        peers: &mut PeerStore,
        inventories: &Inventories,
        players: &mut Players,
    ) -> Vec<(Placement, PlayerSet)> {
        let shared_here: Vec<_> = inventories
            .devices()
            .filter(|device| outbox.is_on_loopback(device.peer()))
            .map(|device| [device.info().vendor_id, device.info().product_id])
            .collect();
        self.local.seat(players.with_pads(), &shared_here);
        let local = self.local.players();
        let made_ahead = players.wanted_ahead().without(local);
        // An unplugged local pad gets its number back only if we leave that free.
        players.keep(made_ahead.without(self.local.vacated()));

        let seekers = inventories.devices().filter(|device| device.wants_player());
        let sources: Vec<_> =
            seekers.map(|device| (device.peer(), device.info().id.as_str())).collect();
        let mut seats = peers.seats().to_vec();
        let mut seating = Seating(&mut seats);
        let placements = seating.place(&sources, Room { local, made_ahead });
        let fed = sources.iter().map(|&source| seating.players_of(source));
        let places = placements.into_iter().zip(fed).collect();
        peers.set_seats(seats);
        places
    }

    /// Stores a device's new seats, and returns the players that it had.
    pub(super) fn move_device(
        &self,
        peers: &mut PeerStore,
        inventories: &Inventories,
        source @ (peer, id): Source<'_>,
        to: Move,
    ) -> Result<PlayerSet, RequestError> {
        let device = inventories.find(peer, id).ok_or(RequestError::NoSuchDevice)?;
        if device.usage() != DeviceUsage::Player {
            return Err(RequestError::NotAGamepad);
        }
        let wanted = match to {
            Move::Onto(players) => players,
            Move::Swap(player) => PlayerSet::from_iter([player]),
        };
        if let Some(local) = wanted.iter().find(|&player| self.local.players().contains(player)) {
            return Err(RequestError::LocalPlayer(local));
        }

        let mut seats = peers.seats().to_vec();
        let previous = Seating(&mut seats).players_of(source);
        match to {
            Move::Swap(player) => Seating(&mut seats).swap(source, player),
            Move::Onto(players) => {
                // A pad that is away must not find itself sharing its player when it returns.
                let is_here = |seat: &Seat| {
                    inventories.find(seat.peer, &seat.id).is_some_and(PeerDevice::is_online)
                };
                let is_wanted = |seat: &Seat| seat.player.is_some_and(|it| players.contains(it));
                seats.retain(|seat| is_here(seat) || !is_wanted(seat));
                Seating(&mut seats).assign(source, players);
            }
        }
        peers.set_seats(seats);
        Ok(previous)
    }
}
