//! Writes docs/drpc-json.md from the model's own declarations, so that the two cannot differ.

use super::{
    ClientSnapshot, CommandKind, CommandResult, Diagnostics, Hello, Message, StateEvent, Text,
};
use crate::Version;

/// The reference for the model's JSON, in Markdown. Unstable.
pub fn json_reference() -> String {
    let page = &mut Page::default();
    CommandKind::describe(page);
    CommandResult::describe(page);
    ClientSnapshot::describe(page);
    StateEvent::describe(page);
    Hello::describe(page);
    Diagnostics::describe(page);
    Message::describe(page);

    let sections = page.sections.iter().map(|(name, body)| format!("\n## {name}\n\n{body}"));
    [include_str!("reference.md").to_owned()].into_iter().chain(sections).collect()
}

/// A type that can be a field's value.
pub(crate) trait Described {
    /// What a generic record of it is named after.
    const NAME: &str = "";

    /// Adds its section, if it needs one, and returns the words that refer to it.
    fn describe(page: &mut Page) -> String;
}

pub(crate) struct Field {
    pub(crate) name: &'static str,
    /// As written in the source. The documentation is among them.
    pub(crate) attributes: &'static [&'static str],
    pub(crate) value: String,
    /// Its layout as declared, which holds its limits.
    pub(crate) form: &'static str,
}

pub(crate) struct Variant {
    pub(crate) name: &'static str,
    pub(crate) attributes: &'static [&'static str],
    pub(crate) since_minor: Option<u8>,
    /// The record whose fields it has.
    pub(crate) record: Option<String>,
    pub(crate) fields: Vec<Field>,
}

/// Each type's name and section, in the order in which they were first needed.
#[derive(Default)]
pub(crate) struct Page {
    sections: Vec<(String, String)>,
}

impl Page {
    pub(crate) fn record(
        &mut self,
        name: &str,
        attributes: &[&str],
        fields: impl FnOnce(&mut Self) -> Vec<Field>,
    ) -> String {
        self.section(name, attributes, |page| {
            let rows = fields(page).into_iter().map(|field| format!("| {} |\n", field.cells()));
            format!("| Field | Value | Meaning |\n|---|---|---|\n{}", String::from_iter(rows))
        })
    }

    pub(crate) fn union(
        &mut self,
        name: &str,
        attributes: &[&str],
        variants: impl FnOnce(&mut Self) -> Vec<Variant>,
    ) -> String {
        self.section(name, attributes, |page| {
            let rows = String::from_iter(variants(page).iter().map(Variant::rows));
            format!("| `type` | Field | Value | Meaning |\n|---|---|---|---|\n{rows}")
        })
    }

    pub(crate) fn enumeration(
        &mut self,
        name: &str,
        attributes: &[&str],
        values: &[&str],
        is_open: bool,
    ) -> String {
        let values = Vec::from_iter(values.iter().map(|value| format!("`{}`", snake_case(value))));
        let others = if is_open { ", or the number of any other" } else { "" };
        self.section(name, attributes, |_| format!("One of {}{others}.\n", values.join(", ")))
    }

    /// Returns a link to the section, and writes it if this is the first.
    fn section(
        &mut self,
        name: &str,
        attributes: &[&str],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        if self.sections.iter().all(|(written, _)| written != name) {
            let index = self.sections.len();
            self.sections.push((name.to_owned(), String::new()));
            self.sections[index].1 = format!("{}\n\n{}", prose(attributes), body(self));
        }
        format!("[{name}](#{})", name.to_lowercase().replace(' ', "-"))
    }
}

impl Variant {
    fn rows(&self) -> String {
        let name = snake_case(self.name);
        let record = self.record.as_ref().map(|record| format!("The fields of {record}"));
        let since = self.since_minor.map(|minor| format!(" From version 1.{minor}."));
        let meaning = prose(self.attributes) + &since.unwrap_or_default();
        let heading =
            format!("| `{name}` | | {} | {} |\n", record.unwrap_or_default(), meaning.trim());
        let fields = self.fields.iter().map(|field| format!("| | {} |\n", field.cells()));
        [heading].into_iter().chain(fields).collect()
    }
}

impl Field {
    fn cells(&self) -> String {
        let is_hex = self.attributes.iter().any(|it| it.starts_with("serde") && it.contains("hex"));
        let value = if is_hex { "hex" } else { &self.value };
        let mut words = vec![value.to_owned()];
        words.extend(limits(self.form));
        format!("`{}` | {} | {}", self.name, words.join(", "), prose(self.attributes))
    }
}

/// The limits in a form such as `Opt<Utf8<u16, 0, 15>>`, in words.
fn limits(form: &str) -> Vec<String> {
    let tokens = form.split(['<', '>', ',']).map(str::trim);
    let tokens = Vec::from_iter(tokens.filter(|token| !token.is_empty()));
    let in_words = |at: usize| match tokens[at..] {
        ["In", least, most, ..] => Some(format!("{least} to {most}")),
        ["NonZero", ..] => Some("not 0".to_owned()),
        ["Utf8", _, least, most, ..] => Some(format!("{least} to {most} bytes")),
        ["Ascii" | "AsciiNoNul", _, least, most, ..] => {
            Some(format!("{least} to {most} characters of ASCII"))
        }
        ["List", _, least, most, ..] => Some(format!("{least} to {most} long")),
        ["Since", minor, ..] => Some(format!("from version 1.{minor}")),
        ["Masked", ..] => Some("or left out".to_owned()),
        _ => None,
    };
    (0..tokens.len()).filter_map(in_words).collect()
}

/// The documentation among `attributes`, with Rust's spellings turned into JSON's.
fn prose(attributes: &[&str]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.starts_with("doc"));
    let lines = lines.filter_map(|line| Some(line.split_once('"')?.1.rsplit_once('"')?.0.trim()));
    let text = Vec::from_iter(lines).join(" ").replace("[`", "`").replace("`]", "`");
    let respell = |piece: &str| match piece.split_once("::") {
        Some((_, variant)) => snake_case(variant),
        None if piece == "None" => "null".to_owned(),
        None => piece.to_owned(),
    };
    Vec::from_iter(text.split('`').map(respell)).join("`")
}

/// As serde spells a variant's name.
fn snake_case(name: &str) -> String {
    let mut spelled = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !spelled.is_empty() {
            spelled.push('_');
        }
        spelled.push(letter.to_ascii_lowercase());
    }
    spelled
}

macro_rules! plain_values {
    ($($type:ty => $words:literal,)+) => {$(
        impl Described for $type {
            fn describe(_: &mut Page) -> String {
                $words.to_owned()
            }
        }
    )+};
}

plain_values! {
    u8 => "u8", u16 => "u16", u32 => "u32", u64 => "u64", i8 => "i8", i16 => "i16", i32 => "i32",
    bool => "boolean", Text => "text", Version => "text, such as `1.10`",
}

impl<T: Described> Described for Box<T> {
    fn describe(page: &mut Page) -> String {
        T::describe(page)
    }
}

impl<T: Described> Described for Option<T> {
    fn describe(page: &mut Page) -> String {
        format!("null or {}", T::describe(page))
    }
}

impl<T: Described> Described for Vec<T> {
    fn describe(page: &mut Page) -> String {
        format!("list of {}", T::describe(page))
    }
}

impl<T: Described, const N: usize> Described for [T; N] {
    fn describe(page: &mut Page) -> String {
        format!("list of {N} {}", T::describe(page))
    }
}
