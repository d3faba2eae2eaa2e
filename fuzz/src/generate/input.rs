//! Input states.

use std::collections::BTreeSet;

use arbitrary::{Result, Unstructured};
use padlink_link::wire::BitSet;
use padlink_link::wire::input::{
    ANALOG_KEY_CODES, AnalogKey, Battery, Finger, InputState, IrPointer, Midi, Nfc, Touchpad,
};

use super::{float, maybe, several};

/// Neutral but for a few parts, as real states are.
pub(crate) fn input(source: &mut Unstructured) -> Result<InputState> {
    let mut state = InputState::default();
    for _ in 0..source.int_in_range(0..=7_u8)? {
        change_one_part(source, &mut state)?;
    }
    Ok(state)
}

fn change_one_part(source: &mut Unstructured, state: &mut InputState) -> Result<()> {
    match source.int_in_range(0..=20_u8)? {
        0 => state.buttons = bits(source, 256)?,
        1 => state.axes[source.choose_index(state.axes.len())?] = source.arbitrary()?,
        2 => state.sliders[source.choose_index(state.sliders.len())?] = source.arbitrary()?,
        3 => state.povs = source.arbitrary()?,
        4 => state.gyro = Some(vector(source)?),
        5 => state.accel = Some(vector(source)?),
        6 => {
            let percent = maybe(source, |source| source.int_in_range(0..=100))?;
            state.battery = build!(source, Battery::default() => percent = percent, charging);
        }
        7 => state.touchpads = several(source, 3, touchpad)?,
        8 => state.midi = Some(midi(source)?),
        9 => {
            let x = float(source)?;
            let y = float(source)?;
            state.ir = Some(build!(source, IrPointer::default() => x = x, y = y, calibrated));
        }
        10 => state.joycon_ir = float(source)?,
        11 => state.joycon2_mouse = [float(source)?, float(source)?],
        12 => state.accel_aux = Some(vector(source)?),
        13 => state.mouse_raw = source.arbitrary()?,
        14 => state.cap_sense = bits(source, 4)?,
        15 => {
            let span = source.int_in_range(1..=256)?;
            let buttons = bits(source, span.into())?;
            state.nfc = build!(source, Nfc::default() => span = span, buttons = buttons);
        }
        16 => state.gyro_aux = Some(vector(source)?),
        17 => state.ring_con = float(source)?,
        18 => state.analog_keys = analog_keys(source)?.into(),
        19 => state.mouse_wheel = source.arbitrary()?,
        _ => state.own_button_16 = true,
    }
    Ok(())
}

fn touchpad(source: &mut Unstructured) -> Result<Touchpad> {
    let finger = |source: &mut Unstructured| {
        Ok(build!(source, Finger::default() => down, x, y, pressure,
            id = Some(source.arbitrary()?).filter(|&id| id != -1),
        ))
    };
    Ok(build!(source, Touchpad::default() => clicked, fingers = several(source, 6, finger)?))
}

fn midi(source: &mut Unstructured) -> Result<Midi> {
    Ok(build!(source, Midi::default() => cc, pitch_bend,
        notes = bits(source, 128)?,
        cc_up = bits(source, 128)?,
        cc_down = bits(source, 128)?,
    ))
}

fn analog_keys(source: &mut Unstructured) -> Result<Vec<AnalogKey>> {
    let codes: BTreeSet<_> = several(source, 64, |source| source.int_in_range(ANALOG_KEY_CODES))?;
    let key = |code| {
        let depth = source.int_in_range(1..=u16::MAX)?;
        Ok(build!(source, AnalogKey::default() => code = code, depth = depth))
    };
    codes.into_iter().map(key).collect()
}

fn bits<const BYTES: usize>(source: &mut Unstructured, below: usize) -> Result<BitSet<BYTES>> {
    several(source, 4, |source| source.choose_index(below))
}

fn vector(source: &mut Unstructured) -> Result<[f32; 3]> {
    Ok([float(source)?, float(source)?, float(source)?])
}
