//! The node in which a pad's driver reports its gyro and accelerometer.

use std::io;
use std::path::Path;

use evdev::{AbsoluteAxisCode, EventSummary, MiscCode};
use padlink_link::models::Fact;
use padlink_link::wire::device_list::DeviceInfo;
use padlink_link::wire::input::InputState;

use super::source::{EventNode, Step};
use padlink_link::reports::GRAVITY_M_S2;

pub(super) struct Motion {
    pub(super) node: EventNode,
    sample: Sample,
}

struct Sample {
    /// The accelerometer's X, Y and Z, and then the gyro's.
    counts: [i32; 6],
    /// Counts for one g, or for one degree a second. 0 is an axis that the pad lacks.
    resolutions: [i32; 6],
    has_nintendo_axes: bool,
    /// The driver's 32-bit time as last seen, and the same without its wrapping.
    clock: Option<(u32, u64)>,
}

impl Motion {
    /// Says in `device` which sensors it has.
    pub(super) fn open(path: &Path, device: &mut DeviceInfo) -> io::Result<Self> {
        let node = EventNode::open(path)?;
        let axes = node.device.get_abs_state()?;
        let sample = Sample {
            counts: std::array::from_fn(|code| axes[code].value),
            resolutions: std::array::from_fn(|code| axes[code].resolution),
            has_nintendo_axes: device.is(Fact::Nintendo),
            clock: None,
        };
        device.accel = sample.sensor(0).is_some();
        device.gyro = sample.sensor(3).is_some();
        Ok(Self { node, sample })
    }

    /// Puts each new sample in `state`, and gives that to `send`.
    pub(super) fn read(
        &mut self,
        state: &mut InputState,
        send: &mut dyn FnMut(&InputState),
    ) -> io::Result<()> {
        let sample = &mut self.sample;
        self.node.read(|step| match step {
            Step::Change(event) => sample.take(event.destructure()),
            Step::EndOfReport => {
                state.accel = sample.sensor(0).map(|g| g.map(|g| g * GRAVITY_M_S2));
                state.gyro = sample.sensor(3).map(|rates| rates.map(f32::to_radians));
                state.sensor_us = sample.clock.map(|(_, time_us)| time_us);
                send(state);
            }
            // Sensor noise changes every axis, so the next samples replace any that were lost.
            Step::Overflow => {}
        })
    }
}

impl Sample {
    fn take(&mut self, event: EventSummary) {
        match event {
            EventSummary::AbsoluteAxis(_, AbsoluteAxisCode(code @ ..6), value) => {
                self.counts[usize::from(code)] = value;
            }
            EventSummary::Misc(_, MiscCode::MSC_TIMESTAMP, value) => {
                let now = value.cast_unsigned();
                let (before, time_us) = self.clock.unwrap_or((now, 0));
                self.clock = Some((now, time_us + u64::from(now.wrapping_sub(before))));
            }
            _ => {}
        }
    }

    /// The three axes from `first`, with X to the right, Y up and Z toward the player.
    fn sensor(&self, first: usize) -> Option<[f32; 3]> {
        let axes = [first, first + 1, first + 2];
        if axes.iter().any(|&code| self.resolutions[code] <= 0) {
            return None;
        }
        let [x, y, z] = axes.map(|code| self.counts[code] as f32 / self.resolutions[code] as f32);
        Some(if self.has_nintendo_axes { [-y, z, -x] } else { [x, y, z] })
    }
}

#[cfg(test)]
mod tests {
    use evdev::InputEvent;

    use super::*;

    fn sample(has_nintendo_axes: bool) -> Sample {
        let counts = [100, 200, 400, 0, 0, 0];
        let resolutions = [100, 100, 100, 0, 0, 0];
        Sample { counts, resolutions, has_nintendo_axes, clock: None }
    }

    #[test]
    fn nintendo_s_axes_are_turned_and_a_sensor_with_no_scale_is_absent() {
        assert_eq!(sample(false).sensor(0), Some([1.0, 2.0, 4.0]));
        assert_eq!([0, 3].map(|it| sample(true).sensor(it)), [Some([-2.0, 4.0, -1.0]), None]);
    }

    #[test]
    fn the_time_runs_on_where_the_driver_s_wraps() {
        let mut sample = sample(false);
        for value in [-3000, 1000] {
            sample.take(InputEvent::new(4, MiscCode::MSC_TIMESTAMP.0, value).destructure());
        }
        assert_eq!(sample.clock, Some((1000, 4000)));
    }
}
