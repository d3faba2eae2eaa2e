//! Decodes the force-feedback reports that a host sends. An amount beyond its range is clamped.

use std::time::Duration;

use padlink_core::{DecodeError, Reader};
use padlink_link::ports::{Condition, Envelope, Waveform};
use padlink_link::wire::output::{ConditionAxis, FULL_SCALE};

use super::descriptor::{ENDLESS_LOOPS, ENDLESS_MS, FULL_LEVEL, FULL_TURN, id};
use super::effect::{EffectType, Parameters, Settings, Wave};
use crate::hid::ReportKind;

pub(super) enum Request {
    Create(EffectType),
    /// Something for the effect in one block.
    Block(u8, BlockRequest),
    Control(Control),
    /// Up to [`FULL_LEVEL`].
    Gain(u16),
}

pub(super) enum BlockRequest {
    Set(Parameters),
    /// A `count` of 0 stops it. With `is_solo`, all others stop.
    Play {
        count: u32,
        is_solo: bool,
    },
    Free,
}

#[derive(Clone, Copy)]
pub(super) enum Control {
    EnableActuators,
    DisableActuators,
    StopAll,
    Reset,
    Pause,
    Continue,
}

const CONTROLS: [Control; 6] = [
    Control::EnableActuators,
    Control::DisableActuators,
    Control::StopAll,
    Control::Reset,
    Control::Pause,
    Control::Continue,
];

const EFFECT_TYPES: [EffectType; 11] = [
    EffectType::Constant,
    EffectType::Ramp,
    EffectType::Periodic(Waveform::Square),
    EffectType::Periodic(Waveform::Sine),
    EffectType::Periodic(Waveform::Triangle),
    EffectType::Periodic(Waveform::SawUp),
    EffectType::Periodic(Waveform::SawDown),
    EffectType::Condition(Condition::Spring),
    EffectType::Condition(Condition::Damper),
    EffectType::Condition(Condition::Inertia),
    EffectType::Condition(Condition::Friction),
];

// Where a positive force comes from, with 65536 to a turn.
const EAST: u16 = 0x4000;
const SOUTH: u16 = 0x8000;
const WEST: u16 = 0xc000;

impl Request {
    /// Bytes after a report's end are ignored, since Windows programs pad theirs to one length.
    pub(super) fn decode(kind: ReportKind, report: &[u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new("force-feedback report", report);
        Ok(match (kind, reader.u8()?) {
            (ReportKind::Feature, id::CREATE_EFFECT) => {
                Self::Create(choice(reader, &EFFECT_TYPES)?)
            }
            (ReportKind::Output, id::DEVICE_CONTROL) => Self::Control(choice(reader, &CONTROLS)?),
            (ReportKind::Output, id::DEVICE_GAIN) => Self::Gain(strength(reader)?),
            (ReportKind::Output, id) => Self::Block(reader.u8()?, block_request(id, reader)?),
            _ => return Err(reader.invalid("the host cannot set this report")),
        })
    }
}

fn block_request(id: u8, reader: &mut Reader<'_>) -> Result<BlockRequest, DecodeError> {
    let parameters = match id {
        id::OPERATION => return operation(reader),
        id::BLOCK_FREE => return Ok(BlockRequest::Free),
        id::SET_EFFECT => Parameters::Settings(settings(reader)?),
        id::SET_ENVELOPE => Parameters::Envelope(Envelope {
            attack_level: strength(reader)?,
            fade_level: strength(reader)?,
            attack: time(reader)?,
            fade: time(reader)?,
        }),
        id::SET_CONDITION => condition(reader)?,
        id::SET_PERIODIC => Parameters::Wave(Wave {
            magnitude: strength(reader)?.cast_signed(),
            offset: level(reader)?,
            phase: angle(reader)?,
            period: time(reader)?,
        }),
        id::SET_CONSTANT => Parameters::Level(level(reader)?),
        id::SET_RAMP => Parameters::Ramp([level(reader)?, level(reader)?]),
        _ => return Err(reader.invalid("there is no such report")),
    };
    Ok(BlockRequest::Set(parameters))
}

fn operation(reader: &mut Reader<'_>) -> Result<BlockRequest, DecodeError> {
    let (starts, is_solo) = choice(reader, &[(true, false), (true, true), (false, false)])?;
    let count = match reader.u16()? {
        _ if !starts => 0,
        ENDLESS_LOOPS.. => u32::MAX,
        count => count.into(),
    };
    Ok(BlockRequest::Play { count, is_solo })
}

fn settings(reader: &mut Reader<'_>) -> Result<Settings, DecodeError> {
    // An effect keeps the type that it was created with. Here, Linux before 2025 gives the type of
    // whichever effect was created last.
    choice(reader, &EFFECT_TYPES)?;
    let length_ms = reader.u16()?;
    let length = (length_ms != ENDLESS_MS).then(|| Duration::from_millis(length_ms.into()));
    let delay = time(reader)?;
    let gain = strength(reader)?;
    let enabled = reader.u8()?;
    let angle = angle(reader)?;
    // The second angle, the trigger and the sample period.
    reader.bytes(8)?;

    // The bits enable X, Y and the direction. Along one axis alone, the angle only picks a side.
    let direction = match enabled & 0b111 {
        0b001 if angle > SOUTH => WEST,
        0b001 => EAST,
        0b010 if (EAST..=WEST).contains(&angle) => SOUTH,
        0b010 => 0,
        _ => angle,
    };
    Ok(Settings { length, delay, gain, direction })
}

fn condition(reader: &mut Reader<'_>) -> Result<Parameters, DecodeError> {
    let index = usize::from(reader.u8()? & 0x0f);
    if index > 1 {
        return Err(reader.invalid("a condition has two axes"));
    }
    let full = FULL_SCALE.cast_signed();
    let mut axis = ConditionAxis::default();
    axis.offset = reader.i16()?.clamp(-full, full);
    axis.positive_coefficient = reader.i16()?.clamp(-full, full);
    axis.negative_coefficient = reader.i16()?.clamp(-full, full);
    axis.positive_saturation = reader.u16()?.min(FULL_SCALE).into();
    axis.negative_saturation = reader.u16()?.min(FULL_SCALE).into();
    axis.dead_band = reader.u16()?.min(FULL_SCALE).into();
    Ok(Parameters::Condition(index, axis))
}

/// One of `options`, which are numbered from 1.
fn choice<T: Copy>(reader: &mut Reader<'_>, options: &[T]) -> Result<T, DecodeError> {
    let index = usize::from(reader.u8()?).checked_sub(1);
    let option = index.and_then(|index| options.get(index));
    option.copied().ok_or_else(|| reader.invalid("there is no such choice"))
}

fn level(reader: &mut Reader<'_>) -> Result<i16, DecodeError> {
    Ok(reader.i16()?.max(-FULL_LEVEL))
}

fn strength(reader: &mut Reader<'_>) -> Result<u16, DecodeError> {
    Ok(reader.u16()?.min(FULL_LEVEL.cast_unsigned()))
}

fn time(reader: &mut Reader<'_>) -> Result<Duration, DecodeError> {
    Ok(Duration::from_millis(reader.u16()?.into()))
}

/// With 65536 to a turn.
fn angle(reader: &mut Reader<'_>) -> Result<u16, DecodeError> {
    Ok(reader.u16()? % FULL_TURN * 2)
}
