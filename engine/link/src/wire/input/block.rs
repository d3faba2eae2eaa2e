//! The blocks of an input frame, numbered by their bit in the block mask. The extension mask's
//! bits follow on from 16.

/// The number of the first block of the extension.
pub(super) const FIRST_EXTENSION: usize = 16;

named_constants! { usize, "block":
    AXES = 0 "axes",
    SLIDERS = 1 "sliders",
    HATS = 2 "hats",
    BUTTONS = 3 "buttons",
    GYRO = 4 "gyro",
    ACCEL = 5 "accelerometer",
    BATTERY = 6 "battery",
    TOUCHPADS = 7 "touchpads",
    MIDI = 8 "MIDI",
    IR = 9 "IR pointer",
    JOYCON_IR = 10 "Joy-Con camera",
    JOYCON2_MOUSE = 11 "Joy-Con 2 mouse",
    ACCEL_AUX = 12 "second accelerometer",
    MOUSE_RAW = 13 "mouse counts",
    CAP_SENSE = 14 "capacitive sensors",
    NFC = 15 "NFC",
    GYRO_AUX = 16 "second gyro",
    RING_CON = 17 "Ring-Con",
    ANALOG_KEYS = 18 "analog keys",
    IR_CALIBRATED = 19 "IR calibration",
    MOUSE_WHEEL = 20 "mouse wheels",
    OWN_BUTTON_16 = 21 "own button 16",
}
