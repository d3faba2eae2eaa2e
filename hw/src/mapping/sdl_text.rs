//! Reads a line of SDL's database of gamepads, such as `GUID,Name,a:b0,dpup:h0.1,lefty:a1~`.

use padlink_link::wire::input::{MAX_AXES, axis, button};

use super::{Control, Mapping};

/// SDL's names for a frame's buttons.
const BUTTONS: [&str; button::MISC6 + 1] = [
    "a",
    "b",
    "x",
    "y",
    "leftshoulder",
    "rightshoulder",
    "back",
    "start",
    "leftstick",
    "rightstick",
    "guide",
    "misc1",
    "paddle1",
    "paddle2",
    "paddle3",
    "paddle4",
    "touchpad",
    "misc2",
    "misc3",
    "misc4",
    "misc5",
    "misc6",
];
const AXES: [&str; 6] = ["leftx", "lefty", "lefttrigger", "rightx", "righty", "righttrigger"];
const DPAD: [&str; 4] = ["dpup", "dpright", "dpdown", "dpleft"];

impl Mapping {
    /// Fields that bind nothing, such as `platform:Linux`, are passed over.
    pub(crate) fn parse(line: &str) -> Self {
        let binding = |field: &str| {
            let (target, source) = field.trim().split_once(':')?;
            Some((parse_source(source)?, parse_target(target)?))
        };
        Self { bindings: line.split(',').skip(2).filter_map(binding).collect() }
    }
}

fn parse_target(text: &str) -> Option<Control> {
    let (name, (from, to)) = split_half(text);
    let place_in = |names: &[&str]| names.iter().position(|known| *known == name);
    let button = place_in(&BUTTONS).map(Control::Button);
    let dpad = place_in(&DPAD).map(|direction| Control::Hat { index: 0, direction });
    button.or(dpad).or(place_in(&AXES).map(|index| Control::Axis { index, from, to }))
}

fn parse_source(text: &str) -> Option<Control> {
    let (text, (from, to)) = split_half(text);
    let (text, (from, to)) =
        text.strip_suffix('~').map_or((text, (from, to)), |it| (it, (to, from)));
    match text.split_at_checked(1)? {
        ("b", index) => index.parse().ok().map(Control::Button),
        ("a", index) => {
            let index = index.parse().ok().filter(|&index| index < MAX_AXES)?;
            Some(Control::Axis { index, from, to })
        }
        ("h", hat) => {
            let (index, bit) = hat.split_once('.')?;
            let direction = ["1", "2", "4", "8"].iter().position(|known| *known == bit)?;
            Some(Control::Hat { index: index.parse().ok().filter(|&index| index < 4)?, direction })
        }
        _ => None,
    }
}

/// A leading sign picks the half of an axis from its centre to that end.
fn split_half(text: &str) -> (&str, (u16, u16)) {
    match text.split_at_checked(1) {
        Some(("+", rest)) => (rest, (axis::CENTER, u16::MAX)),
        Some(("-", rest)) => (rest, (axis::CENTER, 0)),
        _ => (text, (0, u16::MAX)),
    }
}
