//! Finds gamepads in sysfs.

use std::collections::BTreeMap;
use std::path::Path;

use evdev::KeyCode;
use padlink_link::LocalPad;
use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;

use crate::capabilities::Capabilities;
use crate::sysfs::{Entry, children};

#[derive(Default)]
pub(super) struct Finder {
    /// What each input device has been found to be, by its number, which is never used again.
    judged: BTreeMap<u32, Option<LocalPad>>,
}

impl Finder {
    /// In the order in which they were plugged in.
    pub(super) fn find(&mut self) -> Vec<LocalPad> {
        let mut judged = BTreeMap::new();
        for directory in children(Path::new("/sys/class/input")) {
            let name = directory.file_name().and_then(|name| name.to_str());
            let number = name.and_then(|name| name.strip_prefix("input")?.parse().ok());
            let Some(number) = number else { continue };
            let verdict = self.judged.remove(&number).or_else(|| judge(number, &directory));
            judged.extend(verdict.map(|verdict| (number, verdict)));
        }
        self.judged = judged;
        self.judged.values().flatten().cloned().collect()
    }
}

/// The pad, or `Some(None)` for anything else. `None` while the kernel is still making the device.
fn judge(number: u32, directory: &Path) -> Option<Option<LocalPad>> {
    let is_node = |path: &Path| {
        path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"event"))
    };
    let entry = Entry::of(&children(directory).find(|path| is_node(path))?);
    let capabilities = Capabilities::of(&entry);

    let mut model = DeviceInfo::default();
    model.vendor_id = capabilities.vendor_id;
    model.product_id = capabilities.product_id;
    // Steam shows its games these in place of the pads that they copy.
    let is_copy = model.is(Fact::SteamVirtualPad);
    let is_ours = entry.is_made_by_padlink();
    // A wheel or a button box gets no player number from SDL or XInput.
    let is_gamepad = capabilities.is_controller() && capabilities.has_key(KeyCode::BTN_SOUTH);

    let usb_ids = [model.vendor_id, model.product_id];
    let pad = || LocalPad::new(format!("input{number}"), capabilities.readable_name(), usb_ids);
    Some((is_gamepad && !is_copy && !is_ours).then(pad))
}
