//! The frame that PadForge makes of a game's rumble, and what its devices make of a frame.

use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::{Effect, Vibration, Wheel};

use super::Generation;

const SONY: u16 = 0x054C;
const DUALSHOCK_4_BYTES: usize = 31;
/// They come first in a DualShock 4's report. These ask for the motors and the lightbar.
const DUALSHOCK_4_FLAGS: [u8; 3] = [0x03, 0, 0];
/// The colour that the model's user has chosen.
const LIGHTBAR: [u8; 3] = [0x40, 0x20, 0x10];

/// Rumble, in the kind of frame that PadForge picks from the device's vendor and product.
pub(super) fn rumble_for(
    generation: Generation,
    device: &DeviceInfo,
    [strong, weak]: [u16; 2],
) -> Effect {
    let motors = [weak, strong].map(|level| level.to_be_bytes()[0]);
    if is_dualshock_4(device) {
        let mut body = padded(&[&DUALSHOCK_4_FLAGS, &motors, &LIGHTBAR], DUALSHOCK_4_BYTES);
        if generation.strips_dualshock_4_flags() {
            body.drain(..DUALSHOCK_4_FLAGS.len());
        }
        Effect::SonyEffect(body)
    } else if matches!((device.vendor_id, device.product_id), (SONY, 0x0CE6 | 0x0DF2)) {
        Effect::SonyEffect(padded(&[&[0x03, 0], &motors], 47))
    } else if is_listed_wheel(device) {
        let mut wheel = Wheel::default();
        wheel.force = (strong.max(weak) / 2).cast_signed();
        wheel.condition_gain = 100;
        wheel.range_degrees = 900;
        Effect::Wheel(wheel)
    } else {
        Effect::Vibration(Vibration::rumble(strong, weak))
    }
}

/// What reaches a real device when PadForge is sent `effect` for it.
pub(super) fn as_played(device: &DeviceInfo, effect: Effect) -> Option<Effect> {
    match effect {
        Effect::Wheel(_) if !is_listed_wheel(device) => None,
        // PadForge hands the body to SDL, which puts flags of its own in front.
        Effect::SonyEffect(body) if is_dualshock_4(device) => {
            Some(Effect::SonyEffect(padded(&[&DUALSHOCK_4_FLAGS, &body], DUALSHOCK_4_BYTES)))
        }
        effect => Some(effect),
    }
}

fn is_dualshock_4(device: &DeviceInfo) -> bool {
    matches!((device.vendor_id, device.product_id), (SONY, 0x05C4 | 0x09CC | 0x0BA0))
}

/// Whether PadForge drives it with a writer of its own. The device's type plays no part.
fn is_listed_wheel(device: &DeviceInfo) -> bool {
    let listed: &[u16] = match device.vendor_id {
        0x046D => &[
            0xC24F, 0xC260, 0xC266, 0xC267, 0xC293, 0xC294, 0xC295, 0xC298, 0xC299, 0xC29A, 0xC29B,
            0xCA03,
        ],
        0x044F => &[0xB669, 0xB66D, 0xB66E, 0xB66F, 0xB689, 0xB692, 0xB696],
        0x0EB7 => &[0x0001, 0x0004, 0x0005, 0x0006, 0x0007, 0x0011, 0x0020, 0x0197, 0x0E03],
        _ => &[],
    };
    listed.contains(&device.product_id)
}

fn padded(parts: &[&[u8]], length: usize) -> Vec<u8> {
    let mut body = parts.concat();
    body.resize(length, 0);
    body
}
