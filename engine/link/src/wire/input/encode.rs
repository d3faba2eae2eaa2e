//! Writes an input frame.

use padlink_core::Writer;

use super::{
    Battery, CAP_SENSE_CHANNELS, EXTENSION_MARKER, FORMAT_VERSION, InputState, MAX_ANALOG_KEYS,
    Midi, Nfc, Touchpad, axis, block,
};
use crate::wire::bit_set::{pack, pack_byte, set_bits};
use crate::wire::{counted, finite};

impl InputState {
    /// Appends this state's frame to `out`, and allocates only if `out` has to grow.
    ///
    /// The frame always decodes: a float that is not finite is sent as zero, and a list is cut
    /// to the length that the format allows.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let moved_axes = self.moved_axes();
        let blocks = self.blocks(moved_axes);
        let [base_low, base_high, extension_low, extension_high] = blocks.to_le_bytes();

        out.extend_from_slice(&[FORMAT_VERSION, base_low, base_high]);
        self.write_base_blocks(blocks, moved_axes, out);
        if blocks >> block::FIRST_EXTENSION != 0 {
            out.extend_from_slice(&[EXTENSION_MARKER, extension_low, extension_high]);
            self.write_extension_blocks(blocks, out);
        }
    }

    /// The mask of the blocks that differ from neutral, and so must be sent.
    fn blocks(&self, moved_axes: u32) -> u32 {
        let bit = |block: usize, present: bool| u32::from(present) << block;
        bit(block::AXES, moved_axes != 0)
            | bit(block::SLIDERS, self.sliders != [0; 8])
            | bit(block::HATS, self.povs.iter().any(Option::is_some))
            | bit(block::BUTTONS, !self.buttons.is_empty())
            | bit(block::GYRO, self.gyro.is_some())
            | bit(block::ACCEL, self.accel.is_some())
            | bit(block::BATTERY, self.battery != Battery::default())
            | bit(block::TOUCHPADS, !self.touchpads.is_empty())
            | bit(block::MIDI, self.midi.is_some())
            | bit(block::IR, self.ir.is_some())
            | bit(block::JOYCON_IR, finite(self.joycon_ir) != 0.0)
            | bit(block::JOYCON2_MOUSE, self.joycon2_mouse.map(finite) != [0.0; 2])
            | bit(block::ACCEL_AUX, self.accel_aux.is_some())
            | bit(block::MOUSE_RAW, self.mouse_raw != [0; 2])
            | bit(block::CAP_SENSE, self.touched_channels() != 0)
            | bit(block::NFC, !self.nfc.buttons.is_empty())
            | bit(block::GYRO_AUX, self.gyro_aux.is_some())
            | bit(block::RING_CON, finite(self.ring_con) != 0.0)
            | bit(block::ANALOG_KEYS, !self.analog_keys.is_empty())
            | bit(block::IR_CALIBRATED, self.ir.is_some_and(|ir| ir.calibrated))
            | bit(block::MOUSE_WHEEL, self.mouse_wheel != [0; 2])
            | bit(block::OWN_BUTTON_16, self.own_button_16)
    }

    /// This is no loop over the mask, since the compiler would then prepare every block ahead of
    /// it, present or not.
    fn write_base_blocks(&self, blocks: u32, moved_axes: u32, out: &mut Vec<u8>) {
        let has = |block: usize| blocks >> block & 1 == 1;
        let writer = &mut Writer::new(out);
        if has(block::AXES) {
            write_masked::<3>(writer, moved_axes, &self.axes);
        }
        if has(block::SLIDERS) {
            let moved = self.sliders.map(|slider| slider != 0);
            write_masked::<1>(writer, pack(moved), &self.sliders);
        }
        if has(block::HATS) {
            let held = self.povs.map(|hat| hat.is_some());
            write_masked::<1>(writer, pack(held), &self.povs.map(Option::unwrap_or_default));
        }
        if has(block::BUTTONS) {
            let (count, mask) = counted(self.buttons.shortest_mask());
            writer.u8(count).bytes(mask);
        }
        write_sensor(writer, self.gyro);
        write_sensor(writer, self.accel);
        if has(block::BATTERY) {
            let Battery { percent, charging } = self.battery;
            let percent = percent.map_or(-1, |percent| percent.min(100).cast_signed());
            writer.bytes(&[percent.cast_unsigned(), charging.into()]);
        }
        if has(block::TOUCHPADS) {
            write_touchpads(writer, &self.touchpads);
        }
        if let Some(midi) = &self.midi {
            write_midi(writer, midi);
        }
        if let Some(ir) = self.ir {
            write_floats(writer, [ir.x, ir.y]);
        }
        if has(block::JOYCON_IR) {
            write_floats(writer, [self.joycon_ir]);
        }
        if has(block::JOYCON2_MOUSE) {
            write_floats(writer, self.joycon2_mouse);
        }
        write_sensor(writer, self.accel_aux);
        if has(block::MOUSE_RAW) {
            write_pair(writer, self.mouse_raw);
        }
        if has(block::CAP_SENSE) {
            writer.u8(self.touched_channels());
        }
        if has(block::NFC) {
            write_nfc(writer, &self.nfc);
        }
    }

    /// The blocks that are not named here have no bytes. Their bit in the mask is their value.
    fn write_extension_blocks(&self, blocks: u32, out: &mut Vec<u8>) {
        let has = |block: usize| blocks >> block & 1 == 1;
        let writer = &mut Writer::new(out);
        write_sensor(writer, self.gyro_aux);
        if has(block::RING_CON) {
            write_floats(writer, [self.ring_con]);
        }
        if has(block::ANALOG_KEYS) {
            self.write_analog_keys(writer);
        }
        if has(block::MOUSE_WHEEL) {
            write_pair(writer, self.mouse_wheel);
        }
    }

    /// The mask of the axes that are not at rest. A gamepad's are all among the first eight, so each
    /// eight are first compared at once.
    fn moved_axes(&self) -> u32 {
        let (eights, _) = self.axes.as_chunks::<8>();
        let (neutral_eights, _) = axis::NEUTRAL.as_chunks::<8>();
        let mut mask = [0; 4];
        for ((byte, now), rest) in mask.iter_mut().zip(eights).zip(neutral_eights) {
            if now != rest {
                *byte = pack_byte::<8>(std::array::from_fn(|axis| now[axis] != rest[axis]));
            }
        }
        u32::from_le_bytes(mask)
    }

    fn touched_channels(&self) -> u8 {
        self.cap_sense.mask()[0] & CAP_SENSE_CHANNELS
    }

    fn write_analog_keys(&self, writer: &mut Writer) {
        let keys = self.analog_keys.get(..MAX_ANALOG_KEYS).unwrap_or(&self.analog_keys);
        let (count, keys) = counted(keys);
        writer.u8(count);
        for key in keys {
            writer.u16(key.code).u16(key.depth);
        }
    }
}

#[inline]
fn write_masked<const MASK_BYTES: usize>(writer: &mut Writer, mask: u32, values: &[u16]) {
    writer.bytes(&mask.to_le_bytes()[..MASK_BYTES]);
    for index in set_bits(mask) {
        writer.u16(values[index]);
    }
}

#[inline]
fn write_sensor(writer: &mut Writer, reading: Option<[f32; 3]>) {
    if let Some(values) = reading {
        write_floats(writer, values);
    }
}

#[inline]
fn write_floats<const N: usize>(writer: &mut Writer, values: [f32; N]) {
    writer.bytes(values.map(|value| finite(value).to_le_bytes()).as_flattened());
}

fn write_pair(writer: &mut Writer, [first, second]: [i32; 2]) {
    writer.i32(first).i32(second);
}

#[inline]
fn write_touchpads(writer: &mut Writer, pads: &[Touchpad]) {
    let (count, pads) = counted(pads);
    writer.u8(count);
    for pad in pads {
        let (count, fingers) = counted(&pad.fingers);
        writer.bytes(&[count, pad.clicked.into()]);
        for finger in fingers {
            let id = finger.id.unwrap_or(-1).cast_unsigned();
            let numbers = [id, finger.x, finger.y, finger.pressure].map(u16::to_le_bytes);
            let mut bytes = [finger.down.into(); 9];
            bytes[1..].copy_from_slice(numbers.as_flattened());
            writer.bytes(&bytes);
        }
    }
}

fn write_midi(writer: &mut Writer, midi: &Midi) {
    writer.bytes(midi.notes.mask()).bytes(midi.cc_up.mask()).bytes(midi.cc_down.mask());
    writer.u8(midi.cc.iter().map(|&value| u8::from(value != 0)).sum());
    for (controller, value) in (0..).zip(midi.cc).filter(|&(_, value)| value != 0) {
        writer.u8(controller).u8(value);
    }
    writer.u16(midi.pitch_bend);
}

fn write_nfc(writer: &mut Writer, nfc: &Nfc) {
    // A span that is too small grows, so that no tag is lost.
    let highest_down = nfc.buttons.iter().last().unwrap_or(0);
    let last = usize::from(nfc.span.saturating_sub(1)).max(highest_down);
    let last = u8::try_from(last).unwrap_or(u8::MAX);
    writer.u8(last).bytes(&nfc.buttons.mask()[..=usize::from(last / 8)]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::input::{AnalogKey, Finger};

    fn received(state: &InputState) -> InputState {
        let mut frame = Vec::new();
        state.encode(&mut frame);
        InputState::decode(&frame).unwrap()
    }

    #[test]
    fn floats_that_are_not_finite_are_sent_as_zero() {
        let gyro = Some([f32::NAN, 1.5, f32::INFINITY]);
        let state = received(&InputState { gyro, ring_con: f32::NAN, ..InputState::default() });
        assert_eq!((state.gyro, state.ring_con), (Some([0.0, 1.5, 0.0]), 0.0));
    }

    #[test]
    fn long_lists_are_cut_to_what_the_format_allows() {
        let mut state = InputState::default();
        state.analog_keys.extend((1..=70).map(|code| AnalogKey { code, depth: 1 }));
        state.touchpads.resize(300, Touchpad::default());
        state.touchpads[0].fingers.resize(300, Finger::default());
        let InputState { analog_keys, touchpads, .. } = received(&state);
        assert_eq!(
            [analog_keys.len(), touchpads.len(), touchpads[0].fingers.len()],
            [64, 255, 255]
        );
    }

    #[test]
    fn an_nfc_span_is_made_to_fit_its_tags_and_its_byte() {
        for (span, sent) in [(0, 10), (12, 12), (999, 256)] {
            let nfc = Nfc { span, buttons: [9].into_iter().collect() };
            let state = received(&InputState { nfc, ..InputState::default() });
            assert_eq!(state.nfc, Nfc { span: sent, ..nfc });
        }
    }

    #[test]
    fn a_frame_is_appended() {
        let mut out = vec![0xAA];
        InputState::default().encode(&mut out);
        assert_eq!(out, [0xAA, 1, 0, 0]);
    }
}
