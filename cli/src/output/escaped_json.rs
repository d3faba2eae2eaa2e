//! JSON that is safe to show on a terminal. All that we print goes through here.
//!
//! JSON requires only the controls below U+0020 to be escaped, and `serde_json` does no more.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::Formatter;

use super::escape::needs_escape;

/// Appends `value` to `bytes`.
pub(crate) fn write(bytes: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    value.serialize(&mut Serializer::with_formatter(bytes, Escaping))
}

pub(crate) fn to_string(value: &impl Serialize) -> serde_json::Result<String> {
    let mut bytes = Vec::new();
    write(&mut bytes, value)?;
    Ok(String::from_utf8(bytes).expect("JSON is UTF-8"))
}

struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        // This is on the path of printed input, whose text is nearly always plain.
        if fragment.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return writer.write_all(fragment.as_bytes());
        }
        let mut written = 0;
        for (start, character) in fragment.match_indices(needs_escape) {
            writer.write_all(&fragment.as_bytes()[written..start])?;
            for unit in character.encode_utf16() {
                write!(writer, "\\u{unit:04x}")?;
            }
            written = start + character.len();
        }
        writer.write_all(&fragment.as_bytes()[written..])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_and_values_are_escaped() {
        let text = to_string(&json!({"\u{7f}": "é\u{9b}\n\u{202e}🎮"})).unwrap();
        assert_eq!(text, r#"{"\u007f":"é\u009b\n\u202e🎮"}"#);
    }

    #[test]
    fn every_character_parses_back_to_itself() {
        let all = String::from_iter('\0'..=char::MAX);
        let text = to_string(&all).unwrap();
        assert!(!text.contains(needs_escape));
        assert!(serde_json::from_str::<String>(&text).unwrap() == all);
    }
}
