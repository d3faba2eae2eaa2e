//! Hat directions, as values of [`InputState::povs`](super::InputState::povs).
//!
//! A gamepad's D-pad is hat 0, and has no buttons.

named_constants! { u16, "direction":
    UP = 0 "up",
    UP_RIGHT = 4500 "up-right",
    RIGHT = 9000 "right",
    DOWN_RIGHT = 13500 "down-right",
    DOWN = 18000 "down",
    DOWN_LEFT = 22500 "down-left",
    LEFT = 27000 "left",
    UP_LEFT = 31500 "up-left",
}

const FULL_TURN: u16 = 36000;

/// The hat for a D-pad's `[up, right, down, left]`. Of opposite directions, a diagonal wins,
/// and then the first one clockwise from up.
pub fn from_dpad(held: [bool; 4]) -> Option<u16> {
    match held {
        [true, true, _, _] => Some(UP_RIGHT),
        [_, true, true, _] => Some(DOWN_RIGHT),
        [_, _, true, true] => Some(DOWN_LEFT),
        [true, _, _, true] => Some(UP_LEFT),
        [true, _, _, _] => Some(UP),
        [_, true, _, _] => Some(RIGHT),
        [_, _, true, _] => Some(DOWN),
        [_, _, _, true] => Some(LEFT),
        _ => None,
    }
}

/// The D-pad's `[up, right, down, left]` for the direction nearest to `hat`. A value of a full
/// turn or more is no direction, and holds nothing.
pub fn to_dpad(hat: Option<u16>) -> [bool; 4] {
    let Some(angle) = hat.filter(|&angle| angle < FULL_TURN) else { return [false; 4] };
    let eighth = (angle + UP_RIGHT / 2) / UP_RIGHT % 8;
    [matches!(eighth, 7 | 0 | 1), matches!(eighth, 1..=3), matches!(eighth, 3..=5), eighth >= 5]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_direction_survives_the_dpad() {
        for hat in (0..8).map(|eighth| Some(eighth * UP_RIGHT)).chain([None]) {
            assert_eq!(from_dpad(to_dpad(hat)), hat);
        }
    }

    #[test]
    fn opposite_directions_resolve_as_padforge_does() {
        assert_eq!(from_dpad([true, false, true, false]), Some(UP));
        assert_eq!(from_dpad([false, true, false, true]), Some(RIGHT));
        assert_eq!(from_dpad([true, false, true, true]), Some(DOWN_LEFT));
        assert_eq!(from_dpad([true; 4]), Some(UP_RIGHT));
    }

    #[test]
    fn odd_angles_go_to_the_nearest_direction_or_none() {
        let nearest = |angle| from_dpad(to_dpad(Some(angle)));
        assert_eq!([35999, 2250, 65535].map(nearest), [Some(UP), Some(UP_RIGHT), None]);
    }
}
