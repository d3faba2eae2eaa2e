//! Turns what ViGEmBus says that a game wrote to a DualShock 4 into effects.

use padlink_link::reports::{SonyModel, from_8_bits};
use padlink_link::wire::output::Effect;

#[derive(Default)]
pub(super) struct DualShockFeedback {
    has_been_lit: bool,
}

impl DualShockFeedback {
    /// The driver reports black for a game that only rumbles. That must not put the light out.
    pub(super) fn effect(&mut self, large_motor: u8, small_motor: u8, colour: [u8; 3]) -> Effect {
        self.has_been_lit |= colour != [0; 3];
        let motors = [large_motor, small_motor].map(from_8_bits);
        let lightbar = self.has_been_lit.then_some(colour);
        Effect::SonyEffect(SonyModel::DualShock4.output(Some(motors), lightbar))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lightbar_is_left_alone_until_a_game_lights_it() {
        let body = |start: [u8; 8]| Effect::SonyEffect([&start[..], &[0; 23]].concat());
        let mut feedback = DualShockFeedback::default();
        assert_eq!(feedback.effect(200, 100, [0; 3]), body([1, 0, 0, 100, 200, 0, 0, 0]));
        assert_eq!(feedback.effect(0, 0, [1, 2, 3]), body([3, 0, 0, 0, 0, 1, 2, 3]));
        assert_eq!(feedback.effect(0, 0, [0; 3]), body([3, 0, 0, 0, 0, 0, 0, 0]));
    }
}
