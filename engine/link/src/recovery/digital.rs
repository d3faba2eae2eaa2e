//! The digital controls of a device, and the transitions between their states.

use crate::wire::BitSet;
use crate::wire::input::InputState;

/// The state of the controls that are pressed and not moved: buttons, keys and hats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct DigitalState {
    buttons: BitSet<32>,
    povs: [Option<u16>; 4],
}

/// A set of buttons, hats and triggers that have changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ControlSet {
    buttons: BitSet<32>,
    hats: [bool; 4],
    /// For each trigger that has moved, whether it was pulled or released.
    pub(super) pulls: [Option<bool>; 2],
}

/// A change of one button or hat, with enough information to undo it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    /// A button or key went down or up.
    Button(u8),
    /// The hat with this index, from 0 to 3, left this direction. `None` is the centre.
    Hat(u8, Option<u16>),
}

impl DigitalState {
    pub(super) fn of(state: &InputState) -> Self {
        Self { buttons: state.buttons, povs: state.povs }
    }

    pub(super) fn apply_to(self, state: &mut InputState) {
        state.buttons = self.buttons;
        state.povs = self.povs;
    }

    /// The controls whose state differs in `other`.
    pub(super) fn differences(&self, other: &Self) -> ControlSet {
        let hats = std::array::from_fn(|hat| self.povs[hat] != other.povs[hat]);
        ControlSet { buttons: self.buttons ^ other.buttons, hats, pulls: [None; 2] }
    }

    /// Calls `each` with every transition that leads from this state to `later`.
    pub(super) fn transitions_to(&self, later: &Self, mut each: impl FnMut(Transition)) {
        let ControlSet { buttons, hats, .. } = self.differences(later);
        for button in buttons.iter().flat_map(u8::try_from) {
            each(Transition::Button(button));
        }
        for (hat, has_changed) in (0..).zip(hats) {
            if has_changed {
                each(Transition::Hat(hat, self.povs[usize::from(hat)]));
            }
        }
    }

    pub(super) fn undo(&mut self, transition: Transition) {
        match transition {
            Transition::Button(index) => {
                self.buttons.set(index.into(), !self.buttons.contains(index.into()))
            }
            Transition::Hat(hat, was) => self.povs[usize::from(hat)] = was,
        }
    }
}

impl ControlSet {
    /// Whether either change takes back part of the other. A trigger that goes on the same way does not.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let is_reversal = |pulls| matches!(pulls, (Some(ours), Some(theirs)) if ours != theirs);
        self.pulls.into_iter().zip(other.pulls).any(is_reversal)
            || self.buttons.iter().any(|button| other.buttons.contains(button))
            || self.hats.iter().zip(other.hats).any(|(ours, theirs)| *ours && theirs)
    }
}
