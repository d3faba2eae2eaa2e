//! An evdev node, as a game opens it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use evdev::raw_stream::RawDevice;

use crate::game::virtual_pads;
use crate::wait;

pub struct EvdevNode {
    pub path: PathBuf,
    pub device: RawDevice,
}

impl EvdevNode {
    pub fn open(path: PathBuf) -> Self {
        Self { device: RawDevice::open(&path).unwrap(), path }
    }

    pub fn of_player(player: u8) -> Self {
        let phys = format!("padlink/player{player}");
        let find = || virtual_pads().into_iter().find(|pad| pad.0 == phys).map(|pad| pad.1);
        wait::until(&format!("{phys} exists"), true, || find().is_some());
        Self::open(find().unwrap())
    }

    pub fn keys(&self) -> BTreeSet<u16> {
        self.device.supported_keys().iter().flat_map(|keys| keys.iter()).map(|key| key.0).collect()
    }

    /// Its ids and name, from which SDL makes its GUID, and its keys and each axis's range.
    pub fn identity(&self) -> String {
        let class = Path::new("/sys/class/input").join(self.path.file_name().unwrap());
        let name = fs::read(class.join("device/name")).unwrap();
        let axes = self.device.get_absinfo().unwrap();
        let axes = axes.map(|(code, axis)| {
            (code, axis.minimum(), axis.maximum(), axis.flat(), axis.resolution())
        });
        format!("{:?}", (self.device.input_id(), name, self.keys(), Vec::from_iter(axes)))
    }

    /// Waits until exactly these keys are down, and these axes have these values.
    #[track_caller]
    pub fn expect(&self, keys: &[u16], axes: &[(u16, i32)]) {
        wait::until("the keys and axes of the copy", (keys.to_vec(), axes.to_vec()), || {
            let down = self.device.get_key_state().unwrap();
            let values = self.device.get_abs_state().unwrap();
            let value = |&(code, _): &(u16, i32)| (code, values[usize::from(code)].value);
            (down.iter().map(|key| key.0).collect(), axes.iter().map(value).collect())
        });
    }

    /// What udev calls it, such as `JOYSTICK`.
    pub fn udev_classes(&self) -> Vec<String> {
        assert!(Command::new("udevadm").arg("settle").status().unwrap().success());
        let output =
            Command::new("udevadm").args(["info", "-q", "property"]).arg(&self.path).output();
        let properties = String::from_utf8_lossy(&output.unwrap().stdout).into_owned();
        let class =
            |line: &str| Some(line.strip_prefix("ID_INPUT_")?.strip_suffix("=1")?.to_owned());
        properties.lines().filter_map(class).collect()
    }

    /// Whether a desktop would read it.
    pub fn is_taken_by_libinput(&self) -> bool {
        let output = Command::new("libinput").arg("list-devices").output().unwrap();
        let listed = String::from_utf8_lossy(&output.stdout).into_owned();
        listed.split_whitespace().any(|word| Path::new(word) == self.path)
    }
}
