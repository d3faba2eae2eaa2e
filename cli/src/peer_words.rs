//! PEER on a command line.

use padlink_link::Destination;

use crate::misuse;

/// The computer that `words` name. A shell splits a code that was typed with spaces, so they are
/// joined first. Words that name none end the program as any misuse does.
pub(crate) fn destination(words: &[String]) -> Option<Destination> {
    let text = (!words.is_empty()).then(|| words.join(" "))?;
    let refuse = |error| misuse(&format!("invalid value '{text}' for '[PEER]': {error}"));
    Some(text.parse().unwrap_or_else(refuse))
}
