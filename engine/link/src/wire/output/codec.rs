//! Reads and writes an output frame.

use padlink_core::{DecodeError, Reader, Writer};

use super::{
    Centering, ConditionAxis, Effect, FULL_SCALE, Falcon, MAX_SONY_BODY_BYTES, Vibration, Wheel,
    kind,
};
use crate::wire::bit_set::{pack_byte, unpack_byte};
use crate::wire::{counted, finite};

const MAX_CONDITION_AXES: usize = 2;
const FALCON_MARKER: u8 = 0xFA;
const CENTERING_MARKER: u8 = 0xCE;
/// The size of a tail, with its marker. A tail is an optional last part of a frame: a Falcon's
/// settings, or a wheel's centring.
const TAIL_BYTES: usize = 13;

impl Effect {
    /// Appends this effect's frame to `out`.
    ///
    /// A Sony body is written as it is, so it decodes only if it has 1 to
    /// [`MAX_SONY_BODY_BYTES`] bytes. A float that is not finite is sent as zero.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut writer = Writer::new(out);
        writer.u8(self.kind());
        match self {
            Self::SonyEffect(body) => _ = writer.bytes(body),
            Self::Vibration(vibration) => vibration.write(&mut writer),
            Self::Wheel(wheel) => wheel.write(&mut writer),
            Self::HapticTone { frequency_hz, amplitude } => {
                writer.f32(finite(*frequency_hz)).f32(finite(*amplitude));
            }
            Self::PlayerIndex(player) => _ = writer.u8(*player),
            Self::GuideLed(percent) => _ = writer.u8((*percent).min(100)),
        }
    }

    /// Reads a frame. Whatever follows it is ignored, except that a Sony body takes every byte.
    pub fn decode(frame: &[u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new("effect kind", frame);
        Ok(match reader.u8()? {
            kind::SONY_EFFECT => match reader.field("Sony effect").rest() {
                body if (1..=MAX_SONY_BODY_BYTES).contains(&body.len()) => {
                    Self::SonyEffect(body.to_vec())
                }
                _ => return Err(reader.invalid("the body must be 1 to 256 bytes")),
            },
            kind::VIBRATION => Self::Vibration(Vibration::read(reader.field("vibration"))?),
            kind::WHEEL => Self::Wheel(Wheel::read(reader.field("wheel"))?),
            kind::HAPTIC_TONE => Self::HapticTone {
                frequency_hz: reader.field("tone frequency").finite_f32()?,
                amplitude: reader.field("tone amplitude").finite_f32()?.clamp(0.0, 1.0),
            },
            kind::PLAYER_INDEX => Self::PlayerIndex(reader.field("player index").u8()?),
            kind::GUIDE_LED => Self::GuideLed(reader.field("guide LED").u8()?.min(100)),
            _ => return Err(reader.invalid("only kinds 1 to 6 are known")),
        })
    }
}

impl Vibration {
    fn write(&self, writer: &mut Writer) {
        writer.u16(self.left).u16(self.right).u16(self.left_trigger).u16(self.right_trigger);
        writer.u8(pack_byte([self.directional, self.condition])).u32(self.effect_type);
        writer.i16(self.magnitude).u16(self.direction).u32(self.period_ms).u8(self.gain);

        let max_axes = if self.condition { MAX_CONDITION_AXES } else { 0 };
        let axis_count = self.condition_axes.len().min(max_axes);
        let (count, axes) = counted(&self.condition_axes[..axis_count]);
        writer.u8(count);
        axes.iter().for_each(|axis| axis.write(writer));
        if let Some(falcon) = &self.falcon {
            falcon.write(writer.u8(FALCON_MARKER));
        }
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        let left = reader.u16()?;
        let right = reader.u16()?;
        let left_trigger = reader.u16()?;
        let right_trigger = reader.u16()?;
        let [directional, condition] = unpack_byte(reader.u8()?);
        Ok(Self {
            left,
            right,
            left_trigger,
            right_trigger,
            directional,
            condition,
            effect_type: reader.u32()?,
            magnitude: reader.i16()?,
            direction: reader.u16()?,
            period_ms: reader.u32()?,
            gain: reader.u8()?,
            condition_axes: match usize::from(reader.field("condition axes").u8()?) {
                count @ ..=MAX_CONDITION_AXES => {
                    (0..count).map(|_| ConditionAxis::read(reader)).collect::<Result<_, _>>()?
                }
                _ => return Err(reader.invalid("more than 2 axes")),
            },
            falcon: enter_tail(reader, FALCON_MARKER).then(|| Falcon::read(reader)).transpose()?,
        })
    }
}

impl ConditionAxis {
    fn write(&self, writer: &mut Writer) {
        writer.i16(self.positive_coefficient).i16(self.negative_coefficient).i16(self.offset);
        writer.u32(self.dead_band).u32(self.positive_saturation).u32(self.negative_saturation);
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self {
            positive_coefficient: reader.i16()?,
            negative_coefficient: reader.i16()?,
            offset: reader.i16()?,
            dead_band: reader.u32()?,
            positive_saturation: reader.u32()?,
            negative_saturation: reader.u32()?,
        })
    }
}

impl Falcon {
    fn write(&self, writer: &mut Writer) {
        writer.bytes(&[self.assigned.into(), self.feel, self.spring, self.kick_button, self.kick]);
        writer.bytes(&[self.shake, self.brace_button, self.preload_button, self.gravity]);
        writer.u16(self.force_cap).u8(self.overall);
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self {
            assigned: reader.u8()? != 0,
            feel: reader.u8()?,
            spring: reader.u8()?,
            kick_button: reader.u8()?,
            kick: reader.u8()?,
            shake: reader.u8()?,
            brace_button: reader.u8()?,
            preload_button: reader.u8()?,
            gravity: reader.u8()?,
            force_cap: reader.u16()?,
            overall: reader.u8()?,
        })
    }
}

impl Wheel {
    fn write(&self, writer: &mut Writer) {
        writer.u8(pack_byte([self.condition, self.directional, self.leds_valid, self.keep_range]));
        writer.i16(self.force).i16(self.peak).i32(self.auto_center);
        writer.u32(self.effect_type).i32(self.period_ms);
        writer.i16(self.positive_coefficient).i16(self.negative_coefficient).i16(self.offset);
        writer.i32(self.dead_band).i32(self.positive_saturation).i32(self.negative_saturation);
        writer.i32(self.condition_gain).u16(self.range_degrees).u16(self.led_mask);
        if self.centering.is_active() {
            self.centering.write(writer.u8(CENTERING_MARKER));
        }
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        let [condition, directional, leds_valid, keep_range] = unpack_byte(reader.u8()?);
        Ok(Self {
            condition,
            directional,
            leds_valid,
            keep_range,
            force: reader.i16()?,
            peak: reader.i16()?,
            auto_center: reader.i32()?,
            effect_type: reader.u32()?,
            period_ms: reader.i32()?,
            positive_coefficient: reader.i16()?,
            negative_coefficient: reader.i16()?,
            offset: reader.i16()?,
            dead_band: reader.i32()?,
            positive_saturation: reader.i32()?,
            negative_saturation: reader.i32()?,
            condition_gain: reader.i32()?,
            range_degrees: reader.u16()?,
            led_mask: reader.u16()?,
            centering: if enter_tail(reader, CENTERING_MARKER) {
                Centering::read(reader)?
            } else {
                Centering::default()
            },
        })
    }
}

impl Centering {
    /// Whether it asks for any force. The spring's and damper's saturations only limit one.
    pub fn is_active(&self) -> bool {
        let forces = [self.spring_coefficient, self.damper_coefficient, self.friction_saturation];
        self.level != 0 || forces != [0; 3]
    }

    fn write(&self, writer: &mut Writer) {
        writer.i16(self.level).u16(self.spring_coefficient).u16(self.spring_saturation);
        writer.u16(self.damper_coefficient).u16(self.damper_saturation);
        writer.u16(self.friction_saturation);
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self {
            level: reader.i16()?,
            spring_coefficient: reader.u16()?.min(FULL_SCALE),
            spring_saturation: reader.u16()?.min(FULL_SCALE),
            damper_coefficient: reader.u16()?.min(FULL_SCALE),
            damper_saturation: reader.u16()?.min(FULL_SCALE),
            friction_saturation: reader.u16()?.min(FULL_SCALE),
        })
    }
}

/// Reads `marker` if a whole tail begins with it. A tail that is cut off is ignored.
fn enter_tail(reader: &mut Reader, marker: u8) -> bool {
    reader.rest().len() >= TAIL_BYTES && reader.skip_if(&[marker])
}
