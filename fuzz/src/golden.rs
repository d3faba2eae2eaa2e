//! Seeds from the golden frames.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde_json::{Deserializer, Value};

pub(crate) fn rows(name: &str) -> Vec<Value> {
    let frames = Path::new(env!("CARGO_MANIFEST_DIR")).join("../golden/frames");
    let file = File::open(frames.join(name).with_extension("jsonl")).expect("a golden file");
    let rows = Deserializer::from_reader(BufReader::new(file)).into_iter();
    rows.map(|row| row.expect("a golden row is JSON")).collect()
}

/// Each row's frame.
pub(crate) fn frames(name: &str) -> Vec<Vec<u8>> {
    rows(name).iter().map(|row| bytes(&row["hex"])).collect()
}

/// Each decoded value, as JSON text.
pub(crate) fn values(name: &str) -> Vec<Vec<u8>> {
    rows(name).iter().filter_map(|row| Some(row.get("value")?.to_string().into())).collect()
}

pub(crate) fn bytes(digits: &Value) -> Vec<u8> {
    hex::serde::deserialize(digits).expect("a string of hex digits")
}
