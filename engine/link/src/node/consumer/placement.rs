//! Which player each remote device is.

use std::collections::BTreeMap;

use super::feedback::greet;
use super::{Consumer, Inventory, remotes_mut};
use crate::devices::{Placement, Remote, Seating, merge_into};
use crate::event::Event;
use crate::node::RequestError;
use crate::node::context::Context;
use crate::ports::Player;
use crate::trust::Fingerprint;

impl Consumer {
    /// Moves a device to `player`, beside any that are playing there, or off its player.
    pub(in crate::node) fn assign(
        &mut self,
        context: &mut Context,
        (peer, id): (Fingerprint, &str),
        player: Option<Player>,
    ) -> Result<(), RequestError> {
        let device = self.device_mut(peer, id).ok_or(RequestError::NoSuchDevice)?;
        if !device.info.has_gamepad_layout() {
            return Err(RequestError::NotAGamepad);
        }
        // A pad that is away must not find itself sharing its player when it returns.
        let playing = |owner: Fingerprint, id: &str| {
            self.remotes().any(|(peer, it)| (peer, it.info.id.as_str()) == (owner, id) && it.online)
        };
        let seats = &mut context.pairings.seats;
        let left = Seating(seats).seat_of((peer, id)).and_then(|seat| seat.player);
        seats.retain(|seat| {
            player.is_none() || seat.player != player || playing(seat.peer, &seat.id)
        });
        Seating(seats).assign((peer, id), player);
        context.save_soon();
        self.settle(context);
        left.into_iter().for_each(|player| self.players.dismiss(player));
        Ok(())
    }

    pub(in crate::node) fn handle_withdrawal(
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

    /// Works out afresh which player each device is and which pads exist. Every change of who is
    /// present ends here, so no such change needs rules of its own.
    pub(super) fn settle(&mut self, context: &mut Context) {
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
            self.revision += 1;
            greet(context, &self.players, peer, device);
        }
    }

    /// Shows on a player's pad the sum of all its sources, which is neutral if it has none.
    pub(super) fn refresh(&mut self, player: Player) {
        let mut states = sources(&self.inventories, player).map(|device| &device.state);
        let mut merged = states.next().cloned().unwrap_or_default();
        states.for_each(|state| merge_into(&mut merged, state));
        self.players.show(player, &merged);
    }
}

fn sources(
    inventories: &BTreeMap<Fingerprint, Inventory>,
    player: Player,
) -> impl Iterator<Item = &Remote> {
    let devices = inventories.values().flat_map(|inventory| &inventory.devices);
    devices.filter(move |device| device.placement == Placement::Seated(player))
}
