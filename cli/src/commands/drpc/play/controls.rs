//! The parts of a gamepad that can be pressed, by name.

use padlink_link::wire::input::{InputState, axis, button, hat};

/// How far an axis must go to press, and come back to release. The gap keeps it from chattering.
const PRESS: u16 = u16::MAX / 5 * 3;
const RELEASE: u16 = u16::MAX / 5 * 2;

const SIDES: [&str; 4] = ["up", "right", "down", "left"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Control {
    Button(usize),
    /// An index into [`SIDES`].
    Dpad(usize),
    Trigger(usize),
    Stick {
        axis: usize,
        high: bool,
    },
}

impl Control {
    pub(super) fn all() -> impl Iterator<Item = (String, Self)> {
        let buttons = (0..)
            .map_while(|index| Some((button::name(index)?.replace(' ', "_"), Self::Button(index))));
        let dpad =
            (0..).zip(SIDES).map(|(index, side)| (format!("dpad_{side}"), Self::Dpad(index)));
        let hands = [
            ("left", axis::LEFT_TRIGGER, axis::LEFT_X, axis::LEFT_Y),
            ("right", axis::RIGHT_TRIGGER, axis::RIGHT_X, axis::RIGHT_Y),
        ];
        let analog = hands.into_iter().flat_map(|(hand, trigger, x, y)| {
            let directions = SIDES.into_iter().zip([(y, false), (x, true), (y, true), (x, false)]);
            let stick = directions.map(move |(side, (axis, high))| {
                (format!("{hand}_stick_{side}"), Self::Stick { axis, high })
            });
            stick.chain([(format!("{hand}_trigger"), Self::Trigger(trigger))])
        });
        dpad.chain(analog).chain(buttons)
    }

    pub(super) fn is_down(self, state: &InputState, was_down: bool) -> bool {
        let depth = match self {
            Self::Button(index) => return state.buttons.contains(index),
            Self::Dpad(side) => return hat::to_dpad(state.povs[0])[side],
            Self::Trigger(axis) => state.axes[axis],
            Self::Stick { axis, high: true } => state.axes[axis].saturating_sub(axis::CENTER) * 2,
            Self::Stick { axis, high: false } => {
                (!state.axes[axis]).saturating_sub(axis::CENTER) * 2
            }
        };
        depth >= if was_down { RELEASE } else { PRESS }
    }
}
