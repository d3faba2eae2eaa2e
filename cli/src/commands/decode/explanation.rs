//! The text that `decode` prints for one frame.

use std::fmt::Display;

use crate::output::printable;

/// An explanation for a person: headings, with labelled rows below them. Everything put into it
/// is made printable, since frames carry a peer's text.
#[derive(Default)]
pub(super) struct Explanation {
    lines: Vec<String>,
}

impl Explanation {
    pub(super) fn heading(&mut self, heading: impl Display) {
        self.lines.push(printable(&heading.to_string()));
    }

    pub(super) fn row(&mut self, label: impl Display, value: impl Display) {
        self.heading(format!("  {:<20} {value}", label.to_string()));
    }

    pub(super) fn row_if(&mut self, wanted: bool, label: &str, value: impl Display) {
        if wanted {
            self.row(label, value);
        }
    }

    /// A row of `items`, or no row if there are none.
    pub(super) fn list(&mut self, label: &str, items: impl IntoIterator<Item: Display>) {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        self.row_if(!items.is_empty(), label, items.join(", "));
    }

    pub(super) fn finish(self) -> String {
        self.lines.join("\n")
    }
}

/// `value` as a whole percentage of `full`.
pub(super) fn percent(value: impl Into<f64>, full: impl Into<f64>) -> String {
    format!("{:.0}%", 100.0 * value.into() / full.into())
}
