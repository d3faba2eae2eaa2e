//! Effects: rumble, wheel forces, tones and lights.

use arbitrary::{Result, Unstructured};
use padlink_link::wire::output::{
    Centering, ConditionAxis, Effect, FULL_SCALE, Falcon, MAX_SONY_BODY_BYTES, Vibration, Wheel,
};

use super::{float, maybe, several};

pub(crate) fn effect(source: &mut Unstructured) -> Result<Effect> {
    Ok(match source.int_in_range(0..=6_u8)? {
        0 => Effect::Vibration(Vibration::rumble(source.arbitrary()?, source.arbitrary()?)),
        1 => Effect::Vibration(vibration(source)?),
        2 => Effect::Wheel(wheel(source)?),
        3 => {
            let mut body = vec![0; source.int_in_range(1..=MAX_SONY_BODY_BYTES)?];
            source.fill_buffer(&mut body)?;
            Effect::SonyEffect(body)
        }
        4 => {
            let frequency_hz = float(source)?;
            let amplitude = float(source)?.clamp(0.0, 1.0);
            Effect::HapticTone { frequency_hz, amplitude }
        }
        5 => Effect::PlayerIndex(source.arbitrary()?),
        _ => Effect::GuideLed(source.int_in_range(0..=100)?),
    })
}

fn vibration(source: &mut Unstructured) -> Result<Vibration> {
    let condition = source.arbitrary()?;
    Ok(build!(source, Vibration::default() =>
        left, right, left_trigger, right_trigger, directional, effect_type, magnitude, direction,
        period_ms, gain,
        condition = condition,
        condition_axes = several(source, if condition { 2 } else { 0 }, condition_axis)?,
        falcon = maybe(source, falcon)?,
    ))
}

fn condition_axis(source: &mut Unstructured) -> Result<ConditionAxis> {
    Ok(build!(source, ConditionAxis::default() =>
        positive_coefficient, negative_coefficient, offset, dead_band, positive_saturation,
        negative_saturation,
    ))
}

fn falcon(source: &mut Unstructured) -> Result<Falcon> {
    Ok(build!(source, Falcon::default() =>
        assigned, feel, spring, kick_button, kick, shake, brace_button, preload_button, gravity,
        force_cap, overall,
    ))
}

fn wheel(source: &mut Unstructured) -> Result<Wheel> {
    Ok(build!(source, Wheel::default() =>
        condition, directional, leds_valid, keep_range, force, peak, auto_center, effect_type,
        period_ms, positive_coefficient, negative_coefficient, offset, dead_band,
        positive_saturation, negative_saturation, condition_gain, range_degrees, led_mask,
        centering = maybe(source, centering)?.filter(Centering::is_active).unwrap_or_default(),
    ))
}

fn centering(source: &mut Unstructured) -> Result<Centering> {
    Ok(build!(source, Centering::default() => level,
        spring_coefficient = source.int_in_range(0..=FULL_SCALE)?,
        spring_saturation = source.int_in_range(0..=FULL_SCALE)?,
        damper_coefficient = source.int_in_range(0..=FULL_SCALE)?,
        damper_saturation = source.int_in_range(0..=FULL_SCALE)?,
        friction_saturation = source.int_in_range(0..=FULL_SCALE)?,
    ))
}
