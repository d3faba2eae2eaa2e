//! Applies `--class` rules, which override what kind of device something is taken for.

use std::collections::BTreeSet;

use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_hw::{Class, GamepadOptions};
use padlink_link::wire::device_list::{DeviceInfo, device_type};

use crate::control::selector;
use crate::home::ClassRule;
use crate::output::{Console, printable};

/// If several rules match a device, the last one wins.
#[derive(Clone)]
pub(crate) struct ClassRules {
    rules: Vec<ClassRule>,
    /// The values of `--device`.
    selectors: Vec<String>,
}

impl ClassRules {
    pub(crate) fn new(configured: &[ClassRule], flags: &[ClassRule], selectors: &[String]) -> Self {
        Self { rules: [configured, flags].concat(), selectors: selectors.into() }
    }

    pub(crate) fn class_of(&self, device: &DeviceInfo) -> Option<Class> {
        // At this point only some devices have an id, so rules never match by id.
        let mut device = device.clone();
        device.id.clear();
        let rule = self.rules.iter().rfind(|rule| selector::matches(&device, &rule.selector))?;
        // A selector can match more than was meant, so a keyboard must also be named by --device.
        let is_selected = selector::matches_any(&device, &self.selectors);
        if device.device_type == device_type::KEYBOARD && !is_selected {
            return None;
        }
        Some(rule.class)
    }

    /// Whether a keyboard or mouse should be read as one. A rule can turn it into a controller only
    /// if it has game controls.
    #[cfg(target_os = "linux")]
    pub(crate) fn stays_keyboard_or_mouse(&self, device: &DeviceInfo) -> bool {
        let is_controller = |node: &padlink_hw::InputNode| {
            let name = node.outline().name;
            node.has_game_controls() && name.split_whitespace().eq(device.name.split_whitespace())
        };
        match self.class_of(device) {
            None => true,
            Some(Class::None) => false,
            Some(_) => !padlink_hw::InputNode::all().iter().any(is_controller),
        }
    }

    /// Whether a keyboard or mouse should be read as one. Here, none can be a controller.
    #[cfg(windows)]
    pub(crate) fn stays_keyboard_or_mouse(&self, device: &DeviceInfo) -> bool {
        self.class_of(device) != Some(Class::None)
    }

    /// Options that follow these rules. Each device that the rules leave out is named once.
    pub(crate) fn into_options(self, console: &Console) -> GamepadOptions {
        let console = console.clone();
        let left_out = Mutex::new(BTreeSet::new());
        let mut options = GamepadOptions::default();
        options.class = Some(Arc::new(move |device| {
            let class = self.class_of(device);
            let name = printable(&device.name);
            if class == Some(Class::None) && left_out.lock().insert(name.clone()) {
                console.say(&format!("Leaving out {name}, whose class is none."));
            }
            class
        }));
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(texts: &[&str], selectors: &[&str]) -> ClassRules {
        let rules: Vec<_> = texts.iter().map(|text| text.parse().unwrap()).collect();
        ClassRules::new(&rules, &[], &Vec::from_iter(selectors.iter().map(ToString::to_string)))
    }

    fn device(name: &str, device_type: u16) -> DeviceInfo {
        let mut device = DeviceInfo::default();
        device.name = name.into();
        device.device_type = device_type;
        device.vendor_id = 0x2dc8;
        device
    }

    #[test]
    fn the_last_matching_rule_wins() {
        let rules = rules(&["2DC8:0000=none", " pro = Gamepad ", "a=b=controller"], &[]);
        let class = |name| rules.class_of(&device(name, device_type::JOYSTICK));
        assert_eq!(class("8BitDo Pro 2"), Some(Class::Gamepad));
        assert_eq!(class("8BitDo M30"), Some(Class::None));
        assert_eq!(class("Pro A=B"), Some(Class::Controller));
    }

    #[test]
    fn a_keyboard_takes_a_class_only_if_it_is_also_selected() {
        let keyboard = device("Pro Keys", device_type::KEYBOARD);
        assert_eq!(rules(&["pro=gamepad"], &[]).class_of(&keyboard), None);
        assert_eq!(rules(&["pro=gamepad"], &["keys"]).class_of(&keyboard), Some(Class::Gamepad));
    }
}
