//! Which kind of effect each device is sent. PadForge chooses by USB ids, and so must we.

use std::f32::consts::TAU;

use super::combined::{CombinedFeedback, round_level};
use super::game_force::Condition;
use super::sony::SonyState;
use crate::capabilities::{Capabilities, Feature};
use crate::models::Fact;
use crate::player::Player;
use crate::reports::{SonyModel, dualsense, dualshock4};
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::output::{
    Centering, ConditionAxis, Effect, FULL_SCALE, Vibration, Wheel, effect_type,
};

/// How much of a wheel's strength full rumble takes, as a wave.
const RUMBLE_WAVE_SHARE: f32 = 0.25;
/// Linux and DirectInput play full rumble on a wheel at full torque.
const GENTLE_RUMBLE_DIVISOR: u16 = 4;
/// The range that a wheel's frame states while telling the owner to keep its own.
const USUAL_RANGE_DEGREES: u16 = 900;

/// Turns what a game wants into the kind of effect that one remote device is sent.
#[derive(Clone, Copy)]
pub(crate) struct EffectEncoder {
    format: EffectFormat,
    /// Its owner is a padlink, which plays a condition and a push together.
    owner_combines_forces: bool,
    /// Its owner limits rumble on a wheel, and converts it to the mode of a DualSense's firmware.
    owner_fits_rumble: bool,
    can_push: bool,
    player: Option<Player>,
    /// The zone that its left and right triggers are in, if they have motors.
    trigger_zones: Option<[u32; 2]>,
}

#[derive(Clone, Copy)]
enum EffectFormat {
    Sony(SonyModel),
    Wheel { plays_waves: bool },
    Other,
}

impl EffectEncoder {
    pub(crate) fn of(device: &DeviceInfo, owner: Capabilities) -> Self {
        let padlink = owner.supports(Feature::AnyWheelForces);
        let is_wheel = device.device_type == device_type::DRIVING;
        let is_force_wheel = device.is(Fact::TakesWheelFrames)
            || device.is(Fact::UnlistedForceWheel)
            || (is_wheel && device.is(Fact::MayTakeWheelFrames));
        let takes_wheel_frames =
            if padlink { is_force_wheel } else { device.is(Fact::TakesWheelFrames) };
        let format = if device.is(Fact::DualSense) {
            EffectFormat::Sony(SonyModel::DualSense)
        } else if device.is(Fact::DualShock4) {
            EffectFormat::Sony(SonyModel::DualShock4)
        } else if takes_wheel_frames {
            EffectFormat::Wheel { plays_waves: padlink || device.is(Fact::PlaysWaves) }
        } else {
            EffectFormat::Other
        };
        let can_push =
            is_force_wheel || (device.haptic && (is_wheel || !device.has_gamepad_layout()));
        let owner_fits_rumble = owner.supports(Feature::FittedRumble);
        Self {
            format,
            owner_combines_forces: padlink,
            owner_fits_rumble,
            can_push,
            player: None,
            trigger_zones: None,
        }
    }

    /// The same, for a device that is `player`.
    pub(crate) fn for_player(self, player: Option<Player>) -> Self {
        Self { player, ..self }
    }

    /// The same, for a device with trigger motors whose triggers are in these zones.
    pub(crate) fn with_triggers_in(self, trigger_zones: Option<[u32; 2]>) -> Self {
        Self { trigger_zones, ..self }
    }

    /// The light that stands in for a lightbar of this colour, on a device that has none.
    pub(super) fn guide_light(self, [red, green, blue]: [u8; 3]) -> Option<Effect> {
        let percent = u16::from(red.max(green).max(blue)) * 100 / 255;
        let is_plain_pad = matches!(self.format, EffectFormat::Other) && !self.can_push;
        is_plain_pad.then(|| Effect::GuideLed(percent.try_into().unwrap_or(100)))
    }

    pub(crate) fn is_for_wheel(self) -> bool {
        matches!(self.format, EffectFormat::Wheel { .. })
    }

    /// Whether the device can take this Sony report as it is.
    pub(crate) fn accepts_sony_report(self, report: &[u8]) -> bool {
        matches!(self.format, EffectFormat::Sony(model) if model.accepts(report))
    }

    /// The one effect nearest to what a game wants, and whether it sets any light.
    pub(super) fn encode(self, combined: &CombinedFeedback, sony: &SonyState) -> (Effect, bool) {
        match self.format {
            EffectFormat::Sony(model) => {
                let motors = [combined.motors[0], combined.motors[1]];
                if model.accepts(sony.report()) && sony.motors() == motors {
                    return (Effect::SonyEffect(sony.report().to_vec()), true);
                }
                let report = self.sony_report(model, motors, sony.lightbar());
                if model.accepts(sony.report()) {
                    return (Effect::SonyEffect(sony.after(&report).report().to_vec()), true);
                }
                (Effect::SonyEffect(report), sony.lightbar().is_some())
            }
            EffectFormat::Wheel { plays_waves } => {
                (Effect::Wheel(self.wheel(combined, plays_waves)), false)
            }
            EffectFormat::Other => {
                let mut frame = self.vibration(combined);
                if let Some([left, right]) = self.trigger_zones.map(|it| sony.trigger_vibration(it))
                {
                    frame.left_trigger = frame.left_trigger.max(left);
                    frame.right_trigger = frame.right_trigger.max(right);
                }
                (Effect::Vibration(frame), false)
            }
        }
    }

    /// Both motors at full strength.
    pub(super) fn full_rumble(self, sony: &SonyState) -> Effect {
        let mut combined = CombinedFeedback::default();
        combined.motors = [u16::MAX, u16::MAX, 0, 0];
        // A wheel's owner is left to make what it can of plain rumble.
        let format = if self.is_for_wheel() { EffectFormat::Other } else { self.format };
        Self { format, ..self }.encode(&combined, sony).0
    }

    fn sony_report(self, model: SonyModel, motors: [u16; 2], colour: Option<[u8; 3]>) -> Vec<u8> {
        if model == SonyModel::DualShock4 {
            // SDL sets the lightbar with every report, so one without a colour would darken it.
            let player_colour = dualshock4::player_colour(self.player.map_or(0, Player::number));
            model.output(Some(motors), colour.or(Some(player_colour)))
        } else {
            // Old firmware lacks the improved mode, so that goes only to an owner that can convert it.
            dualsense::rumble(motors, colour, self.owner_fits_rumble)
        }
    }

    fn vibration(self, combined: &CombinedFeedback) -> Vibration {
        let may_hurt = self.can_push && !self.owner_fits_rumble;
        let divisor = if may_hurt { GENTLE_RUMBLE_DIVISOR } else { 1 };
        let [left, right, left_trigger, right_trigger] =
            combined.motors.map(|level| level / divisor);
        let mut frame = Vibration { left_trigger, right_trigger, ..Vibration::rumble(left, right) };
        let centring = (combined.auto_center > 0).then(|| centring_spring(combined.auto_center));
        let condition = combined.conditions.first().copied().or(centring);
        let wave = combined.wave.filter(|_| condition.is_none() || !self.owner_combines_forces);

        let [east, north] = wave.map_or(combined.push, |wave| wave.crest);
        frame.magnitude = round_level(east.hypot(north).min(1.0) * f32::from(FULL_SCALE));
        if frame.magnitude != 0 {
            let turns = (east.atan2(north) / TAU).rem_euclid(1.0);
            frame.directional = true;
            frame.direction = round_level(turns * 32767.0).unsigned_abs();
            frame.effect_type =
                wave.map_or(effect_type::CONSTANT, |wave| wave.waveform.effect_type());
            frame.period_ms =
                wave.map_or(0, |wave| wave.period.as_millis().try_into().unwrap_or(0));
        }
        if let Some((kind, axes)) =
            condition.filter(|_| self.owner_combines_forces || !frame.directional)
        {
            frame.condition = true;
            frame.effect_type = kind.effect_type();
            frame.condition_axes = axes.into();
        }
        frame
    }

    fn wheel(self, combined: &CombinedFeedback, plays_waves: bool) -> Wheel {
        let mut frame =
            Wheel { keep_range: true, range_degrees: USUAL_RANGE_DEGREES, ..Wheel::default() };
        frame.auto_center = combined.auto_center.into();
        let alone = plays_waves && combined.conditions.is_empty() && combined.motors == [0; 4];
        if let Some(wave) = combined.wave.filter(|_| alone) {
            frame.peak = round_level(wave.crest[0] * 32767.0);
            frame.effect_type = wave.waveform.effect_type();
            frame.period_ms = wave.period.as_millis().try_into().unwrap_or(0);
        } else {
            frame.force = round_level(
                (combined.push[0] + combined.rumble_wave * RUMBLE_WAVE_SHARE) * 32767.0,
            );
            frame.effect_type =
                if frame.force == 0 { effect_type::NONE } else { effect_type::CONSTANT };
        }
        frame.directional = (frame.force, frame.peak) != (0, 0);

        let mut conditions = combined.conditions.iter().map(|&(kind, [x, _])| (kind, x));
        if (self.owner_combines_forces || !frame.directional)
            && let Some((kind, x)) = conditions.next()
        {
            frame.condition = true;
            frame.effect_type = kind.effect_type();
            frame.condition_gain = 100;
            frame.positive_coefficient = x.positive_coefficient;
            frame.negative_coefficient = x.negative_coefficient;
            frame.offset = x.offset;
            frame.dead_band = x.dead_band.cast_signed();
            frame.positive_saturation = x.positive_saturation.cast_signed();
            frame.negative_saturation = x.negative_saturation.cast_signed();
        }
        conditions.for_each(|(kind, x)| add_to_centering(&mut frame.centering, kind, x));
        frame
    }
}

/// A vibration has no field for auto-centring.
fn centring_spring(strength: u16) -> (Condition, [ConditionAxis; 2]) {
    let coefficient = round_level(f32::from(strength) / 65535.0 * f32::from(FULL_SCALE));
    let axis = ConditionAxis {
        positive_coefficient: coefficient,
        negative_coefficient: coefficient,
        positive_saturation: FULL_SCALE.into(),
        negative_saturation: FULL_SCALE.into(),
        ..ConditionAxis::default()
    };
    (Condition::Spring, [axis; 2])
}

/// A wheel frame has room for one condition. Its centring fields hold a symmetric form of the
/// others.
fn add_to_centering(centering: &mut Centering, kind: Condition, axis: ConditionAxis) {
    let coefficient = axis.positive_coefficient.max(0).unsigned_abs().min(FULL_SCALE);
    let saturation = axis.positive_saturation.try_into().unwrap_or(FULL_SCALE).min(FULL_SCALE);
    match kind {
        Condition::Spring => {
            centering.spring_coefficient = coefficient;
            centering.spring_saturation = saturation;
        }
        Condition::Damper => {
            centering.damper_coefficient = coefficient;
            centering.damper_saturation = saturation;
        }
        Condition::Friction => centering.friction_saturation = coefficient.min(saturation),
        Condition::Inertia => {}
    }
}
