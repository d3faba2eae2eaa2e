//! What the program itself has to know of PlayStation pads.

use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::output::Effect;

pub(crate) const VENDOR: u16 = 0x054c;

pub(crate) fn is_dualsense(device: &DeviceInfo) -> bool {
    matches!((device.vendor_id, device.product_id), (VENDOR, 0x0ce6 | 0x0df2))
}

pub(crate) fn is_dualshock(device: &DeviceInfo) -> bool {
    matches!((device.vendor_id, device.product_id), (VENDOR, 0x05c4 | 0x09cc))
}

/// An output report of zeros, but for `parts` at their offsets.
pub(crate) fn report(length: usize, parts: &[(usize, &[u8])]) -> Effect {
    let mut body = vec![0; length];
    parts.iter().for_each(|(at, bytes)| body[*at..][..bytes.len()].copy_from_slice(bytes));
    Effect::SonyEffect(body)
}
