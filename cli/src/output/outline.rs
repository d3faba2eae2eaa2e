//! Any value as text for a person: its JSON without the punctuation, and without what is absent.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::json;
use crate::output::printable;

/// A field that fits in this many columns stays on one line.
const FIELD_WIDTH: usize = 100;
/// A list is easier to scan with an item to a line, even a long one.
const ITEM_WIDTH: usize = 160;

/// As `serde_json::Value`, but fields keep their order.
#[derive(Deserialize)]
#[serde(untagged)]
enum Tree {
    Null(()),
    Bool(bool),
    Number(serde_json::Number),
    String(String),
    List(Vec<Tree>),
    Object(IndexMap<String, Tree>),
}

/// The value on one line.
pub(crate) fn line(value: &impl Serialize) -> String {
    Tree::of(value).line()
}

/// The value on a line for each field, with large fields indented below their names.
pub(crate) fn lines(value: &impl Serialize) -> Vec<String> {
    let mut lines = Vec::new();
    Tree::of(value).write_lines("", &mut lines);
    lines
}

impl Tree {
    fn of(value: &impl Serialize) -> Self {
        serde_json::from_str(&json::to_string(value)).expect("every JSON value is a tree")
    }

    /// Each part that is present, with its label.
    fn parts(&self) -> Vec<(String, &Self)> {
        match self {
            Self::List(items) => items.iter().map(|item| (String::new(), item)).collect(),
            Self::Object(fields) => {
                let present = fields.iter().filter(|(_, value)| !matches!(value, Self::Null(())));
                present.map(|(name, value)| (name.replace('_', " "), value)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn line(&self) -> String {
        let part = |(label, value): (String, &Self)| {
            let nested =
                if value.parts().len() > 1 { format!("({})", value.line()) } else { value.line() };
            if matches!(label.as_str(), "" | "type") { nested } else { format!("{label} {nested}") }
        };
        match self {
            Self::Bool(on) => if *on { "yes" } else { "no" }.into(),
            Self::Number(number) => number.to_string(),
            Self::String(text) if text.is_empty() => "\"\"".into(),
            Self::String(text) => printable(text),
            _ if self.parts().is_empty() => "none".into(),
            _ => Vec::from_iter(self.parts().into_iter().map(part)).join(", "),
        }
    }

    fn write_lines(&self, indent: &str, lines: &mut Vec<String>) {
        for (label, value) in self.parts() {
            let prefix =
                if label.is_empty() { format!("{indent}-") } else { format!("{indent}{label}:") };
            let one_line = format!("{prefix} {}", value.line());
            let width = if label.is_empty() { ITEM_WIDTH } else { FIELD_WIDTH };
            if one_line.len() <= width || value.parts().is_empty() {
                lines.push(one_line);
            } else {
                lines.push(prefix);
                value.write_lines(&format!("{indent}  "), lines);
            }
        }
    }
}
