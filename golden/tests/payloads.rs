//! Every row of a payload or a beacon, through the byte codecs and the JSON forms.

use std::fmt::{Debug, Write};

use padlink_core::DecodeError;
use padlink_golden::{bytes, rows};
use padlink_link::wire::assignments::Message;
use padlink_link::wire::beacon::Beacon;
use padlink_link::wire::device_list::{DeviceList, ListBudget};
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

trait Payload: Serialize + DeserializeOwned + PartialEq + Debug {
    const FILE: &str;
    const ROWS: usize;

    fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError>;

    fn to_bytes(&self) -> Vec<u8>;

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a payload serializes")
    }
}

macro_rules! payload_tests {
    ($module:ident: $type:ty, $file:literal, $rows:literal, $append:expr) => {
        impl Payload for $type {
            const FILE: &str = $file;
            const ROWS: usize = $rows;

            fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
                Self::decode(bytes)
            }

            fn to_bytes(&self) -> Vec<u8> {
                let mut out = Vec::new();
                $append(self, &mut out);
                out
            }
        }

        mod $module {
            use super::*;

            #[test]
            fn every_row_holds() {
                check_rows::<$type>();
            }

            #[test]
            fn damaged_frames_are_refused_or_encode_stably() {
                check_damaged_frames::<$type>();
            }

            #[test]
            fn decoded_forms() {
                insta::assert_snapshot!(describe_rows::<$type>());
            }
        }
    };
}

payload_tests!(input: InputState, "input", 94, InputState::encode);
payload_tests!(output: Effect, "output", 87, Effect::encode);
payload_tests!(device_list: DeviceList, "device-list", 87, append_list);
payload_tests!(beacon: Beacon, "beacon", 26, append_beacon);
payload_tests!(assignments: Message, "assignments", 40, append_message);

fn append_list(list: &DeviceList, out: &mut Vec<u8>) {
    out.extend(list.encode(ListBudget::Handshake));
}

fn append_beacon(beacon: &Beacon, out: &mut Vec<u8>) {
    out.extend(beacon.encode());
}

fn append_message(message: &Message, out: &mut Vec<u8>) {
    out.extend(message.encode());
}

fn check_rows<P: Payload>() {
    let rows = rows(P::FILE);
    assert_eq!(rows.len(), P::ROWS);
    for row in &rows {
        let name = &row["name"];
        let frame = bytes(&row["hex"]);
        let decoded = P::from_bytes(&frame);
        assert_eq!(row["expect"], if decoded.is_ok() { "accept" } else { "reject" }, "{name}");
        let Ok(decoded) = decoded else { continue };

        let parse =
            |json: &Value| P::deserialize(json).unwrap_or_else(|why| panic!("{name}: {why}"));
        let printed = serde_json::from_str(&decoded.to_json()).expect("JSON parses");
        assert_eq!(with_f32_precision(printed), with_f32_precision(row["value"].clone()), "{name}");
        assert_eq!(parse(&row["value"]), decoded, "{name}");
        if row["canonical"] == true {
            assert_eq!(parse(&row["value"]).to_bytes(), frame, "{name}");
        }
        if let Some(untrimmed) = row.get("encode_from") {
            assert_eq!(parse(untrimmed).to_bytes(), frame, "{name}");
        }
    }
}

/// Cuts and flips each short frame at every byte. Whatever still decodes must come through its
/// JSON unchanged, and encode to a frame that decodes and encodes to itself.
fn check_damaged_frames<P: Payload>() {
    for frame in rows(P::FILE).iter().map(|row| bytes(&row["hex"])).filter(|f| f.len() <= 160) {
        for at in 0..frame.len() {
            let mut flipped = frame.clone();
            flipped[at] ^= 1 << (at % 8);
            for damaged in [&frame[..at], &flipped] {
                let Ok(decoded) = P::from_bytes(damaged) else { continue };
                let context = hex::encode(damaged);
                let reread: P = serde_json::from_str(&decoded.to_json()).expect(&context);
                assert_eq!(reread, decoded, "{context}");
                let encoded = decoded.to_bytes();
                assert_eq!(
                    P::from_bytes(&encoded).expect(&context).to_bytes(),
                    encoded,
                    "{context}"
                );
            }
        }
    }
}

fn describe_rows<P: Payload>() -> String {
    let mut text = String::new();
    for row in rows(P::FILE) {
        let form = match P::from_bytes(&bytes(&row["hex"])) {
            Ok(decoded) => decoded.to_json(),
            Err(error) => format!("refused: {error}"),
        };
        writeln!(text, "{}\n  {form}", row["name"]).expect("a String takes any text");
    }
    text
}

/// Two decimals can stand for one `f32`, so floats are compared after rounding to it.
fn with_f32_precision(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            number.to_string().parse::<f32>().expect("a JSON number is a float").into()
        }
        Value::Array(items) => items.into_iter().map(with_f32_precision).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name, with_f32_precision(value))).collect()
        }
        other => other,
    }
}
