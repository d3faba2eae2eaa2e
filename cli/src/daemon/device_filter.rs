//! Applies `--device`, and tells the user what is being shared.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_link::grab::ESCAPE_CHORDS;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::device_list::device_type::{KEYBOARD, MEDIA_KEYS, MOUSE, TABLET, TOUCHPAD};
use padlink_link::wire::input::InputState;

use crate::control::selector;
use crate::output::{Console, describe_device, printable};

/// A hub in front of the node, which refuses the devices that `selectors` leave out.
pub(super) struct DeviceFilter {
    hub: Arc<dyn DeviceHub>,
    selectors: Vec<String>,
    console: Console,
    names: Mutex<BTreeMap<DeviceKey, String>>,
}

impl DeviceFilter {
    pub(super) fn new(hub: Arc<dyn DeviceHub>, selectors: Vec<String>, console: Console) -> Self {
        Self { hub, selectors, console, names: Mutex::default() }
    }

    /// Whether `--device` selects `device`, as judged by `matches`. If not, the user is told.
    pub(super) fn admits(
        &self,
        device: &DeviceInfo,
        matches: fn(&DeviceInfo, &str) -> bool,
    ) -> bool {
        let admitted = self.selectors.is_empty()
            || self.selectors.iter().any(|selector| matches(device, selector));
        if !admitted {
            let name = printable(&device.name);
            self.console.say(&format!("Not sharing {name}, which --device does not name."));
        }
        admitted
    }

    pub(super) fn explain_if_empty(&self) {
        if self.names.lock().is_empty() {
            self.console.say(if self.selectors.is_empty() {
                "No gamepad yet. Plug one in, and it will be shared."
            } else if cfg!(windows) {
                "No device matches --device yet. Plug it in, and it will be shared. On Windows, \
                 all keyboards are `--device keyboard`, and all mice `--device mouse`."
            } else {
                "No device matches --device yet. Plug it in, and it will be shared."
            });
        }
    }
}

impl DeviceHub for DeviceFilter {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        let name = printable(&info.name);
        let description = describe_device(&info);
        let device_type = info.device_type;
        let is_grabbed = matches!(device_type, KEYBOARD | MOUSE | MEDIA_KEYS | TOUCHPAD | TABLET)
            && !self.selectors.is_empty();
        // Such a device was already matched against the selectors before it was opened.
        if !is_grabbed && !self.admits(&info, selector::matches) {
            return Err(PlugError::NotSelected);
        }
        let key = self.hub.plug(info, actuator)?;
        self.console.say(&format!("Sharing {description}."));
        if is_grabbed {
            let way_back = match device_type {
                KEYBOARD | MOUSE => format!("press {ESCAPE_CHORDS}"),
                _ => "stop padlink".to_owned(),
            };
            self.console.say(&format!(
                "It leaves this computer while another is linked. To get it back, {way_back}."
            ));
        }
        self.names.lock().insert(key, name);
        Ok(key)
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.hub.input(device, state);
    }

    fn unplug(&self, device: DeviceKey) {
        self.hub.unplug(device);
        if let Some(name) = self.names.lock().remove(&device) {
            self.console.say(&format!("No longer sharing {name}."));
        }
    }
}
