//! The JSON form of an input state.

use super::field::{at_most, between};
use super::json_object;
use crate::wire::input::{
    ANALOG_KEY_CODES, AnalogKey, Battery, Finger, InputState, IrPointer, MAX_ANALOG_KEYS, Midi,
    Nfc, Touchpad,
};

json_object!(InputState = InputState::default(), {
    sparse axes,
    sparse sliders,
    sparse povs,
    sparse buttons,
    sparse gyro,
    sparse accel,
    sparse battery,
    sparse touchpads: at_most(255),
    sparse midi,
    sparse ir,
    sparse joycon_ir,
    sparse joycon2_mouse,
    sparse accel_aux,
    sparse mouse_raw,
    sparse cap_sense: between(0, 3),
    sparse nfc,
    sparse gyro_aux,
    sparse ring_con,
    sparse analog_keys: at_most(MAX_ANALOG_KEYS),
    sparse mouse_wheel,
    sparse own_button_16,
});

json_object!(Battery = Battery::default(), {
    sparse percent: between(0, 100),
    sparse charging,
});

json_object!(Touchpad = Touchpad::default(), {
    sparse clicked,
    always fingers: at_most(255),
});

json_object!(Finger = Finger::default(), {
    sparse down,
    sparse id,
    sparse x,
    sparse y,
    sparse pressure,
} then drop_absent_id);

json_object!(Midi = Midi::default(), {
    sparse notes,
    sparse cc_up,
    sparse cc_down,
    sparse cc,
    always pitch_bend,
});

json_object!(IrPointer = IrPointer::default(), {
    required x,
    required y,
    sparse calibrated,
});

json_object!(Nfc = Nfc::default(), {
    required span: between(1, 256),
    required buttons,
} then check_span);

json_object!(AnalogKey = AnalogKey::default(), {
    required code: between(*ANALOG_KEY_CODES.start(), *ANALOG_KEY_CODES.end()),
    required depth,
});

fn drop_absent_id(finger: &mut Finger) -> Result<(), String> {
    finger.id.take_if(|id| *id == -1);
    Ok(())
}

fn check_span(nfc: &mut Nfc) -> Result<(), String> {
    match nfc.buttons.iter().find(|&button| button >= nfc.span.into()) {
        Some(button) => Err(format!("buttons: {button} is not below the span of {}", nfc.span)),
        None => Ok(()),
    }
}
