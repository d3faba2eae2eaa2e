//! The options of [`Gamepads`](super::Gamepads), and whether exclusive access worked.

use std::collections::BTreeMap;
use std::sync::Arc;

use padlink_core::sync::Mutex;
use padlink_link::controller::ControllerKind;
use padlink_link::wire::device_list::DeviceInfo;

use super::Class;

/// How [`Gamepads`](super::Gamepads) treats the devices that it finds.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct GamepadOptions {
    /// Keep this computer's other programs from reading the devices that are plugged.
    pub exclusive: bool,
    /// Devices that this turns down are left unopened. `None` opens them all.
    pub filter: Option<DeviceFilter>,
    /// Overrules what devices are taken for. `None` leaves each as it is found.
    pub class: Option<ClassChoice>,
}

impl GamepadOptions {
    /// The class of a device that SDL has found: the user's choice, or else what SDL's outline
    /// shows.
    pub(super) fn class_of(&self, outline: &DeviceInfo) -> Class {
        let is_gamepad = outline.has_gamepad_layout() && ControllerKind::of(outline).is_none();
        let usual = if is_gamepad { Class::Gamepad } else { Class::Controller };
        self.chosen_class(outline).unwrap_or(usual)
    }

    pub(super) fn chosen_class(&self, outline: &DeviceInfo) -> Option<Class> {
        self.class.as_ref().and_then(|choose| choose(outline))
    }
}

/// Gives the class for a device, by its name, type and USB ids, or `None` to leave it as found.
///
/// A node that can type has the type of a keyboard. A class for it shares its other controls.
pub type ClassChoice = Arc<dyn Fn(&DeviceInfo) -> Option<Class> + Send + Sync>;

/// Judges a device by its outline: its name, type and USB ids, and its id if that is known. The id
/// is empty where it depends on a serial that only the open device tells.
pub type DeviceFilter = Arc<dyn Fn(&DeviceInfo) -> bool + Send + Sync>;

/// How far a device is hidden from this computer's other programs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exclusivity {
    /// They get none of its input.
    Held,
    /// Some of them still get its input, for this reason.
    Partial(String),
    /// It is not hidden, for this reason.
    Failed(String),
}

/// The [`Exclusivity`] of each plugged device, kept up to date. The default knows of none.
#[derive(Clone, Debug, Default)]
pub struct Claims(Arc<Mutex<BTreeMap<String, Exclusivity>>>);

impl Claims {
    /// Gives `None` unless a device with this id is plugged, and was to be exclusive.
    pub fn get(&self, id: &str) -> Option<Exclusivity> {
        self.0.lock().get(id).cloned()
    }

    /// Records how far a device could be hidden, and warns if that is a new failure.
    pub(super) fn record(&self, device: &DeviceInfo, outcome: Exclusivity) {
        let before = self.0.lock().insert(device.id.clone(), outcome.clone());
        if let Exclusivity::Partial(reason) | Exclusivity::Failed(reason) = &outcome
            && before.as_ref() != Some(&outcome)
        {
            tracing::warn!("{:?} is not exclusive: {reason}", device.name);
        }
    }

    pub(super) fn forget(&self, id: &str) {
        self.0.lock().remove(id);
    }
}
