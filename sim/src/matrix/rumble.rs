//! Experiments on whether a game's rumble reaches each kind of device, and ends.

use padlink_link::reports::SonyModel;
use padlink_link::wire::device_list::device_type::{DRIVING, GAMEPAD, JOYSTICK};
use padlink_link::wire::output::Effect;

use super::rig::{MOMENT, PAD, Rig};
use super::{Experiment, Observation, Topic};
use crate::host::gamepad;

/// A device's vendor, product and type.
type Model = (u16, u16, u16);

const MODELS: [(&str, Model); 9] = [
    ("A game rumbles an Xbox pad", (0x045E, 0x028E, GAMEPAD)),
    ("A game rumbles a DualSense", (0x054C, 0x0CE6, GAMEPAD)),
    ("A game rumbles a DualShock 4", (0x054C, 0x09CC, GAMEPAD)),
    ("A game rumbles a wheel that PadForge lists: a G29", (0x046D, 0xC24F, DRIVING)),
    ("a WingMan Formula Force GP", (0x046D, 0xC293, DRIVING)),
    ("a T300RS that is typed as a joystick", (0x044F, 0xB66E, JOYSTICK)),
    ("A game rumbles a wheel that PadForge does not list: a G920", (0x046D, 0xC262, DRIVING)),
    ("a T150", (0x044F, 0xB677, DRIVING)),
    ("A game rumbles Fanatec pedals", (0x0EB7, 0x183B, DRIVING)),
];

pub(super) fn experiments() -> impl Iterator<Item = Experiment> {
    MODELS.into_iter().map(|(name, model)| Experiment {
        topic: Topic::Output,
        name,
        run: Box::new(move |rig| rumble(rig, model)),
    })
}

/// Names the kind of effect that the rumble of the strong motor arrives as.
fn rumble(rig: &mut Rig, model: Model) -> Option<Observation> {
    let mut device = gamepad(PAD);
    (device.vendor_id, device.product_id, device.device_type) = model;
    let pad = rig.link_with(device)?;
    let Some((kind, [1..=u16::MAX, 0])) = rig.start_rumble(pad).as_ref().and_then(levels) else {
        return Some(Observation::fails("no"));
    };
    rig.stop_rumble();
    rig.world.run_for(MOMENT);
    Some(match rig.world.effects(pad).last().and_then(|(_, effect)| levels(effect)) {
        Some((_, [0, 0])) => Observation::works(kind),
        _ => Observation::fails("endless"),
    })
}

/// The kind of an effect, and how it drives the strong and the weak motor.
fn levels(effect: &Effect) -> Option<(&'static str, [u16; 2])> {
    match effect {
        Effect::Vibration(motors) => Some(("vibration", [motors.left, motors.right])),
        Effect::SonyEffect(body) => Some(("Sony report", SonyModel::motor_levels(body)?)),
        Effect::Wheel(wheel) => Some(("wheel force", [wheel.force.unsigned_abs(), 0])),
        _ => None,
    }
}
