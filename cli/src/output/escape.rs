//! Shows untrusted text safely.

/// `text` with every character that could drive a terminal or reorder a line written as an escape.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// As [`printable`], for a message of ours whose line breaks are meant.
pub(crate) fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Whether a character could drive a terminal or reorder a line.
pub(super) fn needs_escape(character: char) -> bool {
    character.is_control() || changes_layout(character)
}

/// Unicode's bidirectional controls, and its line and paragraph separators.
fn changes_layout(character: char) -> bool {
    matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_escaped_and_everything_else_is_kept() {
        assert_eq!(printable("a\x1b[2J\n\u{9b}\u{202e}"), r"a\u{1b}[2J\n\u{9b}\u{202e}");
        assert_eq!(printable("Zoë's \"パッド\" 🎮"), "Zoë's \"パッド\" 🎮");
    }
}
