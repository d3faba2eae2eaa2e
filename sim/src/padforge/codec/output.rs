//! Output frames.

use padlink_core::{Reader, Writer};
use padlink_link::wire::output::{ConditionAxis, Effect, Falcon, Vibration, Wheel};

use super::{Generation, Read, count, flags, read_flag, read_flags};

const FALCON_TAIL: u8 = 0xFA;
const CENTERING_TAIL: u8 = 0xCE;
const TAIL_BYTES: usize = 13;
const MAX_AXES: usize = 2;

/// `None` for a kind that the generation does not have.
pub(crate) fn write_effect(generation: Generation, effect: &Effect) -> Option<Vec<u8>> {
    let mut frame = Vec::new();
    let out = &mut Writer::new(&mut frame);
    match *effect {
        Effect::SonyEffect(ref body) => _ = out.u8(1).bytes(body),
        Effect::Vibration(ref vibration) => write_vibration(generation, out.u8(2), vibration),
        Effect::Wheel(ref wheel) => write_wheel(generation, out.u8(3), wheel),
        Effect::HapticTone { frequency_hz, amplitude } => {
            out.u8(4).f32(frequency_hz).f32(amplitude);
        }
        Effect::PlayerIndex(player) => _ = out.u8(5).u8(player),
        Effect::GuideLed(percent) => _ = out.u8(6).u8(percent.min(100)),
        _ => return None,
    }
    generation.knows_output(frame[0]).then_some(frame)
}

fn write_vibration(generation: Generation, out: &mut Writer<'_>, vibration: &Vibration) {
    out.u16(vibration.left)
        .u16(vibration.right)
        .u16(vibration.left_trigger)
        .u16(vibration.right_trigger);
    out.u8(flags(&[vibration.directional, vibration.condition])).u32(vibration.effect_type);
    out.i16(vibration.magnitude)
        .u16(vibration.direction)
        .u32(vibration.period_ms)
        .u8(vibration.gain);
    let axes = vibration.condition_axes.iter().take(if vibration.condition { MAX_AXES } else { 0 });
    out.u8(count(axes.len()));
    for axis in axes {
        out.i16(axis.positive_coefficient).i16(axis.negative_coefficient).i16(axis.offset);
        out.u32(axis.dead_band).u32(axis.positive_saturation).u32(axis.negative_saturation);
    }
    if generation >= Generation::After5_2
        && let Some(tail) = vibration.falcon
    {
        out.bytes(&[FALCON_TAIL, tail.assigned.into(), tail.feel, tail.spring, tail.kick_button]);
        out.bytes(&[tail.kick, tail.shake, tail.brace_button, tail.preload_button, tail.gravity]);
        out.u16(tail.force_cap).u8(tail.overall);
    }
}

fn write_wheel(generation: Generation, out: &mut Writer<'_>, wheel: &Wheel) {
    let keep_range = wheel.keep_range && generation >= Generation::V5_2;
    out.u8(flags(&[wheel.condition, wheel.directional, wheel.leds_valid, keep_range]));
    out.i16(wheel.force)
        .i16(wheel.peak)
        .i32(wheel.auto_center)
        .u32(wheel.effect_type)
        .i32(wheel.period_ms);
    out.i16(wheel.positive_coefficient).i16(wheel.negative_coefficient).i16(wheel.offset);
    out.i32(wheel.dead_band).i32(wheel.positive_saturation).i32(wheel.negative_saturation);
    out.i32(wheel.condition_gain).u16(wheel.range_degrees).u16(wheel.led_mask);
    let tail = wheel.centering;
    let forces = [tail.spring_coefficient, tail.damper_coefficient, tail.friction_saturation];
    if generation >= Generation::After5_2 && (tail.level != 0 || forces != [0; 3]) {
        out.u8(CENTERING_TAIL).i16(tail.level);
        out.u16(tail.spring_coefficient).u16(tail.spring_saturation);
        out.u16(tail.damper_coefficient).u16(tail.damper_saturation).u16(tail.friction_saturation);
    }
}

pub(crate) fn read_effect(generation: Generation, from: &mut Reader<'_>) -> Read<Effect> {
    let kind = from.u8()?;
    Ok(match kind {
        _ if !generation.knows_output(kind) => return Err(from.invalid("unknown kind")),
        1 => match from.rest().len() {
            length @ 1..=256 => Effect::SonyEffect(from.bytes(length)?.into()),
            _ => return Err(from.invalid("not the length of a report")),
        },
        2 => Effect::Vibration(read_vibration(generation, from)?),
        3 => Effect::Wheel(read_wheel(generation, from)?),
        4 => Effect::HapticTone {
            frequency_hz: from.finite_f32()?,
            amplitude: from.finite_f32()?.clamp(0.0, 1.0),
        },
        5 => Effect::PlayerIndex(from.u8()?),
        _ => Effect::GuideLed(from.u8()?.min(100)),
    })
}

fn read_vibration(generation: Generation, from: &mut Reader<'_>) -> Read<Vibration> {
    let mut vibration = Vibration::default();
    for motor in [
        &mut vibration.left,
        &mut vibration.right,
        &mut vibration.left_trigger,
        &mut vibration.right_trigger,
    ] {
        *motor = from.u16()?;
    }
    [vibration.directional, vibration.condition, ..] = read_flags(from)?;
    vibration.effect_type = from.u32()?;
    vibration.magnitude = from.i16()?;
    vibration.direction = from.u16()?;
    vibration.period_ms = from.u32()?;
    vibration.gain = from.u8()?;
    let axes = usize::from(from.u8()?);
    if axes > MAX_AXES {
        return Err(from.invalid("too many axes"));
    }
    for _ in 0..axes {
        let mut axis = ConditionAxis::default();
        axis.positive_coefficient = from.i16()?;
        axis.negative_coefficient = from.i16()?;
        axis.offset = from.i16()?;
        axis.dead_band = from.u32()?;
        axis.positive_saturation = from.u32()?;
        axis.negative_saturation = from.u32()?;
        vibration.condition_axes.push(axis);
    }
    if has_tail(generation, from, FALCON_TAIL) {
        let tail = vibration.falcon.insert(Falcon::default());
        tail.assigned = read_flag(from)?;
        [tail.feel, tail.spring, tail.kick_button, tail.kick] = from.array()?;
        [tail.shake, tail.brace_button, tail.preload_button, tail.gravity] = from.array()?;
        tail.force_cap = from.u16()?;
        tail.overall = from.u8()?;
    }
    Ok(vibration)
}

fn read_wheel(generation: Generation, from: &mut Reader<'_>) -> Read<Wheel> {
    let mut wheel = Wheel::default();
    [wheel.condition, wheel.directional, wheel.leds_valid, wheel.keep_range, ..] =
        read_flags(from)?;
    wheel.keep_range &= generation >= Generation::V5_2;
    wheel.force = from.i16()?;
    wheel.peak = from.i16()?;
    wheel.auto_center = from.i32()?;
    wheel.effect_type = from.u32()?;
    wheel.period_ms = from.i32()?;
    wheel.positive_coefficient = from.i16()?;
    wheel.negative_coefficient = from.i16()?;
    wheel.offset = from.i16()?;
    wheel.dead_band = from.i32()?;
    wheel.positive_saturation = from.i32()?;
    wheel.negative_saturation = from.i32()?;
    wheel.condition_gain = from.i32()?;
    wheel.range_degrees = from.u16()?;
    wheel.led_mask = from.u16()?;
    if has_tail(generation, from, CENTERING_TAIL) {
        let tail = &mut wheel.centering;
        tail.level = from.i16()?;
        let mut force = || from.u16().map(|force| force.min(10_000));
        tail.spring_coefficient = force()?;
        tail.spring_saturation = force()?;
        tail.damper_coefficient = force()?;
        tail.damper_saturation = force()?;
        tail.friction_saturation = force()?;
    }
    Ok(wheel)
}

fn has_tail(generation: Generation, from: &mut Reader<'_>, marker: u8) -> bool {
    generation >= Generation::After5_2 && from.rest().len() >= TAIL_BYTES && from.skip_if(&[marker])
}
