//! Chooses the driver for a pad.

use padlink_link::models::Fact;
use padlink_link::reports::dualsense::Replica;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_usb::JoystickInterface;

use super::model::Model;
use crate::emulation::is_like_a_gamepad;
use crate::spares::{Spares, missing_effects};
use crate::usb::UsbModel;
use crate::{UsbOptions, VirtualPadType};

/// The drivers that are installed. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Drivers {
    pub(super) has_vigem: bool,
    /// Present if usbip-win2 is.
    pub(super) usb: Option<UsbOptions>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    Vigem(Model),
    Usb(UsbModel),
}

impl Route {
    /// ViGEmBus makes what it can show whole, since more games and anti-cheat programs have met it.
    pub(super) fn choose(drivers: Drivers, pad_type: VirtualPadType, source: &DeviceInfo) -> Self {
        let model = Model::choose(pad_type, source);
        let Some(options) = drivers.usb else { return Self::Vigem(model) };
        // Many Windows games read only XInput, so `--as xbox` has a gamepad stand in for anything.
        let is_gamepad = source.has_gamepad_layout() || is_like_a_gamepad(source);
        if !is_gamepad && pad_type != VirtualPadType::Xbox {
            return Self::Usb(UsbModel::Joystick);
        }
        let is_dualshock_4 = pad_type == VirtualPadType::Auto && !source.is(Fact::DualSense);
        let prefers_vigem = drivers.has_vigem && !options.everything;
        match model {
            Model::DualShock4 if !(prefers_vigem && is_dualshock_4) => {
                Self::Usb(UsbModel::DualSense)
            }
            Model::Xbox360 if !prefers_vigem => Self::Usb(UsbModel::Xbox360),
            model => Self::Vigem(model),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Vigem(model) => model.name(),
            Self::Usb(UsbModel::Xbox360) => Model::Xbox360.name(),
            Self::Usb(UsbModel::DualSense) => "a DualSense",
            Self::Usb(UsbModel::Joystick) => "a joystick",
        }
    }

    /// The parts of `source` that it has no room for, in words.
    pub(super) fn missing(self, source: &DeviceInfo) -> Vec<String> {
        match self {
            Self::Vigem(model) => model.missing(source),
            Self::Usb(UsbModel::Xbox360) => Model::Xbox360.missing(source),
            Self::Usb(UsbModel::DualSense) => {
                let shows = |button| Replica::shows_button(source, button);
                let spares = Spares::of(source).beyond_a_sony_pad(shows);
                [spares.words(), missing_effects(source, true)].concat()
            }
            Self::Usb(UsbModel::Joystick) => JoystickInterface::DirectInput.omissions(source),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source([vendor_id, product_id]: [u16; 2]) -> DeviceInfo {
        let mut source = DeviceInfo::default();
        source.vendor_id = vendor_id;
        source.product_id = product_id;
        source.gamepad_layout = Some(true);
        source
    }

    /// For an Xbox pad, a DualShock 4 and a DualSense.
    fn routes(has_vigem: bool, usb: Option<UsbOptions>, pad_type: VirtualPadType) -> [Route; 3] {
        [[0x045e, 0x028e], [0x054c, 0x09cc], [0x054c, 0x0ce6]]
            .map(|ids| Route::choose(Drivers { has_vigem, usb }, pad_type, &source(ids)))
    }

    #[test]
    fn usb_is_for_what_vigem_cannot_show_and_for_everything_without_it() {
        let [xbox, dualshock] = [Model::Xbox360, Model::DualShock4].map(Route::Vigem);
        let [usb_xbox, dualsense] = [UsbModel::Xbox360, UsbModel::DualSense].map(Route::Usb);
        let usual = Some(UsbOptions::default());
        let everything = Some(UsbOptions { everything: true, ..UsbOptions::default() });
        let auto = VirtualPadType::Auto;
        assert_eq!(routes(true, None, auto), [xbox, dualshock, dualshock]);
        assert_eq!(routes(true, usual, auto), [xbox, dualshock, dualsense]);
        assert_eq!(routes(false, usual, auto), [usb_xbox, dualsense, dualsense]);
        assert_eq!(routes(true, everything, auto), [usb_xbox, dualsense, dualsense]);
        assert_eq!(routes(true, usual, VirtualPadType::DualSense), [dualsense; 3]);
        assert_eq!(routes(true, usual, VirtualPadType::Xbox), [xbox; 3]);
    }

    #[test]
    fn over_usb_a_dualsense_lacks_nothing() {
        let lacks = |route: Route| (route.name(), route.missing(&source([0x054c, 0x0ce6])));
        assert_eq!(lacks(Route::Usb(UsbModel::DualSense)), ("a DualSense", vec![]));
        let adaptive_triggers = vec!["adaptive triggers".to_owned()];
        assert_eq!(lacks(Route::Usb(UsbModel::Xbox360)), ("an Xbox 360 pad", adaptive_triggers));
    }

    #[test]
    fn a_wheel_is_a_joystick_unless_there_is_no_usb_or_the_user_wants_an_xbox_pad() {
        let mut wheel = source([0x046d, 0xc24f]);
        wheel.gamepad_layout = Some(false);
        let route =
            |usb, pad_type| Route::choose(Drivers { has_vigem: true, usb }, pad_type, &wheel);
        let usb = Some(UsbOptions::default());
        assert_eq!(route(usb, VirtualPadType::Auto), Route::Usb(UsbModel::Joystick));
        assert_eq!(route(usb, VirtualPadType::DualSense), Route::Usb(UsbModel::Joystick));
        assert_eq!(route(usb, VirtualPadType::Xbox), Route::Vigem(Model::Xbox360));
        assert_eq!(route(None, VirtualPadType::Auto), Route::Vigem(Model::Xbox360));
    }
}
