//! The hub that `devices --test` plugs devices into, in place of a node.

use padlink_core::sync::Mutex;
use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::report::{DeviceResults, Outcome, Report};
use crate::control::selector;
use crate::output::printable;

/// Stands in for a node, and keeps what it sees of each device, plugged in or not.
pub(super) struct TestHub {
    selectors: Vec<String>,
    devices: Mutex<Vec<TestedDevice>>,
}

struct TestedDevice {
    results: DeviceResults,
    actuator: Option<Box<dyn Actuator>>,
    unprinted: Option<InputState>,
}

impl TestHub {
    pub(super) fn new(selectors: Vec<String>) -> Self {
        Self { selectors, devices: Mutex::default() }
    }

    pub(super) fn has_selectors(&self) -> bool {
        !self.selectors.is_empty()
    }

    pub(super) fn plugged_in(&self) -> Vec<(DeviceKey, DeviceInfo)> {
        let devices = self.devices.lock();
        let plugged = (0..).zip(&*devices).filter(|(_, tested)| tested.actuator.is_some());
        plugged.map(|(index, tested)| (DeviceKey(index), tested.results.device.clone())).collect()
    }

    /// A line for each device whose input has changed.
    pub(super) fn take_changes(&self) -> Vec<String> {
        let line = |tested: &mut TestedDevice| {
            let state = tested.unprinted.take()?;
            let device = &tested.results.device;
            Some(printable(&format!("{}: {}", device.name, serde_json::to_string(&state).ok()?)))
        };
        self.devices.lock().iter_mut().filter_map(line).collect()
    }

    /// Calls `act` if the device is still plugged in, and returns whether it is.
    pub(super) fn actuate(&self, key: DeviceKey, act: impl FnOnce(&mut dyn Actuator)) -> bool {
        self.with(key, |tested| {
            tested.actuator.as_mut().map(|actuator| act(actuator.as_mut())).is_some()
        })
    }

    pub(super) fn record_outcome(&self, key: DeviceKey, effect: &'static str, outcome: Outcome) {
        self.with(key, |tested| tested.results.effects.push((effect, outcome)));
    }

    pub(super) fn report(&self) -> Report {
        Report::of(self.devices.lock().iter().map(|tested| tested.results.clone()).collect())
    }

    fn with<T>(&self, key: DeviceKey, work: impl FnOnce(&mut TestedDevice) -> T) -> T {
        let index = usize::try_from(key.0).expect("a key is an index that `plug` gave out");
        work(&mut self.devices.lock()[index])
    }
}

impl DeviceHub for TestHub {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        if self.has_selectors() && !selector::matches_any(&info, &self.selectors) {
            return Err(PlugError::NotSelected);
        }
        let mut devices = self.devices.lock();
        let results = DeviceResults::new(info);
        devices.push(TestedDevice { results, actuator: Some(actuator), unprinted: None });
        Ok(DeviceKey(devices.len() as u64 - 1))
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.with(device, |tested| {
            tested.results.observe(state);
            tested.unprinted = Some(state.clone());
        });
    }

    fn unplug(&self, device: DeviceKey) {
        drop(self.with(device, |tested| tested.actuator.take()));
    }
}
