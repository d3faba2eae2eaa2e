use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::device_list::device_type::{KEYBOARD, MOUSE};
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

use super::cues::Cues;
use crate::present::{Console, describe_device};
use crate::selector::is_named;
use crate::text::printable;

/// Stands between our devices and the node: applies `--device`, and says what is being shared.
pub(super) struct Shelf {
    node: Arc<dyn DeviceHub>,
    wanted: Vec<String>,
    console: Console,
    cues: Arc<Cues>,
    names: Mutex<BTreeMap<DeviceKey, String>>,
}

impl Shelf {
    pub(super) fn new(
        node: Arc<dyn DeviceHub>,
        wanted: Vec<String>,
        console: Console,
        cues: Arc<Cues>,
    ) -> Self {
        Self { node, wanted, console, cues, names: Mutex::default() }
    }

    /// Whether `--device` lets `device` through, going by `names`. A refusal is announced.
    pub(super) fn admits(&self, device: &DeviceInfo, names: fn(&DeviceInfo, &str) -> bool) -> bool {
        let admitted = self.wanted.is_empty() || self.wanted.iter().any(|text| names(device, text));
        if !admitted {
            let name = printable(&device.name);
            self.console.say(&format!("Not sharing {name}, which --device does not name."));
        }
        admitted
    }

    pub(super) fn explain_if_empty(&self) {
        if self.names.lock().is_empty() {
            self.console.say(match self.wanted.is_empty() {
                true => "No gamepad yet. Plug one in, and it will be shared.",
                false => "No device matches --device yet. Plug it in, and it will be shared.",
            });
        }
    }
}

impl DeviceHub for Shelf {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let (name, description) = (printable(&info.name), describe_device(&info));
        let on_desk = matches!(info.device_type, KEYBOARD | MOUSE) && !self.wanted.is_empty();
        // Whatever reads a keyboard or mouse has asked about it before opening it.
        if !on_desk && !self.admits(&info, is_named) {
            return Err(PlugError::NotSelected);
        }
        let key = self.node.plug(info, actuator)?;
        self.console.say(&format!("Sharing {description}."));
        #[cfg(target_os = "linux")]
        if on_desk {
            self.console.say(&format!(
                "It leaves this computer while another is linked. To get it back, press {}.",
                padlink_hw::ESCAPE_CHORDS
            ));
        }
        self.names.lock().insert(key, name);
        self.cues.consumers_changed.notify_one();
        Ok(key)
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.node.input(device, state);
    }

    fn unplug(&self, device: DeviceKey) {
        self.node.unplug(device);
        self.cues.consumers_changed.notify_one();
        if let Some(name) = self.names.lock().remove(&device) {
            self.console.say(&format!("No longer sharing {name}."));
        }
    }
}
