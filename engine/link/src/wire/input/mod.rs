//! The input frame: the whole state of one device, from owner to consumer.

use super::BitSet;

/// Everything that a device reports at one instant. The default is neutral.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputState {
    /// Axes, where 0 is left or up.
    pub axes: [u16; 24],
    /// Sliders, which rest at 0.
    pub sliders: [u16; 8],
    /// Hats, in hundredths of a degree clockwise from up. `None` is centred.
    pub povs: [Option<u16>; 4],
    /// The buttons that are down.
    pub buttons: BitSet<32>,
}

impl Default for InputState {
    fn default() -> Self {
        let mut axes = [0; 24];
        for stick in [0, 1, 3, 4] {
            axes[stick] = 32768;
        }
        Self { axes, sliders: [0; 8], povs: [None; 4], buttons: BitSet::default() }
    }
}
