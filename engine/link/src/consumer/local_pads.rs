//! The pads that are plugged into this computer. Games number them along with ours, so each takes
//! a player.

use crate::player::{Player, PlayerSet};

/// A gamepad that is plugged into the consumer itself. The node never reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocalPad {
    /// Tells it from the others for as long as it stays plugged in.
    pub id: String,
    /// What it calls itself.
    pub name: String,
    /// Its USB vendor and product.
    pub usb_ids: [u16; 2],
}

impl LocalPad {
    /// A pad with these.
    pub fn new(id: String, name: String, usb_ids: [u16; 2]) -> Self {
        Self { id, name, usb_ids }
    }
}

#[derive(Default)]
pub(super) struct LocalPads {
    /// In the system's order, each with its player if it has one.
    pads: Vec<(LocalPad, Option<Player>)>,
    /// The players whose local pad has been unplugged, and may be plugged in again.
    vacated: PlayerSet,
}

impl LocalPads {
    /// Takes the pads that are plugged in now. New ones get a player at the next [`LocalPads::seat`].
    pub(super) fn replace(&mut self, present: Vec<LocalPad>) {
        let before = self.players();
        let with_player = |pad: LocalPad| {
            let known = self.pads.iter().find(|(known, _)| known.id == pad.id);
            (pad, known.and_then(|&(_, player)| player))
        };
        self.pads = present.into_iter().map(with_player).collect();
        let vacated = before.without(self.players());
        self.vacated = self.vacated.iter().chain(vacated.iter()).collect();
    }

    /// Gives each new pad the first player that has no pad, as the system does.
    ///
    /// A peer on this same computer shares pads that are also local. Each of those is given in
    /// `shared_here` by its USB ids, and is one controller and so one player.
    pub(super) fn seat(&mut self, virtual_pads: PlayerSet, shared_here: &[[u16; 2]]) {
        let mut counted: Vec<_> = (0..self.pads.len()).collect();
        for usb_ids in shared_here {
            let twins = counted.iter().filter(|&&index| self.pads[index].0.usb_ids == *usb_ids);
            let Some(&twin) = twins.min_by_key(|&&index| self.pads[index].1) else { continue };
            self.pads[twin].1 = None;
            counted.retain(|&index| index != twin);
        }
        for index in counted {
            let free = PlayerSet::first_few(Player::COUNT).without(virtual_pads);
            let first_free = free.without(self.players()).first();
            self.pads[index].1 = self.pads[index].1.or(first_free);
        }
    }

    pub(super) fn players(&self) -> PlayerSet {
        self.pads.iter().filter_map(|&(_, player)| player).collect()
    }

    pub(super) fn vacated(&self) -> PlayerSet {
        self.vacated
    }

    pub(super) fn snapshot(&self) -> Vec<(Player, LocalPad)> {
        self.pads.iter().filter_map(|(pad, player)| Some(((*player)?, pad.clone()))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pad_that_a_node_on_this_computer_shares_is_not_counted_twice() {
        let pad = |id: &str, product| LocalPad::new(id.into(), "Pad".into(), [1, product]);
        let mut pads = LocalPads::default();
        pads.replace(vec![pad("a", 1), pad("b", 1), pad("c", 2)]);
        let mut players_if = |shared_here: &[_]| {
            pads.seat(PlayerSet::default(), shared_here);
            Vec::from_iter(pads.players().iter().map(Player::number))
        };
        assert_eq!(players_if(&[]), [1, 2, 3]);
        assert_eq!(players_if(&[[1, 1]]), [2, 3]);
        assert_eq!(players_if(&[[1, 1]]), [2, 3]);
        assert_eq!(players_if(&[[1, 1]; 3]), [3]);
    }
}
