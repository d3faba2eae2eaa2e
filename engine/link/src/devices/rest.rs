use crate::limits::PEDAL_SLACK;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::input::{InputState, axis};

/// Where a device's axes are when nobody touches it.
///
/// The wire's neutral is a gamepad's. On a wheel it would press half the pedals, which rest at
/// whichever end their maker chose, so those are learnt from the first frame.
#[derive(Debug)]
pub(super) enum Rest {
    Neutral,
    Unknown { sprung_axes: usize },
    Learnt { axes: [u16; 24], sliders: [u16; 8] },
}

impl Rest {
    pub(super) fn of(device: &DeviceInfo) -> Self {
        match device.device_type {
            _ if device.has_gamepad_layout() => Self::Neutral,
            device_type::DRIVING => Self::Unknown { sprung_axes: 1 },
            _ => Self::Unknown { sprung_axes: 2 },
        }
    }

    pub(super) fn learn(&mut self, state: &InputState) {
        // An owner sends neutral for a device that it has not read yet.
        if let Self::Unknown { sprung_axes } = *self
            && *state != InputState::default()
        {
            let mut axes = state.axes.map(resting_place);
            axes[..sprung_axes].fill(axis::CENTER);
            *self = Self::Learnt { axes, sliders: state.sliders.map(resting_place) };
        }
    }

    pub(super) fn state(&self) -> InputState {
        match *self {
            Self::Learnt { axes, sliders } => InputState { axes, sliders, ..InputState::default() },
            _ => InputState::default(),
        }
    }
}

fn resting_place(value: u16) -> u16 {
    let end = [0, u16::MAX].into_iter().find(|end| end.abs_diff(value) <= PEDAL_SLACK);
    end.unwrap_or(axis::CENTER)
}
