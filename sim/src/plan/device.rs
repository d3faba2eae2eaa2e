//! The devices that a plan can have.

use padlink_link::controller::{Axis, Description};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::{InputState, axis, hat};
use serde::{Deserialize, Serialize};

use crate::host::gamepad;
use crate::topology::HostId;

/// Repeated until a list of one device outgrows a packet. It would also drive a terminal.
const HOSTILE_TEXT: &str = "\u{1b}[2J\u{9b}31m\u{202e}\u{7f}pad ";
const HOSTILE_REPEATS: usize = 45;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DevicePlan {
    pub(crate) id: String,
    pub(crate) owner: HostId,
    pub(crate) kind: DeviceKind,
    /// Its left stick comes to rest a little off centre, as real ones do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) drifts: bool,
    /// Its name and serial number are very long, and full of control characters.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) hostile_name: bool,
    /// It has a sound device for a game's haptics, as a DualSense on a cable does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) plays_haptics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DeviceKind {
    Gamepad,
    /// A gamepad with motion sensors, a lightbar and a speaker, which takes Sony's reports.
    DualSense,
    /// It has force feedback. Its second axis is the throttle.
    Wheel,
    /// Three axes, and no button.
    Pedals,
    Keyboard,
    Mouse,
}

/// A device, by its place in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct DeviceId(pub(crate) usize);

impl DeviceKind {
    pub(crate) fn is_gamepad(self) -> bool {
        matches!(self, Self::Gamepad | Self::DualSense)
    }

    /// Whether it is a player at a consumer. The others reach its desktop, if they are allowed.
    pub(crate) fn takes_player(self) -> bool {
        !matches!(self, Self::Keyboard | Self::Mouse)
    }
}

impl DevicePlan {
    /// What its owner reads from it.
    pub(crate) fn info(&self) -> DeviceInfo {
        let mut info = gamepad(&self.id);
        match self.kind {
            DeviceKind::Gamepad => {}
            DeviceKind::DualSense => {
                (info.vendor_id, info.product_id) = (0x054c, 0x0ce6);
                info.gyro = true;
                info.accel = true;
            }
            DeviceKind::Wheel => {
                (info.vendor_id, info.product_id) = (0x046d, 0xc24f);
                info.device_type = device_type::DRIVING;
                info.haptic = true;
                info.axes = 4;
                info.buttons = 24;
                // Without the mask, a throttle that is held down at a restart would be taken to
                // rest there.
                info.rest_mask = Some(0b10);
                let buttons = (0x120..0x130).chain(0x2c0..0x2c8).collect();
                info.description = Some(describe("Wheel", &[0, 1, 2, 5], buttons, &[0x10, 0x11]));
            }
            DeviceKind::Pedals => {
                (info.vendor_id, info.product_id) = (0x0eb7, 0x183b);
                info.device_type = device_type::JOYSTICK;
                info.rumble = false;
                (info.axes, info.buttons, info.hats) = (3, 0, 0);
                info.rest_mask = Some(0b11);
                info.description = Some(describe("Pedals", &[0, 1, 2], Vec::new(), &[]));
            }
            DeviceKind::Keyboard => info.device_type = device_type::KEYBOARD,
            DeviceKind::Mouse => info.device_type = device_type::MOUSE,
        }
        if self.hostile_name {
            info.name = HOSTILE_TEXT.repeat(HOSTILE_REPEATS);
            info.serial = info.name.clone();
        }
        info
    }

    /// What a game must see once it has been let go. Pedals rest at either end.
    pub(crate) fn rest(&self) -> InputState {
        let axes: &[u16] = match self.kind {
            DeviceKind::Wheel => &[axis::CENTER, 0, u16::MAX, u16::MAX],
            DeviceKind::Pedals => &[0, 0, u16::MAX],
            _ => &[],
        };
        let mut rest = InputState::default();
        rest.axes[..axes.len()].copy_from_slice(axes);
        rest
    }

    /// A state in which every control is away from its rest, and no two axes are alike.
    pub(crate) fn with_every_control_held(&self) -> InputState {
        let info = self.info();
        let mut state = self.rest();
        state.buttons = (0..info.buttons.into()).collect();
        state.povs[0] = (info.hats > 0).then_some(hat::UP_LEFT);
        let positions = (20_000..).step_by(1000).take(info.axes.into());
        state.axes.iter_mut().zip(positions).for_each(|(axis, position)| *axis = position);
        state.gyro = info.gyro.then_some([0.5, -1.0, 2.0]);
        state.accel = info.accel.then_some([0.25, 9.75, -0.5]);
        state
    }
}

/// From the evdev codes of a device's controls.
fn describe(name: &str, axes: &[u16], buttons: Vec<u16>, hats: &[u16]) -> Description {
    let axes = axes.iter().map(|&code| Axis::new(code, 0, 1023)).collect();
    let description = Description::new((3, 0x111), name.into(), buttons, axes, hats.into());
    description.expect("these codes are allowed")
}
