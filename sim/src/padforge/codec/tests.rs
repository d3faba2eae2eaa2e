//! Pins the codecs to frames that PadForge's own code wrote or judged.

use padlink_golden::{bytes, rows};
use padlink_link::wire::device_list::DeviceList;
use padlink_link::wire::input::InputState;
use padlink_link::wire::output::Effect;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;

struct Codec<T> {
    file: &'static str,
    read: Decoder<T>,
    write: fn(Generation, &T) -> Vec<u8>,
    /// The generation that stands for PadForge's earliest code, for a given frame.
    earliest: fn(&[u8]) -> Generation,
}

const INPUT: Codec<InputState> =
    Codec { file: "input", read: read_input, write: write_input, earliest: |_| Generation::V3_4 };

const OUTPUT: Codec<Effect> = Codec {
    file: "output",
    read: read_effect,
    write: |generation, effect| write_effect(generation, effect).unwrap(),
    // That code lies between two releases: it has the player index, but no guide light.
    earliest: |frame| if frame.starts_with(&[5]) { Generation::V4_0 } else { Generation::V3_6 },
};

const LIST: Codec<DeviceList> = Codec {
    file: "device-list",
    read: read_list,
    write: |generation, list| write_list(generation, list, SMALL_LIST_BYTES),
    earliest: |_| Generation::V3_6,
};

#[test]
fn input_frames_hold() {
    INPUT.check();
}

#[test]
fn output_frames_hold() {
    OUTPUT.check();
}

#[test]
fn device_lists_hold() {
    LIST.check();
}

#[test]
fn the_first_generation_sees_the_records_alone() {
    for row in rows(LIST.file).iter().filter(|row| row["oldest_reads"]["expect"] == "accept") {
        let mut expected = row["oldest_reads"].clone();
        for device in expected["value"]["devices"].as_array_mut().unwrap() {
            let later = ["serial", "touchpad_fingers", "objects"];
            device.as_object_mut().unwrap().retain(|field, _| !later.contains(&field.as_str()));
        }
        let read = LIST.verdict(Generation::V3_4, &bytes(&row["hex"]));
        assert_eq!(read, expected, "{}", row["name"]);
    }
}

#[test]
fn the_middle_generations_end_their_lists_where_padforge_does() {
    let rows = rows(LIST.file);
    for (release, generation) in
        [("4.0", Generation::V4_0), ("4.1", Generation::V4_1), ("4.3", Generation::V4_3)]
    {
        let name = format!("generation {release}:");
        let row = rows.iter().find(|row| row["name"].as_str().unwrap().starts_with(&name)).unwrap();
        assert_eq!(
            LIST.encode(generation, &row["value"]).len(),
            bytes(&row["hex"]).len(),
            "{name}"
        );
    }
}

impl<T: Serialize + DeserializeOwned> Codec<T> {
    fn check(&self) {
        for row in rows(self.file) {
            let name = &row["name"];
            let frame = bytes(&row["hex"]);
            let earliest = (self.earliest)(&frame);
            assert_eq!(self.verdict(Generation::After5_2, &frame), verdict_of(&row), "{name}");
            if row["canonical"] == true {
                assert_eq!(self.encode(Generation::After5_2, &row["value"]), frame, "{name}");
            }
            if let Some(untrimmed) = row.get("encode_from") {
                assert_eq!(self.encode(Generation::After5_2, untrimmed), frame, "{name}");
            }
            if row["source"] == "padforge-oldest" {
                assert_eq!(self.encode(earliest, &row["value"]), frame, "{name}");
                assert_eq!(self.verdict(earliest, &frame), verdict_of(&row), "{name}");
            } else {
                let mut read = self.verdict(earliest, &frame);
                read["value"].as_object_mut().map(|value| value.remove("extended"));
                assert_eq!(read, verdict_of(&row["oldest_reads"]), "{name}");
            }
        }
    }

    fn encode(&self, generation: Generation, value: &Value) -> Vec<u8> {
        (self.write)(generation, &T::deserialize(value).unwrap())
    }

    fn verdict(&self, generation: Generation, frame: &[u8]) -> Value {
        verdict_of(&match (self.read)(generation, &mut Reader::new(self.file, frame)) {
            Ok(value) => json!({"expect": "accept", "value": value}),
            Err(_) => json!({"expect": "reject"}),
        })
    }
}

fn verdict_of(row: &Value) -> Value {
    json!({"expect": row["expect"], "value": comparable(&row["value"])})
}

/// Rounds floats to `f32`. A negative battery level becomes unknown, as a state cannot hold one.
fn comparable(value: &Value) -> Value {
    match value {
        Value::Number(n) if n.is_f64() => n.to_string().parse::<f32>().unwrap().into(),
        Value::Array(items) => items.iter().map(comparable).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|&(name, value)| name != "percent" || value.is_u64())
            .map(|(name, value)| (name.clone(), comparable(value)))
            .collect(),
        other => other.clone(),
    }
}
