//! Chooses which virtual device to make for a real one, and warns of what that leaves out.

use padlink_link::controller::ControllerKind;
use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::MAX_AXES;

use super::dualsense::{self, Bus};
use super::uinput::Layout;
use crate::VirtualPadType;
use crate::emulation::EmulatedGamepad;
use crate::mapping::Mapping;
use crate::spares::{Spares, counted, missing_effects};
use crate::warnings::Warnings;

const FOR_MOTION: &str = "`--as dualsense` and `--dsu` carry motion.";
const FOR_SPARES: &str = "Without `--as`, it keeps its spare controls.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum VirtualModel {
    /// Any controller that is not a standard gamepad.
    Joystick,
    PlainXbox,
    XboxWithSpares,
    DualSense(Bus),
}

/// A gamepad with no known mapping is shared unmapped. If the user has chosen what gamepads are to
/// look like, it gets a guessed mapping instead.
pub(super) fn emulation(pad_type: VirtualPadType, source: &DeviceInfo) -> Option<EmulatedGamepad> {
    let is_like_a_gamepad =
        ControllerKind::of(source).is_none() && Mapping::of_unlisted_gamepad(source).is_some();
    if pad_type != VirtualPadType::Auto && is_like_a_gamepad {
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

    pub(super) fn explain(
        self,
        source: &DeviceInfo,
        emulation: Option<&EmulatedGamepad>,
        warnings: &mut Warnings,
    ) {
        let spares = Spares::of(source);
        let (model, missing) = match self {
            Self::Joystick => return explain_joystick(source, warnings),
            Self::PlainXbox => ("an Xbox 360 pad", spares),
            Self::XboxWithSpares => ("an Xbox pad", Layout::spares_beyond_xbox(spares)),
            Self::DualSense(_) => {
                let shows = |button| dualsense::shows_button(source, button);
                ("a DualSense", spares.beyond_a_sony_pad(shows))
            }
        };
        let is_motion_alone = missing == Spares { has_motion_sensors: true, ..Spares::default() };
        let advice = match self {
            _ if is_motion_alone => FOR_MOTION,
            Self::PlainXbox => FOR_SPARES,
            Self::DualSense(_) if !source.is(Fact::DualSense) => FOR_SPARES,
            _ => "",
        };
        let mut missing = emulation.map_or_else(|| missing.words(), EmulatedGamepad::missing);
        if self == Self::XboxWithSpares && source.touchpad_fingers.iter().any(|&count| count > 1) {
            missing.push("a second finger on the touchpad".into());
        }
        missing.extend(missing_effects(source, matches!(self, Self::DualSense(_))));
        warnings.warn_of_missing(source, model, &missing, advice);
    }
}

fn explain_joystick(source: &DeviceInfo, warnings: &mut Warnings) {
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

    // Other ids would get it past Wine, but games and saved bindings know it by these.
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
