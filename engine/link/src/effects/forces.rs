//! Which effects leave something moving, and what ends each.

use std::collections::BTreeMap;

use crate::wire::output::{Effect, Vibration, Wheel};

/// The forces that a series of effects has left playing, as the stop for each kind.
#[derive(Debug, Default)]
pub(super) struct Forces {
    stops: BTreeMap<u8, Effect>,
    sony: SonyForces,
}

impl Forces {
    pub(super) fn note(&mut self, effect: &Effect) {
        let stop = match effect {
            Effect::SonyEffect(body) => self.sony.note(body).map(Effect::SonyEffect),
            Effect::Vibration(vibration) => {
                vibrates(vibration).then(|| Effect::Vibration(Vibration::rumble(0, 0)))
            }
            Effect::Wheel(wheel) => pushes(wheel).then(|| {
                let range_degrees = wheel.range_degrees;
                Effect::Wheel(Wheel { keep_range: true, range_degrees, ..Wheel::default() })
            }),
            &Effect::HapticTone { frequency_hz, amplitude } => {
                (amplitude > 0.0).then_some(Effect::HapticTone { frequency_hz, amplitude: 0.0 })
            }
            Effect::PlayerIndex(_) | Effect::GuideLed(_) => None,
        };
        match stop {
            Some(stop) => self.stops.insert(effect.kind(), stop),
            None => self.stops.remove(&effect.kind()),
        };
    }

    pub(super) fn is_playing(&self, kind: u8) -> bool {
        self.stops.contains_key(&kind)
    }

    pub(super) fn stop_for(&self, kind: u8) -> Option<Effect> {
        self.stops.get(&kind).cloned()
    }

    pub(super) fn all_stops(&self) -> Vec<Effect> {
        self.stops.values().cloned().collect()
    }
}

/// Whether `effect` sets something moving.
pub(super) fn is_force(effect: &Effect) -> bool {
    let mut forces = Forces::default();
    forces.note(effect);
    forces.is_playing(effect.kind())
}

/// Lights neither claim a device nor need stopping.
pub(super) fn is_light(effect: &Effect) -> bool {
    matches!(effect, Effect::PlayerIndex(_) | Effect::GuideLed(_))
}

fn vibrates(it: &Vibration) -> bool {
    let motors = [it.left, it.right, it.left_trigger, it.right_trigger];
    motors != [0; 4] || it.directional || it.condition || it.falcon.is_some()
}

fn pushes(it: &Wheel) -> bool {
    let steering = it.force != 0 || it.peak != 0 || it.condition;
    steering || it.auto_center != 0 || it.centering.is_active()
}

/// A Sony report changes only the parts that its flags name, so its forces must be followed
/// from one report to the next.
#[derive(Debug, Default)]
struct SonyForces {
    motors: bool,
    triggers: [bool; 2],
}

/// Where the forces are in one pad's report.
struct SonyLayout {
    length: usize,
    motor_flags: u8,
    motors_at: usize,
    /// The flag and the offset of each adaptive trigger's mode.
    triggers: &'static [(u8, usize)],
}

const DUALSHOCK_4: SonyLayout =
    SonyLayout { length: 31, motor_flags: 0x01, motors_at: 3, triggers: &[] };
const DUALSENSE: SonyLayout =
    SonyLayout { length: 47, motor_flags: 0x03, motors_at: 2, triggers: &[(0x04, 10), (0x08, 21)] };
const TRIGGER_OFF: u8 = 0x05;

impl SonyForces {
    /// Returns the report that would end whatever is playing after `body`.
    fn note(&mut self, body: &[u8]) -> Option<Vec<u8>> {
        let layout = if body.len() == DUALSHOCK_4.length { &DUALSHOCK_4 } else { &DUALSENSE };
        let byte = |offset: usize| body.get(offset).copied().unwrap_or(0);
        let spinning = byte(layout.motors_at) != 0 || byte(layout.motors_at + 1) != 0;
        // SDL stops the motors with a report that has no flags at all.
        if spinning || byte(0) & layout.motor_flags != 0 || (byte(0), byte(1)) == (0, 0) {
            self.motors = spinning;
        }

        let mut stop = vec![0; layout.length];
        stop[0] = layout.motor_flags;
        for (resisting, &(flag, offset)) in self.triggers.iter_mut().zip(layout.triggers) {
            if byte(0) & flag != 0 {
                *resisting = ![0, TRIGGER_OFF].contains(&byte(offset));
            }
            if *resisting {
                stop[0] |= flag;
                stop[offset] = TRIGGER_OFF;
            }
        }
        (self.motors || stop[0] != layout.motor_flags).then_some(stop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(length: usize, bytes: &[(usize, u8)]) -> Effect {
        let mut body = vec![0; length];
        bytes.iter().for_each(|&(offset, byte)| body[offset] = byte);
        Effect::SonyEffect(body)
    }

    #[test]
    fn a_lightbar_report_leaves_motors_and_triggers_playing() {
        let mut forces = Forces::default();
        forces.note(&report(47, &[(0, 0x0b), (2, 200), (21, 0x21)]));
        forces.note(&report(47, &[(1, 0x04), (44, 255)]));
        assert_eq!(forces.all_stops(), [report(47, &[(0, 0x0b), (21, 0x05)])]);
    }

    #[test]
    fn every_stop_really_stops() {
        let playing = [
            report(47, &[(0, 0x0f), (3, 9), (10, 2), (21, 2)]),
            report(31, &[(0, 0x07), (4, 9)]),
            Effect::Vibration(Vibration { condition: true, ..Vibration::default() }),
            Effect::Wheel(Wheel { auto_center: 1, ..Wheel::default() }),
            Effect::HapticTone { frequency_hz: 160.0, amplitude: 0.5 },
        ];
        for effect in playing {
            let mut forces = Forces::default();
            forces.note(&effect);
            let stop = forces.stop_for(effect.kind()).unwrap();
            forces.note(&stop);
            assert_eq!(forces.all_stops(), [], "{effect:?}");
        }
    }
}
