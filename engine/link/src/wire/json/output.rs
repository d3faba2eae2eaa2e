//! The JSON form of an effect.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::field::between;
use super::json_object;
use crate::wire::output::{
    Centering, ConditionAxis, Effect, FULL_SCALE, Falcon, MAX_SONY_BODY_BYTES, Vibration, Wheel,
};

/// An [`Effect`] as JSON has it: its kind beside its fields, all of them named.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", expecting = "an object with a `kind`")]
enum Tagged {
    SonyEffect(Sony),
    Vibration(Vibration),
    Wheel(Wheel),
    HapticTone(Tone),
    PlayerIndex(Player),
    GuideLed(Led),
}

impl Serialize for Effect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tagged = match self.clone() {
            Self::SonyEffect(body) => Tagged::SonyEffect(Sony { body: hex::encode(body) }),
            Self::Vibration(vibration) => Tagged::Vibration(vibration),
            Self::Wheel(wheel) => Tagged::Wheel(wheel),
            Self::HapticTone { frequency_hz, amplitude } => {
                Tagged::HapticTone(Tone { frequency_hz, amplitude })
            }
            Self::PlayerIndex(player) => Tagged::PlayerIndex(Player { player }),
            Self::GuideLed(percent) => Tagged::GuideLed(Led { percent }),
        };
        tagged.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Effect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Tagged::deserialize(deserializer)? {
            Tagged::SonyEffect(sony) => {
                Self::SonyEffect(sony.bytes().map_err(serde::de::Error::custom)?)
            }
            Tagged::Vibration(vibration) => Self::Vibration(vibration),
            Tagged::Wheel(wheel) => Self::Wheel(wheel),
            Tagged::HapticTone(Tone { frequency_hz, amplitude }) => {
                Self::HapticTone { frequency_hz, amplitude }
            }
            Tagged::PlayerIndex(Player { player }) => Self::PlayerIndex(player),
            Tagged::GuideLed(Led { percent }) => Self::GuideLed(percent),
        })
    }
}

#[derive(Default)]
struct Sony {
    body: String,
}

json_object!(Sony = Sony::default(), {
    required body,
});

impl Sony {
    fn bytes(&self) -> Result<Vec<u8>, String> {
        let bytes = hex::decode(&self.body).map_err(|error| format!("body: not hex: {error}"))?;
        match bytes.len() {
            1..=MAX_SONY_BODY_BYTES => Ok(bytes),
            length => Err(format!("body: {length} bytes, expected 1 to {MAX_SONY_BODY_BYTES}")),
        }
    }
}

#[derive(Default)]
struct Tone {
    frequency_hz: f32,
    amplitude: f32,
}

json_object!(Tone = Tone::default(), {
    required frequency_hz,
    required amplitude,
} then check_amplitude);

fn check_amplitude(tone: &mut Tone) -> Result<(), String> {
    match tone.amplitude {
        0.0..=1.0 => Ok(()),
        amplitude => Err(format!("amplitude: {amplitude}, expected a number from 0 to 1")),
    }
}

#[derive(Default)]
struct Player {
    player: u8,
}

json_object!(Player = Player::default(), {
    required player,
});

#[derive(Default)]
struct Led {
    percent: u8,
}

json_object!(Led = Led::default(), {
    required percent: between(0, 100),
});

json_object!(Vibration = Vibration::default(), {
    sparse left,
    sparse right,
    sparse left_trigger,
    sparse right_trigger,
    sparse directional,
    sparse condition,
    sparse effect_type,
    sparse magnitude,
    sparse direction,
    sparse period_ms,
    sparse gain,
    sparse condition_axes,
    sparse falcon,
});

json_object!(ConditionAxis = ConditionAxis::default(), {
    sparse positive_coefficient,
    sparse negative_coefficient,
    sparse offset,
    sparse dead_band,
    sparse positive_saturation,
    sparse negative_saturation,
});

json_object!(Falcon = Falcon::default(), {
    sparse assigned,
    sparse feel,
    sparse spring,
    sparse kick_button,
    sparse kick,
    sparse shake,
    sparse brace_button,
    sparse preload_button,
    sparse gravity,
    sparse force_cap,
    sparse overall,
});

json_object!(Wheel = Wheel::default(), {
    sparse condition,
    sparse directional,
    sparse leds_valid,
    sparse keep_range,
    sparse force,
    sparse peak,
    sparse auto_center,
    sparse effect_type,
    sparse period_ms,
    sparse positive_coefficient,
    sparse negative_coefficient,
    sparse offset,
    sparse dead_band,
    sparse positive_saturation,
    sparse negative_saturation,
    sparse condition_gain,
    sparse range_degrees,
    sparse led_mask,
    sparse centering,
});

json_object!(Centering = Centering::default(), {
    sparse level,
    sparse spring_coefficient: between(0, FULL_SCALE),
    sparse spring_saturation: between(0, FULL_SCALE),
    sparse damper_coefficient: between(0, FULL_SCALE),
    sparse damper_saturation: between(0, FULL_SCALE),
    sparse friction_saturation: between(0, FULL_SCALE),
});
