//! Which player each remote device is.

use std::collections::BTreeMap;

use super::feedback::greet;
use super::{Consumer, Inventory, remotes, remotes_mut};
use crate::devices::{Placement, Remote, Role, Seating, merge_into};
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
        if Role::of(&device.info) != Role::Player {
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
        let wants_seat = |device: &Remote| device.online && Role::of(&device.info) == Role::Player;
        let present = self.remotes().filter(|(_, device)| wants_seat(device));
        let present: Vec<_> = present.map(|(peer, it)| (peer, it.info.id.as_str())).collect();
        let mut placements = Seating(&mut context.pairings.seats).place(&present).into_iter();
        if context.pairings.seats != seats_before {
            context.save_soon();
        }

        let mut moves = Vec::new();
        for (peer, device) in remotes_mut(&mut self.inventories) {
            let unseated = match Role::of(&device.info) {
                _ if !device.online => Placement::Offline,
                Role::Desktop => Placement::Desktop,
                _ => Placement::Unsupported,
            };
            let placement =
                wants_seat(device).then(|| placements.next()).flatten().unwrap_or(unseated);
            moves.push(std::mem::replace(&mut device.placement, placement) != placement);
            device.fit_peripheral(&mut self.desktop);
            if moves.last() == Some(&true) {
                context.emit(Event::Placed { peer, device: &device.info, placement });
            }
        }
        for player in Player::all() {
            let (owners, infos): (Vec<_>, Vec<_>) =
                sources(&self.inventories, player).map(|(peer, it)| (peer, &it.info)).unzip();
            self.players.set_sources(context.now, player, &infos);
            let trusted = !owners.into_iter().any(|peer| context.is_gamepad_only(peer));
            self.players.allow_pointer(player, trusted && !infos.is_empty());
            self.refresh(player);
        }
        let moved = remotes_mut(&mut self.inventories).zip(moves).filter(|(_, moved)| *moved);
        for ((peer, device), _) in moved {
            self.revision += 1;
            greet(context, &self.players, peer, device);
        }
    }

    /// Shows on a player's pad the sum of all its sources, or rest if none is being heard.
    pub(super) fn refresh(&mut self, player: Player) {
        if let Some(rest) = sources(&self.inventories, player).find_map(|(_, it)| it.rest()) {
            self.players.set_rest(player, rest);
        }
        let heard = sources(&self.inventories, player).filter(|(_, device)| !device.unheard);
        let mut states = heard.map(|(_, device)| &device.state);
        let Some(mut merged) = states.next().cloned() else {
            return self.players.show_at_rest(player);
        };
        let Some(rest) = self.players.rest(player) else { return };
        states.for_each(|state| merge_into(&mut merged, state, rest));
        self.players.show(player, &merged);
    }
}

fn sources(
    inventories: &BTreeMap<Fingerprint, Inventory>,
    player: Player,
) -> impl Iterator<Item = (Fingerprint, &Remote)> {
    remotes(inventories).filter(move |(_, device)| device.placement == Placement::Seated(player))
}
