//! How a person names a device.

use padlink_link::wire::device_list::DeviceInfo;

/// Whether `text` is part of the device's name, the start of its id, or its `VID:PID`.
pub(crate) fn is_named(device: &DeviceInfo, text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let matches = device.name.to_lowercase().contains(&text)
        || device.id.to_lowercase().starts_with(&text)
        || format!("{:04x}:{:04x}", device.vendor_id, device.product_id) == text;
    // An unset variable in a script must not give a keyboard away.
    matches && !text.is_empty()
}

/// As [`is_named`], for a device that has not been opened. Until its id is known, any hex digits
/// may be the start of it.
pub(crate) fn may_be_named(outline: &DeviceInfo, text: &str) -> bool {
    let may_be_id = text.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
    is_named(outline, text) || (outline.id.is_empty() && may_be_id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_named_by_name_id_or_usb_ids() {
        let mut device = DeviceInfo::default();
        (device.name, device.id) = ("DualSense Edge".into(), "74d96d35".into());
        (device.vendor_id, device.product_id) = (0x054c, 0x0df2);
        let named =
            ["dualsense", "74D9", "054C:0DF2", "xbox", "6d35", " "].map(|it| is_named(&device, it));
        assert_eq!(named, [true, true, true, false, false, false]);
    }

    #[test]
    fn hex_digits_may_name_a_device_only_while_its_id_is_unknown() {
        let mut outline = DeviceInfo::default();
        assert_eq!(["74d9", "xbox"].map(|it| may_be_named(&outline, it)), [true, false]);
        outline.id = "6d35".into();
        assert_eq!(["74d9", "6d"].map(|it| may_be_named(&outline, it)), [false, true]);
    }
}
