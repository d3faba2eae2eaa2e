//! Gives each effect to the output that can play it, or else plays the nearest thing.

use padlink_core::Instant;

use super::force_set::ForceSet;
use super::motors::Motors;
use super::outputs::{DeviceOutputs, ForceFeedback, MotorLevels, OutputProfile};
use super::settings::Setting;
use super::tone::Tone;
use crate::reports::SonyModel;
use crate::wire::device_list::{DeviceInfo, device_type};
use crate::wire::output::{Effect, Vibration, Wheel};

/// Turns the effects for one real device into writes to its outputs.
///
/// | The device lacks | It plays |
/// |---|---|
/// | Trigger motors | Their rumble on the high-frequency motor, at half strength |
/// | Actuators for tones | Tones as rumble |
/// | Sony's output reports | The motor levels in them as rumble |
/// | Force feedback | Constant forces and waves as rumble |
///
/// A wheel or a joystick with force feedback plays rumble as waves, at a quarter of full torque.
#[derive(Debug)]
pub struct Renderer {
    name: String,
    is_wheel: bool,
    has_trigger_motors: bool,
    profile: OutputProfile,
    requested: Requested,
    force_feedback: ForceFeedbackState,
    motors: Motors,
}

/// What the latest effect of each kind asks for.
#[derive(Debug, Default)]
struct Requested {
    motors: MotorLevels,
    tone: Tone,
    joystick_forces: ForceSet,
    wheel_forces: ForceSet,
    are_rev_lights_on: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ForceFeedbackState {
    Unopened,
    Open,
    /// The device cannot push, whatever its driver claimed.
    OnlyMotors,
    Failed,
}

impl Renderer {
    /// A renderer for a device that is playing nothing.
    pub fn new(device: &DeviceInfo, profile: OutputProfile) -> Self {
        Self {
            name: device.name.clone(),
            is_wheel: device.device_type == device_type::DRIVING,
            has_trigger_motors: device.trigger_rumble,
            profile,
            requested: Requested::default(),
            force_feedback: match profile.force_feedback {
                ForceFeedback::None => ForceFeedbackState::OnlyMotors,
                _ => ForceFeedbackState::Unopened,
            },
            motors: Motors::new(profile),
        }
    }

    /// Plays `effect` until another of its kind replaces it.
    pub fn play(&mut self, now: Instant, effect: &Effect, outputs: &mut dyn DeviceOutputs) {
        match *effect {
            Effect::SonyEffect(ref body) => self.play_sony_report(now, body, outputs),
            Effect::Vibration(ref vibration) => self.play_vibration(now, vibration, outputs),
            Effect::Wheel(ref wheel) => self.play_wheel(wheel, outputs),
            Effect::HapticTone { frequency_hz, amplitude } => {
                self.play_tone(Tone { frequency_hz, amplitude }, outputs);
            }
            Effect::PlayerIndex(number) => {
                self.motors.set_player(number);
                outputs.apply_setting(Setting::Player(number));
            }
            Effect::GuideLed(percent) => outputs.apply_setting(Setting::GuidePercent(percent)),
        }
        self.write_motors_and_forces(now, outputs);
    }

    /// When the motors are next due to be renewed. A call up to 2 s late does no harm.
    pub fn deadline(&self) -> Instant {
        self.motors.deadline()
    }

    /// Renews the motors if that is due, so that a rumble lasts until it is replaced.
    pub fn handle_timeout(&mut self, now: Instant, outputs: &mut dyn DeviceOutputs) {
        self.motors.renew_if_due(now, outputs);
    }

    /// Ends every rumble, tone and force, and turns the rev lights off.
    pub fn stop(&mut self, now: Instant, outputs: &mut dyn DeviceOutputs) {
        self.motors.stop_sony_rumble(now, outputs);
        self.play_tone(Tone::default(), outputs);
        if self.requested.are_rev_lights_on {
            outputs.apply_setting(Setting::RevLights(0));
        }
        self.requested = Requested::default();
        self.write_motors_and_forces(now, outputs);
    }

    fn play_sony_report(&mut self, now: Instant, body: &[u8], outputs: &mut dyn DeviceOutputs) {
        let levels = SonyModel::motor_levels(body);
        let is_rumbling = self.requested.motors.main != [0, 0];
        if levels.is_some() && self.profile.sony_model.is_some() && is_rumbling {
            // SDL would go on repeating the plain rumble over the report's.
            self.requested.motors.main = [0, 0];
            self.write_motors_and_forces(now, outputs);
        }
        let is_taken = self.motors.send_sony_report(now, body, outputs);
        if !is_taken && let Some(levels) = levels {
            self.requested.motors.main = levels;
        }
    }

    fn play_vibration(
        &mut self,
        now: Instant,
        vibration: &Vibration,
        outputs: &mut dyn DeviceOutputs,
    ) {
        self.motors.stop_sony_rumble(now, outputs);
        self.requested.motors.main = [vibration.left, vibration.right];
        self.requested.motors.triggers = [vibration.left_trigger, vibration.right_trigger];
        self.requested.joystick_forces = ForceSet::of_vibration(vibration, self.is_wheel);
    }

    fn play_wheel(&mut self, wheel: &Wheel, outputs: &mut dyn DeviceOutputs) {
        self.requested.wheel_forces = ForceSet::of_wheel(wheel);
        self.requested.are_rev_lights_on = wheel.leds_valid && wheel.led_mask != 0;
        for setting in Setting::of_wheel(wheel) {
            outputs.apply_setting(setting);
        }
    }

    fn play_tone(&mut self, tone: Tone, outputs: &mut dyn DeviceOutputs) {
        if self.profile.plays_tones {
            outputs.play_tone(tone);
        } else {
            self.requested.tone = tone;
        }
    }

    fn write_motors_and_forces(&mut self, now: Instant, outputs: &mut dyn DeviceOutputs) {
        let forces = self.requested.joystick_forces.clone().with(&self.requested.wheel_forces);
        let main = self.write_forces(forces, self.main_rumble(), outputs);
        self.motors.set(now, MotorLevels { main, ..self.requested.motors }, outputs);
    }

    /// The requested rumble, with whatever the main motors stand in for.
    fn main_rumble(&self) -> [u16; 2] {
        let rumble = strongest(self.requested.motors.main, self.requested.tone.as_rumble());
        if self.has_trigger_motors {
            return rumble;
        }
        let [left, right] = self.requested.motors.triggers;
        strongest(rumble, [0, left.max(right) / 2])
    }

    /// Gives the force feedback what it can play, and returns what is left for the main motors.
    ///
    /// Nearly every wheel says that it can rumble, and its driver plays that as a wave of up to
    /// full torque. So rumble never goes to the motors of a device that may be able to push.
    fn write_forces(
        &mut self,
        forces: ForceSet,
        rumble: [u16; 2],
        outputs: &mut dyn DeviceOutputs,
    ) -> [u16; 2] {
        let may_push = self.profile.force_feedback == ForceFeedback::WheelOrJoystick;
        let is_needed = forces != ForceSet::default() || (may_push && rumble != [0, 0]);
        if is_needed && self.force_feedback == ForceFeedbackState::Unopened {
            self.force_feedback = self.open_force_feedback(outputs);
        }
        match self.force_feedback {
            ForceFeedbackState::Open if may_push => {
                outputs.play_forces(forces.with(&ForceSet::of_rumble(rumble)));
                [0, 0]
            }
            ForceFeedbackState::Open => {
                outputs.play_forces(forces);
                rumble
            }
            ForceFeedbackState::Failed if may_push => [0, 0],
            _ => strongest(rumble, forces.as_rumble()),
        }
    }

    fn open_force_feedback(&self, outputs: &mut dyn DeviceOutputs) -> ForceFeedbackState {
        match outputs.open_force_feedback() {
            Ok(supported) if supported.can_push() => ForceFeedbackState::Open,
            Ok(_) => ForceFeedbackState::OnlyMotors,
            Err(reason) => {
                tracing::warn!("{:?} plays no forces: {reason}", self.name);
                ForceFeedbackState::Failed
            }
        }
    }
}

fn strongest(first: [u16; 2], second: [u16; 2]) -> [u16; 2] {
    [first[0].max(second[0]), first[1].max(second[1])]
}
