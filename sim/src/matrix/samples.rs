//! One example of each thing that a payload can carry.

use crate::padforge::Generation::{self, After5_2, V3_4, V3_6, V4_0, V4_1, V4_3, V5_2, V6_0};

/// A name, the first generation with which it must work, and the fields of its JSON form.
pub(super) type Sample = (&'static str, Generation, &'static str);

pub(super) const INPUT: &[Sample] = &[
    ("Axes", V3_4, r#""axes": {"0": 1, "23": 65535}"#),
    ("Sliders", V3_4, r#""sliders": {"7": 9}"#),
    ("Hats", V3_4, r#""povs": {"0": 0, "3": 27000}"#),
    ("Buttons", V3_4, r#""buttons": [0, 255]"#),
    ("Gyro", V3_4, r#""gyro": [0.5, -1, 2]"#),
    ("Accelerometer", V3_4, r#""accel": [0, 9.8, 0.1]"#),
    ("Battery", V3_4, r#""battery": {"percent": 40, "charging": true}"#),
    ("Touchpads", V3_4, r#""touchpads": [{"fingers": [{"down": true, "id": 3, "x": 5}]}]"#),
    ("MIDI", V3_4, r#""midi": {"notes": [60], "cc": {"7": 99}, "pitch_bend": 12}"#),
    ("IR pointer", V3_6, r#""ir": {"x": 0.5, "y": -0.5}"#),
    ("Joy-Con camera", V3_6, r#""joycon_ir": 0.25"#),
    ("Joy-Con 2 mouse", V3_6, r#""joycon2_mouse": [3, -4]"#),
    ("Second accelerometer", V4_0, r#""accel_aux": [1, 2, 3]"#),
    ("Mouse counts", V4_0, r#""mouse_raw": [40, -2]"#),
    ("Capacitive touch", V4_1, r#""cap_sense": [0, 3]"#),
    ("NFC tags", V4_1, r#""nfc": {"span": 9, "buttons": [0, 8]}"#),
    ("Second gyro", V4_1, r#""gyro_aux": [3, 2, 1]"#),
    ("Ring-Con", V5_2, r#""ring_con": -0.5"#),
    ("Analog keys", V5_2, r#""analog_keys": [{"code": 4, "depth": 300}]"#),
    ("Calibrated aim", V5_2, r#""ir": {"x": 0, "y": 1, "calibrated": true}"#),
    ("Mouse wheels", After5_2, r#""mouse_wheel": [120, -120]"#),
    ("Button 16 apart from the pad click", After5_2, r#""own_button_16": true"#),
];

pub(super) const DEVICE: &[Sample] = &[
    ("Name and model", V3_4, r#""vendor_id": 1, "product_id": 2, "device_type": 22"#),
    ("Motors and sensors", V3_4, r#""rumble": true, "haptic": true, "gyro": true"#),
    ("Serial number", V3_6, r#""serial": "a1:b2""#),
    ("Finger counts", V3_6, r#""touchpad_fingers": [2, 1]"#),
    ("Input names", V3_6, r#""objects": [{"name": "Clutch", "index": 2, "type_flags": 2}]"#),
    ("Second accelerometer", V4_0, r#""accel_aux": true"#),
    ("Raw buttons", V4_0, r#""raw_buttons": 40"#),
    ("NFC reader and second gyro", V4_1, r#""nfc_reader": true, "gyro_aux": true"#),
    ("Raw axes", V4_1, r#""raw_axes": 9, "extra_axes": true"#),
    ("Which inputs exist", V4_3, r#""supported_buttons": [0, 9], "supported_axes": [1]"#),
    ("SDL GUID", V4_3, r#""sdl_guid": "030000005e0400008e02000014010000""#),
    ("Touchpad traits", V5_2, r#""touchpad_pressure": false, "touchpad_click": true"#),
    ("Layout", V5_2, r#""gamepad_layout": false"#),
    ("Having no axes", V5_2, r#""supported_axes": []"#),
    ("Key order", V5_2, r#""analog_key_order": [26, 4]"#),
    ("Resting axes", V5_2, r#""rest_mask": 6"#),
    ("DualShock 3 identity", V5_2, r#""ds3_identity": "00:1b:fb""#),
    ("Capacitive channels", V5_2, r#""cap_sense_mask": 3"#),
    ("Voice phrases", After5_2, r#""voice_phrases": true"#),
    ("Link type and firmware", V6_0, r#""link_type": "bluetooth", "firmware": "2.24""#),
];

pub(super) const OUTPUT: &[Sample] = &[
    ("Sony report", V3_4, r#""kind": "sony_effect", "body": "03004080""#),
    ("Vibration", V3_4, r#""kind": "vibration", "left": 9, "right_trigger": 7, "gain": 255"#),
    ("Wheel force", V3_4, r#""kind": "wheel", "force": -900, "range_degrees": 540"#),
    ("Haptic tone", V3_6, r#""kind": "haptic_tone", "frequency_hz": 160, "amplitude": 0.5"#),
    ("Player number", V4_0, r#""kind": "player_index", "player": 3"#),
    ("Guide light", V4_0, r#""kind": "guide_led", "percent": 40"#),
    ("Leaving a wheel's range alone", V5_2, r#""kind": "wheel", "keep_range": true"#),
    ("Falcon settings", After5_2, r#""kind": "vibration", "falcon": {"spring": 30}"#),
    ("Wheel centring", After5_2, r#""kind": "wheel", "centering": {"level": 200}"#),
];
