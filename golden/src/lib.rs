//! Loads the golden frames in `frames/` for the tests in `tests/`.
//!
//! The files are fixtures, so anything wrong with one is a panic that fails the test.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// The rows of `frames/<file>.jsonl`, in order.
pub fn rows(file: &str) -> Vec<Value> {
    let path = format!("{}/frames/{file}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{path}: {error}"));
    text.lines().map(parse).collect()
}

/// The rows of a file that have this `kind`. There is at least one.
pub fn rows_of(file: &str, kind: &str) -> Vec<Value> {
    let found: Vec<_> = rows(file).into_iter().filter(|row| row["kind"] == kind).collect();
    assert!(!found.is_empty(), "{file} has no row of kind {kind}");
    found
}

/// A value of a row, as any type that JSON can hold.
#[track_caller]
pub fn get<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap_or_else(|error| panic!("{value}: {error}"))
}

/// As [`bytes`], when there are exactly `N`.
#[track_caller]
pub fn array<const N: usize>(digits: &Value) -> [u8; N] {
    bytes(digits).try_into().unwrap_or_else(|_| panic!("{digits} is not {N} bytes"))
}

/// The bytes that a JSON string of hex digits stands for, as in `bytes(&row["hex"])`.
#[track_caller]
pub fn bytes(digits: &Value) -> Vec<u8> {
    match digits.as_str().map(hex::decode) {
        Some(Ok(bytes)) => bytes,
        _ => panic!("{digits} is not a string of hex digits"),
    }
}
