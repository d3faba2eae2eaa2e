//! One gentle example of each effect that a device may be able to play.

use padlink_link::models::Fact;
use padlink_link::ports::Actuator;
use padlink_link::reports::SonyModel;
use padlink_link::reports::dualsense::{TriggerMode, adaptive_triggers};
use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::output::{ConditionAxis, Effect, Vibration, Wheel, effect_type};

const STRONG: u16 = 0xc000;
/// A fifth of full scale, since a direct-drive wheel can hurt.
const GENTLE: i16 = 2000;

pub(super) struct Demonstration {
    pub(super) name: &'static str,
    /// What starts it and what ends it, or `None` for a beep.
    effects: Option<[Effect; 2]>,
}

impl Demonstration {
    pub(super) fn start(&self, actuator: &mut dyn Actuator) {
        match &self.effects {
            Some([start, _]) => actuator.apply(start),
            None => beep().chunks(1024).for_each(|block| actuator.play_audio(block)),
        }
    }

    pub(super) fn stop(&self, actuator: &mut dyn Actuator) {
        self.effects.iter().for_each(|[_, stop]| actuator.apply(stop));
    }
}

pub(super) fn for_device(device: &DeviceInfo) -> Vec<Demonstration> {
    let dualsense = device.is(Fact::DualSense);
    let dualshock = device.is(Fact::DualShock4);
    let is_wheel = device.haptic && device.device_type == device_type::DRIVING;
    let is_stick = device.haptic && !is_wheel;
    let is_pad = device.has_gamepad_layout();
    let tone = |amplitude| Effect::HapticTone { frequency_hz: 160.0, amplitude };
    let triggers = |mode| Effect::SonyEffect(adaptive_triggers(mode, 200));

    let all = [
        (device.rumble, "left motor", vibration(|it| it.left = STRONG)),
        (device.rumble, "right motor", vibration(|it| it.right = STRONG)),
        (device.trigger_rumble, "left trigger motor", vibration(|it| it.left_trigger = STRONG)),
        (device.trigger_rumble, "right trigger motor", vibration(|it| it.right_trigger = STRONG)),
        (device.rumble, "haptic tone", [tone(0.7), tone(0.0)]),
        (is_pad, "player 3 lights", [Effect::PlayerIndex(3), Effect::PlayerIndex(0)]),
        (is_pad, "guide light dimmed", [Effect::GuideLed(10), Effect::GuideLed(100)]),
        (
            dualsense,
            "stiff triggers (pull them)",
            [TriggerMode::Resist, TriggerMode::Off].map(triggers),
        ),
        (dualsense, "green lightbar", lightbar(SonyModel::DualSense)),
        (dualshock, "green lightbar", lightbar(SonyModel::DualShock4)),
        (is_stick, "steady push", vibration(|it| push(it, effect_type::CONSTANT))),
        (is_stick, "slow wave", vibration(|it| push(it, effect_type::SINE))),
        (is_stick, "spring", vibration(stick_spring)),
        (is_wheel, "steady push to the left", wheel(|it| it.force = GENTLE * 3)),
        (is_wheel, "slow wave", wheel(wheel_wave)),
        (is_wheel, "spring", wheel(wheel_spring)),
        (is_wheel, "auto-centring", wheel(|it| it.auto_center = 0x3000)),
        (is_wheel, "rev lights", wheel(|it| (it.leds_valid, it.led_mask) = (true, u16::MAX))),
    ];
    let played = all.into_iter().filter(|(can, ..)| *can);
    let played = played.map(|(_, name, effects)| Demonstration { name, effects: Some(effects) });
    let beep = Demonstration { name: "beep from the speaker", effects: None };
    played.chain(dualsense.then_some(beep)).collect()
}

fn vibration(set: impl FnOnce(&mut Vibration)) -> [Effect; 2] {
    let mut playing = Vibration::rumble(0, 0);
    set(&mut playing);
    [playing, Vibration::rumble(0, 0)].map(Effect::Vibration)
}

fn push(vibration: &mut Vibration, kind: u32) {
    vibration.directional = true;
    vibration.effect_type = kind;
    vibration.magnitude = GENTLE;
    vibration.direction = 0x2000;
    vibration.period_ms = 300;
}

fn stick_spring(vibration: &mut Vibration) {
    let mut axis = ConditionAxis::default();
    axis.positive_coefficient = GENTLE * 2;
    axis.negative_coefficient = GENTLE * 2;
    axis.positive_saturation = 2000;
    axis.negative_saturation = 2000;
    vibration.condition = true;
    vibration.effect_type = effect_type::SPRING;
    vibration.condition_axes = [axis; 2].into();
}

fn wheel(set: impl FnOnce(&mut Wheel)) -> [Effect; 2] {
    let mut still = Wheel::default();
    still.keep_range = true;
    still.range_degrees = 900;
    let mut playing = still.clone();
    set(&mut playing);
    playing.directional = (playing.force, playing.peak) != (0, 0);
    [playing, still].map(Effect::Wheel)
}

fn wheel_wave(wheel: &mut Wheel) {
    wheel.effect_type = effect_type::SINE;
    wheel.peak = GENTLE * 3;
    wheel.period_ms = 300;
}

fn wheel_spring(wheel: &mut Wheel) {
    wheel.condition = true;
    wheel.effect_type = effect_type::SPRING;
    wheel.condition_gain = 100;
    wheel.positive_coefficient = GENTLE * 2;
    wheel.negative_coefficient = GENTLE * 2;
    wheel.positive_saturation = GENTLE.into();
    wheel.negative_saturation = GENTLE.into();
}

/// Green, then the blue that a pad starts with.
fn lightbar(model: SonyModel) -> [Effect; 2] {
    [[0, 255, 0], [0, 0, 64]].map(|colour| Effect::SonyEffect(model.output(None, Some(colour))))
}

/// A third of a second of a 500 Hz square wave.
fn beep() -> Vec<u8> {
    let level = |frame: u32| if frame % 96 < 48 { 4000_i16 } else { -4000 };
    (0..16_000).flat_map(|frame| [level(frame).to_le_bytes(); 2]).flatten().collect()
}
