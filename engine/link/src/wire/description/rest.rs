//! Where a controller's controls are when nobody touches it.
//!
//! The neutral state of an input frame is a gamepad's. On a wheel it would press half the pedals,
//! which rest at whichever end their maker chose, and on a throttle it would move the lever.

use crate::wire::BitSet;
use crate::wire::input::{InputState, MAX_AXES, axis};

/// How many axes every gamepad has. Any after these are spare ones.
pub(crate) const GAMEPAD_AXES: usize = axis::RIGHT_TRIGGER + 1;

/// What each control does when it is released. Hats always centre. The default is a gamepad's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rest {
    /// One entry for each of a frame's axes, and then for each of its sliders.
    pub axes: [AxisRest; MAX_AXES],
    /// The buttons that are toggle switches, and so keep their position.
    pub latched: BitSet<32>,
}

/// What one axis does when it is released.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AxisRest {
    /// A spring takes it to this value: the centre for a stick, and one end for a pedal.
    Returns(u16),
    /// It is a lever, and stays where it is. It was first seen at this value.
    Stays(u16),
}

impl AxisRest {
    /// The axis's value if nobody has ever touched it.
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
    /// What `state` becomes when the player releases every control: sprung axes return, and only
    /// levers and toggle switches keep their values.
    pub fn after_release(&self, state: &InputState) -> InputState {
        let mut resting = InputState::default();
        for (index, (rest, current)) in self.axes.iter().zip(state.all_axes()).enumerate() {
            match *rest {
                AxisRest::Returns(value) => resting.set_axis(index, value),
                AxisRest::Stays(_) => resting.set_axis(index, current),
            }
        }
        resting.buttons = self.latched.iter().filter(|&it| state.buttons.contains(it)).collect();
        resting
    }

    /// The state to show for a device that has sent no input yet.
    pub fn untouched(&self) -> InputState {
        let mut state = InputState::default();
        for (index, rest) in self.axes.iter().enumerate() {
            state.set_axis(index, rest.untouched());
        }
        state
    }

    /// Whether every control of a standard gamepad returns to neutral. Spare axes may rest anywhere.
    pub(crate) fn is_valid_for_gamepad(&self) -> bool {
        self.latched.is_empty() && self.axes[..GAMEPAD_AXES] == Self::default().axes[..GAMEPAD_AXES]
    }
}
