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

fn write_vibration(generation: Generation, out: &mut Writer<'_>, it: &Vibration) {
    out.u16(it.left).u16(it.right).u16(it.left_trigger).u16(it.right_trigger);
    out.u8(flags(&[it.directional, it.condition])).u32(it.effect_type);
    out.i16(it.magnitude).u16(it.direction).u32(it.period_ms).u8(it.gain);
    let axes = it.condition_axes.iter().take(if it.condition { MAX_AXES } else { 0 });
    out.u8(count(axes.len()));
    for axis in axes {
        out.i16(axis.positive_coefficient).i16(axis.negative_coefficient).i16(axis.offset);
        out.u32(axis.dead_band).u32(axis.positive_saturation).u32(axis.negative_saturation);
    }
    if let (Generation::Newest, Some(tail)) = (generation, it.falcon) {
        out.bytes(&[FALCON_TAIL, tail.assigned.into(), tail.feel, tail.spring, tail.kick_button]);
        out.bytes(&[tail.kick, tail.shake, tail.brace_button, tail.preload_button, tail.gravity]);
        out.u16(tail.force_cap).u8(tail.overall);
    }
}

fn write_wheel(generation: Generation, out: &mut Writer<'_>, it: &Wheel) {
    let keep_range = it.keep_range && generation >= Generation::V5_2;
    out.u8(flags(&[it.condition, it.directional, it.leds_valid, keep_range]));
    out.i16(it.force).i16(it.peak).i32(it.auto_center).u32(it.effect_type).i32(it.period_ms);
    out.i16(it.positive_coefficient).i16(it.negative_coefficient).i16(it.offset);
    out.i32(it.dead_band).i32(it.positive_saturation).i32(it.negative_saturation);
    out.i32(it.condition_gain).u16(it.range_degrees).u16(it.led_mask);
    let tail = it.centering;
    let forces = [tail.spring_coefficient, tail.damper_coefficient, tail.friction_saturation];
    if generation == Generation::Newest && (tail.level != 0 || forces != [0; 3]) {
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
    let mut it = Vibration::default();
    for motor in [&mut it.left, &mut it.right, &mut it.left_trigger, &mut it.right_trigger] {
        *motor = from.u16()?;
    }
    [it.directional, it.condition, ..] = read_flags(from)?;
    (it.effect_type, it.magnitude, it.direction) = (from.u32()?, from.i16()?, from.u16()?);
    (it.period_ms, it.gain) = (from.u32()?, from.u8()?);
    let axes = usize::from(from.u8()?);
    if axes > MAX_AXES {
        return Err(from.invalid("too many axes"));
    }
    for _ in 0..axes {
        let mut axis = ConditionAxis::default();
        (axis.positive_coefficient, axis.negative_coefficient) = (from.i16()?, from.i16()?);
        (axis.offset, axis.dead_band) = (from.i16()?, from.u32()?);
        (axis.positive_saturation, axis.negative_saturation) = (from.u32()?, from.u32()?);
        it.condition_axes.push(axis);
    }
    if has_tail(generation, from, FALCON_TAIL) {
        let tail = it.falcon.insert(Falcon::default());
        tail.assigned = read_flag(from)?;
        [tail.feel, tail.spring, tail.kick_button, tail.kick] = from.array()?;
        [tail.shake, tail.brace_button, tail.preload_button, tail.gravity] = from.array()?;
        (tail.force_cap, tail.overall) = (from.u16()?, from.u8()?);
    }
    Ok(it)
}

fn read_wheel(generation: Generation, from: &mut Reader<'_>) -> Read<Wheel> {
    let mut it = Wheel::default();
    [it.condition, it.directional, it.leds_valid, it.keep_range, ..] = read_flags(from)?;
    it.keep_range &= generation >= Generation::V5_2;
    (it.force, it.peak, it.auto_center) = (from.i16()?, from.i16()?, from.i32()?);
    (it.effect_type, it.period_ms) = (from.u32()?, from.i32()?);
    (it.positive_coefficient, it.negative_coefficient) = (from.i16()?, from.i16()?);
    (it.offset, it.dead_band) = (from.i16()?, from.i32()?);
    (it.positive_saturation, it.negative_saturation) = (from.i32()?, from.i32()?);
    (it.condition_gain, it.range_degrees, it.led_mask) = (from.i32()?, from.u16()?, from.u16()?);
    if has_tail(generation, from, CENTERING_TAIL) {
        let tail = &mut it.centering;
        tail.level = from.i16()?;
        let mut force = || from.u16().map(|force| force.min(10_000));
        (tail.spring_coefficient, tail.spring_saturation) = (force()?, force()?);
        (tail.damper_coefficient, tail.damper_saturation) = (force()?, force()?);
        tail.friction_saturation = force()?;
    }
    Ok(it)
}

fn has_tail(generation: Generation, from: &mut Reader<'_>, marker: u8) -> bool {
    generation == Generation::Newest && from.rest().len() >= TAIL_BYTES && from.skip_if(&[marker])
}
