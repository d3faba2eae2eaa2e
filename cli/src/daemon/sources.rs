//! The real devices that this computer shares.

use std::collections::BTreeSet;
use std::sync::Arc;

use padlink_hw::{Claims, Gamepads};
use padlink_link::ports::DeviceHub;

use super::ClassRules;
use super::device_filter::DeviceFilter;
use crate::control::selector;
use crate::home::Settings;
use crate::output::Console;

/// The readers of real devices. Dropping them stops the motors.
pub(super) struct Sources {
    gamepads: Gamepads,
    #[cfg(any(target_os = "linux", windows))]
    keyboard_mouse: Option<padlink_hw::KeyboardsAndMice>,
    #[cfg(target_os = "linux")]
    _midi: Option<padlink_hw::MidiInputs>,
}

impl Sources {
    pub(super) fn start(
        settings: &Settings,
        hub: Arc<dyn DeviceHub>,
        console: &Console,
    ) -> anyhow::Result<Self> {
        let selectors = settings.devices.clone();
        let classes = ClassRules::new(&settings.classes, &[], &selectors);
        let filter = Arc::new(DeviceFilter::new(hub, selectors.clone(), console.clone()));
        let mut options = classes.clone().into_options(console);
        options.exclusive = settings.exclusive;
        options.filter = Some(Arc::new({
            let filter = filter.clone();
            move |outline| filter.admits(outline, selector::may_match)
        }));
        let gamepads = Gamepads::start_with(filter.clone(), options)?;
        #[cfg(target_os = "linux")]
        let midi = (!selectors.is_empty()).then(|| start_midi(&filter, selectors.clone(), console));
        #[cfg(any(target_os = "linux", windows))]
        let keyboard_mouse = (!selectors.is_empty()).then(|| {
            let is_wanted = move |device: &_| {
                let is_selected = selector::matches_any(device, &selectors);
                is_selected && classes.stays_keyboard_or_mouse(device)
            };
            padlink_hw::KeyboardsAndMice::start(filter.clone(), Arc::new(is_wanted))
        });
        filter.explain_if_empty();
        Ok(Self {
            gamepads,
            #[cfg(any(target_os = "linux", windows))]
            keyboard_mouse: keyboard_mouse.transpose()?,
            #[cfg(target_os = "linux")]
            _midi: midi.flatten(),
        })
    }

    /// Keyboards and mice are grabbed only while a consumer is using them.
    pub(super) fn set_in_use(&self, _ids: &BTreeSet<String>) {
        #[cfg(any(target_os = "linux", windows))]
        if let Some(keyboard_mouse) = &self.keyboard_mouse {
            keyboard_mouse.set_ids_in_use(_ids.clone());
        }
    }

    /// A pad that has been taken back is not hidden by `--exclusive`.
    pub(super) fn set_taken_back(&self, ids: &BTreeSet<String>) {
        self.gamepads.set_taken_back(ids);
    }

    /// Whether `--exclusive` worked, for each device.
    pub(super) fn claims(&self) -> Claims {
        self.gamepads.claims()
    }
}

/// Most computers have no MIDI device, and there a sequencer that cannot be opened is no news.
#[cfg(target_os = "linux")]
fn start_midi(
    hub: &Arc<DeviceFilter>,
    selectors: Vec<String>,
    console: &Console,
) -> Option<padlink_hw::MidiInputs> {
    let is_wanted = move |device: &_| selector::matches_any(device, &selectors);
    let started = padlink_hw::MidiInputs::start(hub.clone(), Arc::new(is_wanted));
    if let Err(error) = &started
        && padlink_hw::MidiInputs::has_hardware()
    {
        console.warn(&format!("No MIDI device can be shared: {error}"));
    }
    started.ok()
}
