//! Adapts a consumer's Sony output report to the pad that will play it.

use crate::reports::{SonyModel, dualsense, dualshock4};

#[derive(Debug)]
pub(super) enum SonyAdapter {
    DualSense {
        has_improved_rumble: bool,
    },
    /// SDL sets every field of a DualShock 4 with each report, so each must restate them all.
    DualShock4 {
        all_fields: Vec<u8>,
    },
}

impl SonyAdapter {
    pub(super) fn new(model: SonyModel, firmware: u16) -> Self {
        match model {
            SonyModel::DualSense => {
                Self::DualSense { has_improved_rumble: dualsense::has_improved_rumble(firmware) }
            }
            SonyModel::DualShock4 => Self::DualShock4 {
                all_fields: model.output(None, Some(dualshock4::player_colour(0))),
            },
        }
    }

    /// Notes the colour that SDL gives a DualShock 4 for this player, so that rumble keeps it.
    pub(super) fn set_player(&mut self, number: u8) {
        if let Self::DualShock4 { all_fields } = self {
            let lightbar = &SonyModel::DualShock4.layout().lightbar;
            lightbar.write(all_fields, &dualshock4::player_colour(number));
        }
    }

    /// The report to send for `body`, or `None` if that is for the other model.
    pub(super) fn adapt(&mut self, body: &[u8]) -> Option<Vec<u8>> {
        match (self, SonyModel::of_output(body)) {
            (Self::DualSense { has_improved_rumble }, SonyModel::DualSense) => {
                let mut report = body[..body.len().min(dualsense::OUTPUT_BODY_BYTES)].to_vec();
                if !*has_improved_rumble {
                    dualsense::select_legacy_rumble(&mut report);
                }
                Some(report)
            }
            (Self::DualShock4 { all_fields }, model @ SonyModel::DualShock4) => {
                model.layout().merge(body, all_fields);
                Some(all_fields.clone())
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::SonyModel::{DualSense, DualShock4};
    use super::*;
    use crate::reports::padded_body;

    /// The motors, colour and blinking that a DualShock 4 is sent for a report.
    fn fields_for(adapter: &mut SonyAdapter, start: &[u8]) -> Vec<u8> {
        dualshock4::output_fields(&adapter.adapt(&padded_body(31, start)).unwrap()).to_vec()
    }

    #[test]
    fn a_dualsense_takes_its_own_report_whole_and_no_other() {
        let mut adapter = SonyAdapter::new(DualSense, 0);
        let long = padded_body(255, &[1, 2, 3]);
        assert_eq!(adapter.adapt(&long), Some(long[..47].into()));
        assert_eq!(adapter.adapt(&long[..31]), None);
        assert_eq!(SonyAdapter::new(DualShock4, 0).adapt(&long[..47]), None);
    }

    #[test]
    fn old_dualsense_firmware_gets_improved_rumble_in_the_legacy_mode_at_half_the_level() {
        let mut improved = padded_body(47, &[0x02, 0, 200, 100]);
        improved[38] = 0x04;
        let sent = |firmware| SonyAdapter::new(DualSense, firmware).adapt(&improved).unwrap();
        assert_eq!(sent(0x0223), padded_body(47, &[0x03, 0, 100, 50]));
        assert_eq!(sent(0x0224), improved);
        assert_eq!(sent(0), improved);
    }

    #[test]
    fn a_dualshock_4_keeps_its_player_s_colour_through_a_rumble() {
        let mut adapter = SonyAdapter::new(DualShock4, 0);
        adapter.set_player(2);
        assert_eq!(fields_for(&mut adapter, &[0x01, 0, 0, 7, 8])[2..5], [0x40, 0, 0]);
    }

    #[test]
    fn a_dualshock_4_keeps_its_colour_through_a_rumble_and_the_other_way_round() {
        let adapter = &mut SonyAdapter::new(DualShock4, 0);
        assert_eq!(fields_for(adapter, &[0x01, 0, 0, 7, 8]), [7, 8, 0, 0, 0x40, 0, 0]);
        assert_eq!(fields_for(adapter, &[0x02, 0, 0, 0, 0, 1, 2, 3]), [7, 8, 1, 2, 3, 0, 0]);
        assert_eq!(fields_for(adapter, &[0x01]), [0, 0, 1, 2, 3, 0, 0]);
    }
}
