//! What udev has made of a node, from its database.
//!
//! A node exists some time before udev has set its permissions and calibration. A device that is
//! opened in between can come out differently from one that was there at the start.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use crate::sysfs::all_evdev_nodes;

/// Exists while udevd runs.
const CONTROL_SOCKET: &str = "/run/udev/control";
const DATABASE: &str = "/run/udev/data";

/// In some containers udev seems to run, and never gets to a node.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// Whether there is nothing to wait for.
pub(crate) fn is_done_with(node: &Path) -> bool {
    let Ok(made_at) = node.metadata().and_then(|node| node.modified()) else { return true };
    let is_new = made_at.elapsed().is_ok_and(|age| age < MAX_WAIT);
    if !is_new || !Path::new(CONTROL_SOCKET).exists() {
        return true;
    }
    // An older record is that of the device which had the node's number before.
    let written_at = record_of(node).and_then(|record| fs::metadata(record).ok()?.modified().ok());
    written_at.is_some_and(|written_at| written_at >= made_at) && !has(node, "ID_PROCESSING")
}

/// Whether programs that learn of input devices from udev have been told of them all.
pub(crate) fn has_announced_every_node() -> bool {
    all_evdev_nodes().all(|node| is_done_with(&node))
}

pub(crate) fn calls_it_a_joystick(node: &Path) -> bool {
    has(node, "ID_INPUT_JOYSTICK")
}

fn has(node: &Path, property: &str) -> bool {
    let record = record_of(node).and_then(|record| fs::read(record).ok()).unwrap_or_default();
    let wanted = format!("E:{property}=1");
    record.split(|&byte| byte == b'\n').any(|line| line == wanted.as_bytes())
}

fn record_of(node: &Path) -> Option<String> {
    let number = node.metadata().ok()?.rdev();
    Some(format!("{DATABASE}/c{}:{}", rustix::fs::major(number), rustix::fs::minor(number)))
}
