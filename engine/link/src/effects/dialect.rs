//! Which kind of effect each device is sent. PadForge chooses by USB ids, and so must we.

use std::f32::consts::TAU;

use super::force::Condition;
use super::mix::{Mix, nearest};
use super::sony::{DUALSENSE, DUALSHOCK_4, Layout, SonyState};
use crate::handshake::Capabilities;
use crate::models::{Fact, dualshock_4_colour};
use crate::ports::Player;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::output::{
    Centering, ConditionAxis, Effect, FULL_SCALE, Vibration, Wheel, effect_type,
};

/// How much of a wheel's strength full rumble takes.
const SHUDDER_SHARE: f32 = 0.25;
/// Linux and DirectInput play full rumble on a wheel at full torque.
const GENTLE_RUMBLE_DIVISOR: u16 = 4;
/// The range that a wheel's frame states while telling the owner to keep its own.
const USUAL_RANGE_DEGREES: u16 = 900;

/// How one device wants to be spoken to.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    family: Family,
    /// Its owner is a padlink, which plays a condition and a push together.
    layers: bool,
    /// Its owner tames rumble for a wheel, and puts it in the mode that a DualSense's firmware has.
    owner_fits_rumble: bool,
    can_push: bool,
    player: Option<Player>,
}

#[derive(Clone, Copy)]
enum Family {
    Sony(&'static Layout),
    Wheel { plays_waves: bool },
    Other,
}

impl Dialect {
    pub(crate) fn of(device: &DeviceInfo, owner: Capabilities) -> Self {
        let padlink = owner.is_padlink();
        let is_wheel = device.device_type == device_type::DRIVING;
        let takes_wheel_frames =
            device.is(Fact::TakesWheelFrames) || (is_wheel && device.is(Fact::MayTakeWheelFrames));
        let family = if device.is(Fact::DualSense) {
            Family::Sony(&DUALSENSE)
        } else if device.is(Fact::DualShock4) {
            Family::Sony(&DUALSHOCK_4)
        } else if takes_wheel_frames {
            Family::Wheel { plays_waves: padlink || device.is(Fact::PlaysWaves) }
        } else {
            Family::Other
        };
        let can_push =
            takes_wheel_frames || (device.haptic && (is_wheel || !device.has_gamepad_layout()));
        let owner_fits_rumble = owner.descriptions;
        Self { family, layers: padlink, owner_fits_rumble, can_push, player: None }
    }

    /// The same, for a device that is `player`.
    pub(crate) fn seated(self, player: Option<Player>) -> Self {
        Self { player, ..self }
    }

    pub(crate) fn is_for_wheel(self) -> bool {
        matches!(self.family, Family::Wheel { .. })
    }

    /// Whether the device can take this Sony report as it is.
    pub(crate) fn reads(self, report: &[u8]) -> bool {
        matches!(self.family, Family::Sony(layout) if layout.fits(report))
    }

    /// The one effect nearest to what a game wants, and whether it sets any light.
    pub(super) fn render(self, mix: &Mix, sony: &SonyState) -> (Effect, bool) {
        match self.family {
            Family::Sony(layout) => {
                let motors = [mix.motors[0], mix.motors[1]];
                if layout.fits(sony.report()) && sony.motors() == motors {
                    return (Effect::SonyEffect(sony.report().to_vec()), true);
                }
                let report = self.sony_report(layout, motors, sony.lightbar());
                (Effect::SonyEffect(report), sony.lightbar().is_some())
            }
            Family::Wheel { plays_waves } => (Effect::Wheel(self.wheel(mix, plays_waves)), false),
            Family::Other => (Effect::Vibration(self.vibration(mix)), false),
        }
    }

    /// Both motors at full strength.
    pub(super) fn buzz(self, sony: &SonyState) -> Effect {
        let mut mix = Mix::default();
        mix.motors = [u16::MAX, u16::MAX, 0, 0];
        // A wheel's owner is left to make what it can of plain rumble.
        let family = if self.is_for_wheel() { Family::Other } else { self.family };
        Self { family, ..self }.render(&mix, sony).0
    }

    fn sony_report(self, layout: &Layout, motors: [u16; 2], colour: Option<[u8; 3]>) -> Vec<u8> {
        if *layout == DUALSHOCK_4 {
            // SDL sets the lightbar with every report, so one without a colour would darken it.
            let player_colour = dualshock_4_colour(self.player.map_or(0, Player::number));
            layout.report(motors, colour.or(Some(player_colour)))
        } else if self.owner_fits_rumble {
            layout.newer_report(motors, colour)
        } else {
            // Every firmware has the older mode, and SDL halves the levels for it in the same way.
            layout.report(motors.map(|level| level.div_ceil(2)), colour)
        }
    }

    fn vibration(self, mix: &Mix) -> Vibration {
        let may_hurt = self.can_push && !self.owner_fits_rumble;
        let divisor = if may_hurt { GENTLE_RUMBLE_DIVISOR } else { 1 };
        let [left, right, left_trigger, right_trigger] = mix.motors.map(|level| level / divisor);
        let mut it = Vibration { left_trigger, right_trigger, ..Vibration::rumble(left, right) };
        let centring = (mix.auto_center > 0).then(|| centring_spring(mix.auto_center));
        let condition = mix.conditions.first().copied().or(centring);
        let wave = mix.wave.filter(|_| condition.is_none() || !self.layers);

        let [east, north] = wave.map_or(mix.push, |wave| wave.crest);
        it.magnitude = nearest(east.hypot(north).min(1.0) * f32::from(FULL_SCALE));
        if it.magnitude != 0 {
            let turns = (east.atan2(north) / TAU).rem_euclid(1.0);
            (it.directional, it.direction) = (true, nearest(turns * 32767.0).unsigned_abs());
            it.effect_type = wave.map_or(effect_type::CONSTANT, |it| it.waveform.effect_type());
            it.period_ms = wave.map_or(0, |it| it.period.as_millis().try_into().unwrap_or(0));
        }
        if let Some((kind, axes)) = condition.filter(|_| self.layers || !it.directional) {
            (it.condition, it.effect_type) = (true, kind.effect_type());
            it.condition_axes = axes.into();
        }
        it
    }

    fn wheel(self, mix: &Mix, plays_waves: bool) -> Wheel {
        let mut it =
            Wheel { keep_range: true, range_degrees: USUAL_RANGE_DEGREES, ..Wheel::default() };
        it.auto_center = mix.auto_center.into();
        let alone = plays_waves && mix.conditions.is_empty() && mix.motors == [0; 4];
        if let Some(wave) = mix.wave.filter(|_| alone) {
            (it.peak, it.effect_type) =
                (nearest(wave.crest[0] * 32767.0), wave.waveform.effect_type());
            it.period_ms = wave.period.as_millis().try_into().unwrap_or(0);
        } else {
            it.force = nearest((mix.push[0] + mix.shudder * SHUDDER_SHARE) * 32767.0);
            it.effect_type = if it.force == 0 { effect_type::NONE } else { effect_type::CONSTANT };
        }
        it.directional = (it.force, it.peak) != (0, 0);

        let mut conditions = mix.conditions.iter().map(|&(kind, [x, _])| (kind, x));
        if (self.layers || !it.directional)
            && let Some((kind, x)) = conditions.next()
        {
            (it.condition, it.effect_type, it.condition_gain) = (true, kind.effect_type(), 100);
            (it.positive_coefficient, it.negative_coefficient) =
                (x.positive_coefficient, x.negative_coefficient);
            (it.offset, it.dead_band) = (x.offset, x.dead_band.cast_signed());
            (it.positive_saturation, it.negative_saturation) =
                (x.positive_saturation.cast_signed(), x.negative_saturation.cast_signed());
        }
        conditions.for_each(|(kind, x)| add_to_centering(&mut it.centering, kind, x));
        it
    }
}

/// A vibration has no field for auto-centring.
fn centring_spring(strength: u16) -> (Condition, [ConditionAxis; 2]) {
    let coefficient = nearest(f32::from(strength) / 65535.0 * f32::from(FULL_SCALE));
    let axis = ConditionAxis {
        positive_coefficient: coefficient,
        negative_coefficient: coefficient,
        positive_saturation: FULL_SCALE.into(),
        negative_saturation: FULL_SCALE.into(),
        ..ConditionAxis::default()
    };
    (Condition::Spring, [axis; 2])
}

/// The centring tail has room for a symmetric form of the conditions that the frame has not.
fn add_to_centering(centering: &mut Centering, kind: Condition, axis: ConditionAxis) {
    let coefficient = axis.positive_coefficient.max(0).unsigned_abs().min(FULL_SCALE);
    let saturation = axis.positive_saturation.try_into().unwrap_or(FULL_SCALE).min(FULL_SCALE);
    match kind {
        Condition::Spring => {
            (centering.spring_coefficient, centering.spring_saturation) = (coefficient, saturation);
        }
        Condition::Damper => {
            (centering.damper_coefficient, centering.damper_saturation) = (coefficient, saturation);
        }
        Condition::Friction => centering.friction_saturation = coefficient.min(saturation),
        Condition::Inertia => {}
    }
}
