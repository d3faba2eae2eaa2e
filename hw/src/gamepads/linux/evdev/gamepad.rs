//! Whether an evdev controller is a standard gamepad, and with which mapping.
//!
//! It is one only if its mapping is known, and holds all that it can do. Any other is shared
//! unmapped, so a game on Linux can make of the copy whatever it would make of the original.

use padlink_link::controller::ControllerKind;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::{InputState, axis};

use crate::gamepads::Class;
use crate::mapping::{Codes, Control, Mapping, goes_by_position};

/// The mapping of a standard gamepad. `listed` is its line in SDL's database, if it has one.
pub(super) fn known_mapping(
    device: &DeviceInfo,
    codes: &Codes,
    listed: Option<&str>,
) -> Result<Mapping, &'static str> {
    if ControllerKind::of(device).is_some() {
        return Err("its name or type is not a gamepad's");
    }
    let specified = codes.follow_the_specification(device);
    // SDL would settle for a line that was written for the same pad under the generic driver.
    let listed = listed.filter(|_| !(specified && goes_by_position(device)));
    let mapping = listed_mapping(device, listed)
        .or_else(|| specified.then(|| Mapping::by_codes(codes, device)))
        .ok_or("no mapping is known for it")?;
    let (unbound, _) = mapping.unbound(device);
    if unbound.iter().any(|control| matches!(control, Control::Hat { .. })) {
        return Err("its mapping has no place for one of its hats");
    }
    // An adapter for old consoles' pads takes their dance mats too, and a hat cannot have
    // opposite arrows pressed together.
    let is_loose_arrow = |binding| match binding {
        (Control::Button(index), Control::Hat { .. }) => !codes.is_dpad_button(index),
        _ => false,
    };
    if mapping.bindings().any(is_loose_arrow) {
        return Err("its arrows are four buttons, of which opposite ones may be held");
    }
    Ok(mapping)
}

/// The best mapping there is, for a device that the user calls a gamepad.
pub(super) fn any_mapping(
    device: &DeviceInfo,
    codes: &Codes,
    listed: Option<&str>,
    found: &InputState,
) -> Mapping {
    listed_mapping(device, listed).unwrap_or_else(|| {
        if codes.is_like_a_gamepad() {
            Mapping::by_codes(codes, device)
        } else {
            Mapping::by_first_state(device, found)
        }
    })
}

/// Adds the spare controls to `mapping`, and makes `device` the gamepad that results.
pub(super) fn complete(mapping: Mapping, device: &mut DeviceInfo, codes: &Codes) -> Mapping {
    let has_analog_triggers = mapping.bindings().any(|binding| {
        matches!(binding, (Control::Axis { .. }, Control::Axis { index: axis::LEFT_TRIGGER, .. }))
    });
    Class::Gamepad.mark(device);
    mapping.with_spares(device, |button| codes.is_duplicate(button, has_analog_triggers))
}

/// SDL finds a line by the USB ids alone if it must, and makers use one pair for many devices.
fn listed_mapping(device: &DeviceInfo, listed: Option<&str>) -> Option<Mapping> {
    let exists = |(source, _)| match source {
        Control::Button(index) => index < device.button_count().into(),
        Control::Axis { index, .. } => index < device.axis_count().into(),
        Control::Hat { index, .. } => index < device.hats.into(),
    };
    Some(Mapping::parse(listed?)).filter(|mapping| mapping.bindings().all(exists))
}

#[cfg(test)]
mod tests {
    use padlink_link::wire::device_list::device_type;

    use super::*;

    const FACE: &str = "0,Pad,a:b0,b:b1,leftx:a0,lefty:a1";
    const HAT: &str = "dpup:h0.1,dpright:h0.2,dpdown:h0.4,dpleft:h0.8";

    fn joystick(name: &str, hats: u8) -> (DeviceInfo, Codes) {
        let mut device = DeviceInfo::default();
        device.name = name.into();
        device.device_type = device_type::JOYSTICK;
        device.axes = 3;
        device.buttons = 4;
        device.hats = hats;
        (device, Codes { buttons: (0x120..0x124).collect(), axes: vec![0, 1, 2], hats: vec![] })
    }

    fn refusal(name: &str, hats: u8, listed: Option<&str>) -> &'static str {
        let (device, codes) = joystick(name, hats);
        known_mapping(&device, &codes, listed).unwrap_err()
    }

    #[test]
    fn a_mapping_that_is_missing_wrong_or_too_small_makes_no_gamepad() {
        assert_eq!(refusal("Pad", 0, None), "no mapping is known for it");
        assert_eq!(refusal("Pad", 0, Some("0,Pad,a:b4")), "no mapping is known for it");
        assert!(refusal("Pad", 2, Some(&format!("{FACE},{HAT}"))).ends_with("one of its hats"));
        assert!(refusal("Pad", 0, Some(&format!("{FACE},dpup:b2"))).starts_with("its arrows"));
        assert!(refusal("Guitar", 0, Some(FACE)).starts_with("its name"));
    }

    #[test]
    fn what_a_known_mapping_leaves_out_follows_the_named_controls() {
        let (mut device, codes) = joystick("Pad", 1);
        let mapping = known_mapping(&device, &codes, Some(&format!("{FACE},{HAT}"))).unwrap();
        let mapping = complete(mapping, &mut device, &codes);
        assert!(device.has_gamepad_layout() && device.extra_axes);
        assert_eq!(device.supported_buttons, Some([0, 1, 22, 23].into()));
        assert_eq!(device.supported_axes, Some([0, 1, 6].into()));

        let mut raw = InputState::default();
        raw.buttons = [3].into_iter().collect();
        raw.axes[2] = 77;
        let pad = mapping.apply(&raw);
        assert_eq!((Vec::from_iter(pad.buttons.iter()), pad.axes[6]), (vec![23], 77));
    }
}
