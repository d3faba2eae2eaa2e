//! The sum of a device's effects, for showing to people.

use serde::{Deserialize, Serialize};

use super::active::ActiveEffects;
use crate::wire::output::Effect;

/// What a device has been told to do, whichever kinds of effect told it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Playing {
    /// The low- and high-frequency motors.
    pub motors: [u16; 2],
    /// The left and right triggers' motors.
    pub trigger_motors: [u16; 2],
    /// An adaptive trigger is resisting.
    pub adaptive_triggers: bool,
    /// A wheel or joystick is being pushed.
    pub force: bool,
    /// A haptic tone is sounding.
    pub tone: bool,
    /// The lightbar's red, green and blue, if they have been set.
    pub lightbar: Option<[u8; 3]>,
}

impl Playing {
    /// `latest` is the last of each kind that `active` has noted.
    pub(super) fn of<'a>(active: &ActiveEffects, latest: impl Iterator<Item = &'a Effect>) -> Self {
        let sony = active.sony();
        let mut playing = Self {
            motors: sony.motors(),
            adaptive_triggers: sony.has_active_trigger(),
            lightbar: sony.lightbar(),
            ..Self::default()
        };
        for effect in latest.filter(|effect| active.is_playing(effect.kind())) {
            match effect {
                Effect::Vibration(vibration) => {
                    playing.motors = [vibration.left, vibration.right];
                    playing.trigger_motors = [vibration.left_trigger, vibration.right_trigger];
                    playing.force |= vibration.directional || vibration.condition;
                }
                Effect::Wheel(_) => playing.force = true,
                Effect::HapticTone { .. } => playing.tone = true,
                _ => {}
            }
        }
        playing
    }
}
