//! Where the driver is told to find a device, and the record of that which outlives a crash.
//!
//! The driver redials a server that it has lost, until it is told to stop. So each device has an
//! empty file, named after its place, and locked for as long as its padlink runs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Begins each record's name, and stands for its format.
const RECORD_PREFIX: &str = "v1-";

/// A device's place on loopback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Export {
    pub(super) tcp_port: u16,
    /// Hex digits. Only `usbip.exe` is told them, so they are also the listener's password.
    pub(super) bus_id: String,
}

/// Dropping it removes the record.
pub(super) struct Record {
    pub(super) export: Export,
    path: PathBuf,
    _lock: File,
}

impl Record {
    pub(super) fn create(directory: &Path, export: Export) -> io::Result<Self> {
        fs::create_dir_all(directory)?;
        let path = directory.join(format!("{RECORD_PREFIX}{}-{}", export.tcp_port, export.bus_id));
        let file = File::create(&path)?;
        file.lock()?;
        Ok(Self { export, path, _lock: file })
    }

    /// The records whose padlink has ended without removing them.
    pub(super) fn leftovers(directory: &Path) -> Vec<Self> {
        let entries = fs::read_dir(directory).into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::take_over(entry.path())).collect()
    }

    fn take_over(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_prefix(RECORD_PREFIX)?;
        let (tcp_port, bus_id) = name.split_once('-')?;
        // It becomes an argument, so it must not be able to pass for an option.
        hex::decode(bus_id).ok()?;
        let export = Export { tcp_port: tcp_port.parse().ok()?, bus_id: bus_id.into() };
        let file = File::open(&path).ok()?;
        file.try_lock().ok()?;
        Some(Self { export, path, _lock: file })
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    #[test]
    fn only_a_record_that_nobody_holds_is_left_over() {
        let directory = tempfile::tempdir().unwrap();
        let export = |tcp_port, bus_id: &str| Export { tcp_port, bus_id: bus_id.into() };
        let held = Record::create(directory.path(), export(50001, "aa")).unwrap();
        for name in ["v1-50002-0b", "v1-50003---all", "v1-x-0b", "v2-50004-0b"] {
            File::create(directory.path().join(name)).unwrap();
        }
        let leftovers = Record::leftovers(directory.path());
        assert_eq!(Vec::from_iter(leftovers.iter().map(|it| &it.export)), [&export(50002, "0b")]);

        drop((held, leftovers));
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 3);
    }
}
