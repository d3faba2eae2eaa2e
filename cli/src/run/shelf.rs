use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

use crate::present::{Console, describe_device};
use crate::selector::is_named;
use crate::text::printable;

/// Stands between our devices and the node: applies `--device`, and says what is being shared.
pub(super) struct Shelf {
    node: Arc<dyn DeviceHub>,
    wanted: Vec<String>,
    console: Console,
    names: Mutex<BTreeMap<DeviceKey, String>>,
}

impl Shelf {
    pub(super) fn new(node: Arc<dyn DeviceHub>, wanted: Vec<String>, console: Console) -> Self {
        Self { node, wanted, console, names: Mutex::default() }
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
                false => "No gamepad matches --device yet. Plug it in, and it will be shared.",
            });
        }
    }
}

impl DeviceHub for Shelf {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let (name, description) = (printable(&info.name), describe_device(&info));
        if !self.admits(&info, is_named) {
            return Err(PlugError::NotSelected);
        }
        let key = self.node.plug(info, actuator)?;
        self.console.say(&format!("Sharing {description}."));
        self.names.lock().insert(key, name);
        Ok(key)
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.node.input(device, state);
    }

    fn unplug(&self, device: DeviceKey) {
        self.node.unplug(device);
        if let Some(name) = self.names.lock().remove(&device) {
            self.console.say(&format!("No longer sharing {name}."));
        }
    }
}
