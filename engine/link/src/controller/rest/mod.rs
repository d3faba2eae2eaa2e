//! Where a controller's controls are when nobody touches it.
//!
//! A frame's neutral is a gamepad's. On a wheel it would press half the pedals, which rest at
//! whichever end their maker chose, and on a throttle it would jump the lever.

mod guess;
#[cfg(test)]
mod tests;
mod tracker;

use super::MAX_AXES;
use crate::wire::BitSet;
use crate::wire::device_list::DeviceInfo;
use crate::wire::input::{InputState, axis};
pub(crate) use guess::Basis;
use guess::Guesser;
pub(crate) use tracker::RestTracker;

/// How many axes every gamepad has. Any after these are spare ones.
const GAMEPAD_AXES: usize = axis::RIGHT_TRIGGER + 1;

/// What each control does when it is let go. Hats always centre. The default is a gamepad's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rest {
    /// A frame's axes, and then its sliders.
    pub axes: [AxisRest; MAX_AXES],
    /// The buttons that are switches, which stay as they are.
    pub latched: BitSet<32>,
}

/// What one axis does when it is let go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AxisRest {
    /// A spring takes it to this value: the centre for a stick, and one end for a pedal.
    Returns(u16),
    /// It is a lever, and stays where it is. It was first seen at this value.
    Stays(u16),
}

impl AxisRest {
    /// Where it is if nobody has ever touched it.
    pub fn untouched(self) -> u16 {
        let (Self::Returns(value) | Self::Stays(value)) = self;
        value
    }
}

impl Default for Rest {
    fn default() -> Self {
        let axes = InputState::default().all_axes().map(AxisRest::Returns);
        Self { axes, latched: BitSet::default() }
    }
}

impl Rest {
    /// The rest of a real device that has just been opened, and was found in `state`.
    ///
    /// Put it in [`DeviceInfo::rest`] before the device is plugged. The node then goes on learning.
    pub fn of_device(device: &DeviceInfo, state: &InputState) -> Self {
        Guesser::new(device, Basis::Device).guess(state)
    }

    /// What becomes of `state` when the device is let go.
    pub fn let_go(&self, state: &InputState) -> InputState {
        let mut resting = InputState::default();
        for (index, (rest, now)) in self.axes.iter().zip(state.all_axes()).enumerate() {
            match *rest {
                AxisRest::Returns(value) => resting.set_axis(index, value),
                AxisRest::Stays(_) => resting.set_axis(index, now),
            }
        }
        resting.buttons = self.latched.iter().filter(|&it| state.buttons.contains(it)).collect();
        resting
    }

    /// The state to show for a device that has not been heard yet.
    pub fn untouched(&self) -> InputState {
        let mut state = InputState::default();
        for (index, rest) in self.axes.iter().enumerate() {
            state.set_axis(index, rest.untouched());
        }
        state
    }

    /// Whether it leaves nothing of a standard gamepad held. Spare axes may rest anywhere.
    pub(super) fn suits_a_gamepad(&self) -> bool {
        self.latched.is_empty() && self.axes[..GAMEPAD_AXES] == Self::default().axes[..GAMEPAD_AXES]
    }
}
