//! A pad's battery, as the kernel's driver shows it in sysfs. An evdev node says nothing of it.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use padlink_core::sync::Mutex;
use padlink_link::wire::input::Battery;

use crate::sysfs::{Hardware, children};

/// Drivers do not all announce a change, so we have to look.
const READ_EVERY: Duration = Duration::from_secs(5);

/// Reads a battery on a thread of its own, because some drivers ask the pad and wait for its
/// answer.
pub(crate) struct BatteryWatch {
    change: Arc<Mutex<Option<Battery>>>,
    /// Dropping it ends the thread, and does not wait for it.
    _stop: mpsc::Sender<()>,
}

impl BatteryWatch {
    /// The device need not have a battery yet. Some drivers add one after the pad's nodes.
    pub(crate) fn start(hardware: &Hardware) -> Self {
        let supplies = hardware.path().join("power_supply");
        let change = Arc::new(Mutex::new(None));
        let (stop, stopped) = mpsc::channel();
        let spawned = thread::Builder::new().name("battery".into()).spawn({
            let change = Arc::clone(&change);
            move || watch(&supplies, &change, &stopped)
        });
        if let Err(error) = spawned {
            tracing::warn!("a device is shared without its battery level: {error}");
        }
        Self { change, _stop: stop }
    }

    /// The battery, if it has changed since the last call. It neither allocates nor reads a file.
    pub(crate) fn take_change(&self) -> Option<Battery> {
        self.change.lock().take()
    }
}

fn watch(supplies: &Path, change: &Mutex<Option<Battery>>, stopped: &mpsc::Receiver<()>) {
    let mut last = Battery::default();
    loop {
        let battery = children(supplies).find_map(|supply| read(&supply)).unwrap_or_default();
        if battery != last {
            last = battery;
            *change.lock() = Some(battery);
        }
        if stopped.recv_timeout(READ_EVERY) != Err(RecvTimeoutError::Timeout) {
            return;
        }
    }
}

/// Gives `None` for a power supply that is not a battery, or whose battery has been taken out.
fn read(supply: &Path) -> Option<Battery> {
    let attribute = |name| Some(fs::read_to_string(supply.join(name)).ok()?.trim().to_owned());
    if attribute("type")? != "Battery" || attribute("present").as_deref() == Some("0") {
        return None;
    }
    let exact = attribute("capacity").and_then(|text| text.parse::<u8>().ok());
    let percent = exact.or_else(|| percent_of_level(&attribute("capacity_level")?));

    let mut battery = Battery::default();
    battery.percent = percent.map(|percent| percent.min(100));
    battery.charging = matches!(attribute("status").as_deref(), Some("Charging" | "Full"));
    Some(battery)
}

/// Nintendo's pads and wireless Xbox pads give only a rough level.
fn percent_of_level(level: &str) -> Option<u8> {
    match level {
        "Critical" => Some(5),
        "Low" => Some(25),
        "Normal" => Some(50),
        "High" => Some(75),
        "Full" => Some(100),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The percentage and whether it charges, for a power supply with these `name=value` files.
    fn read_files(files: &str) -> Option<(Option<u8>, bool)> {
        let supply = tempfile::tempdir().unwrap();
        for (name, value) in files.split(' ').map(|file| file.split_once('=').unwrap()) {
            fs::write(supply.path().join(name), format!("{value}\n")).unwrap();
        }
        read(supply.path()).map(|battery| (battery.percent, battery.charging))
    }

    #[test]
    fn an_exact_charge_comes_before_a_rough_level() {
        let both = "type=Battery capacity=31 capacity_level=Low status=Discharging";
        assert_eq!(read_files(both), Some((Some(31), false)));
        let rough = "type=Battery capacity_level=Low status=Charging";
        assert_eq!(read_files(rough), Some((Some(25), true)));
    }

    #[test]
    fn a_charge_may_be_unknown_and_is_never_over_100() {
        assert_eq!(read_files("type=Battery capacity_level=Unknown"), Some((None, false)));
        assert_eq!(read_files("type=Battery capacity=120 status=Full"), Some((Some(100), true)));
    }

    #[test]
    fn a_charger_or_an_empty_bay_is_no_battery() {
        assert_eq!(read_files("type=USB capacity=50"), None);
        assert_eq!(read_files("type=Battery present=0 capacity=0"), None);
    }
}
