//! The rules for which player each device is.

use crate::limits::{MAX_ID_BYTES, MAX_REMEMBERED_SEATS};
use crate::player::{Placement, Player, PlayerSet};
use crate::trust::{Fingerprint, Seat};

/// A device, among those of every peer.
pub(super) type Source<'a> = (Fingerprint, &'a str);

/// Applies those rules to the list of seats that is stored.
pub(crate) struct Seating<'a>(pub(crate) &'a mut Vec<Seat>);

/// Which players a source may be given.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    /// Never these, which are pads that are plugged in here.
    pub(super) local: PlayerSet,
    /// These before any other, since the game is waiting on their pads.
    pub(super) made_ahead: PlayerSet,
}

impl Seating<'_> {
    /// Finds a place for each of the sources that are here now.
    ///
    /// A source gets its own seat back, else the first free player, else the player that has
    /// been absent longest. Failing all three, it waits.
    pub(crate) fn place(&mut self, present: &[Source<'_>], room: Room) -> Vec<Placement> {
        let is_present = |seat: &Seat| present.contains(&(seat.peer, seat.id.as_str()));
        // An earlier version may have stored a seat that no device can have now.
        self.0.retain(|seat| seat.id.len() <= MAX_ID_BYTES);
        let is_local = |seat: &Seat| seat.player.is_some_and(|player| room.local.contains(player));
        self.0.retain(|seat| !(is_present(seat) && is_local(seat)));
        // A stable sort, so the absent stay in the order in which they left.
        self.0.sort_by_cached_key(is_present);
        let absent = self.0.iter().take_while(|seat| !is_present(seat)).count();
        self.0.drain(..absent.saturating_sub(MAX_REMEMBERED_SEATS));

        let place = |&source: &Source<'_>| {
            if self.seats_of(source).next().is_some() {
                return self
                    .players_of(source)
                    .first()
                    .map_or(Placement::Unassigned, Placement::Seated);
            }
            let choose = |among: PlayerSet| {
                let free = among.iter().find(|&player| self.seats_at(player).next().is_none());
                let mut by_absence = self.0.iter().filter_map(|seat| seat.player);
                let is_absent = |&player: &_| !self.seats_at(player).any(is_present);
                free.or_else(|| {
                    by_absence.find(|player| among.contains(*player) && is_absent(player))
                })
            };
            let anywhere = PlayerSet::first_few(Player::COUNT).without(room.local);
            let Some(player) = choose(room.made_ahead).or_else(|| choose(anywhere)) else {
                return Placement::Waiting;
            };
            self.0.retain(|seat| seat.player != Some(player));
            self.assign(source, PlayerSet::from_iter([player]));
            Placement::Seated(player)
        };
        present.iter().map(place).collect()
    }

    /// Puts a source on exactly these players, beside any other sources that are there.
    pub(crate) fn assign(&mut self, (peer, id): Source<'_>, players: PlayerSet) {
        self.0.retain(|seat| (seat.peer, seat.id.as_str()) != (peer, id));
        let seat = |player| Seat { peer, id: id.to_owned(), player };
        // A seat with no player keeps the source from being given a free one.
        self.0.push(seat(players.first()));
        self.0.extend(players.iter().skip(1).map(Some).map(seat));
    }

    /// Puts a source on `player` alone, and whoever was there on the source's lowest player. If it
    /// had none, they are placed as newcomers are.
    pub(super) fn swap(&mut self, source: Source<'_>, player: Player) {
        let former = self.players_of(source).first();
        self.0.retain(|seat| former.is_some() || seat.player != Some(player));
        for seat in self.0.iter_mut().filter(|seat| seat.player == Some(player)) {
            seat.player = former;
        }
        self.assign(source, PlayerSet::from_iter([player]));
    }

    pub(crate) fn players_of(&self, source: Source<'_>) -> PlayerSet {
        self.seats_of(source).filter_map(|seat| seat.player).collect()
    }

    fn seats_of(&self, source: Source<'_>) -> impl Iterator<Item = &Seat> {
        self.0.iter().filter(move |seat| (seat.peer, seat.id.as_str()) == source)
    }

    fn seats_at(&self, player: Player) -> impl Iterator<Item = &Seat> {
        self.0.iter().filter(move |seat| seat.player == Some(player))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trust::PublicKey;

    /// The player numbers of pads named by letters, with 0 for one that waits.
    fn numbers(seats: &mut Vec<Seat>, letters: &str) -> Vec<u8> {
        let peer = PublicKey([1; 32]).fingerprint();
        let present: Vec<_> = letters.split_inclusive(|_| true).map(|id| (peer, id)).collect();
        let placed = Seating(seats).place(&present, Room::default());
        placed.into_iter().map(|place| place.player().map_or(0, Player::number)).collect()
    }

    #[test]
    fn a_pad_gets_its_player_back() {
        let seats = &mut Vec::new();
        assert_eq!(numbers(seats, "ab"), [1, 2]);
        assert_eq!(numbers(seats, "cb"), [3, 2]);
        assert_eq!(numbers(seats, "ca"), [3, 1]);
    }

    #[test]
    fn the_longest_absent_yields_only_when_no_player_is_free() {
        let seats = &mut Vec::new();
        assert_eq!(numbers(seats, "abcdefghijklmnopq")[15..], [16, 0]);
        numbers(seats, "abcdefgijklmnop");
        numbers(seats, "acdefgijklmnop");
        assert_eq!(numbers(seats, "qrsacdefgijklmnop")[..3], [8, 2, 0]);
    }
}
