//! Decoded values against what the reference says they are. A round trip cannot see two swapped
//! fields of one width, and this can.
//!
//! A row's `describes` and our JSON are each flattened to their keys and values, in order.

use padlink_drpc::Version;

use crate::Row;

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Key(String),
    /// A number, or the name of a variant.
    Word(String),
    Text(String),
}
use Token::{Key, Text, Word};

/// Reads both notations. They differ in quotes, and in whether `=` or `:` follows a key.
fn tokens(mut source: &str) -> Vec<Token> {
    let is_word = |it: char| it.is_alphanumeric() || "_-".contains(it);
    let mut tokens = Vec::new();
    while let Some(first) = source.chars().next() {
        let length = source.find(|it| !is_word(it)).unwrap_or(source.len());
        if length > 0 {
            tokens.push(Word(source[..length].into()));
            source = &source[length..];
            continue;
        }
        source = &source[first.len_utf8()..];
        match (first, tokens.last_mut()) {
            ('"' | '\'', _) => tokens.push(Text(quoted(&mut source, first))),
            ('=' | ':', Some(last)) => {
                let (Key(name) | Word(name) | Text(name)) = last.clone();
                *last = Key(name);
            }
            ('*', Some(Text(text))) => {
                let (count, rest) = source.split_at(source.find(|it| !is_word(it)).unwrap_or(0));
                *text = text.repeat(count.parse().expect("a count"));
                source = rest;
            }
            _ => {}
        }
    }
    tokens
}

/// Takes text up to the closing `quote`, with Python's or JSON's escapes.
fn quoted(source: &mut &str, quote: char) -> String {
    let mut text = String::new();
    let mut rest = source.chars();
    while let Some(next) = rest.next().filter(|&it| it != quote) {
        let escape = if next == '\\' { rest.next() } else { None };
        let mut code = |digits| {
            let digits: String = rest.by_ref().take(digits).collect();
            u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
        };
        text.extend(match escape {
            Some('x') => code(2),
            Some('u') => code(4),
            Some('U') => code(8),
            Some('n') => Some('\n'),
            other => other.or(Some(next)),
        });
    }
    *source = rest.as_str();
    text
}

/// The tokens of the row's `describes`, translated to the model's names where those differ.
fn described(row: &Row) -> Vec<Token> {
    let cut = row.describes.strip_suffix("...");
    let mut all = tokens(cut.unwrap_or(&row.describes));
    if cut.is_some() {
        all.pop();
    }
    let mut rest = all.into_iter();
    let mut facts = Vec::new();
    let fact = |key: &str, value: &str| [Key(key.into()), Word(value.into())];
    while let Some(token) = rest.next() {
        match &token {
            Key(key) if key == "seq" => facts.push(Key("sequence".into())),
            Key(key) if key == "tick" => facts.push(Key("tick_ms".into())),
            // The model has no `mask` or `is_walking`: optional fields stand for both.
            Key(key) if key == "mask" => _ = rest.next(),
            Key(key) if key == "is_walking" => match rest.next() {
                Some(Word(word)) if word == "false" => {
                    facts.extend(fact("movement_source", "none"))
                }
                Some(_) if row.version == Version::V1_7 => {
                    facts.extend(fact("movement_source", "Unknown"));
                }
                _ => {}
            },
            Word(word) if word == "Other" && is_number(rest.as_slice().first()) => {}
            _ => facts.push(token),
        }
    }
    facts
}

fn is_number(token: Option<&Token>) -> bool {
    matches!(token, Some(Word(word)) if word.parse::<u32>().is_ok())
}

fn decoded(row: &Row) -> Vec<Token> {
    let mut json = row.json();
    if row.version == Version::V1_7 {
        json = json.replace(r#""source":{"type":"unknown"},"#, "");
        json = json.replace(r#","active_bulletin":null"#, "");
    }
    tokens(&json)
}

fn agree(described: &Token, decoded: &Token) -> bool {
    match (described, decoded) {
        (Word(word), Word(ours)) if ours == "null" => word == "none",
        (Word(word), Text(ours)) => match ours.parse::<Version>() {
            Ok(version) => *word == u16::from_be_bytes([version.major, version.minor]).to_string(),
            Err(_) => {
                let plain = |name: &str| name.replace('_', "").to_lowercase();
                word != "none" && plain(word.strip_prefix("0x").unwrap_or(word)) == plain(ours)
            }
        },
        _ => described == decoded,
    }
}

/// The number of tokens that agree, or the first that does not. Our JSON may have extra keys, but
/// no extra values.
fn compare(row: &Row) -> Result<usize, String> {
    let facts = described(row);
    let mut ours = decoded(row).into_iter();
    for (index, fact) in facts.iter().enumerate() {
        let found = ours.find(|token| agree(fact, token) || !matches!(token, Key(_)));
        if !found.as_ref().is_some_and(|it| agree(fact, it)) {
            let context = &facts[index.saturating_sub(3)..=index];
            return Err(format!("{}: {context:?}, but we have {found:?}", row.name));
        }
    }
    match ours.find(|it| !matches!(it, Key(_))).filter(|_| !row.describes.ends_with("...")) {
        Some(extra) => Err(format!("{}: we also have {extra:?}", row.name)),
        None => Ok(facts.len()),
    }
}

/// One row describes an identity that has no character, which a decoder checks and throws away.
fn without_discarded_identity(mut row: Row) -> Row {
    if row.name == "edge/identity-without-character" {
        let [start, end] = ["{nation=", " profiles="].map(|it| row.describes.find(it).expect(it));
        row.describes.replace_range(start..end, "none");
    }
    row
}

#[test]
fn every_described_value_is_decoded_under_its_name() {
    let verdicts: Vec<_> =
        Row::accepted().map(without_discarded_identity).map(|row| compare(&row)).collect();
    let wrong: Vec<_> = verdicts.iter().filter_map(|it| it.as_ref().err()).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    let facts: usize = verdicts.into_iter().flatten().sum();
    assert_eq!(facts, 17_583, "the number of keys and values that were compared");
}

#[test]
fn two_swapped_fields_are_noticed() {
    for (name, [one, other]) in [
        ("command/walk-route", ["timeout_ms=", "wait_ms="]),
        ("event/movement-obstructed", ["current=", "attempted="]),
    ] {
        let mut row = Row::named(name);
        row.describes = row.describes.replace(one, "\0").replace(other, one).replace('\0', other);
        assert!(compare(&row).is_err(), "{name}");
    }
}
