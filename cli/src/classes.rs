//! `--class`: the user's word on what a device is.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use padlink_hw::{Class, GamepadOptions};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use parking_lot::Mutex;

use crate::present::Console;
use crate::selector::is_named;
use crate::text::printable;

const CLASSES: &str = "gamepad, controller or none";

/// One `DEVICE=CLASS`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClassRule {
    device: String,
    class: Class,
}

impl FromStr for ClassRule {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (device, class) = text
            .rsplit_once('=')
            .with_context(|| format!("it needs a device, `=`, and then {CLASSES}"))?;
        ensure!(!device.trim().is_empty(), "it needs part of a name, or VID:PID, before the `=`");
        let class = match class.trim().to_lowercase().as_str() {
            "gamepad" => Class::Gamepad,
            "controller" => Class::Controller,
            "none" => Class::None,
            other => bail!("{other:?} is not a class. Choose {CLASSES}"),
        };
        Ok(Self { device: device.into(), class })
    }
}

/// Of several rules that name a device, the last holds.
#[derive(Clone)]
pub(crate) struct ClassRules {
    rules: Vec<ClassRule>,
    /// What `--device` names.
    wanted: Vec<String>,
}

impl ClassRules {
    pub(crate) fn new(configured: &[ClassRule], flags: &[ClassRule], wanted: &[String]) -> Self {
        Self { rules: [configured, flags].concat(), wanted: wanted.into() }
    }

    pub(crate) fn class_of(&self, device: &DeviceInfo) -> Option<Class> {
        // An id is known only for some devices at this point, so a rule never goes by it.
        let mut device = device.clone();
        device.id.clear();
        let rule = self.rules.iter().rfind(|rule| is_named(&device, &rule.device))?;
        // Part of a name can match more than was meant, so a rule alone never opens a keyboard.
        let is_wanted = self.wanted.iter().any(|text| is_named(&device, text));
        (device.device_type != device_type::KEYBOARD || is_wanted).then_some(rule.class)
    }

    /// Whether a keyboard or mouse is still one. A rule makes a controller only of one that has a
    /// controller's controls.
    #[cfg(target_os = "linux")]
    pub(crate) fn leave_to_the_desk(&self, device: &DeviceInfo) -> bool {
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

    /// Options that follow these rules. Each device that the rules leave out is named once.
    pub(crate) fn into_options(self, console: &Console) -> GamepadOptions {
        let (console, left_out) = (console.clone(), Mutex::new(BTreeSet::new()));
        let mut options = GamepadOptions::default();
        options.class = Some(Arc::new(move |device| {
            let (class, name) = (self.class_of(device), printable(&device.name));
            if class == Some(Class::None) && left_out.lock().insert(name.clone()) {
                console.say(&format!("Leaving out {name}, whose class is none."));
            }
            class
        }));
        options
    }
}

/// What a shared device is taken for.
pub(crate) fn class_name(device: &DeviceInfo) -> &'static str {
    use device_type::{DRIVING, FIRST_PERSON, FLIGHT, GAMEPAD, JOYSTICK, SUPPLEMENTAL};
    match device.device_type {
        device_type::KEYBOARD => "keyboard",
        device_type::MOUSE => "mouse",
        _ if device.has_gamepad_layout() => "gamepad",
        GAMEPAD | JOYSTICK | DRIVING | FLIGHT | FIRST_PERSON | SUPPLEMENTAL => "controller",
        _ => "other",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(texts: &[&str], wanted: &[&str]) -> ClassRules {
        let rules: Vec<_> = texts.iter().map(|text| text.parse().unwrap()).collect();
        ClassRules::new(&rules, &[], &Vec::from_iter(wanted.iter().map(ToString::to_string)))
    }

    fn device(name: &str, device_type: u16) -> DeviceInfo {
        let mut device = DeviceInfo::default();
        (device.name, device.device_type, device.vendor_id) = (name.into(), device_type, 0x2dc8);
        device
    }

    #[test]
    fn the_last_rule_that_names_a_device_holds() {
        let rules = rules(&["2DC8:0000=none", " pro = Gamepad ", "a=b=controller"], &[]);
        let class = |name| rules.class_of(&device(name, device_type::JOYSTICK));
        assert_eq!(class("8BitDo Pro 2"), Some(Class::Gamepad));
        assert_eq!(class("8BitDo M30"), Some(Class::None));
        assert_eq!(class("Pro A=B"), Some(Class::Controller));
    }

    #[test]
    fn a_node_that_can_type_takes_a_class_only_if_it_is_also_named() {
        let keyboard = device("Pro Keys", device_type::KEYBOARD);
        assert_eq!(rules(&["pro=gamepad"], &[]).class_of(&keyboard), None);
        assert_eq!(rules(&["pro=gamepad"], &["keys"]).class_of(&keyboard), Some(Class::Gamepad));
    }

    #[test]
    fn a_mistake_is_named() {
        let error = |text: &str| text.parse::<ClassRule>().unwrap_err().to_string();
        assert_eq!(error("wheel"), "it needs a device, `=`, and then gamepad, controller or none");
        assert_eq!(error(" =none"), "it needs part of a name, or VID:PID, before the `=`");
        assert_eq!(
            error("g29=wheel"),
            "\"wheel\" is not a class. Choose gamepad, controller or none"
        );
    }
}
