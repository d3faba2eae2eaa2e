//! Finds pads that this user may not open. SDL passes over them in silence.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use rustix::io::Errno;

use super::Node;
use super::sysfs::Entry;
use crate::linux::PHYS_PREFIX;
use crate::permissions::{JOIN_INPUT_GROUP, SONY_RULE, how_to_install};

/// The pads that have been reported, so that each is reported once while it stays.
#[derive(Default)]
pub(super) struct DeniedPads(BTreeSet<PathBuf>);

impl DeniedPads {
    pub(super) fn warn_of_new<'a>(&mut self, open: impl Iterator<Item = &'a Node>) {
        let open: Vec<_> = open.filter_map(|node| node.hardware.as_ref()).collect();
        let mut denied = BTreeSet::new();
        for path in children(Path::new("/dev/input")) {
            let entry = Entry::of(&path);
            let is_evdev = path.to_string_lossy().starts_with("/dev/input/event");
            if !is_evdev || !is_denied(&path, Access::READ_OK) || !entry.is_gamepad() {
                continue;
            }
            let is_ours = entry.attribute("phys").is_some_and(|phys| phys.starts_with(PHYS_PREFIX));
            if is_ours || entry.hardware().is_some_and(|hardware| open.contains(&&hardware)) {
                continue;
            }
            if !self.0.contains(&path) {
                tracing::warn!(
                    "{:?} is not shared: this user has no permission to open {}. \
                     Run `{JOIN_INPUT_GROUP}` and log in again.",
                    entry.attribute("name").unwrap_or_default(),
                    path.display(),
                );
            }
            denied.insert(path);
        }
        self.0 = denied;
    }
}

pub(super) fn warn_if_hidraw_is_denied(hardware: &Path, name: &str) {
    for entry in children(&hardware.join("hidraw")) {
        let path = Path::new("/dev").join(entry.file_name().unwrap_or_default());
        if is_denied(&path, Access::READ_OK | Access::WRITE_OK) {
            tracing::warn!(
                "{name:?} is shared without its lights and trigger effects: this user has no \
                 permission to open {}. {}",
                path.display(),
                how_to_install(SONY_RULE),
            );
        }
    }
}

fn is_denied(path: &Path, access: Access) -> bool {
    matches!(rustix::fs::access(path, access), Err(Errno::ACCESS | Errno::PERM))
}

fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}
