//! The rules for player numbers hold however devices come and go.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;

use crate::consumer::{Room, Seating};
use crate::player::Player;
use crate::trust::{PublicKey, Seat};

/// Who is present, in any order: some of 12 ids at each of two peers.
fn presence() -> impl Strategy<Value = Vec<(u8, String)>> {
    let sources = (0..24).map(|number| (number % 2, (number / 2).to_string()));
    subsequence(sources.collect::<Vec<_>>(), 0..=20).prop_shuffle()
}

proptest! {
    #![proptest_config(super::seeded(128))]

    #[test]
    fn players_are_never_shared_taken_from_the_present_or_left_idle(
        rounds in vec(presence(), 1..12),
    ) {
        let mut seats = Vec::<Seat>::new();
        for round in rounds {
            let owner = |peer| PublicKey([peer; 32]).fingerprint();
            let present: Vec<_> = round.iter().map(|(peer, id)| (owner(*peer), &**id)).collect();
            let before = seats.clone();
            let held: BTreeMap<_, _> =
                before.iter().map(|seat| ((seat.peer, &*seat.id), seat.player)).collect();
            let mut free = Player::all().filter(|&it| held.values().all(|&seat| seat != Some(it)));

            let placed = Seating(&mut seats).place(&present, Room::default());
            for (source, placement) in present.iter().zip(&placed) {
                // Its own seat if it has one, or else the first free player.
                if let Some(due) = held.get(source).copied().flatten().or_else(|| free.next()) {
                    prop_assert_eq!(placement.player(), Some(due));
                }
            }
            let players: Vec<_> = placed.iter().filter_map(|it| it.player()).collect();
            prop_assert_eq!(players.len(), present.len().min(Player::COUNT.into()));
            prop_assert_eq!(players.iter().collect::<BTreeSet<_>>().len(), players.len());
            prop_assert_eq!(Seating(&mut seats).place(&present, Room::default()), placed, "it does not settle");
        }
    }
}
