use crate::wire::BitSet;
use crate::wire::input::InputState;

/// The controls that are pressed rather than moved: buttons, keys and hats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Switches {
    buttons: BitSet<32>,
    povs: [Option<u16>; 4],
}

/// A set of buttons and hats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Controls {
    buttons: BitSet<32>,
    hats: [bool; 4],
}

/// One control changing, with what it takes to undo that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flip {
    /// A button or key went down or up.
    Button(u8),
    /// A hat, from 0 to 3, left this direction.
    Hat(u8, Option<u16>),
}

impl Switches {
    pub(super) fn of(state: &InputState) -> Self {
        Self { buttons: state.buttons, povs: state.povs }
    }

    pub(super) fn apply_to(self, state: &mut InputState) {
        (state.buttons, state.povs) = (self.buttons, self.povs);
    }

    pub(super) fn differences(&self, other: &Self) -> Controls {
        let hats = std::array::from_fn(|hat| self.povs[hat] != other.povs[hat]);
        Controls { buttons: self.buttons ^ other.buttons, hats }
    }

    /// Passes on each flip that leads from here to `later`.
    pub(super) fn flips_to(&self, later: &Self, mut each: impl FnMut(Flip)) {
        let Controls { buttons, hats } = self.differences(later);
        buttons.iter().flat_map(u8::try_from).for_each(|button| each(Flip::Button(button)));
        let turned = (0..).zip(self.povs).zip(hats).filter(|(_, turned)| *turned);
        turned.for_each(|((hat, was), _)| each(Flip::Hat(hat, was)));
    }

    pub(super) fn undo(&mut self, flip: Flip) {
        match flip {
            Flip::Button(index) => {
                self.buttons.set(index.into(), !self.buttons.contains(index.into()))
            }
            Flip::Hat(hat, was) => self.povs[usize::from(hat)] = was,
        }
    }
}

impl Controls {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.buttons.iter().any(|button| other.buttons.contains(button))
            || self.hats.iter().zip(other.hats).any(|(ours, theirs)| *ours && theirs)
    }
}
