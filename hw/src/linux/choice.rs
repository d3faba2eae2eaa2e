//! Chooses which virtual device to make for a real one, and warns of what that leaves out.

use padlink_link::models::Fact;
use padlink_link::reports::dualsense::{Bus, Replica};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::MAX_AXES;
use padlink_usb::JoystickInterface;

use super::uinput::Layout;
use crate::emulation::{EmulatedGamepad, is_like_a_gamepad};
use crate::spares::{Spares, counted, missing_effects};
use crate::usb::UsbModel;
use crate::warnings::Warnings;
use crate::{UsbOptions, VirtualPadType};

const MOTION_ADVICE: &str = "`--as dualsense` and `--dsu` carry motion.";
const SPARES_ADVICE: &str = "Without `--as`, it keeps its spare controls.";
const USB_SPARES_ADVICE: &str = "Without `--usb` and `--as`, it keeps its spare controls.";
const USB_JOYSTICK_ADVICE: &str =
    "Without `--usb`, Linux shows up to 32 axes, 142 buttons and four hats.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum VirtualModel {
    /// Any controller that is not a standard gamepad.
    Joystick,
    PlainXbox,
    XboxWithSpares,
    DualSense(Bus),
    Usb(UsbModel),
}

/// A guessed mapping for a gamepad that has no known one, if the user has chosen a pad type with
/// `--as`. Otherwise such a gamepad is shown as a joystick.
pub(super) fn emulation(pad_type: VirtualPadType, source: &DeviceInfo) -> Option<EmulatedGamepad> {
    if pad_type != VirtualPadType::Auto && is_like_a_gamepad(source) {
        EmulatedGamepad::of(source)
    } else {
        None
    }
}

impl VirtualModel {
    pub(super) fn of(
        pad_type: VirtualPadType,
        source: &DeviceInfo,
        emulation: Option<&EmulatedGamepad>,
    ) -> Self {
        match pad_type {
            _ if !source.has_gamepad_layout() && emulation.is_none() => Self::Joystick,
            VirtualPadType::Auto if source.is(Fact::DualSense) => Self::DualSense(Bus::Usb),
            VirtualPadType::Auto => Self::XboxWithSpares,
            VirtualPadType::Xbox => Self::PlainXbox,
            VirtualPadType::DualSense => Self::DualSense(Bus::Usb),
            VirtualPadType::DualSenseBluetooth => Self::DualSense(Bus::Bluetooth),
        }
    }

    /// The USB device that takes its place, if the user has asked for one.
    pub(super) fn over_usb(self, options: UsbOptions) -> Self {
        match self {
            Self::DualSense(Bus::Usb) if options.is_wanted() => Self::Usb(UsbModel::DualSense),
            Self::PlainXbox | Self::XboxWithSpares if options.everything => {
                Self::Usb(UsbModel::Xbox360)
            }
            Self::Joystick if options.everything => Self::Usb(UsbModel::Joystick),
            _ => self,
        }
    }

    pub(super) fn warn_of_omissions(
        self,
        source: &DeviceInfo,
        emulation: Option<&EmulatedGamepad>,
        warnings: &mut Warnings,
    ) {
        let spares = Spares::of(source);
        let (model, missing) = match self {
            Self::Joystick => return warn_of_joystick_omissions(source, warnings),
            Self::Usb(UsbModel::Joystick) => {
                let missing = JoystickInterface::Evdev.omissions(source);
                return warnings.warn_of_missing(
                    source,
                    "a USB joystick",
                    &missing,
                    USB_JOYSTICK_ADVICE,
                );
            }
            Self::PlainXbox | Self::Usb(UsbModel::Xbox360) => ("an Xbox 360 pad", spares),
            Self::XboxWithSpares => ("an Xbox pad", Layout::spares_beyond_xbox(spares)),
            Self::DualSense(_) | Self::Usb(UsbModel::DualSense) => {
                let shows = |button| Replica::shows_button(source, button);
                ("a DualSense", spares.beyond_a_sony_pad(shows))
            }
        };
        let is_motion_alone = missing == Spares { has_motion_sensors: true, ..Spares::default() };
        let is_dualsense = matches!(self, Self::DualSense(_) | Self::Usb(UsbModel::DualSense));
        let advice = match self {
            _ if is_motion_alone => MOTION_ADVICE,
            Self::PlainXbox => SPARES_ADVICE,
            Self::Usb(UsbModel::Xbox360) => USB_SPARES_ADVICE,
            _ if is_dualsense && !source.is(Fact::DualSense) => SPARES_ADVICE,
            _ => "",
        };
        let mut missing_names = emulation.map_or_else(|| missing.words(), EmulatedGamepad::missing);
        if self == Self::XboxWithSpares && source.touchpad_fingers.iter().any(|&count| count > 1) {
            missing_names.push("a second finger on the touchpad".into());
        }
        missing_names.extend(missing_effects(source, is_dualsense));
        warnings.warn_of_missing(source, model, &missing_names, advice);
    }
}

fn warn_of_joystick_omissions(source: &DeviceInfo, warnings: &mut Warnings) {
    let shown_buttons = Layout::joystick(source).button_count();
    let missing = [
        counted(
            usize::from(source.button_count()).saturating_sub(shown_buttons),
            "button",
            "buttons",
        ),
        counted(usize::from(source.axis_count()).saturating_sub(MAX_AXES), "axis", "axes"),
        (source.gyro || source.accel).then(|| "the motion sensors".into()),
    ];
    let missing: Vec<_> = missing.into_iter().flatten().collect();
    warnings.warn_of_missing(source, "a joystick", &missing, "");

    // Giving it other USB ids would stop Wine hiding it, but would break saved bindings.
    let facts = [Fact::WineNeedsHidraw, Fact::WineNeedsHidrawWithButtons(source.button_count())];
    if facts.into_iter().any(|fact| source.is(fact)) {
        warnings.warn(format!(
            "Wine and Proton hide {:?} from games until you run this once in the game's prefix: \
             wine reg add 'HKLM\\System\\CurrentControlSet\\Services\\WineBus\\Devices\\\
             {:04x}/{:04x}' /v Hidraw /t REG_DWORD /d 0",
            source.name, source.vendor_id, source.product_id
        ));
    }
}
