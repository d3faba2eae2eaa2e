//! The body of a DualSense's or DualShock 4's USB output report, as a consumer sends it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SonyModel {
    DualSense,
    DualShock4,
}

impl SonyModel {
    /// The model that a body is for, when the pad itself is neither.
    pub(super) fn by_length(body: &[u8]) -> Self {
        if body.len() > Self::DualShock4.body_bytes() { Self::DualSense } else { Self::DualShock4 }
    }

    /// The part of `body` that SDL takes as an effect.
    pub(super) fn sdl_effect(self, body: &[u8]) -> Option<&[u8]> {
        let start = match self {
            Self::DualSense => 0,
            // SDL writes the flags itself.
            Self::DualShock4 => self.motors_offset(),
        };
        body.get(start..body.len().min(self.body_bytes())).filter(|effect| !effect.is_empty())
    }

    /// The low- and high-frequency motors, scaled to 16 bits.
    pub(super) fn motors(self, body: &[u8]) -> Option<[u16; 2]> {
        let &[right, left] = body.get(self.motors_offset()..)?.first_chunk()?;
        Some([left, right].map(|level| u16::from(level) * 257))
    }

    /// The body that stops the motors which `body` started, and changes nothing else.
    pub(super) fn stop_for(self, body: &[u8]) -> Option<Vec<u8>> {
        self.motors(body).filter(|&motors| motors != [0, 0])?;
        let mut stop = body.to_vec();
        stop[self.motors_offset()..][..2].fill(0);
        Some(stop)
    }

    fn body_bytes(self) -> usize {
        match self {
            Self::DualSense => 47,
            Self::DualShock4 => 31,
        }
    }

    fn motors_offset(self) -> usize {
        match self {
            Self::DualSense => 2,
            Self::DualShock4 => 3,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::SonyModel::{self, DualSense, DualShock4};

    fn counting(length: u8) -> Vec<u8> {
        (0..length).collect()
    }

    #[test]
    fn each_model_has_its_own_layout() {
        let (long, short) = (counting(47), counting(31));
        assert_eq!([&long, &short].map(|body| SonyModel::by_length(body)), [DualSense, DualShock4]);
        assert_eq!(DualSense.sdl_effect(&long), Some(&long[..]));
        assert_eq!(DualShock4.sdl_effect(&short), Some(&short[3..]));
        assert_eq!(DualSense.motors(&long), Some([0x0303, 0x0202]));
        assert_eq!(DualShock4.motors(&short), Some([0x0404, 0x0303]));
    }

    #[test]
    fn a_stop_clears_only_the_motors() {
        assert_eq!(DualSense.stop_for(&counting(6)), Some(vec![0, 1, 0, 0, 4, 5]));
        assert_eq!(DualSense.stop_for(&[3, 1, 0, 0, 4, 5]), None);
    }

    #[test]
    fn bodies_of_the_wrong_length_are_cut_or_ignored() {
        assert_eq!(DualSense.sdl_effect(&counting(255)), Some(&counting(47)[..]));
        assert_eq!(DualShock4.sdl_effect(&counting(3)), None);
        assert_eq!(DualShock4.sdl_effect(&counting(1)), None);
        assert_eq!(DualSense.motors(&counting(3)), None);
    }
}
