//! The two pads that ViGEmBus can be.

use padlink_link::models::Fact;
use padlink_link::reports::{QueuedReport, dualshock4, xbox360};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, button};

use crate::VirtualPadType;
use crate::spares::{Spares, missing_effects};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Model {
    Xbox360,
    DualShock4,
}

impl Model {
    pub(super) fn choose(pad_type: VirtualPadType, source: &DeviceInfo) -> Self {
        match pad_type {
            _ if !source.has_gamepad_layout() => Self::Xbox360,
            VirtualPadType::DualSense | VirtualPadType::DualSenseBluetooth => Self::DualShock4,
            VirtualPadType::Auto if source.is(Fact::Sony) => Self::DualShock4,
            VirtualPadType::Auto | VirtualPadType::Xbox => Self::Xbox360,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Xbox360 => "an Xbox 360 pad",
            Self::DualShock4 => "a DualShock 4",
        }
    }

    /// The parts of `gamepad` that it has no room for, in words.
    pub(super) fn missing(self, gamepad: &DeviceInfo) -> Vec<String> {
        let spares = Spares::of(gamepad);
        let mut missing = match self {
            Self::Xbox360 => spares.words(),
            Self::DualShock4 => spares.beyond_a_sony_pad(|it| it == button::TOUCHPAD).words(),
        };
        missing.extend(missing_effects(gamepad, false));
        missing
    }
}

/// Turns one pad's states into its reports.
pub(super) enum Encoder {
    Xbox360,
    DualShock4(dualshock4::InputEncoder),
}

impl Encoder {
    pub(super) fn new(model: Model) -> Self {
        match model {
            Model::Xbox360 => Self::Xbox360,
            Model::DualShock4 => Self::DualShock4(dualshock4::InputEncoder::default()),
        }
    }

    /// `now_us` stands in for the sensors' clock, where the source has none.
    pub(super) fn encode(&mut self, state: &InputState, now_us: u64) -> Report {
        match self {
            Self::Xbox360 => Report::Xbox360(xbox360::InputReport::encode(state)),
            Self::DualShock4(encoder) => Report::DualShock4(encoder.encode(state, now_us)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Report {
    Xbox360(xbox360::InputReport),
    DualShock4(dualshock4::InputReport),
}

impl QueuedReport for Report {
    fn has_same_buttons(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Xbox360(a), Self::Xbox360(b)) => a.has_same_buttons(b),
            (Self::DualShock4(a), Self::DualShock4(b)) => a.has_same_buttons(b),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SONY: u16 = padlink_link::models::UsbId::DUALSENSE.vendor;

    #[test]
    fn sony_pads_are_dualshocks_unless_the_user_chooses() {
        let models = |vendor_id, is_gamepad| {
            let mut source = DeviceInfo::default();
            source.vendor_id = vendor_id;
            source.gamepad_layout = Some(is_gamepad);
            [VirtualPadType::Auto, VirtualPadType::DualSense, VirtualPadType::Xbox]
                .map(|pad_type| Model::choose(pad_type, &source))
        };
        assert_eq!(models(SONY, true), [Model::DualShock4, Model::DualShock4, Model::Xbox360]);
        assert_eq!(models(0x057e, true), [Model::Xbox360, Model::DualShock4, Model::Xbox360]);
        assert_eq!(models(SONY, false), [Model::Xbox360; 3]);
    }

    #[test]
    fn a_dualsense_on_bluetooth_is_a_dualshock_too() {
        let mut source = DeviceInfo::default();
        source.gamepad_layout = Some(true);
        assert_eq!(Model::choose(VirtualPadType::DualSenseBluetooth, &source), Model::DualShock4);
    }

    #[test]
    fn each_model_names_what_it_lacks_of_a_dualsense() {
        let mut source = DeviceInfo::default();
        source.vendor_id = SONY;
        source.product_id = 0x0ce6;
        source.gyro = true;
        source.touchpad = true;
        source.supported_buttons = Some((0..11).chain([16]).collect());
        let lacks =
            |model: Model| format!("{}: {}", model.name(), model.missing(&source).join(", "));
        assert_eq!(lacks(Model::DualShock4), "a DualShock 4: adaptive triggers");
        let all = "an Xbox 360 pad: 1 touchpad, the motion sensors, adaptive triggers";
        assert_eq!(lacks(Model::Xbox360), all);
    }
}
