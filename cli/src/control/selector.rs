//! Device selectors: the text by which `--device`, `--class` and other arguments pick a device.

use padlink_link::fold_name;
use padlink_link::wire::device_list::DeviceInfo;

/// Whether `selector` is part of the device's name, the start of its id, or its `VID:PID`.
pub(crate) fn matches(device: &DeviceInfo, selector: &str) -> bool {
    let selector = fold_name(selector.trim());
    // An unset variable in a script must not match everything, which would share a keyboard.
    if selector.is_empty() {
        return false;
    }
    fold_name(&device.name).contains(&selector)
        || fold_name(&device.id).starts_with(&selector)
        || format!("{:04x}:{:04x}", device.vendor_id, device.product_id) == selector
}

/// Whether at least one of `selectors` matches.
pub(crate) fn matches_any(device: &DeviceInfo, selectors: &[String]) -> bool {
    selectors.iter().any(|selector| matches(device, selector))
}

/// Whether `selector` could match a device that has not been opened yet. Until its id is known,
/// any hex digits could be the start of that id.
pub(crate) fn may_match(unopened: &DeviceInfo, selector: &str) -> bool {
    let may_be_id = selector.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
    matches(unopened, selector) || (unopened.id.is_empty() && may_be_id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_selected_by_name_id_or_usb_ids() {
        let mut device = DeviceInfo::default();
        device.name = "DualSense Edge".into();
        device.id = "74d96d35".into();
        device.vendor_id = 0x054c;
        device.product_id = 0x0df2;
        let matched = ["dualsense", "74D9", "054C:0DF2", "xbox", "6d35", " "]
            .map(|selector| matches(&device, selector));
        assert_eq!(matched, [true, true, true, false, false, false]);
    }

    #[test]
    fn hex_digits_may_match_a_device_only_while_its_id_is_unknown() {
        let mut unopened = DeviceInfo::default();
        assert_eq!(["74d9", "xbox"].map(|selector| may_match(&unopened, selector)), [true, false]);
        unopened.id = "6d35".into();
        assert_eq!(["74d9", "6d"].map(|selector| may_match(&unopened, selector)), [false, true]);
    }
}
