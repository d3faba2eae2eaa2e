//! PEER on a command line.

use clap::error::ErrorKind;
use padlink_link::Destination;

use crate::text::printable;

/// The computer that `words` name. A shell splits a code that was typed with spaces, so they are
/// joined first. Words that name none end the program as any misuse does.
pub(crate) fn destination(words: &[String]) -> Option<Destination> {
    let text = (!words.is_empty()).then(|| words.join(" "))?;
    Some(text.parse().unwrap_or_else(|error| {
        let message = printable(&format!("invalid value '{text}' for '[PEER]': {error}"));
        clap::Error::raw(ErrorKind::ValueValidation, message + "\n").exit()
    }))
}
