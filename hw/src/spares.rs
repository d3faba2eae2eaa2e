//! What a gamepad has beyond an Xbox 360 pad's controls, which not every virtual pad has room for.

use std::collections::BTreeSet;
use std::ops::Range;

use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::button;

use crate::mapping::SPARE_AXES;

pub(crate) const PADDLES: Range<usize> = button::RIGHT_PADDLE1..button::LEFT_PADDLE2 + 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spares {
    /// By their indexes in a frame, as are the axes.
    pub(crate) buttons: Vec<usize>,
    pub(crate) axes: Vec<usize>,
    pub(crate) touchpads: usize,
    pub(crate) has_motion_sensors: bool,
}

impl Spares {
    pub(crate) fn of(gamepad: &DeviceInfo) -> Self {
        // A list that is left out means "all of them". But an owner that gives no GUID is a feed
        // or an old PadForge, and leaves both out for any pad.
        let is_detailed = !gamepad.sdl_guid.is_empty();
        let among = |listed: &Option<BTreeSet<u16>>, count: u8, spare: Range<usize>| {
            let exists = |index: &usize| match listed {
                Some(listed) => u16::try_from(*index).is_ok_and(|index| listed.contains(&index)),
                None => is_detailed && *index < count.into(),
            };
            spare.filter(exists).collect()
        };
        let axis_count = if gamepad.extra_axes { gamepad.axis_count() } else { 0 };
        Self {
            buttons: among(&gamepad.supported_buttons, gamepad.button_count(), button::MISC1..256),
            axes: among(&gamepad.supported_axes, axis_count, SPARE_AXES),
            touchpads: gamepad.touchpad_fingers.len().max(gamepad.touchpad.into()),
            has_motion_sensors: gamepad.gyro || gamepad.accel,
        }
    }

    /// Those that a DualSense or DualShock 4 lacks, if `has_button` tells its buttons.
    pub(crate) fn beyond_a_sony_pad(mut self, has_button: impl Fn(usize) -> bool) -> Self {
        self.buttons.retain(|&index| !has_button(index));
        Self { touchpads: self.touchpads.saturating_sub(1), has_motion_sensors: false, ..self }
    }

    /// Each kind, in a user's words.
    pub(crate) fn words(&self) -> Vec<String> {
        let mut buttons = self.buttons.clone();
        let paddles = buttons.extract_if(.., |index| PADDLES.contains(index)).count();
        let has_share = buttons.extract_if(.., |index| *index == button::MISC1).count() > 0;
        // A touchpad's click is counted with its touchpad.
        buttons.retain(|&index| index != button::TOUCHPAD || self.touchpads == 0);
        let kinds = [
            counted(paddles, "paddle", "paddles"),
            has_share.then(|| "the Share, Capture or microphone button".into()),
            counted(buttons.len(), "spare button", "spare buttons"),
            counted(self.axes.len(), "spare axis", "spare axes"),
            counted(self.touchpads, "touchpad", "touchpads"),
            self.has_motion_sensors.then(|| "the motion sensors".into()),
        ];
        kinds.into_iter().flatten().collect()
    }
}

/// The effects of `gamepad` that a game cannot ask of any virtual pad, or of any but a DualSense.
pub(crate) fn missing_effects(gamepad: &DeviceInfo, is_shown_as_dualsense: bool) -> Vec<String> {
    let effects = [
        (gamepad.is(Fact::DualSense) && !is_shown_as_dualsense, "adaptive triggers"),
        (gamepad.trigger_rumble, "trigger rumble"),
    ];
    effects.into_iter().filter(|(is_missing, _)| *is_missing).map(|(_, it)| it.into()).collect()
}

/// Nothing, for a count of 0.
pub(crate) fn counted(count: usize, one: &str, many: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deck() -> DeviceInfo {
        let mut deck = DeviceInfo::default();
        deck.supported_buttons = Some((0..18).collect());
        deck.touchpad_fingers = vec![1, 1];
        deck.supported_axes = Some((0..7).collect());
        deck.gyro = true;
        deck
    }

    #[test]
    fn each_kind_is_named() {
        let words = [
            "4 paddles",
            "the Share, Capture or microphone button",
            "1 spare button",
            "1 spare axis",
            "2 touchpads",
            "the motion sensors",
        ];
        assert_eq!(Spares::of(&deck()).words(), words);
    }

    #[test]
    fn a_sony_pad_takes_the_sensors_and_one_touchpad() {
        let left = Spares::of(&deck()).beyond_a_sony_pad(|index| index <= button::TOUCHPAD);
        assert_eq!(left.words(), ["1 spare button", "1 spare axis", "1 touchpad"]);
    }

    #[test]
    fn a_list_that_is_left_out_because_it_is_full_still_gives_spares() {
        let mut pad = DeviceInfo::default();
        pad.buttons = 22;
        pad.raw_axes = 8;
        pad.extra_axes = true;
        pad.sdl_guid = "03".repeat(16);
        let spares = Spares::of(&pad);
        assert_eq!((spares.buttons, spares.axes), (Vec::from_iter(11..22), vec![6, 7]));
    }

    #[test]
    fn a_plain_pad_has_none_and_nor_has_one_of_which_nothing_is_said() {
        let mut pad = DeviceInfo::default();
        pad.buttons = 22;
        pad.axes = 6;
        assert_eq!(Spares::of(&pad), Spares::default());
        pad.supported_buttons = Some((0..11).collect());
        pad.supported_axes = Some([0, 5].into());
        assert_eq!(Spares::of(&pad), Spares::default());
    }
}
