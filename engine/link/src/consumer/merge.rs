//! How the states of several devices on one player are added up.

use crate::controller::Rest;
use crate::wire::input::{InputState, hat};

/// Folds a further source of one player into `merged`: buttons add up, and the larger deflection
/// wins. Whatever has no such rule, such as motion, stays the first source's.
pub(super) fn merge_into(merged: &mut InputState, other: &InputState, rest: &Rest) {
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
