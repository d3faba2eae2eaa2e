//! Input frames. Blocks are numbered by their bit, and the extension's from 16.

use padlink_core::{Reader, Writer};
use padlink_link::wire::input::{AnalogKey, Finger, InputState, IrPointer, Midi, Touchpad};

use super::{Generation, KEY_CODES, Read, count, mask, ones, read_flag, read_mask};

const BASE_BLOCKS: usize = 16;
const EXTENSION: u8 = 0xE6;
const MAX_KEYS: usize = 64;

pub(crate) fn write_input(generation: Generation, state: &InputState) -> Vec<u8> {
    let known = generation.input_blocks();
    let mut frame = vec![1];
    write_blocks(&mut frame, state, 0..known.min(BASE_BLOCKS));
    let mut extension = vec![EXTENSION];
    if write_blocks(&mut extension, state, BASE_BLOCKS..known) {
        frame.extend(extension);
    }
    frame
}

/// Writes a mask and then its blocks. Says whether there were any.
fn write_blocks(out: &mut Vec<u8>, state: &InputState, blocks: std::ops::Range<usize>) -> bool {
    let mask_at = out.len();
    let mut present = 0_u16;
    out.extend([0, 0]);
    for block in blocks {
        if write_block(&mut Writer::new(out), state, block) {
            present |= 1 << (block % BASE_BLOCKS);
        }
    }
    out[mask_at..mask_at + 2].copy_from_slice(&present.to_le_bytes());
    present != 0
}

/// Writes one block, unless it has nothing to say. Returns whether the frame has the block.
fn write_block(out: &mut Writer<'_>, state: &InputState, block: usize) -> bool {
    let rest = |axis| if matches!(axis, 0 | 1 | 3 | 4) { 0x8000 } else { 0 };
    let moved = |axis| Some(state.axes[axis]).filter(|&value| value != rest(axis));
    match block {
        0 => return write_sparse(out, &std::array::from_fn::<_, 24, _>(moved)),
        1 => return write_sparse(out, &state.sliders.map(|value| (value != 0).then_some(value))),
        2 => return write_sparse(out, &state.povs),
        3 if !state.buttons.is_empty() => {
            let down = mask(0, state.buttons.iter());
            out.u8(count(down.len())).bytes(&down);
        }
        4 if let Some(gyro) = state.gyro => write_floats(out, &gyro),
        5 if let Some(accel) = state.accel => write_floats(out, &accel),
        6 if state.battery.percent.is_some() || state.battery.charging => {
            out.u8(state.battery.percent.unwrap_or(0xFF)).u8(state.battery.charging.into());
        }
        7 if !state.touchpads.is_empty() => write_touchpads(out, &state.touchpads),
        8 if let Some(midi) = &state.midi => write_midi(out, midi),
        9 if let Some(aim) = state.ir => write_floats(out, &[aim.x, aim.y]),
        10 if state.joycon_ir != 0.0 => write_floats(out, &[state.joycon_ir]),
        11 if state.joycon2_mouse != [0.0; 2] => write_floats(out, &state.joycon2_mouse),
        12 if let Some(accel) = state.accel_aux => write_floats(out, &accel),
        13 if state.mouse_raw != [0; 2] => write_pair(out, state.mouse_raw),
        14 if !state.cap_sense.is_empty() => {
            out.bytes(&mask(1, state.cap_sense.iter()));
        }
        15 if !state.nfc.buttons.is_empty() => {
            let span = usize::from(state.nfc.span).clamp(1, 256);
            let down = state.nfc.buttons.iter().filter(|&button| button < span);
            out.u8(count(span - 1)).bytes(&mask(span.div_ceil(8), down));
        }
        16 if let Some(gyro) = state.gyro_aux => write_floats(out, &gyro),
        17 if state.ring_con != 0.0 => write_floats(out, &[state.ring_con]),
        18 if !state.analog_keys.is_empty() => {
            out.u8(count(state.analog_keys.len().min(MAX_KEYS)));
            for key in state.analog_keys.iter().take(MAX_KEYS) {
                out.u16(key.code).u16(key.depth);
            }
        }
        19 if state.ir.is_some_and(|aim| aim.calibrated) => {}
        20 if state.mouse_wheel != [0; 2] => write_pair(out, state.mouse_wheel),
        21 if state.own_button_16 => {}
        _ => return false,
    }
    true
}

/// Writes a mask and the values that are present. Returns whether there were any.
fn write_sparse(out: &mut Writer<'_>, values: &[Option<u16>]) -> bool {
    if values.iter().all(Option::is_none) {
        return false;
    }
    let present = (0..values.len()).filter(|&index| values[index].is_some());
    out.bytes(&mask(values.len().div_ceil(8), present));
    for &value in values.iter().flatten() {
        out.u16(value);
    }
    true
}

fn write_floats(out: &mut Writer<'_>, values: &[f32]) {
    for &value in values {
        out.f32(value);
    }
}

fn write_pair(out: &mut Writer<'_>, [x, y]: [i32; 2]) {
    out.i32(x).i32(y);
}

fn write_touchpads(out: &mut Writer<'_>, pads: &[Touchpad]) {
    out.u8(count(pads.len()));
    for pad in pads {
        out.u8(count(pad.fingers.len())).u8(pad.clicked.into());
        for finger in &pad.fingers {
            out.u8(finger.down.into()).i16(finger.id.unwrap_or(-1));
            out.u16(finger.x).u16(finger.y).u16(finger.pressure);
        }
    }
}

fn write_midi(out: &mut Writer<'_>, midi: &Midi) {
    for set in [midi.notes, midi.cc_up, midi.cc_down] {
        out.bytes(&mask(16, set.iter()));
    }
    let turned = (0..).zip(midi.cc).filter(|&(_, value)| value != 0);
    let pairs: Vec<[u8; 2]> = turned.map(Into::into).collect();
    out.u8(count(pairs.len())).bytes(pairs.as_flattened()).u16(midi.pitch_bend);
}

pub(crate) fn read_input(generation: Generation, from: &mut Reader<'_>) -> Read<InputState> {
    if from.u8()? != 1 {
        return Err(from.invalid("unknown version"));
    }
    let known = generation.input_blocks();
    let mut state = InputState::default();
    for block in ones(from.bytes(2)?).filter(|&block| block < known) {
        read_block(generation, from, &mut state, block)?;
    }
    if known > BASE_BLOCKS && from.rest().len() > 2 && from.skip_if(&[EXTENSION]) {
        let blocks = ones(from.bytes(2)?).map(|bit| BASE_BLOCKS + bit);
        for block in blocks.filter(|&block| block < known) {
            read_block(generation, from, &mut state, block)?;
        }
    }
    Ok(state)
}

fn read_block(
    generation: Generation,
    from: &mut Reader<'_>,
    state: &mut InputState,
    block: usize,
) -> Read<()> {
    // The first decoder takes any float, and any battery level.
    let checked = generation > Generation::V3_4;
    match block {
        0 => read_sparse(from, &mut state.axes)?,
        1 => read_sparse(from, &mut state.sliders)?,
        2 => read_sparse(from, &mut state.povs)?,
        3 => state.buttons = ones(read_mask(from)?).collect(),
        4 => state.gyro = Some(read_floats(from, checked)?),
        5 => state.accel = Some(read_floats(from, checked)?),
        6 => {
            let percent = from.i8()?.min(if checked { 100 } else { i8::MAX });
            state.battery.percent = percent.try_into().ok();
            state.battery.charging = read_flag(from)?;
        }
        7 => state.touchpads = (0..from.u8()?).map(|_| read_touchpad(from)).collect::<Read<_>>()?,
        8 => state.midi = Some(read_midi(from)?),
        9 => {
            let aim = state.ir.insert(IrPointer::default());
            [aim.x, aim.y] = read_floats(from, checked)?;
        }
        10 => [state.joycon_ir] = read_floats(from, checked)?,
        11 => state.joycon2_mouse = read_floats(from, checked)?,
        12 => state.accel_aux = Some(read_floats(from, checked)?),
        13 => state.mouse_raw = [from.i32()?, from.i32()?],
        14 => state.cap_sense = ones(&[from.u8()? & 0x0F]).collect(),
        15 => {
            state.nfc.span = u16::from(from.u8()?) + 1;
            let span = usize::from(state.nfc.span);
            state.nfc.buttons = ones(from.bytes(span.div_ceil(8))?).filter(|&n| n < span).collect();
        }
        16 => state.gyro_aux = Some(read_floats(from, checked)?),
        17 => [state.ring_con] = read_floats(from, checked)?,
        18 => state.analog_keys = read_keys(from)?.into(),
        19 => state.ir.iter_mut().for_each(|aim| aim.calibrated = true),
        20 => state.mouse_wheel = [from.i32()?, from.i32()?],
        _ => state.own_button_16 = true,
    }
    Ok(())
}

fn read_sparse<T: From<u16>>(from: &mut Reader<'_>, values: &mut [T]) -> Read<()> {
    let length = values.len();
    for index in ones(from.bytes(length.div_ceil(8))?).filter(|&index| index < length) {
        values[index] = from.u16()?.into();
    }
    Ok(())
}

fn read_floats<const N: usize>(from: &mut Reader<'_>, checked: bool) -> Read<[f32; N]> {
    let mut values = [0.0; N];
    for value in &mut values {
        *value = if checked { from.finite_f32()? } else { f32::from_bits(from.u32()?) };
    }
    Ok(values)
}

fn read_touchpad(from: &mut Reader<'_>) -> Read<Touchpad> {
    let mut pad = Touchpad::default();
    let fingers = from.u8()?;
    pad.clicked = read_flag(from)?;
    for _ in 0..fingers {
        let mut finger = Finger::default();
        finger.down = read_flag(from)?;
        finger.id = Some(from.i16()?).filter(|&id| id != -1);
        finger.x = from.u16()?;
        finger.y = from.u16()?;
        finger.pressure = from.u16()?;
        pad.fingers.push(finger);
    }
    Ok(pad)
}

fn read_midi(from: &mut Reader<'_>) -> Read<Midi> {
    let mut midi = Midi::default();
    for set in [&mut midi.notes, &mut midi.cc_up, &mut midi.cc_down] {
        *set = ones(from.bytes(16)?).collect();
    }
    for _ in 0..from.u8()? {
        let [controller, value] = from.array()?;
        if let Some(level) = midi.cc.get_mut(usize::from(controller)) {
            *level = value;
        }
    }
    midi.pitch_bend = from.u16()?;
    Ok(midi)
}

fn read_keys(from: &mut Reader<'_>) -> Read<Vec<AnalogKey>> {
    let mut keys = Vec::<AnalogKey>::new();
    let announced = from.u8()?;
    if usize::from(announced) > MAX_KEYS {
        return Err(from.invalid("too many keys"));
    }
    for _ in 0..announced {
        let mut key = AnalogKey::default();
        key.code = from.u16()?;
        key.depth = from.u16()?;
        match keys.iter_mut().find(|held| held.code == key.code) {
            Some(held) => *held = key,
            None => keys.push(key),
        }
        keys.retain(|key| key.depth != 0 && KEY_CODES.contains(&key.code));
    }
    Ok(keys)
}
