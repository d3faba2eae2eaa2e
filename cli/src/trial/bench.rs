use padlink_link::ports::{Actuator, DeviceHub, DeviceKey, PlugError};
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;
use parking_lot::Mutex;

use super::findings::{Findings, Outcome, Report};
use crate::selector::is_named;
use crate::text::printable;

/// Stands in for a node, and keeps what it sees of each device, plugged in or not.
pub(super) struct Bench {
    wanted: Vec<String>,
    specimens: Mutex<Vec<Specimen>>,
}

struct Specimen {
    findings: Findings,
    actuator: Option<Box<dyn Actuator>>,
    unshown: Option<InputState>,
}

impl Bench {
    pub(super) fn new(wanted: Vec<String>) -> Self {
        Self { wanted, specimens: Mutex::default() }
    }

    pub(super) fn is_choosy(&self) -> bool {
        !self.wanted.is_empty()
    }

    pub(super) fn present(&self) -> Vec<(DeviceKey, DeviceInfo)> {
        let specimens = self.specimens.lock();
        let plugged = (0..).zip(&*specimens).filter(|(_, it)| it.actuator.is_some());
        plugged.map(|(index, it)| (DeviceKey(index), it.findings.device.clone())).collect()
    }

    /// A line for each device whose input has changed.
    pub(super) fn take_changes(&self) -> Vec<String> {
        let line = |it: &mut Specimen| {
            let (state, device) = (it.unshown.take()?, &it.findings.device);
            Some(printable(&format!("{}: {}", device.name, serde_json::to_string(&state).ok()?)))
        };
        self.specimens.lock().iter_mut().filter_map(line).collect()
    }

    /// Says whether the device is still there.
    pub(super) fn actuate(&self, key: DeviceKey, act: impl FnOnce(&mut dyn Actuator)) -> bool {
        self.with(key, |it| it.actuator.as_mut().map(|actuator| act(actuator.as_mut())).is_some())
    }

    pub(super) fn note(&self, key: DeviceKey, effect: &'static str, outcome: Outcome) {
        self.with(key, |it| it.findings.effects.push((effect, outcome)));
    }

    pub(super) fn report(&self) -> Report {
        Report::of(self.specimens.lock().iter().map(|it| it.findings.clone()).collect())
    }

    fn with<T>(&self, key: DeviceKey, work: impl FnOnce(&mut Specimen) -> T) -> T {
        let index = usize::try_from(key.0).expect("a key is an index that `plug` gave out");
        work(&mut self.specimens.lock()[index])
    }
}

impl DeviceHub for Bench {
    fn plug(&self, info: DeviceInfo, actuator: Box<dyn Actuator>) -> Result<DeviceKey, PlugError> {
        if self.is_choosy() && !self.wanted.iter().any(|text| is_named(&info, text)) {
            return Err(PlugError::NotSelected);
        }
        let (mut specimens, findings) = (self.specimens.lock(), Findings::new(info));
        specimens.push(Specimen { findings, actuator: Some(actuator), unshown: None });
        Ok(DeviceKey(specimens.len() as u64 - 1))
    }

    fn input(&self, device: DeviceKey, state: &InputState) {
        self.with(device, |it| {
            it.findings.observe(state);
            it.unshown = Some(state.clone());
        });
    }

    fn unplug(&self, device: DeviceKey) {
        drop(self.with(device, |it| it.actuator.take()));
    }
}
