//! The body of a DualSense's or DualShock 4's USB output report, as a consumer sends it. A report
//! changes only the parts that its flags name.

use std::ops::Range;

use padlink_link::models::dualshock_4_colour;

/// Newer DualSense firmware takes this byte and bit in place of the first motor flag.
const NEWER_RUMBLE: (usize, u8) = (38, 0x04);

/// A DualShock 4's motors, colour and blinking, each with its flag.
const DUALSHOCK_4_PARTS: [(u8, Range<usize>); 3] = [(0x01, 3..5), (0x02, 5..8), (0x04, 8..10)];

/// The flag of the older mode, which is twice as strong at the same levels.
const OLDER_RUMBLE: u8 = 0x01;
const FIRST_FIRMWARE_WITH_NEWER_RUMBLE: u16 = 0x0224;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SonyModel {
    DualSense,
    DualShock4,
}

/// Turns reports into what SDL takes as an effect for one pad.
pub(super) struct SonyPad {
    model: SonyModel,
    has_newer_rumble: bool,
    /// SDL flags every part of a DualShock 4's report, so each effect must restate them all.
    dualshock_4: [u8; 10],
}

impl SonyPad {
    /// `firmware` is 0 if SDL could not read it. As in SDL, the pad is then taken to be up to date.
    pub(super) fn new(model: SonyModel, firmware: u16) -> Self {
        let has_newer_rumble = !(1..FIRST_FIRMWARE_WITH_NEWER_RUMBLE).contains(&firmware);
        let mut pad = Self { model, has_newer_rumble, dualshock_4: [0; 10] };
        pad.set_player(0);
        pad
    }

    /// Notes the colour that SDL has given a DualShock 4 for its player, so that rumble keeps it.
    pub(super) fn set_player(&mut self, number: u8) {
        self.dualshock_4[5..8].copy_from_slice(&dualshock_4_colour(number));
    }

    /// Gives `None` for the other model's report.
    pub(super) fn sdl_effect(&mut self, body: &[u8]) -> Option<Vec<u8>> {
        if SonyModel::of(body) != self.model {
            return None;
        }
        if self.model == SonyModel::DualSense {
            return Some(self.for_this_firmware(&body[..body.len().min(self.model.body_bytes())]));
        }
        for (flag, bytes) in DUALSHOCK_4_PARTS {
            if body[0] & flag != 0 || (flag == 0x01 && motors(body).is_some()) {
                self.dualshock_4[bytes.clone()].copy_from_slice(&body[bytes]);
            }
        }
        Some(self.dualshock_4[self.model.motors_offset()..].into())
    }

    /// The report that stops the motors, and changes nothing else.
    pub(super) fn stop(&self) -> Vec<u8> {
        let mut stop = vec![0; self.model.body_bytes()];
        stop[0] = self.model.motor_flags();
        stop
    }

    fn for_this_firmware(&self, body: &[u8]) -> Vec<u8> {
        let mut body = body.to_vec();
        let (at, bit) = NEWER_RUMBLE;
        if !self.has_newer_rumble && body.get(at).is_some_and(|flags| flags & bit != 0) {
            body[at] &= !bit;
            body[0] |= OLDER_RUMBLE;
            body[self.model.motors_offset()..][..2].iter_mut().for_each(|level| *level /= 2);
        }
        body
    }
}

impl SonyModel {
    fn of(body: &[u8]) -> Self {
        if body.len() == Self::DualShock4.body_bytes() { Self::DualShock4 } else { Self::DualSense }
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

    fn motor_flags(self) -> u8 {
        match self {
            Self::DualSense => 0x03,
            Self::DualShock4 => 0x01,
        }
    }
}

/// The low- and high-frequency motors, scaled to 16 bits, unless the report leaves them alone.
pub(super) fn motors(body: &[u8]) -> Option<[u16; 2]> {
    let model = SonyModel::of(body);
    let &[right, left] = body.get(model.motors_offset()..)?.first_chunk()?;
    let [first, second, newer] = flags(body);
    let flagged = first & model.motor_flags() != 0 || newer & NEWER_RUMBLE.1 != 0;
    // SDL stops the motors with a report that has no flags at all.
    let applies = flagged || [right, left] != [0, 0] || [first, second] == [0, 0];
    applies.then(|| [left, right].map(|level| u16::from(level) * 257))
}

/// The part of `body` that sets the motors, as a report that changes nothing else.
pub(super) fn motors_alone(body: &[u8]) -> Vec<u8> {
    let model = SonyModel::of(body);
    let (mut alone, levels) = (vec![0; model.body_bytes()], model.motors_offset());
    let kept = [(0, model.motor_flags()), (levels, 0xff), (levels + 1, 0xff), NEWER_RUMBLE];
    for (at, bits) in kept {
        if let Some((byte, original)) = alone.get_mut(at).zip(body.get(at)) {
            *byte = original & bits;
        }
    }
    alone
}

pub(super) fn set_same_parts(a: &[u8], b: &[u8]) -> bool {
    (a.len(), flags(a)) == (b.len(), flags(b))
}

fn flags(body: &[u8]) -> [u8; 3] {
    [0, 1, NEWER_RUMBLE.0].map(|offset| body.get(offset).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::SonyModel::{DualSense, DualShock4};
    use super::*;

    fn report(length: usize, start: &[u8]) -> Vec<u8> {
        let mut body = start.to_vec();
        body.resize(length, 0);
        body
    }

    #[test]
    fn each_model_has_its_own_motors() {
        assert_eq!(motors(&report(47, &[3, 0, 2, 3])), Some([0x0303, 0x0202]));
        assert_eq!(motors(&report(31, &[1, 0, 0, 3, 4])), Some([0x0404, 0x0303]));
        assert_eq!(motors(&[3, 0, 2]), None);
    }

    #[test]
    fn a_report_about_lights_leaves_the_motors_alone_and_one_about_nothing_stops_them() {
        assert_eq!(motors(&report(47, &[0, 0x04])), None);
        assert_eq!(motors(&report(31, &[0x02])), None);
        assert_eq!(motors(&report(47, &[])), Some([0, 0]));
        for model in [DualSense, DualShock4] {
            assert_eq!(motors(&SonyPad::new(model, 0).stop()), Some([0, 0]));
        }
    }

    #[test]
    fn a_dualsense_takes_its_own_report_whole_and_no_other() {
        let (mut pad, long) = (SonyPad::new(DualSense, 0), report(255, &[1, 2, 3]));
        assert_eq!(pad.sdl_effect(&long), Some(long[..47].into()));
        assert_eq!(pad.sdl_effect(&long[..31]), None);
        assert_eq!(SonyPad::new(DualShock4, 0).sdl_effect(&long[..47]), None);
    }

    #[test]
    fn a_dualsense_with_old_firmware_gets_the_newer_rumble_in_its_own_mode_at_half_the_level() {
        let mut newer = report(47, &[0x02, 0, 200, 100]);
        newer[38] = 0x04;
        let played = |firmware| SonyPad::new(DualSense, firmware).sdl_effect(&newer).unwrap();
        assert_eq!(played(0x0223), report(47, &[0x03, 0, 100, 50]));
        assert_eq!([played(0x0224), played(0)], [newer.clone(), newer.clone()]);
    }

    #[test]
    fn a_renewal_repeats_the_motors_and_not_the_triggers_or_lights() {
        let mut expected = report(47, &[0x03, 0, 0xff, 0xff]);
        expected[38] = 0x04;
        assert_eq!(motors_alone(&[0xff; 47]), expected);
        assert_eq!(motors_alone(&[0xff; 31]), report(31, &[0x01, 0, 0, 0xff, 0xff]));
    }

    #[test]
    fn a_dualshock_4_keeps_its_player_s_colour_through_a_rumble() {
        let mut pad = SonyPad::new(DualShock4, 0);
        pad.set_player(2);
        assert_eq!(pad.sdl_effect(&report(31, &[0x01, 0, 0, 7, 8])).unwrap()[2..5], [0x40, 0, 0]);
    }

    #[test]
    fn a_dualshock_4_keeps_its_colour_through_a_rumble_and_the_other_way_round() {
        let mut pad = SonyPad::new(DualShock4, 0);
        let mut effect = |start: &[u8]| pad.sdl_effect(&report(31, start)).unwrap();
        assert_eq!(effect(&[0x01, 0, 0, 7, 8]), [7, 8, 0, 0, 0x40, 0, 0]);
        assert_eq!(effect(&[0x02, 0, 0, 0, 0, 1, 2, 3]), [7, 8, 1, 2, 3, 0, 0]);
        assert_eq!(effect(&[0x01]), [0, 0, 1, 2, 3, 0, 0]);
    }
}
