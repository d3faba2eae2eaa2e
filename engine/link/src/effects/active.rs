//! Which effects leave something moving, and what ends each.

use std::collections::BTreeMap;

use super::sony::SonyState;
use crate::wire::output::{Effect, Vibration, Wheel};

/// What a series of effects has left playing, kept as the effect that would stop each kind.
#[derive(Debug, Default)]
pub(super) struct ActiveEffects {
    stops: BTreeMap<u8, Effect>,
    sony: SonyState,
}

impl ActiveEffects {
    pub(super) fn note(&mut self, effect: &Effect) {
        let stop = match effect {
            Effect::SonyEffect(body) => {
                self.sony.note(body);
                self.sony.stop().map(Effect::SonyEffect)
            }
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

    pub(super) fn sony(&self) -> &SonyState {
        &self.sony
    }

    pub(super) fn sony_sum(&self) -> &[u8] {
        self.sony.report()
    }

    /// Whether a Sony report would change nothing.
    pub(super) fn already_shows(&self, body: &[u8]) -> bool {
        self.sony.after(body) == self.sony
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
pub(crate) fn is_force(effect: &Effect) -> bool {
    let mut active = ActiveEffects::default();
    active.note(effect);
    active.is_playing(effect.kind())
}

/// Lights neither claim a device nor need stopping.
pub(super) fn is_light(effect: &Effect) -> bool {
    matches!(effect, Effect::PlayerIndex(_) | Effect::GuideLed(_))
}

fn vibrates(vibration: &Vibration) -> bool {
    let motors = [vibration.left, vibration.right, vibration.left_trigger, vibration.right_trigger];
    motors != [0; 4] || vibration.directional || vibration.condition || vibration.falcon.is_some()
}

fn pushes(wheel: &Wheel) -> bool {
    let steering = wheel.force != 0 || wheel.peak != 0 || wheel.condition;
    steering || wheel.auto_center != 0 || wheel.centering.is_active()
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
        let mut active = ActiveEffects::default();
        active.note(&report(47, &[(0, 0x0b), (2, 200), (21, 0x21)]));
        active.note(&report(47, &[(1, 0x04), (44, 255)]));
        assert_eq!(active.all_stops(), [report(47, &[(0, 0x0b), (21, 0x05)])]);
    }

    #[test]
    fn the_sum_of_sony_reports_has_the_latest_of_each_part_and_is_its_own_sum() {
        let mut active = ActiveEffects::default();
        active.note(&report(47, &[(0, 0x02), (3, 9), (38, 0x04)]));
        active.note(&report(47, &[(1, 0x04), (44, 1), (45, 2), (10, 77)]));
        active.note(&report(47, &[(1, 0x14), (44, 3), (43, 4)]));
        let sum = report(47, &[(0, 0x02), (1, 0x14), (3, 9), (38, 0x04), (43, 4), (44, 3)]);
        assert_eq!(Effect::SonyEffect(active.sony_sum().to_vec()), sum);

        let mut owner = ActiveEffects::default();
        owner.note(&sum);
        assert_eq!(owner.sony_sum(), active.sony_sum());
    }

    #[test]
    fn the_sum_stops_motors_whose_flagless_stop_was_lost() {
        let mut consumer = ActiveEffects::default();
        let mut owner = ActiveEffects::default();
        for effect in [report(47, &[(0, 0x04), (10, 2)]), report(47, &[(0, 0x03), (2, 200)])] {
            consumer.note(&effect);
            owner.note(&effect);
        }
        consumer.note(&report(47, &[]));
        assert!(!owner.already_shows(consumer.sony_sum()));
        owner.note(&Effect::SonyEffect(consumer.sony_sum().to_vec()));
        assert_eq!(owner.sony_sum()[2], 0);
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
            let mut active = ActiveEffects::default();
            active.note(&effect);
            let stop = active.stop_for(effect.kind()).unwrap();
            active.note(&stop);
            assert_eq!(active.all_stops(), [], "{effect:?}");
        }
    }
}
