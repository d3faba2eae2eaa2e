//! Parses the PEER argument.

use padlink_link::Destination;

use crate::output::exit_with_usage_error;

/// `None` if there are no `words`. They are joined first, because a shell splits a code that was
/// typed with spaces. Exits with a usage error if they do not parse.
pub(crate) fn parse_peer(words: &[String]) -> Option<Destination> {
    if words.is_empty() {
        return None;
    }
    let text = words.join(" ");
    let refuse =
        |error| exit_with_usage_error(&format!("invalid value '{text}' for '[PEER]': {error}"));
    Some(text.parse().unwrap_or_else(refuse))
}
