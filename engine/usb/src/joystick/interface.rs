//! How much of a USB joystick each system shows to its games.

use std::ops::Range;

use padlink_link::wire::device_list::DeviceInfo;

/// As many as a state has.
pub(super) const MAX_HATS: usize = 4;
/// Up, right, down and left.
const BUTTONS_PER_HAT: usize = 4;

/// The way in which a system's games read a USB joystick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JoystickInterface {
    /// Linux's. It shows 12 axes, 79 buttons and one hat. Each further hat becomes four buttons,
    /// after the joystick's own, if there is room for them.
    Evdev,
    /// Windows'. It shows 8 axes, 128 buttons and four hats.
    DirectInput,
}

impl JoystickInterface {
    /// What games do not get of `source` as a [joystick](crate::Device::joystick), in words.
    pub fn omissions(self, source: &DeviceInfo) -> Vec<String> {
        let [axes, buttons, _] = self.room();
        let omissions = [
            beyond(axes, source.axis_count(), ["axis", "axes"]),
            beyond(buttons, source.button_count(), ["button", "buttons"]),
            beyond(self.hats_as_buttons(source).end, source.hats, ["hat", "hats"]),
            (source.gyro || source.accel).then(|| "the motion sensors".into()),
        ];
        omissions.into_iter().flatten().collect()
    }

    /// The hats that follow those that it shows, as far as there are buttons to spare for them.
    pub(super) fn hats_as_buttons(self, source: &DeviceInfo) -> Range<usize> {
        let [_, buttons, shown] = self.room();
        let further = usize::from(source.hats).min(MAX_HATS).saturating_sub(shown);
        let spare_buttons = buttons.saturating_sub(source.button_count().into());
        shown..shown + further.min(spare_buttons / BUTTONS_PER_HAT)
    }

    /// How many axes, buttons and hats it shows.
    fn room(self) -> [usize; 3] {
        match self {
            // An 80th button has Linux's last code, which SDL does not read.
            Self::Evdev => [12, 79, 1],
            Self::DirectInput => [8, 128, MAX_HATS],
        }
    }
}

/// Names the controls after the first `shown`, counting from 1.
fn beyond(shown: usize, count: u8, [one, many]: [&str; 2]) -> Option<String> {
    let first = shown + 1;
    match usize::from(count).checked_sub(first)? {
        0 => Some(format!("{one} {first}")),
        _ => Some(format!("{many} {first} to {count}")),
    }
}
