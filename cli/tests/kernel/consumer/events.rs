//! An evdev node, read as a desktop reads it.

use std::fs;
use std::path::{Path, PathBuf};

use evdev::raw_stream::RawDevice;
use evdev::{AbsoluteAxisCode, KeyCode};

use crate::wait;

pub struct Reader(pub RawDevice);

/// The event nodes whose sysfs `attribute` ends in `ending`.
pub fn nodes(attribute: &str, ending: &str) -> Vec<PathBuf> {
    let node = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.starts_with("event"))?;
        let text = fs::read_to_string(entry.path().join("device").join(attribute)).ok()?;
        Some(Path::new("/dev/input").join(name))
            .filter(|node| text.trim_end().ends_with(ending) && node.exists())
    };
    fs::read_dir("/sys/class/input").unwrap().flatten().filter_map(node).collect()
}

impl Reader {
    /// Waits for the one device whose name ends in `ending`.
    #[track_caller]
    pub fn named(ending: &str) -> Self {
        wait::until(&format!("devices named {ending}"), 1, || nodes("name", ending).len());
        Self(RawDevice::open(&nodes("name", ending)[0]).unwrap())
    }

    pub fn held(&self) -> Vec<KeyCode> {
        self.0.get_key_state().unwrap().iter().collect()
    }

    pub fn axis(&self, code: AbsoluteAxisCode) -> i32 {
        self.0.get_abs_state().unwrap()[usize::from(code.0)].value
    }

    /// The type, code and value of each event that is waiting, less `SYN` and key repeats.
    pub fn drain(&mut self) -> Vec<(u16, u16, i32)> {
        let mut events = Vec::new();
        while wait::readable(&self.0) {
            let waiting = self.0.fetch_events().unwrap();
            let before = events.len();
            events.extend(waiting.map(|event| (event.event_type().0, event.code(), event.value())));
            events.retain(|event| !matches!(event, (0, ..) | (1, _, 2)));
            if events.len() == before {
                break;
            }
        }
        events
    }
}
