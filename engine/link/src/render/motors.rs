//! Keeps a device's motors running for as long as they are asked for.

use padlink_core::Instant;

use super::outputs::{DeviceOutputs, MotorLevels, OutputProfile};
use super::sony::SonyAdapter;
use crate::limits::RUMBLE_RENEWAL;
use crate::reports::SonyModel;

/// The motors can be started in two ways: by levels, or by a Sony output report.
#[derive(Debug)]
pub(super) struct Motors {
    levels: MotorLevels,
    sony: Option<SonyAdapter>,
    /// The driver does not know of a rumble that a Sony report started, so only another report can
    /// stop or renew it. This is the one that renews it, and it sets nothing but the motors.
    sony_renewal: Option<Vec<u8>>,
    written_at: Instant,
}

impl Motors {
    pub(super) fn new(profile: OutputProfile) -> Self {
        Self {
            levels: MotorLevels::default(),
            sony: profile.sony_model.map(|model| SonyAdapter::new(model, profile.firmware)),
            sony_renewal: None,
            written_at: Instant::default(),
        }
    }

    pub(super) fn set(
        &mut self,
        now: Instant,
        levels: MotorLevels,
        outputs: &mut dyn DeviceOutputs,
    ) {
        if levels != self.levels {
            self.levels = levels;
            self.write_levels(now, outputs);
        }
    }

    /// Returns whether the device took the report. A driver would pass a peer's bytes to any pad,
    /// so they are sent only to the model that they are for.
    pub(super) fn send_sony_report(
        &mut self,
        now: Instant,
        body: &[u8],
        outputs: &mut dyn DeviceOutputs,
    ) -> bool {
        let adapted = self.sony.as_mut().and_then(|sony| sony.adapt(body));
        let is_taken = adapted.is_some_and(|report| outputs.send_sony_report(&report));
        if is_taken && let Some(levels) = SonyModel::motor_levels(body) {
            self.sony_renewal = (levels != [0, 0]).then(|| SonyModel::motors_only(body));
            self.written_at = now;
        }
        is_taken
    }

    pub(super) fn stop_sony_rumble(&mut self, now: Instant, outputs: &mut dyn DeviceOutputs) {
        if let Some(renewal) = self.sony_renewal.take() {
            let stop = SonyModel::of_output(&renewal).output(Some([0, 0]), None);
            self.send_sony_report(now, &stop, outputs);
        }
    }

    pub(super) fn set_player(&mut self, number: u8) {
        if let Some(sony) = &mut self.sony {
            sony.set_player(number);
        }
    }

    pub(super) fn deadline(&self) -> Instant {
        let is_running = self.sony_renewal.is_some() || self.levels != MotorLevels::default();
        if is_running { self.written_at + RUMBLE_RENEWAL } else { Instant::NEVER }
    }

    pub(super) fn renew_if_due(&mut self, now: Instant, outputs: &mut dyn DeviceOutputs) {
        if now < self.deadline() {
            return;
        }
        match self.sony_renewal.clone() {
            Some(report) => _ = self.send_sony_report(now, &report, outputs),
            None => self.write_levels(now, outputs),
        }
    }

    fn write_levels(&mut self, now: Instant, outputs: &mut dyn DeviceOutputs) {
        self.written_at = now;
        outputs.set_motors(self.levels);
    }
}
