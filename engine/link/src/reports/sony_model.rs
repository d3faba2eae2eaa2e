//! Output reports for either kind of Sony pad.

use super::sony_common::{OutputLayout, byte_at};
use super::{dualsense, dualshock4};

/// A Sony pad, as far as the layout of its output report goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SonyModel {
    /// A DualSense or a DualSense Edge.
    DualSense,
    /// A DualShock 4.
    DualShock4,
}

impl SonyModel {
    /// The model that an output report is for. The wire tells them apart by length alone.
    pub fn of_output(body: &[u8]) -> Self {
        if body.len() == dualshock4::OUTPUT_BODY_BYTES { Self::DualShock4 } else { Self::DualSense }
    }

    /// The body of an output report that sets the left and right motors, the lightbar's red, green
    /// and blue, or both.
    pub fn output(self, motors: Option<[u16; 2]>, lightbar: Option<[u8; 3]>) -> Vec<u8> {
        self.layout().body(motors, lightbar)
    }

    /// The levels of the left and right motors, unless the output report leaves them alone.
    pub fn motor_levels(body: &[u8]) -> Option<[u16; 2]> {
        Self::of_output(body).layout().motor_levels(body)
    }

    /// Whether `body` is an output report for this model.
    pub(crate) fn accepts(self, body: &[u8]) -> bool {
        !body.is_empty() && Self::of_output(body) == self
    }

    /// The part of an output report that sets the motors, as a report that changes nothing else.
    pub(crate) fn motors_only(body: &[u8]) -> Vec<u8> {
        let layout = Self::of_output(body).layout();
        let mut motors_only = layout.blank();
        layout.copy_motors(body, &mut motors_only);
        motors_only
    }

    /// Whether two output reports set the same fields, so that the later one undoes the earlier.
    pub(crate) fn set_same_fields(first: &[u8], second: &[u8]) -> bool {
        let same_byte = |&offset: &usize| byte_at(first, offset) == byte_at(second, offset);
        first.len() == second.len() && dualsense::FLAG_OFFSETS.iter().all(same_byte)
    }

    pub(crate) fn layout(self) -> &'static OutputLayout {
        match self {
            Self::DualSense => &dualsense::OUTPUT_LAYOUT,
            Self::DualShock4 => &dualshock4::OUTPUT_LAYOUT,
        }
    }
}

/// A body of `length` bytes that are zero after `start`.
#[cfg(test)]
pub(crate) fn padded_body(length: usize, start: &[u8]) -> Vec<u8> {
    let mut body = start.to_vec();
    body.resize(length, 0);
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_model_has_its_own_motors() {
        assert_eq!(
            SonyModel::motor_levels(&padded_body(47, &[3, 0, 2, 3])),
            Some([0x0303, 0x0202])
        );
        assert_eq!(
            SonyModel::motor_levels(&padded_body(31, &[1, 0, 0, 3, 4])),
            Some([0x0404, 0x0303])
        );
        assert_eq!(SonyModel::motor_levels(&[3, 0, 2]), None);
    }

    #[test]
    fn a_report_about_lights_leaves_the_motors_alone_and_one_about_nothing_stops_them() {
        assert_eq!(SonyModel::motor_levels(&padded_body(47, &[0, 0x04])), None);
        assert_eq!(SonyModel::motor_levels(&padded_body(31, &[0x02])), None);
        assert_eq!(SonyModel::motor_levels(&padded_body(47, &[])), Some([0, 0]));
        for model in [SonyModel::DualSense, SonyModel::DualShock4] {
            assert_eq!(SonyModel::motor_levels(&model.output(Some([0, 0]), None)), Some([0, 0]));
        }
    }

    #[test]
    fn the_flag_of_the_improved_rumble_mode_is_enough_to_stop_the_motors() {
        let mut body = padded_body(47, &[0, 0x04]);
        body[38] = 0x04;
        assert_eq!(SonyModel::motor_levels(&body), Some([0, 0]));
    }

    #[test]
    fn the_motors_can_be_taken_out_of_a_report_without_the_triggers_or_lights() {
        let mut expected = padded_body(47, &[0x03, 0, 0xff, 0xff]);
        expected[38] = 0x04;
        assert_eq!(SonyModel::motors_only(&[0xff; 47]), expected);
        assert_eq!(SonyModel::motors_only(&[0xff; 31]), padded_body(31, &[0x01, 0, 0, 0xff, 0xff]));
    }

    #[test]
    fn each_model_has_its_own_lightbar() {
        let mut expected = padded_body(47, &[0, 0x04]);
        expected[44..].copy_from_slice(&[1, 2, 3]);
        assert_eq!(SonyModel::DualSense.output(None, Some([1, 2, 3])), expected);
        let expected = padded_body(31, &[0x02, 0, 0, 0, 0, 1, 2, 3]);
        assert_eq!(SonyModel::DualShock4.output(None, Some([1, 2, 3])), expected);
    }
}
