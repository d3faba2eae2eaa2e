//! What sysfs says about an evdev or hidraw node, which needs no permission to open it.

use std::ffi::c_ulong;
use std::fs;
use std::path::{Path, PathBuf};

use evdev::KeyCode;

/// The directory of the input or HID device behind a node.
pub(super) struct Entry {
    directory: PathBuf,
    pub(super) is_hidraw: bool,
}

impl Entry {
    pub(super) fn of(node: &Path) -> Self {
        let name = node.file_name().unwrap_or_default();
        let is_hidraw = name.as_encoded_bytes().starts_with(b"hidraw");
        let class = Path::new(if is_hidraw { "/sys/class/hidraw" } else { "/sys/class/input" });
        Self { directory: class.join(name).join("device"), is_hidraw }
    }

    /// The hardware, which a pad's evdev and hidraw nodes have in common.
    pub(super) fn hardware(&self) -> Option<PathBuf> {
        self.directory.join(if self.is_hidraw { "." } else { "device" }).canonicalize().ok()
    }

    /// The text of the file at `path` under the directory, unless it is blank.
    pub(super) fn attribute(&self, path: &str) -> Option<String> {
        let text = fs::read_to_string(self.directory.join(path)).ok()?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub(super) fn hid_property(&self, key: &str) -> Option<String> {
        let properties = self.attribute("uevent")?;
        let value = properties.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        value.filter(|value| !value.is_empty()).map(str::to_owned)
    }

    pub(super) fn is_gamepad(&self) -> bool {
        self.attribute("capabilities/key").is_some_and(|keys| has_key(&keys, KeyCode::BTN_SOUTH))
    }
}

/// Looks in a bitmap that is written as hex words, the highest first.
fn has_key(bitmap: &str, key: KeyCode) -> bool {
    let word = bitmap.rsplit(' ').nth(usize::from(key.0) / c_ulong::BITS as usize);
    let word = word.and_then(|word| c_ulong::from_str_radix(word, 16).ok());
    word.is_some_and(|word| word >> (u32::from(key.0) % c_ulong::BITS) & 1 == 1)
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn a_pad_has_the_south_button_and_a_mouse_does_not() {
        assert!(has_key("7cdb000000000000 0 0 0 0", KeyCode::BTN_SOUTH));
        assert!(!has_key("1f0000 0 0 0 0", KeyCode::BTN_SOUTH));
        assert!(!has_key("0", KeyCode::BTN_SOUTH));
    }
}
