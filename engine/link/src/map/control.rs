//! The names of a controller's controls, and which of them can be swapped or inverted.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::wire::input::{MAX_AXES, axis, button};

const AXIS_NAMES: [&str; 6] =
    ["left_x", "left_y", "left_trigger", "right_x", "right_y", "right_trigger"];
/// In the order of [`hat::to_dpad`](crate::wire::input::hat::to_dpad).
const DPAD_NAMES: [&str; 4] = ["dpad_up", "dpad_right", "dpad_down", "dpad_left"];

/// One control, such as `south`, `left_x`, `dpad_up` or `motion`. Those of a controller that is no
/// gamepad are numbered as in its input, such as `button_12` and `axis_3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Control(pub(super) Part);

/// Each has its index in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    GamepadButton(usize),
    Stick(usize),
    Trigger(usize),
    Dpad(usize),
    Motion,
    Button(usize),
    Axis(usize),
}

/// Two controls that each do what the other did, written as `south=east`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Swap([Control; 2]);

/// An axis that can run the other way: a stick's, or a numbered one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Invertible(Control);

/// Why text is no part of a map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// No control has that name.
    #[error(
        "no control has that name. A gamepad has {}. Any other controller has button_0, axis_0 \
         and so on",
        named_controls().map(|control| control.to_string()).collect::<Vec<_>>().join(", ")
    )]
    UnknownControl,
    /// It does not name two different controls.
    #[error("give two different controls with `=` between them, as in south=east")]
    NotAPair,
    /// One of the two cannot do what the other does.
    #[error(
        "those cannot be swapped. Buttons, the D-pad and triggers swap with each other, and a \
         stick's axis with another"
    )]
    Unalike,
    /// It is a button or a trigger.
    #[error("only a stick's axis, such as left_y, or a numbered axis can be inverted")]
    NotInvertible,
    /// It is not from 0 to 100.
    #[error("give a whole number from 0 to 100")]
    NotAPercentage,
}

impl Control {
    /// Whether a gamepad can have it, or with `false` whether any other controller can.
    pub fn is_found_on(self, is_gamepad: bool) -> bool {
        match self.0 {
            Part::GamepadButton(_) | Part::Stick(_) | Part::Trigger(_) => is_gamepad,
            Part::Dpad(_) | Part::Motion => true,
            Part::Button(_) | Part::Axis(_) => !is_gamepad,
        }
    }

    fn can_swap_with(self, other: Self) -> bool {
        use Part::{Axis, Button, Dpad, GamepadButton, Stick, Trigger};
        matches!(
            (self.0, other.0),
            (GamepadButton(_) | Dpad(_) | Trigger(_), GamepadButton(_) | Dpad(_) | Trigger(_))
                | (Button(_) | Dpad(_), Button(_) | Dpad(_))
                | (Stick(_), Stick(_))
                | (Axis(_), Axis(_))
        )
    }
}

fn named_controls() -> impl Iterator<Item = Control> {
    let buttons = (0..).take_while(|&index| button::name(index).is_some()).map(Part::GamepadButton);
    let dpad = (0..DPAD_NAMES.len()).map(Part::Dpad);
    let triggers = [axis::LEFT_TRIGGER, axis::RIGHT_TRIGGER].map(Part::Trigger);
    let sticks = [axis::LEFT_X, axis::LEFT_Y, axis::RIGHT_X, axis::RIGHT_Y].map(Part::Stick);
    buttons.chain(dpad).chain(triggers).chain(sticks).chain([Part::Motion]).map(Control)
}

impl fmt::Display for Control {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Part::GamepadButton(index) => {
                out.write_str(&button::name(index).unwrap_or_default().replace(' ', "_"))
            }
            Part::Stick(index) | Part::Trigger(index) => out.write_str(AXIS_NAMES[index]),
            Part::Dpad(way) => out.write_str(DPAD_NAMES[way]),
            Part::Motion => out.write_str("motion"),
            Part::Button(index) => write!(out, "button_{index}"),
            Part::Axis(index) => write!(out, "axis_{index}"),
        }
    }
}

impl FromStr for Control {
    type Err = MapError;

    /// Case does not matter, nor whether words are joined by `_`, `-`, a space or nothing.
    fn from_str(text: &str) -> Result<Self, MapError> {
        let bare = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
        let wanted = bare(text);
        let buttons = (0..=u8::MAX.into()).map(Part::Button);
        let numbered = buttons.chain((0..MAX_AXES).map(Part::Axis)).map(Control);
        let mut all = named_controls().chain(numbered);
        all.find(|control| bare(&control.to_string()) == wanted).ok_or(MapError::UnknownControl)
    }
}

impl Swap {
    /// The two.
    pub fn controls(self) -> [Control; 2] {
        self.0
    }
}

impl fmt::Display for Swap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}={}", self.0[0], self.0[1])
    }
}

impl FromStr for Swap {
    type Err = MapError;

    fn from_str(text: &str) -> Result<Self, MapError> {
        let (one, other) = text.split_once('=').ok_or(MapError::NotAPair)?;
        let one: Control = one.parse()?;
        let other = other.parse()?;
        if one == other {
            return Err(MapError::NotAPair);
        }
        one.can_swap_with(other).then_some(Self([one, other])).ok_or(MapError::Unalike)
    }
}

impl Invertible {
    /// The axis.
    pub fn control(self) -> Control {
        self.0
    }
}

impl fmt::Display for Invertible {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl FromStr for Invertible {
    type Err = MapError;

    fn from_str(text: &str) -> Result<Self, MapError> {
        match text.parse()? {
            axis @ Control(Part::Stick(_) | Part::Axis(_)) => Ok(Self(axis)),
            _ => Err(MapError::NotInvertible),
        }
    }
}

/// In JSON, each of these is its text.
macro_rules! stored_as_text {
    ($($name:ident),*) => {$(
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = MapError;

            fn try_from(text: String) -> Result<Self, MapError> {
                text.parse()
            }
        }
    )*};
}
stored_as_text!(Control, Swap, Invertible);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_however_its_words_are_joined() {
        for text in ["left_shoulder", "Left Shoulder", "left-shoulder", " LEFTSHOULDER "] {
            assert_eq!(text.parse(), Ok(Control(Part::GamepadButton(button::LEFT_SHOULDER))));
        }
        assert_eq!("axis31".parse(), Ok(Control(Part::Axis(31))));
        assert_eq!("axis32".parse::<Control>(), Err(MapError::UnknownControl));
    }

    #[test]
    fn only_controls_that_can_do_each_other_s_work_are_swapped() {
        let refusal = |text: &str| text.parse::<Swap>().err();
        assert_eq!(refusal("left_shoulder=left_trigger"), None);
        assert_eq!(refusal("south=left_x"), Some(MapError::Unalike));
        assert_eq!(refusal("south=button_1"), Some(MapError::Unalike));
        assert_eq!(refusal("south=south"), Some(MapError::NotAPair));
        assert_eq!("left_trigger".parse::<Invertible>(), Err(MapError::NotInvertible));
    }
}
