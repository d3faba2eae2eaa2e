//! Compares names as people type them.

use unicode_normalization::UnicodeNormalization;

/// The form in which two names are compared. It ignores case, and whether an accent is a character
/// of its own, as macOS and some keyboards make it.
pub fn fold_name(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
