//! Reads an input frame.

use padlink_core::{DecodeError, Reader};

use super::{
    ANALOG_KEY_CODES, AnalogKey, CAP_SENSE_CHANNELS, EXTENSION_MARKER, FORMAT_VERSION, Finger,
    InputState, IrPointer, MAX_ANALOG_KEYS, Midi, Nfc, Touchpad, block,
};
use crate::wire::BitSet;
use crate::wire::bit_set::{members, set_bits};

impl InputState {
    /// Reads a frame. Whatever it leaves out is neutral, and whatever follows it is ignored.
    // Inlined so that the state, which is large, is built where the caller wants it.
    #[inline]
    pub fn decode(frame: &[u8]) -> Result<Self, DecodeError> {
        let mut state = Self::default();
        state.read_frame(frame)?;
        Ok(state)
    }

    fn read_frame(&mut self, frame: &[u8]) -> Result<(), DecodeError> {
        let mut reader = Reader::new("format version", frame);
        if reader.u8()? != FORMAT_VERSION {
            return Err(reader.invalid("only version 1 is known"));
        }
        let base = reader.field("block mask").u16()?;
        self.read_blocks(base.into(), &mut reader)?;
        if let [EXTENSION_MARKER, _, _, ..] = reader.rest() {
            let [_, low, high] = reader.array()?;
            let extension = u32::from(u16::from_le_bytes([low, high]));
            self.read_blocks(extension << block::FIRST_EXTENSION, &mut reader)?;
        }
        Ok(())
    }

    /// It works on a copy of the reader, which stays in registers as long as no call is lent it.
    /// So all that it calls is inlined.
    fn read_blocks(&mut self, blocks: u32, original: &mut Reader) -> Result<(), DecodeError> {
        let reader = &mut original.clone();
        for block in set_bits(blocks) {
            reader.field(block::name(block).unwrap_or_default());
            match block {
                block::AXES => {
                    let [low, middle, high] = reader.array()?;
                    for axis in set_bits(u32::from_le_bytes([low, middle, high, 0])) {
                        self.axes[axis] = reader.u16()?;
                    }
                }
                block::SLIDERS => {
                    for slider in set_bits(reader.u8()?.into()) {
                        self.sliders[slider] = reader.u16()?;
                    }
                }
                block::HATS => {
                    for hat in set_bits((reader.u8()? & 0b1111).into()) {
                        self.povs[hat] = Some(reader.u16()?);
                    }
                }
                block::BUTTONS => {
                    let length = reader.u8()?;
                    self.buttons.copy_mask(reader.bytes(length.into())?);
                }
                block::GYRO => read_floats(reader, self.gyro.insert([0.0; 3]))?,
                block::ACCEL => read_floats(reader, self.accel.insert([0.0; 3]))?,
                block::BATTERY => {
                    self.battery.percent = u8::try_from(reader.i8()?.min(100)).ok();
                    self.battery.charging = reader.u8()? != 0;
                }
                block::TOUCHPADS => self.read_touchpads(reader)?,
                block::MIDI => self.midi = Some(read_midi(reader)?),
                block::IR => {
                    let (x, y) = (reader.finite_f32()?, reader.finite_f32()?);
                    self.ir = Some(IrPointer { x, y, calibrated: false });
                }
                block::JOYCON_IR => self.joycon_ir = reader.finite_f32()?,
                block::JOYCON2_MOUSE => read_floats(reader, &mut self.joycon2_mouse)?,
                block::ACCEL_AUX => read_floats(reader, self.accel_aux.insert([0.0; 3]))?,
                block::MOUSE_RAW => self.mouse_raw = [reader.i32()?, reader.i32()?],
                block::CAP_SENSE => {
                    self.cap_sense = BitSet::from_mask(&[reader.u8()? & CAP_SENSE_CHANNELS]);
                }
                block::NFC => self.nfc = read_nfc(reader)?,
                block::GYRO_AUX => read_floats(reader, self.gyro_aux.insert([0.0; 3]))?,
                block::RING_CON => self.ring_con = reader.finite_f32()?,
                block::ANALOG_KEYS => self.read_analog_keys(reader)?,
                block::IR_CALIBRATED => self.ir.iter_mut().for_each(|ir| ir.calibrated = true),
                block::MOUSE_WHEEL => self.mouse_wheel = [reader.i32()?, reader.i32()?],
                block::OWN_BUTTON_16 => self.own_button_16 = true,
                // A newer peer's blocks come after all of ours, so they can stay unread.
                _ => break,
            }
        }
        original.clone_from(reader);
        Ok(())
    }

    #[inline]
    fn read_touchpads(&mut self, reader: &mut Reader) -> Result<(), DecodeError> {
        for index in 0..usize::from(reader.u8()?) {
            let [fingers, clicked] = reader.array()?;
            // In place, for the reason given at `read_floats`.
            self.touchpads.push(Touchpad::default());
            let pad = &mut self.touchpads[index];
            pad.clicked = clicked != 0;
            for _ in 0..fingers {
                pad.fingers.push(Finger {
                    down: reader.u8()? != 0,
                    id: Some(reader.i16()?).filter(|&id| id != -1),
                    x: reader.u16()?,
                    y: reader.u16()?,
                    pressure: reader.u16()?,
                });
            }
        }
        Ok(())
    }

    #[inline]
    fn read_analog_keys(&mut self, reader: &mut Reader) -> Result<(), DecodeError> {
        let count = usize::from(reader.u8()?);
        if count > MAX_ANALOG_KEYS {
            return Err(reader.invalid("more than 64 keys"));
        }
        for _ in 0..count {
            let key = AnalogKey { code: reader.u16()?, depth: reader.u16()? };
            let keys = &mut self.analog_keys;
            match (keys.iter().position(|held| held.code == key.code), key.depth) {
                (Some(held), 0) => _ = keys.remove(held),
                (Some(held), _) => keys[held] = key,
                (None, 1..) if ANALOG_KEY_CODES.contains(&key.code) => keys.push(key),
                (None, _) => {}
            }
        }
        Ok(())
    }
}

/// Reads into place. Moving an array just after it has been filled would stall the processor.
#[inline]
fn read_floats(reader: &mut Reader, values: &mut [f32]) -> Result<(), DecodeError> {
    for value in values {
        *value = reader.finite_f32()?;
    }
    Ok(())
}

#[inline]
fn read_midi(reader: &mut Reader) -> Result<Midi, DecodeError> {
    let mut midi = Midi::default();
    for set in [&mut midi.notes, &mut midi.cc_up, &mut midi.cc_down] {
        *set = BitSet::from_mask(reader.bytes(set.mask().len())?);
    }
    for _ in 0..reader.u8()? {
        let [controller, value] = reader.array()?;
        if let Some(known) = midi.cc.get_mut(usize::from(controller)) {
            *known = value;
        }
    }
    midi.pitch_bend = reader.u16()?;
    Ok(midi)
}

#[inline]
fn read_nfc(reader: &mut Reader) -> Result<Nfc, DecodeError> {
    let span = u16::from(reader.u8()?) + 1;
    let mask = reader.bytes(span.div_ceil(8).into())?;
    Ok(Nfc { span, buttons: members(mask).filter(|&button| button < span.into()).collect() })
}
