//! Weakens the effects that are sent to a controller.

use super::control::Part;
use super::{Control, PadMap, Percent};
use crate::haptics::scale_actuators;
use crate::reports::SonyModel;
use crate::wire::output::{Effect, Vibration, Wheel};

impl PadMap {
    /// `effect` at this map's strengths. Lights and adaptive triggers are left as they are.
    pub fn weaken(&self, mut effect: Effect) -> Effect {
        match &mut effect {
            Effect::Vibration(vibration) => self.weaken_vibration(vibration),
            Effect::Wheel(wheel) => weaken_wheel(self.force_played(), wheel),
            Effect::SonyEffect(body) => {
                let motors = SonyModel::of_output(body).layout().motors.bytes.clone();
                for level in body.iter_mut().take(motors.end).skip(motors.start) {
                    *level = self.rumble.of(*level);
                }
            }
            Effect::HapticTone { amplitude, .. } => *amplitude *= self.rumble.fraction(),
            Effect::PlayerIndex(_) | Effect::GuideLed(_) => {}
        }
        effect
    }

    /// A game's haptics at this map's strength of rumble. The speaker is left as it is.
    pub(crate) fn weaken_haptics(&self, pcm: &[u8]) -> Vec<u8> {
        scale_actuators(pcm, |sample| self.rumble.of(sample))
    }

    /// Whether it inverts or swaps the axis that a wheel steers with. No force is played then: a
    /// game that pushes the wheel toward the centre that it sees would drive it to its lock.
    pub fn moves_steering(&self) -> bool {
        let steering = Control(Part::Axis(0));
        self.inverted.iter().any(|axis| axis.control() == steering)
            || self.swapped.iter().any(|swap| swap.controls().contains(&steering))
    }

    fn force_played(&self) -> Percent {
        if self.moves_steering() { Percent::NONE } else { self.force }
    }

    fn weaken_vibration(&self, vibration: &mut Vibration) {
        let Vibration { left, right, left_trigger, right_trigger, .. } = vibration;
        for level in [left, right, left_trigger, right_trigger] {
            *level = self.rumble.of(*level);
        }
        if vibration.directional || vibration.condition {
            vibration.gain = self.force_played().of(vibration.gain);
        }
    }
}

fn weaken_wheel(share: Percent, wheel: &mut Wheel) {
    let centering = &mut wheel.centering;
    for level in [&mut wheel.force, &mut wheel.peak, &mut centering.level] {
        *level = share.of(*level);
    }
    for level in [&mut wheel.auto_center, &mut wheel.condition_gain] {
        *level = share.of(*level);
    }
    for level in [
        &mut centering.spring_coefficient,
        &mut centering.spring_saturation,
        &mut centering.damper_coefficient,
        &mut centering.damper_saturation,
        &mut centering.friction_saturation,
    ] {
        *level = share.of(*level);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rumble_and_force_each_have_their_own_strength() {
        let map = PadMap { rumble: Percent(50), force: Percent(25), ..PadMap::default() };
        let rumble = |level| Effect::Vibration(Vibration::rumble(level, 0));
        assert_eq!(map.weaken(rumble(40_000)), rumble(20_000));

        let push = |force| Effect::Wheel(Wheel { force, range_degrees: 900, ..Wheel::default() });
        assert_eq!(map.weaken(push(-8000)), push(-2000));

        for model in [SonyModel::DualSense, SonyModel::DualShock4] {
            let report = |level| Effect::SonyEffect(model.output(Some([level; 2]), Some([9; 3])));
            assert_eq!(map.weaken(report(200 * 257)), report(100 * 257));
        }
    }

    #[test]
    fn a_wheel_whose_steering_is_inverted_gets_no_force() {
        let push = |force| Effect::Wheel(Wheel { force, ..Wheel::default() });
        for (axis, force) in [("axis_0", 0), ("axis_2", 8000)] {
            let map = PadMap { inverted: [axis.parse().unwrap()].into(), ..PadMap::default() };
            assert_eq!(map.weaken(push(8000)), push(force));
        }
    }
}
