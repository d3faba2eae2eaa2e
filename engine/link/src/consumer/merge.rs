//! How the states of several devices on one player are added up.

use super::device::PeerDevice;
use super::inventory::Inventories;
use super::players::Players;
use crate::controller::Rest;
use crate::outbox::Outbox;
use crate::player::Player;
use crate::wire::input::{InputState, hat};

/// Shows every change that is due, one at a time. A pad that several devices feed shows their
/// sum, so they must be read together after each.
pub(super) fn show_due_changes(
    outbox: &mut Outbox,
    inventories: &mut Inventories,
    players: &mut Players,
) {
    loop {
        let changed = inventories
            .devices_mut()
            .find_map(|device| device.show_next_change(outbox, players).then(|| device.players()));
        let Some(fed) = changed else { return };
        for player in fed.iter() {
            if players.is_shared(player) {
                show_merged(outbox, inventories, players, player);
            }
        }
    }
}

/// Shows on a player's pad the sum of all its sources, or rest if none is being heard.
pub(super) fn show_merged(
    outbox: &mut Outbox,
    inventories: &Inventories,
    players: &mut Players,
    player: Player,
) {
    if let Some(rest) = inventories.sources_of(player).find_map(PeerDevice::shown_rest) {
        players.set_rest(outbox, player, rest);
    }
    let mut states = inventories.sources_of(player).filter_map(PeerDevice::heard_state);
    let Some(mut merged) = states.next().cloned() else {
        return players.show_at_rest(outbox, player);
    };
    let Some(rest) = players.rest(player) else { return };
    for state in states {
        merge_into(&mut merged, state, rest);
    }
    let merged = outbox.share(&merged);
    players.show(outbox, player, merged);
}

/// Folds a further source of one player into `merged`: buttons add up, and the larger deflection
/// wins. Whatever has no such rule, such as motion, stays the first source's.
fn merge_into(merged: &mut InputState, other: &InputState, rest: &Rest) {
    merged.buttons |= other.buttons;
    let pairs = merged.all_axes().into_iter().zip(other.all_axes());
    for (index, ((ours, theirs), rest)) in pairs.zip(rest.axes).enumerate() {
        if theirs.abs_diff(rest.untouched()) > ours.abs_diff(rest.untouched()) {
            merged.set_axis(index, theirs);
        }
    }
    for (value, other) in merged.povs.iter_mut().zip(other.povs) {
        let ours = hat::to_dpad(*value);
        let theirs = hat::to_dpad(other);
        *value = hat::from_dpad(std::array::from_fn(|way| ours[way] || theirs[way]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buttons_add_up_and_the_larger_deflection_wins() {
        let mut first = InputState::default();
        let mut second = InputState::default();
        first.buttons.set(0, true);
        second.buttons.set(3, true);
        first.axes[..3].copy_from_slice(&[40_000, 0, 100]);
        second.axes[..3].copy_from_slice(&[1_000, 50_000, 900]);
        (first.povs[0], second.povs[0]) = (Some(hat::UP), Some(hat::LEFT));

        merge_into(&mut first, &second, &Rest::default());
        assert_eq!(first.buttons.iter().collect::<Vec<_>>(), [0, 3]);
        assert_eq!(first.axes[..3], [1_000, 0, 900]);
        assert_eq!(first.povs[0], Some(hat::UP_LEFT));
    }
}
