//! What people are told about JSON that describes no payload.

use padlink_link::wire::device_list::{DeviceInfo, device_type};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use serde::de::DeserializeOwned;

fn refusals<T: DeserializeOwned + std::fmt::Debug>(lines: &[&str]) -> String {
    let refusal = |line: &&str| {
        format!("{line:.80}\n  {}\n", serde_json::from_str::<T>(line).expect_err(line))
    };
    lines.iter().map(refusal).collect()
}

#[test]
fn bad_input() {
    let keys = vec![r#"{"code":4,"depth":1}"#; 65].join(",");
    let refusals = refusals::<InputState>(&[
        r#"[]"#,
        r#"{"button":[0]}"#,
        r#"{"buttons":[0],"buttons":[1]}"#,
        r#"{"buttons":[256]}"#,
        r#"{"buttons":["south"]}"#,
        r#"{"axes":{"24":0}}"#,
        r#"{"axes":{"0":65536}}"#,
        r#"{"axes":{"0":0.5}}"#,
        r#"{"axes":[0]}"#,
        r#"{"povs":{"0":-1}}"#,
        r#"{"gyro":[0,0]}"#,
        r#"{"gyro":[0,0,1e39]}"#,
        r#"{"battery":{"percent":101}}"#,
        r#"{"touchpads":[{"fingers":[{"x":-1}]}]}"#,
        r#"{"cap_sense":[4]}"#,
        r#"{"nfc":{"span":2,"buttons":[2]}}"#,
        r#"{"analog_keys":[{"code":0,"depth":1}]}"#,
        &format!(r#"{{"analog_keys":[{keys}]}}"#),
    ]);
    insta::assert_snapshot!(refusals);
}

#[test]
fn bad_effects() {
    let refusals = refusals::<Effect>(&[
        r#"{"left":1}"#,
        r#"{"kind":"rumble"}"#,
        r#"{"kind":"vibration","left":70000}"#,
        r#"{"kind":"player_index","player":1,"percent":1}"#,
        r#"{"kind":"sony_effect","body":""}"#,
        r#"{"kind":"sony_effect","body":"xy"}"#,
        &format!(r#"{{"kind":"sony_effect","body":"{}"}}"#, "00".repeat(257)),
        r#"{"kind":"haptic_tone","frequency_hz":100,"amplitude":2}"#,
        r#"{"kind":"guide_led","percent":101}"#,
    ]);
    insta::assert_snapshot!(refusals);
}

#[test]
fn bad_devices() {
    let refusals = refusals::<DeviceInfo>(&[
        r#"{"name":"Pad"}"#,
        r#"{"id":"a","name":"Pad","vendor_id":"045e"}"#,
        r#"{"id":"a","name":"Pad","supported_axes":[2040]}"#,
        r#"{"id":"a","name":"Pad","objects":[{"name":"X","guid":"1"}]}"#,
    ]);
    insta::assert_snapshot!(refusals);
}

#[test]
fn a_device_needs_only_an_id_and_a_name() {
    let device: DeviceInfo = serde_json::from_str(r#"{"id":"a","name":"Pad"}"#).unwrap();
    assert_eq!(device.device_type, device_type::GAMEPAD);
}
